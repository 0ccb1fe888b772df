"""Every screen and table at several sizes: whole figures, distinct names, and a legend."""

import re

import pytest

from slowtui.tui.cli import output
from tests.builders import Run, fair, usage
from tests.driver import drive
from tests.other_councils import save, voted_discussion

LABELS = [f"frontier-council-with-a-long-name-{kind}-and-a-tail" for kind in ("cold", "warm")]
PROMPTS = [f"Migrate the whole billing system to {goal} by spring" for goal in ("Kafka", "SQL")]
TITLES = ("Pick a date", "Book the hall", "Hire a band", "Print posters", "Bake cakes")
TOUR = [
    *("", "v", "v F", "F F", "escape E", "2", "3", "4", "5", "escape space j space d"),
    *("escape escape ctrl+f hall enter", "escape enter", "2", "] ] d", "d v", "v enter L"),
    *("escape 3", "4", "5", "6", "v", "F F"),
]
FIGURE = re.compile(r"\$?\d[\d,.:/hm]*[\d%kMms]|\d")
CUT = re.compile(r"\d[.,]\d*…|[≥$]\d*…|  … ")


def costly(prompt=PROMPTS[0], label=LABELS[0], day=0, agents=7, rounds=5):
    """Calls of hundreds of millions of tokens, which take days."""
    run = Run(prompt, label, day=day)
    for number in range(rounds):
        for agent in range(1, agents + 1):
            run.propose(agent, number, "Book the hall", *TITLES[(agent + number) % 3 :][2:])
    winner = run.proposal(agents, rounds - 1)
    for voter in range(1, agents + 1):
        run.vote(voter, (winner if voter % 2 else run.proposal(voter, rounds - 1))["proposal_id"])
    for record in (*run.proposals, *run.votes):
        record["llm_call_info"] = usage(0, 456_789, 987_654_321 + day, 123_456_789, day=day)
    return run.select(winner).analyse({"score": 1_234_567.5 + 100_000 * day})


@pytest.fixture
def runs(folder):
    cells = [(prompt, label) for prompt in PROMPTS for label in LABELS] * 2
    return folder(*(costly(prompt, label, day) for day, (prompt, label) in enumerate(cells)))


def long_figures(text):
    return {figure for figure in FIGURE.findall(text) if len(figure) > 5}


async def test_no_screen_cuts_a_figure(runs):
    async with drive(runs) as screen:
        for keys in TOUR:
            await screen.press(keys)
            texts = []
            for size in ((400, 150), (120, 36), (80, 24), (60, 20)):
                await screen.pilot.resize_terminal(*size)
                await screen.settle()
                texts.append(screen.text)
            for text in texts:
                assert not CUT.search(text), f"after {keys!r}:\n{text}"
                assert long_figures(text) <= long_figures(texts[0]), f"after {keys!r}:\n{text}"


@pytest.mark.parametrize(
    "words",
    [
        ["ls"],
        ["stats"],
        ["stats", "--by", "model"],
        ["usage"],
        ["usage", "--by", "model"],
        ["compare", "--metric", "tokens"],
        ["rounds"],
        ["models"],
        ["bias"],
        ["stability"],
        ["sql", "SELECT label, total_tokens, cost_usd, 2 * total_tokens, 2 * cost_usd FROM tasks"],
    ],
    ids=lambda words: " ".join(words)[:16],
)
def test_no_command_cuts_a_figure_or_overruns_the_terminal(cli, runs, monkeypatch, words):
    whole = cli(words[0], runs, *words[1:]).out
    assert max(map(len, whole.splitlines())) > 50
    for width in (50, 80, 120):
        monkeypatch.setattr(output, "_PIPED_TABLE", width)
        monkeypatch.setattr(output, "_PIPED_PROSE", width)
        text = cli(words[0], runs, *words[1:]).out
        assert not CUT.search(text), text
        assert long_figures(text) <= long_figures(whole), text
        assert max(map(len, text.splitlines())) <= width, text


async def test_long_names_are_told_apart_in_the_index_and_in_a_header(runs):
    async with drive(runs) as screen:
        for row, telling in zip(
            screen.lines[3:7], ["SQL.*warm", "SQL.*cold", "Kafka.*warm", "Kafka.*cold"], strict=True
        ):
            assert re.search(telling, row), row
        await screen.press("enter")
        assert re.search(
            f"SQL.* › .*warm.* {costly(PROMPTS[1], LABELS[1], 7).id[:8]} ", screen.lines[0]
        )


async def test_seven_agents_fit_a_small_screen_and_the_hidden_rounds_are_announced(browse):
    async with browse(costly(), keys="enter 2") as screen:
        assert all(f"\n {agent} " in screen.text for agent in range(1, 8))
        assert "3 more rounds →" in screen.lines[2]
        assert re.search(r"7,778M \$[\d,]+\.\d\d ", screen.text)


async def test_rows_beyond_either_edge_are_counted(browse):
    async with browse(costly(agents=12, rounds=2), keys="enter 2") as screen:
        for keys, arrow in (("g", "↓"), ("G", "↑")):
            await screen.press(keys)
            shown = len(re.findall(r"\n \d+ (?:claude|o3)", screen.text))
            assert f"{arrow}{12 - shown} more" in screen.lines[2]


async def test_candidates_with_no_room_in_the_ballots_are_announced(browse):
    async with browse(costly(agents=20, rounds=1), keys="enter 3") as screen:
        heading = next(line for line in screen.lines if line.startswith(" voter model"))
        shown = len(re.findall(r"\d+", heading))
        assert f"{20 - shown} more candidates →" in screen.text


async def test_a_large_screen_lists_the_tasks_behind_a_row_and_opens_them(runs):
    for keys, rows in (("F", 50), ("E 2", 70)):  # the list takes the room that the views leave
        async with drive(runs, keys, size=(200, rows)) as screen:
            assert "Its 4 tasks" in screen.text
            for _ in screen.app.stack.top().front.arrange():
                if screen.app.stack.top().front.active.title != "Its 4 tasks":
                    await screen.press("tab")
            assert "Enter open" in screen.lines[-1]
            await screen.press("enter")
            assert "1 Task  2 Rounds" in screen.lines[1]


async def test_a_large_screen_shows_the_proposal_in_full_and_the_overlap(browse):
    async with browse(fair(), keys="enter 2", size=(200, 50)) as screen:
        assert "Volunteers bring sponge" in screen.text
        assert "Did they converge or copy?" in screen.text


_DRAWN_MARK = re.compile(r"[×▲△▼▽◆▸★■□○≥†‹←◐✓✗−]|r\d by")


async def marks_without_a_legend(screen):
    drawn = set(_DRAWN_MARK.findall(re.sub(r"r\d by", "r0 by", screen.text)))
    await screen.press("?")
    assert "On this screen" in screen.lines[2]
    legend = screen.text.partition("On every screen")[0]
    await screen.press("escape")
    return {mark for mark in drawn if mark not in legend}


async def test_the_help_begins_with_every_mark_that_the_screen_draws(runs):
    async with drive(runs, size=(130, 60)) as screen:
        for keys in TOUR:
            await screen.press(keys)
            assert not await marks_without_a_legend(screen), f"after {keys!r}:\n{screen.text}"


async def test_free_text_has_a_legend_of_its_own(tmp_path):
    async with drive(save(tmp_path / "whale.json", [voted_discussion()]), size=(130, 60)) as screen:
        for keys in ("", "enter", "2", "3", "4"):
            await screen.press(keys)
            assert not await marks_without_a_legend(screen), f"after {keys!r}:\n{screen.text}"
        await screen.press("2 ?")
        assert "changed its answer" in screen.words
        assert "r0 by" not in screen.text


async def test_a_search_groups_repeats_and_opens_any_of_them(browse):
    run = fair()
    async with browse(run, keys="ctrl+f band enter") as screen:
        assert "4 hits in 1 row" in screen.text
        assert screen.cursor.split()[:4] == [f"▌{run.id[:8]}", "Village", "fair", "×4"]
        await screen.press("tab j enter")
        assert "agent 2, round 1 ·" in screen.text


@pytest.mark.parametrize("keys", ["ctrl+f band enter G", "! G"])
async def test_leaving_a_search_or_the_problems_keeps_the_index_cursor(browse, keys):
    older = fair("Older")
    older.proposals[0] = None
    async with browse(older, fair("Newer", day=1), keys=keys) as screen:
        assert older.id[:8] in screen.cursor
        await screen.press("escape")
        assert "Newer" in screen.cursor


async def test_a_small_footer_offers_what_matters_most(browse):
    async with browse(fair()) as screen:
        assert {"open", "filter", "experiment", "search", "rate"} <= set(screen.lines[-1].split())


def test_a_task_that_is_stored_twice_is_reported_by_its_files(cli, tmp_path):
    for name in ("a", "b"):
        save(tmp_path / "runs" / name / "whale.json", [voted_discussion()])
    said = cli("check", tmp_path / "runs").out
    assert "b/whale.json: has the same task_id as a/whale.json; the task is listed once" in said
