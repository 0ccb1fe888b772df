"""Blind mode. One tour visits every screen, and looks for what would give a run away."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from slowtui.store.base.errors import StoreError
from slowtui.store.reviews.file import read_reviews
from slowtui.store.sources.collection import read_tasks
from slowtui.tui import routes
from slowtui.tui.app import SlowTui
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.text import in_full
from tests.builders import fair, write_folder, write_json
from tests.driver import drive

TELLTALES = {
    "label": "zebra-3x2",
    "other label": "yak-9x9",
    "model": "sonnet",
    "other model": r"\bo3\b",
    "provider": "anthropic",
    "setting": "temperature",
    "cost": r"\$0\.\d",
    "cost in an analysis": "0.4242",
    "tokens": r"1,100|11\.0k",
    "time": "2026-01",
    "source": "runs-walrus",
    "agent's id": "planner_",
    "provider's error": "overloaded",
    "member of a council": "grok",
    "chairman": "gemini",
    "file": "qwen",
}
# Each trip starts from the index, or from a task. What is on the screen is read after each burst.
FROM_THE_INDEX = [
    *(["v", "v"], ["s"], ["c"], ["/"], [":"], ["?"], ["x"], ["*"], ["t"]),
    ["F", "F", "F", "c", "escape", "enter"],
    ["!", "j", "j", "r"],
    ["! G"],
    ["ctrl+f band enter", "j", "v", "G", "enter"],
    ["g space j space d"],
]
FROM_A_TASK = [
    *([tab, "r", "v"] for tab in "123456"),
    *(["2 l j", "d", "d", "v", "v"], ["3 j", "v", "v"], ["4 v", "v"], ["5 m"], ["6 F F", "v"]),
    *(["!"], ["4 L"], ["2 space h space d"]),
]


@pytest.fixture
def sources(tmp_path):
    """Runs in three formats, with telltales in every kind of place, and some damage."""
    told = fair("Fair", "zebra-3x2", 3)
    told.task |= {"host": "anthropic-gateway"}
    told.votes[0]["justification"] = "The band of claude-sonnet-4-5 beats planner_2 (openai/o3)."
    told.proposals[0]["raw_llm_prompt_text"] = "You are claude-sonnet-4-5 in zebra-3x2. A band?"
    told.proposals[5]["proposal_content"]["steps"][0]["description"] = "O3 picks it."
    told.analyses[0]["content"] |= {"cost_usd": 0.4242, "brief": "In zebra-3x2, o3 led the band."}
    failed = fair("Failed", "yak-9x9", 2)
    failed.task |= {"status": "failed", "error": "overloaded_error from anthropic"}
    failed.plan = None
    failed.proposals[3]["round_number"] = "o3"
    root = write_folder(tmp_path / "runs-walrus", told, failed, fair("Fair", "yak-9x9"))
    members = ["x-ai/grok-4", "openai/o3"]
    ranking = {"ranking": "grok-4 wins", "parsed_ranking": ["Response A", "Response B"]}
    reply = {
        "role": "assistant",
        "stage1": [{"model": model, "response": f"A band, says {model}."} for model in members],
        "stage2": [{"model": model} | ranking for model in members],
        "stage3": {"model": "google/gemini-3", "response": "Hire a band."},
    }
    messages = [{"role": "user", "content": "Music?"}, reply]
    other = tmp_path / "others"
    write_json(other / "a.json", {"id": "c", "created_at": "2026-01-02", "messages": messages})
    chat = [{"role": "user", "content": "1+1?"}, {"role": "assistant", "content": "{2}"}]
    write_json(other / "gsm_qwen.json", {"1+1?": [[chat, chat], "#### 2"]})
    (other / "torn_qwen.json").write_text('{"q": [[[{"role": "user", "cont')
    return [root, other]


class Tour:
    def __init__(self, screen):
        self.screen, self.seen = screen, []

    async def press(self, *bursts):
        for keys in bursts:
            await self.screen.press(keys)
            self.seen.append(self.screen.words)
            for pane in self.screen.app.stack[-1].front.arrange():
                if isinstance(pane, Document):
                    self.seen += (row.plain for row in in_full(pane._current().reach(None)))

    async def back_to(self, depth):
        app = self.screen.app
        while len(app.stack) > depth or app.screen.menu or app.screen.input_line.request:
            await self.screen.press("escape")

    async def copy_all_that_is_offered(self):
        await self.press("y")
        first, *others = (choice.key for choice in self.screen.app.screen.menu.choices)
        await self.press(first, *(f"y {key}" for key in others))

    async def walk(self):
        for trip in FROM_THE_INDEX:
            await self.press(*trip)
            await self.back_to(1)
        await self.press("escape")
        for number in range(len(self.screen.app.index.tasks)):
            await self.press("g" + " j" * number)
            await self.copy_all_that_is_offered()
            await self.press("x m enter", "x h enter", "enter")
            for trip in FROM_A_TASK:
                await self.press(*trip)
                await self.back_to(2)
                if "r" in trip:
                    await self.copy_all_that_is_offered()
            await self.back_to(1)


@pytest.mark.parametrize("blind", [True, False], ids=["blind", "the same tour unblinded"])
async def test_no_screen_copy_or_export_gives_a_run_away(sources, copied, monkeypatch, blind):
    visited, go = set(), SlowTui.go
    monkeypatch.setattr(SlowTui, "go", lambda app, to: (visited.add(type(to)), go(app, to)))
    async with drive(sources, size=(160, 45), keys="b" if blind else "") as screen:
        await (tour := Tour(screen)).walk()
    exports = [path.read_text() for path in Path().glob("slowtui-*")]
    everything = "\n".join([*tour.seen, *copied, *exports])
    found = {name for name, pattern in TELLTALES.items() if re.search(pattern, everything, re.I)}
    assert found == (set() if blind else set(TELLTALES))
    assert visited >= set(routes.OPEN_IN_BLIND_MODE)
    assert sum("Raw exchanges" in text for text in exports) > 3
    assert "Book the hall" in everything
    assert ("raw text may give it away" in everything) == blind


@pytest.mark.parametrize("key", ["h", "m"])
@pytest.mark.parametrize("blind", [True, False], ids=["blind", "unblinded"])
async def test_a_saved_comparison_gives_no_run_away(browse, key, blind):
    async with browse(fair(label="zebra-3x2"), fair(label="yak-9x9"), blind=blind) as screen:
        await screen.press("space j space d")
        await screen.press(f"x {key} enter")
    [text] = [path.read_text() for path in Path().glob("slowtui-*-vs-*")]
    assert "Book the hall" in text
    assert any(re.search(pattern, text, re.I) for pattern in TELLTALES.values()) != blind


async def test_any_other_screen_is_refused_and_so_are_the_catalogs_rows(sources):
    class Later(NamedTuple):
        pass

    async with drive(sources, blind=True) as screen:
        assert "can give a configuration away" in screen.words
        for route in {Later, *routes.SCREENS} - set(routes.OPEN_IN_BLIND_MODE):
            screen.app.go(tuple.__new__(route))
            await screen.until("b leaves blind mode")
            assert len(screen.app.stack) == 1
        await screen.press("E")
        assert "That screen needs labels" in screen.words
        with pytest.raises(StoreError, match="blind mode hides"):
            await screen.app.store.call(read_tasks)


@pytest.mark.parametrize("term", ["label:zebra-3x2", "cost>0", "since:7d", "config.rounds=2"])
async def test_a_filter_cannot_ask_what_is_hidden(sources, term):
    async with drive(sources, blind=True, keys=f"/ {term} enter") as screen:
        assert "Blind mode hides" in screen.words


@pytest.mark.parametrize("word", ["zebra", "sonnet", "grok"])
async def test_a_hidden_name_matches_no_filter_and_no_search(sources, word):
    async with drive(sources, keys=f"ctrl+f {word} enter") as screen:
        assert "Nothing found" not in screen.words
        await screen.press(f"b / {word} enter")
        assert "No task matches" in screen.words
        await screen.press(f"ctrl+f {word} enter v")
        assert "Nothing found" in screen.words


async def test_the_order_follows_neither_time_nor_label_and_stays(folder):
    root = folder(*(fair(f"Run {n:02}", "ab"[n // 10], n) for n in range(20)))

    def order(screen):
        return [int(n) for n in re.findall(r"completed +Run (\d+)", screen.text)]

    async with drive(root, size=(100, 60), blind=True) as screen:
        first = order(screen)
        await screen.press("* 3 u * 5 b b")
        assert order(screen) == first
        await screen.press("ctrl+f posters enter")
        hits = [int(hits[0].title[-2:]) for hits in screen.app.stack[-1]._found.groups]
    assert sorted(first) == list(range(20))
    assert list(dict.fromkeys(hits)) == first
    for half in (first[:10], first[10:]):
        assert 3 <= sum(number < 10 for number in half) <= 7
    async with drive(root, size=(100, 60), blind=True) as screen:
        assert order(screen) == first


async def test_a_filter_chooses_the_runs_without_showing_and_comes_back(sources):
    async with drive(sources, keys="/ label:yak-9x9 enter b") as screen:
        assert "2 tasks" in screen.lines[0]
        assert "yak" not in screen.text
        await screen.press("escape enter b K K")
        assert screen.lines[0].startswith(" runs-walrus, others › Failed")
        await screen.press("escape")
        assert "/label:yak-9x9" in screen.text
    async with drive(sources, blind=True, filter_text="model:grok-4") as screen:
        await screen.until("1 task")
        assert "grok" not in screen.text


async def test_switching_keeps_the_task_and_the_tab_and_drops_what_was_marked(sources):
    async with drive(sources, keys="enter 2 space 3 b") as screen:
        assert screen.lines[0].startswith(" blind review › Fair")
        assert "Agent 2 won" in screen.words
        assert not screen.app.marked_proposals
        await screen.press("b")
        assert "zebra-3x2" in screen.lines[0]
        assert "Agent 2 won" in screen.words


async def test_what_is_hidden_does_not_pass_for_equal_or_unrecorded(folder):
    root = folder(fair("Fair", "one"), fair("Fair", "other"))
    async with drive(root, size=(120, 60), blind=True, keys="space j d") as screen:
        assert "Set differently Hidden in blind mode." in screen.words
        assert "not reported" not in screen.words
        await screen.press("escape enter 5")
        assert "date hidden" in screen.words
        await screen.press("6")
        assert "Calls" not in screen.lines[1]
        assert "6 does nothing here" in screen.words


async def test_a_source_that_fails_is_not_named(sources):
    async with drive(sources, blind=True) as screen:
        sources[0].rename(sources[0].with_name("gone"))
        await screen.until("Blind mode hides which")
        await screen.press("!")
        assert "problems" in screen.lines[0]
        assert "a source" in screen.cursor
        assert "walrus" in str(sources[0])
        assert "walrus" not in screen.text


async def test_the_analysts_verdict_waits_on_its_own_tab(browse):
    async with browse(fair(), blind=True, size=(120, 60)) as screen:
        assert "agents, rounds and ballots" in screen.words
        assert "Plan" in screen.text
        assert "agreed early" not in screen.words
        await screen.press("enter")
        assert "agreed early" not in screen.words
        await screen.press("5")
        assert "agreed early" in screen.words


async def seen_in_every_tab(root):
    """All that a blind reviewer is shown of the one task, with every id made the same."""
    async with drive(root, size=(160, 60), blind=True) as screen:
        tour = Tour(screen)
        await tour.press("j", "x m enter", "enter", "2", "3", "v", "4", "5", "6", "!")
    [export] = Path().glob("slowtui-*.md")
    shown = "\n".join([*tour.seen, export.read_text()])
    export.unlink()
    return re.sub(r"[0-9a-f]{8}[-0-9a-f]*", "ID", shown)


async def test_a_mixed_council_looks_like_one_of_a_single_model(tmp_path):
    def council(*models):
        run = fair()
        for number, record in enumerate([*run.proposals, *run.votes]):
            model = models[number % len(models)]
            record["llm_used"] = {"provider": "openai", "model": model}
            record["raw_llm_prompt_text"] = "Plan."
        run.votes[0]["justification"] = f"{models[0]} is shorter than {models[-1]}."
        return write_folder(tmp_path / str(len(models)), run)

    uniform = await seen_in_every_tab(council("o3"))
    assert "[hidden] is shorter than [hidden]." in uniform
    assert uniform == await seen_in_every_tab(council("o3", "gpt-5", "gemini-2.5-pro"))


@pytest.mark.parametrize("status", ["failed: quota of acme", "waiting for acme", "completed"])
async def test_a_status_and_an_error_in_the_final_output_are_hidden(folder, status):
    run = fair()
    run.task |= {"status": status, "final_output": "acme.RateLimitError"}
    run.plan = run.plan if status == "completed" else None
    seen = await seen_in_every_tab(folder(run))
    assert "Book the hall" in seen
    assert "acme" not in seen


async def test_an_id_that_is_a_name_is_hidden_and_still_takes_the_review(folder, tmp_path):
    run, reviews = fair(), tmp_path / "reviews.json"
    root = folder(run, index=False)
    write_json(root / run.id / "task.json", run.task | {"task_id": None})
    (root / run.id).rename(root / "zebra-run")
    async with drive(root, blind=True, reviews=reviews, keys="* 4") as screen:
        await (tour := Tour(screen)).press("a", "escape enter")
        assert "4/5" in screen.lines[1]
    assert "zebra" not in "".join(tour.seen)
    assert list(read_reviews(reviews)) == ["zebra-run"]


async def test_a_task_whose_id_is_hidden_can_be_exported(folder):
    run = fair()
    root = folder(run, index=False)
    write_json(root / run.id / "task.json", run.task | {"task_id": "zebra-run"})
    shown = await seen_in_every_tab(root)
    assert "## Rounds" in shown
    assert "zebra" not in shown
