"""Opening a log that has no mapping."""

import json
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from slowtui.store.backends.mapping_files import saved_folder
from slowtui.store.backends.source import Source
from slowtui.store.sources.store import Store
from slowtui.tui.app import SlowTui
from slowtui.tui.cli.main import slowtui
from tests.driver import drive


@pytest.fixture
def log(tmp_path):
    def debate(topic):
        turns = [
            {"speaker": name, "reply": f"{name} holds that {topic} are well worth the trouble."}
            for name in ("Ann", "Bob", "Ann", "Bob")
        ]
        return {"topic": f"Keep {topic}?", "turns": turns, "minutes": "Nobody agreed. " * 20}

    path = tmp_path / "logs" / "pets.json"
    path.parent.mkdir()
    path.write_text(json.dumps([debate("cats"), debate("geese")]))
    return path


@pytest.fixture
def editor(monkeypatch):
    """Makes a command the user's editor. The tests' terminal cannot be suspended."""
    monkeypatch.setattr(SlowTui, "suspend", lambda self: nullcontext())
    return lambda command: monkeypatch.setenv("VISUAL", command)


def saved():
    return [path.read_text() for path in saved_folder().glob("*.toml")]


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_draft_is_shown_with_what_it_reads_and_leaves(log, size):
    async with drive(log, size=size) as browser:
        await browser.until("2 tasks, 8 messages, 2 speakers")

        assert 'text = "turns.*.reply"' in browser.words
        assert "Keep cats?" in browser.words
        assert "Bob holds that cats" in browser.words
        assert "Unread minutes" in browser.words
    assert not saved()


@pytest.mark.parametrize("is_folder", [False, True])
async def test_accepting_saves_it_outside_the_source_and_opens_the_index(log, is_folder):
    async with drive(log.parent if is_folder else log) as browser:
        await browser.until("2 speakers")
        await browser.press("enter")
        await browser.until("Keep geese?")

    assert list(log.parent.iterdir()) == [log]
    assert "Keep geese?" in CliRunner().invoke(slowtui, ["ls", str(log)]).output


async def test_an_edit_is_previewed_and_then_saved(log, editor):
    editor("""sh -c 'echo "final_text = \\"minutes\\"" >> "$0"'""")
    async with drive(log) as browser:
        await browser.until("2 speakers")
        await browser.press("e")

        assert "Final text Nobody agreed." in browser.words
        assert "Unread no long text" in browser.words
        await browser.press("enter")
    assert 'final_text = "minutes"' in saved()[0]


async def test_enter_typed_ahead_accepts_nothing_unseen(log, editor):
    editor("true")
    async with drive(log) as browser:
        await browser.until("2 speakers")
        await browser.press("e enter")
    assert not saved()


async def test_a_mistake_is_named_and_not_saved(log, editor):
    editor("""sh -c 'echo "truht = \\"x\\"" >> "$0"'""")
    async with drive(log) as browser:
        await browser.until("2 speakers")
        await browser.press("e")
        await browser.press("enter")

        assert "Did you mean `truth`?" in browser.words
    assert not saved()


async def test_an_editor_that_fails_leaves_the_draft(log, editor):
    editor("false")
    async with drive(log) as browser:
        await browser.until("2 speakers")
        await browser.press("e")

        assert "Nothing was changed" in browser.words
        assert "2 speakers" in browser.words


async def test_in_a_folder_a_log_with_a_council_comes_first(log):
    results = [{"question": "Why?", "answer": "Because."}] * 2
    log.with_name("answers.json").write_text(json.dumps(results))
    async with drive(log.parent) as browser:
        await browser.until("2 speakers")
        await browser.press("]")

        assert "No council was found in answers.json" in browser.words


async def test_blind_mode_refuses_and_says_what_to_run(log):
    app = SlowTui(Store([Source.at(log)]), blind=True)

    await app.run_async(headless=True)

    assert "without --blind" in str(app.return_value)
    assert app.return_code == 1


def test_a_command_never_uses_a_draft_unasked(log):
    refused = CliRunner().invoke(slowtui, ["ls", str(log)])
    assert refused.exit_code == 1
    assert "slowtui map" in refused.output

    draft = CliRunner().invoke(slowtui, ["map", str(log)]).output
    log.with_name("pets.mapping.toml").write_text(draft)

    assert "Keep geese?" in CliRunner().invoke(slowtui, ["ls", str(log)]).output
