"""A real Chromium, found on PATH, for the tests of the HTML report and for its picture."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

INSTALL_HINT = "These tests need Chromium on PATH (apt install chromium)."
_NAMES = ("chromium", "chromium-browser", "google-chrome")
# These keep the browser from calling its maker.
_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def find_program():
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def launched():
    if (program := find_program()) is None:
        raise FileNotFoundError(INSTALL_HINT)
    with sync_playwright() as playwright:
        # As root, Chromium starts only without its sandbox.
        sandbox = os.geteuid() != 0
        yield playwright.chromium.launch(
            executable_path=program, args=_FLAGS, chromium_sandbox=sandbox
        )
