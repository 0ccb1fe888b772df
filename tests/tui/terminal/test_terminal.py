"""The installed command in a real pseudo-terminal."""

import base64
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from bench.terminal import Terminal
from tests.builders import Run, fair

SLOWTUI = Path(sys.executable).with_name("slowtui")
TEXT = "Exact\r\n\ttext é 日本 \x1b[31m " * 200


@pytest.fixture
def runs(folder):
    run = fair()
    run.proposals[0]["raw_llm_prompt_text"] = TEXT
    return [SLOWTUI, folder(run), "--task", run.id, "--at", "rounds"]


def needs(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"apt install {program}")


def clipboard_after_copying(terminal):
    terminal.wait_for("Pick a date")
    terminal.send("yp")
    terminal.wait_for(r"\x1b\]52;c?;[^\a\x1b]+[\a\x1b]")
    return base64.b64decode(re.search(rb"\x1b\]52;c?;([^\a\x1b]+)", terminal.output)[1]).decode()


def style_codes(terminal):
    styles = re.findall(rb"\x1b\[([\d;]+)m", terminal.output)
    return {int(code) for style in styles for code in style.split(b";")}


def test_copying_over_ssh_goes_through_the_terminal(runs):
    with Terminal(runs, {"SSH_TTY": "/dev/pts/9"}) as terminal:
        assert clipboard_after_copying(terminal) == TEXT


def test_copying_works_in_default_tmux(runs, tmp_path):
    needs("tmux")
    tmux = ["tmux", "-u", "-S", "socket", "-f", os.devnull]
    try:
        with Terminal([*tmux, "new", *runs], {"SSH_TTY": "/dev/pts/9"}) as terminal:
            assert clipboard_after_copying(terminal) == TEXT
    finally:
        subprocess.run([*tmux, "kill-server"])


def test_copying_works_in_gnu_screen(runs, tmp_path):
    needs("screen")
    environment = {"SSH_TTY": "/dev/pts/9"}
    with Terminal(["screen", "-U", "-c", os.devnull, *runs], environment) as terminal:
        try:
            assert clipboard_after_copying(terminal) == TEXT
        finally:
            terminal.send("q")
            terminal.wait_for_exit()


@pytest.mark.parametrize("multiplexer", ["tmux", "screen"])
def test_copying_works_from_beyond_ssh_where_only_term_tells_of_a_multiplexer(
    runs, tmp_path, multiplexer
):
    needs(multiplexer)
    (tmp_path / "tmux.conf").write_text("set -g set-clipboard on\n")
    outer = {
        "tmux": ["tmux", "-u", "-S", "socket", "-f", "tmux.conf", "new"],
        "screen": ["screen", "-U", "-c", os.devnull],
    }
    remote = ["env", "-u", "TMUX", "-u", "STY", "SSH_TTY=/dev/pts/9", "TERM=screen-256color"]
    with Terminal([*outer[multiplexer], *remote, *runs]) as terminal:
        try:
            assert clipboard_after_copying(terminal) == TEXT
        finally:
            terminal.send("q")
            terminal.wait_for_exit()


def test_dragging_the_mouse_copies_through_the_terminal(runs):
    with Terminal(runs, {"SSH_TTY": "/dev/pts/9"}) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("r", "Exact")
        terminal.time("\x1b[<0;3;3M\x1b[<32;7;3M\x1b[<0;7;3m", "Sent the selection")
        assert b"\x1b]52;c;" + base64.b64encode(b"Exact") + b"\a" in terminal.output


def test_copying_locally_uses_the_system_clipboard(runs, tmp_path):
    (tmp_path / "pbcopy").write_text("#!/bin/sh\ncat > pasteboard\n")
    (tmp_path / "pbcopy").chmod(0o755)
    with Terminal(runs, {"PATH": f"{tmp_path}:{os.environ['PATH']}"}) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("yp", "Copied raw prompt")
    assert (tmp_path / "pasteboard").read_bytes() == TEXT.encode()


def test_trace_text_never_controls_the_terminal_or_the_pager(folder, tmp_path):
    hostile = "a\x1b]52;c;aGk=\x1b\\\x9bz"
    run = Run(hostile, hostile, hostile).propose(1, 0, hostile)
    with Terminal([SLOWTUI, folder(run)], {"PAGER": "cat > paged; false"}) as terminal:
        terminal.wait_for(r"a\^\[\]52")
        everything = terminal.output
        for keys, awaited in (("\r2", "round 0"), ("o", r"\?1049h")):
            terminal.time(keys, awaited)
            everything += terminal.output
    assert b"\x1b]52" not in everything
    assert "\x9b".encode() not in everything
    assert (tmp_path / "paged").read_text().startswith("1. a^[]52;c;aGk=^[\\<U+009B>z")


def test_ctrl_c_in_the_pager_returns_to_the_browser(runs):
    # One process says that it is ready and then waits. In `echo; sleep`, a Ctrl-C that comes
    # between the two reaches only the shell, which then waits for the whole sleep.
    pager = f"exec '{sys.executable}' -c 'import time; print(\"paging\"); time.sleep(60)'"
    with Terminal(runs, {"PAGER": pager}) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("o", "paging")
        terminal.time("\x03", "Pick a date")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize("pager", ["less -F", "cat"])
def test_a_pager_that_ends_at_once_can_still_be_read(runs, pager):
    needs(pager.split()[0])
    with Terminal(runs, {"PAGER": pager}) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("o", "(?s)Pick a date.*Press any key")
        terminal.read(0.3)
        assert terminal.output.endswith(b"go back to slowtui.")
        terminal.time("x", "help")


def test_the_screen_is_repainted_after_ctrl_z_and_fg(runs):
    with Terminal(runs) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("\x1a", r"\?1049l")
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait_for(r"(?s)\?1049h.*Village fair.*Pick a date.*help")


def test_a_screen_with_nothing_new_sends_no_bytes(filled):
    with Terminal([SLOWTUI, filled(fair())]) as terminal:
        terminal.wait_for("agreed")
        terminal.time("/", "Filter")
        terminal.read(1)
        assert terminal.read(2.5) == b""


def test_no_color_sends_no_colour(runs):
    with Terminal(runs, {"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Pick a date")
        codes = style_codes(terminal)
    assert 7 in codes  # the cursor is in reverse video
    assert codes <= {0, 1, 2, 3, 4, 7, 39, 49}


@pytest.mark.parametrize(
    ("environment", "setting"),
    [({"TERM": "xterm", "COLORTERM": ""}, 'theme = "light"'), ({}, 'theme = "terminal"')],
)
def test_the_terminals_own_colours_are_used_if_chosen_or_if_it_has_no_more(
    runs, configure, environment, setting
):
    configure(setting)
    with Terminal(runs, environment) as terminal:
        terminal.wait_for("(?s)Pick a date.*help")
        codes = style_codes(terminal)
    assert {32, 7} <= codes  # green, and a cursor in reverse video
    assert not codes & {38, *range(40, 49), *range(100, 108)}  # no shade or background of ours


def test_the_theme_option_beats_the_config_file(runs, configure):
    configure('theme = "terminal"')
    with Terminal([*runs, "--theme", "light"]) as terminal:
        terminal.wait_for("Pick a date")
        assert b"48;2;251;250;247" in terminal.output


def test_a_dumb_terminal_is_sent_no_escape_and_told_of_ls(runs):
    with Terminal(runs, {"TERM": "dumb"}) as terminal:
        assert terminal.wait_for_exit() == 1
        assert b"slowtui ls" in terminal.output
        assert b"\x1b" not in terminal.output


def test_a_terminal_that_is_not_utf_8_gets_ascii(runs):
    with Terminal(runs, {"PYTHONIOENCODING": "ascii"}) as terminal:
        terminal.wait_for(r"\+- Rounds -+")
        assert terminal.output.isascii()


@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_hangup_ends_the_process(runs, handling):
    previous = signal.signal(signal.SIGHUP, handling)
    terminal = Terminal(runs)
    signal.signal(signal.SIGHUP, previous)
    with terminal:
        terminal.wait_for("Pick a date")
        terminal.hang_up()
        assert terminal.wait_for_exit(5) != 0


def test_q_quits_during_a_stuck_query(filled, database):
    with Terminal([SLOWTUI, filled(fair())]) as terminal, closing(database.connect()) as other:
        terminal.wait_for("agreed")
        other.cursor().execute("LOCK plans")
        terminal.time("\r", "Reading…")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_a_wrong_password_ends_the_browser_with_one_line(filled, database):
    path = database.settings(user=database.reader_role("right"), password="s3cret")
    with Terminal([SLOWTUI, "--db", path]) as terminal:
        assert terminal.wait_for_exit() == 1
        assert b"Error: prod.toml: connection to server" in terminal.output
        assert not re.search(b"Traceback|s3cret", terminal.output)


def test_a_crash_report_holds_no_password_and_exits_1(database):
    program = (
        "import psycopg2; psycopg2._connect = lambda *a, **k: 1 / 0\n"
        "from slowtui.tui.cli.main import main; main()"
    )
    with Terminal(
        [sys.executable, "-c", program, database.settings(password="s3cret")]
    ) as terminal:
        assert terminal.wait_for_exit() == 1
        assert b"ZeroDivisionError" in terminal.output
        assert b"s3cret" not in terminal.output


def test_without_a_terminal_it_names_ls(runs):
    done = subprocess.run(runs, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (1, "")
    assert "slowtui ls" in done.stderr


def test_piping_into_head_is_quiet():
    line = f"'{SLOWTUI}' show --demo 8c6a --json | head -1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{\n", "")


def test_shell_completion_offers_commands_and_files():
    def complete(words):
        asked = {"COMP_WORDS": f"slowtui {words}", "COMP_CWORD": str(len(words.split()))}
        environment = os.environ | asked | {"_SLOWTUI_COMPLETE": "bash_complete"}
        return subprocess.check_output([SLOWTUI], env=environment, text=True).split()

    assert complete("stat") == ["plain,stats"]
    assert complete("ru") == ["file,ru"]
    assert complete("--dem") == ["plain,--demo"]
    assert complete("stats runs --by mod") == ["plain,model", "plain,models"]


def test_the_first_paint_needs_none_of_the_slow_imports():
    program = (
        "import sys, slowtui.tui.cli.browse, slowtui.tui.app, slowtui.tui.screens.index.screen\n"
        "import slowtui.store.backends.tree, slowtui.store.backends.postgres.reader\n"
        "slow = {'pydantic_core', 'genai_prices', 'filelock', 'sqlite3'}\n"
        "slow.add('slowtui.store.model.run')\n"
        "print(*slow & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


@pytest.mark.parametrize(
    ("key", "awaited"), [("3", "Agent 2 won"), ("b", "Blind: labels"), ("?", "On this screen")]
)
def test_esc_and_a_key_in_one_burst_are_two_keys(runs, key, awaited):
    with Terminal(runs) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("r", "Exact")
        terminal.time(f"\x1b{key}", awaited)
        if key == "?":
            terminal.time("\x7f", "Pick a date")  # the raw view was left before help opened


def test_alt_keys_in_the_prompt_edit_or_do_nothing(runs):
    with Terminal(runs) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("/oak shelves\x01\x1bd\x1bq\x1b3pine \r", "“pine +shelves” is not on")


def test_shift_alone_under_the_kitty_protocol_leaves_a_menu_open(runs):
    shift, caps_lock, letter_i = "\x1b[57441;2u", "\x1b[57358;65u", "\x1b[105;;105u"
    with Terminal(runs, {"SSH_TTY": "/dev/pts/9"}) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time(f"y{shift}{caps_lock}{letter_i}", "Sent id")


def test_esc_goes_back_and_an_arrow_that_arrives_in_two_parts_does_not(runs):
    with Terminal(runs) as terminal:
        terminal.wait_for("Pick a date")
        terminal.time("r", "Exact")
        terminal.time("\x1b", "Pick a date")
        terminal.send("\x1b[")
        time.sleep(0.02)
        terminal.time("Br", "agent 2, round 0 › raw")
