import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from slowtui.store.backends import waiting
from slowtui.store.backends.source import Source
from slowtui.store.sources import follower
from slowtui.store.transfer.copy import write_all
from slowtui.tui.cli.main import slowtui
from slowtui.tui.config import config_path
from slowtui.tui.terminal import clipboard
from tests import server as postgres
from tests.builders import write_folder
from tests.driver import drive

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "30")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path):
    """No test sees the developer's home, clipboard, zone, umask or database settings."""
    prefixes = ("PG", "SSH_", "SLOWTUI_", "TMUX", "STY", "NO_COLOR", "DISPLAY", "WAYLAND", "PAGER")
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setattr(follower, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    time.tzset()
    umask = os.umask(0o022)
    yield
    os.umask(umask)


@pytest.fixture(scope="session")
def server():
    if postgres.find_programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(postgres.INSTALL_HINT)
    started = postgres.Server()
    yield started
    started.remove()


@pytest.fixture
def empty_database(server, tmp_path):
    made = server.new_database(tmp_path)
    yield made
    made.drop()


@pytest.fixture
def database(empty_database):
    Source.at(empty_database.settings()).create_schema()
    return empty_database


@pytest.fixture
def folder(tmp_path):
    return lambda *runs, **options: write_folder(tmp_path / "runs", *runs, **options)


@pytest.fixture
def filled(database):
    def fill(*runs):
        report = write_all((run.read() for run in runs), Source.at(database.settings()).writer())
        assert not report.refused
        return database.settings()

    return fill


@pytest.fixture(params=["folder", "filled"], ids=["folder", "postgres"])
def source(request):
    """Stores runs and returns where. A test that takes this runs on both backends."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def browse(folder):
    def open_(*runs, **options):
        return drive(runs[0] if runs and isinstance(runs[0], Path) else folder(*runs), **options)

    return open_


@pytest.fixture
def configure():
    """Writes the user's config.toml."""

    def write(text):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_text(text, "utf-8")

    return write


@pytest.fixture
def copied(monkeypatch):
    """Everything sent to the clipboard. tests/tui/terminal tries the real routes."""
    sent = []

    def deliver(data, environ):
        sent.append(data.decode())
        return clipboard.Delivery(False, "the terminal's clipboard")

    monkeypatch.setattr(clipboard, "deliver", deliver)
    return sent


@pytest.fixture
def cli():
    def run(*words, code=0):
        result = CliRunner().invoke(slowtui, list(map(str, words)), catch_exceptions=False)
        assert code is None or result.exit_code == code, result.output
        parsed = None
        if "--json" in words and result.stdout:
            parsed = json.loads(result.stdout, parse_constant=pytest.fail)
        return SimpleNamespace(
            out=result.stdout, err=result.stderr, json=parsed, code=result.exit_code
        )

    return run
