"""`says:`, which filters tasks by what their proposals hold."""

import os
from pathlib import Path

import pytest

from slowtui.store import query
from slowtui.store.base import patterns
from tests.builders import Run


def saying(label, *titles):
    run = Run(f"Fair {label}", label).propose(1, 1, *[(title,) for title in titles])
    return run.vote(1, run.proposal(1, 1)["proposal_id"], "I abstain").select(run.proposal(1, 1))


def council():
    return [
        saying("agrees", "Book the hall", "I  AGREE with Claude"),
        saying("differs", "I disagree", "Look in /usr/bin/ first"),
        saying("silent", "Halve 1 / 2 of the Straße"),
    ]


def labels(cli, runs, text):
    return sorted(row["label"] for row in cli("ls", runs, "--json", "--filter", text).json)


def test_a_phrase_or_a_pattern_finds_the_tasks_whose_proposals_hold_it(cli, source):
    runs = source(*council())
    for text, expected in {
        'says:"i agree"': ["agrees"],
        "says:strasse": ["silent"],
        "says:/I +(dis)?agree/": ["agrees", "differs"],
        "says:/I +(dis)?agree/ -label:agrees": ["differs"],
        "says:/the hall/ OR says:/1 / 2/": ["agrees", "silent"],
        "-says:agree": ["silent"],
        'says:"/usr/bin/"': ["differs"],
        r"says:/bin\/ first/": ["differs"],
        'says:"see to it: halve"': ["silent"],
        "says:abstain": [],
        "says:/(?-i)i disagree/": [],
    }.items():
        assert labels(cli, runs, text) == expected, text


def test_a_program_can_ask_too(folder):
    rows = query(folder(*council()), "select label from tasks", filter="says:/I dis/")
    assert rows == [{"label": "differs"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [("says:/I agree", "End the pattern"), ("says:/(a/", "no regular expression")],
)
def test_a_wrong_pattern_is_refused(cli, folder, text, message):
    assert message in cli("ls", folder(*council()), "--filter", text, code=2).err


def test_a_pattern_that_takes_too_long_gives_no_answer(cli, folder, monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS", 0.01)
    runs = folder(saying("long", "a" * 60 + "!"))
    result = cli("ls", runs, "--json", "--filter", "says:/(a|aa)+$/", code=1)
    assert "Simplify it" in result.err


def test_what_was_asked_is_not_in_the_cache(cli, folder):
    assert labels(cli, folder(*council()), "says:swordfish") == []
    files = [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]
    assert any(b"Book the hall" in path.read_bytes() for path in files)
    assert not any(b"swordfish" in path.read_bytes() + bytes(path) for path in files)


async def test_the_browser_filters_by_it(browse):
    async with browse(*council()) as app:
        await app.press("/ says:/with space claude/ enter")
        await app.until(lambda: "Fair agrees" in app.text)
        assert "Fair differs" not in app.text


async def test_blind_mode_finds_no_models_name(browse):
    async with browse(*council()) as app:
        await app.press("/ says:claude enter")
        await app.until(lambda: "Fair agrees" in app.text)
        await app.press("escape b / says:claude space OR space says:disagree enter")
        await app.until(lambda: "Fair differs" in app.text)
        assert "Fair agrees" not in app.text
