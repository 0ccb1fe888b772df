"""The private names of Textual that slowtui relies on. A renaming of any fails here."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.screen import Screen
from textual.widgets import Input

import slowtui.tui
from slowtui.tui.terminal import keyboard
from slowtui.tui.terminal.app import TerminalApp

METHODS = {"_fatal_error", "_handle_exception", "_close_messages_no_wait"}
ATTRIBUTES = {"_exception", "_exit_renderables", "_driver"}
MODULES = {"textual._ansi_sequences", "textual._keyboard_protocol", "textual._xterm_parser"}


def keystrokes(sequence):
    parser = XTermParser()
    parsed = [*parser.feed(sequence), *parser.feed("")]
    return [keyboard.keystroke(event) for event in parsed if isinstance(event, events.Key)]


def connect():
    password = "".join(["s3", "cret"])  # so that no line of source holds it
    raise ZeroDivisionError(len(password))


async def connect_in_a_worker():
    connect()


CRASHES = {
    "a handler": lambda app: app.call_later(connect),
    "a timer": lambda app: app.set_timer(0.001, connect),
    "a worker": lambda app: app.run_worker(connect_in_a_worker()),
}


def report_of(app, crash, capfd):
    async def pilot(pilot):
        crash(app)

    app.run(headless=True, auto_pilot=pilot)
    assert app.return_code == 1
    return "".join(capfd.readouterr())


@pytest.mark.parametrize("name", sorted(METHODS | ATTRIBUTES))
def test_textual_still_has_the_name(name):
    assert callable(getattr(App(), name)) == (name in METHODS)


def test_no_other_private_name_of_textual_is_used():
    parents = {parent for kind in (App, Screen, Input) for parent in kind.__mro__}
    sources = (inspect.getsource(p) for p in parents if p.__module__.startswith("textual"))
    theirs = set(re.findall(r"(?:self\.|def )(_[a-z]\w*)", "".join(sources)))
    used = set()
    for path in Path(slowtui.tui.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        if imported := {name for name in modules if name.startswith("textual")}:
            used |= {name for name in imported if "._" in name}
            used |= theirs & {node.attr for node in nodes if isinstance(node, ast.Attribute)}
            used |= theirs & {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assert used == METHODS | ATTRIBUTES | MODULES


@pytest.mark.parametrize("where", CRASHES)
def test_a_crash_report_shows_the_error_and_no_local_variable(where, capfd):
    report = report_of(TerminalApp(["dark"]), CRASHES[where], capfd)
    assert "ZeroDivisionError: 6" in report
    assert "s3cret" not in report


def test_textuals_own_report_would_show_the_password(capfd):
    """Once this fails, `TerminalApp._fatal_error` can go."""
    assert "s3cret" in report_of(App(), CRASHES["a handler"], capfd)


def test_the_parser_reads_the_table_of_sequences_that_we_add_to():
    keyboard.report_alt_keys()
    assert keystrokes("\x1b3") == [("alt+3", "")]
    assert keystrokes("\x1b\r") == [("alt+enter", "")]


def test_the_table_of_modifiers_names_the_keys_that_the_parser_reports():
    assert keystrokes("\x1b[57441;2u") == [None]  # Shift alone


def test_what_is_left_out_of_the_start_can_still_be_imported_afterwards():
    program = """
import sys
from slowtui.tui.terminal.startup import lean_imports
with lean_imports():
    import slowtui.tui.app
assert not {"ssl", "textual.command", "textual.widgets._tree"} & sys.modules.keys()
import ssl
from textual.command import CommandPalette
assert CommandPalette.is_open and ssl.SSLContext
"""
    subprocess.run([sys.executable, "-c", program], check=True)
