"""`says:`, which filters tasks by what their proposals hold."""

import os
from pathlib import Path

import pytest

from slowtui.store import query
from slowtui.store.base import patterns
from slowtui.store.catalog.filters import about_texts
from tests.builders import Run, fair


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


def outcomes(cli, runs, text):
    return {row["label"]: row[text] for row in cli("ls", runs, "--json", "--column", text).json}


def test_a_filter_as_a_field_is_unknown_where_it_cannot_be_told(cli, folder):
    high, low, unscored = council()
    low.proposal(1, 1)["proposal_content"]["steps"] = "lost"
    runs = folder(high.analyse({"score": 9}), low.analyse({"score": 2}), unscored)
    for text, expected in {
        "analysis.score>7": (True, False, None),
        "-analysis.score>7": (False, True, None),
        "analysis.score!=9": (False, True, None),
        "analysis.score>7 OR label:silent": (True, False, True),
        "analysis.score>7 label:agrees": (True, False, False),
        "says:/i +agree/": (True, None, False),
        "has:analysis": (True, True, False),
    }.items():
        found = outcomes(cli, runs, text)
        assert (found["agrees"], found["differs"], found["silent"]) == expected, text


def test_a_partial_total_settles_a_comparison_only_once_it_is_past_the_number(cli, folder):
    run = saying("partial", "Book the hall")
    del run.votes[0]["llm_call_info"]
    runs = folder(run)
    expected = {"tokens>1k": True, "tokens<1k": False, "tokens>2k": None, "tokens<2k": None}
    assert {text: outcomes(cli, runs, text)["partial"] for text in expected} == expected


def test_a_field_agrees_with_its_filter_on_whole_values(cli, folder):
    runs = folder(saying("pair", "A"), saying("pairs", "B"))
    assert outcomes(cli, runs, "label:pair") == {"pair": True, "pairs": False}


def test_a_misspelt_field_is_not_taken_for_a_filter(cli, folder):
    runs = folder(*council())
    assert "is no field" in cli("ls", runs, "--column", "cots", code=2).err
    assert "with a key" in cli("ls", runs, "--column", "cots>1", code=2).err


def test_a_path_with_a_sign_goes_in_quotes(cli, folder):
    runs = folder(saying("one", "A").analyse({"p<0.05": 3}))
    (row,) = cli("ls", runs, "--json", "--column", '"analysis.p<0.05"').json
    assert row["analysis.p<0.05"] == 3


async def test_the_menu_of_fields_takes_a_filter(browse):
    async with browse(*council()) as app:
        await app.press("F c filter… enter says:disagree enter")
        await app.until(lambda: "says:disagree" in app.text and " yes " in app.text)
        await app.press("G enter")
        assert "Fair differs" in app.text
        assert "Fair agrees" not in app.text


def test_search_takes_a_pattern(cli, source):
    runs = source(*council())
    for text, expected in {
        "/i +(dis)?agree/": ["I  AGREE with Claude", "I disagree"],
        "//usr/bin//": ["Look in /usr/bin/ first"],
        "/usr/bin": ["Look in /usr/bin/ first"],
    }.items():
        hits = cli("search", runs, text, "--json").json
        assert sorted({h["excerpt"] for h in hits if h["field"].endswith("title")}) == expected
    assert "no regular expression" in cli("search", runs, "/(/", code=1).err


async def test_a_blind_search_for_a_pattern_finds_no_models_name(browse):
    async with browse(*council()) as app:
        await app.press("b ctrl+f /claude|disagree/ enter")
        await app.until(lambda: "searched 3 tasks" in app.text)
        assert "Fair differs" in app.text
        assert "Fair agrees" not in app.text


async def test_a_key_lists_the_tasks_that_a_search_found(browse):
    async with browse(*council()) as app:
        await app.press("ctrl+f /agree/ enter I")
        await app.until(lambda: "tasks with hits" in app.text)
        assert "Fair agrees" in app.text
        assert "Fair differs" in app.text
        assert "Fair silent" not in app.text


async def test_typing_reads_no_proposals_until_enter(browse):
    async with browse(*council()) as app:
        await app.press("/ says:disagree")
        assert not any(about_texts(task.filled) for task in app.app.index.tasks)
        await app.press("enter")
        await app.until(lambda: "Fair differs" in app.text)
        asked = {need for task in app.app.index.tasks for need in about_texts(task.filled)}
        assert asked == {'says:"disagree"'}


def test_a_task_with_too_few_repeats_is_not_known_to_be_no_outlier(cli, folder):
    runs = [*(fair(day=day) for day in range(3)), fair("Alone")]
    rows = cli("ls", folder(*runs), "--column", "has:outlier", "--json").json
    assert {row["task_id"]: row["has:outlier"] for row in rows} == {
        **{run.id: False for run in runs[:3]},
        runs[3].id: None,
    }


async def test_the_browser_sorts_by_a_column_that_is_a_filter(browse):
    async with browse(fair("Early", day=1), fair("Late", day=2), keys="c") as tui:
        await tui.press("filter enter")
        await tui.press("prompt:Early enter")
        assert "Late" in tui.lines[3]
        await tui.press("s G k enter")
        assert "Early" in tui.lines[3]
