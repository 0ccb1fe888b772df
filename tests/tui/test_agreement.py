"""However a run is spoiled, the index, the tabs and the commands tell one story about it."""

import asyncio
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given

from slowtui.store import query
from slowtui.store.backends.source import Source
from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.task_rows import TASK_COLUMNS
from slowtui.store.model.columns import as_json
from slowtui.store.sources.store import Store
from tests.builders import fair, write_folder
from tests.driver import drive
from tests.strategies import spoiled_runs

COUNTS = """
    select (select count(*) from proposals) as proposal_count,
           (select count(distinct round) from proposals) as round_count,
           (select count(distinct agent) from proposals) as proposer_count,
           (select count(*) from votes) as vote_count,
           (select count(*) from calls) as calls,
           (select sum(total_tokens) from calls) as total_tokens
"""


def without_a_round_number():
    run = fair()
    del run.proposals[4]["round_number"]
    return run


def cell_under(screen, title):
    """The selected row's cell in the column with this title. Cells are two spaces apart."""
    heading = next(line for line in screen.lines if " prompt " in line)
    start = heading.index(f" {title} ") + 1
    cells = re.finditer(r"[^\s│]+(?: [^\s│]+)*", screen.cursor)
    under = (cell[0] for cell in cells if cell.start() < start + len(title) and cell.end() > start)
    return next(under, "")


def commands_agree(cli, root, row):
    assert cli("ls", root, "--json").json == [row]  # this time from the cache
    calls = cli("usage", root, "--json").json
    costs = [call["cost_usd"] for call in calls if call["cost_usd"] is not None]
    assert (len(calls), len(calls) - len(costs)) == (row["calls"], row["unpriced_calls"])
    assert row["cost_usd"] == (pytest.approx(sum(costs)) if costs else None)

    [counted] = query(root, COUNTS)
    for name, count in counted.items():
        # What could not be read is unknown in the index, and has no rows in SQL.
        assert count == row[name] or (row[name] is None and not count), name

    problems = cli("show", root, row["task_id"], "--json").json["problems"]
    kinds = [problem["kind"] for problem in problems]
    assert (kinds.count("damage"), kinds.count("note")) == (row["damage"], row["notes"])
    assert cli("check", root, code=None).code == min(row["damage"], 1)


async def screens_agree(root, row):
    store = Store([Source.at(root)])
    opened = store.examine(store.find_task(row["task_id"]))
    assert as_json(TASK_COLUMNS, opened.summary) == row | {
        "cost_usd": pytest.approx(row["cost_usd"])
    }
    async with drive(root, size=(200, 50)) as screen:
        for name in ("council", "winner", "tokens", "cost"):
            assert cell_under(screen, name) == (FIELDS[name].shown(opened.summary) or "–"), name
        assert cell_under(screen, "!") == FIELDS["problems"].shown(opened.summary)
        await screen.press("enter 2")
        grid_head = next((line for line in screen.lines if re.search(r"agent +round \d", line)), "")
        assert len(re.findall(r"round \d+", grid_head.split("││")[0])) == (row["round_count"] or 0)
        await screen.press("3")
        ballots = re.search(r"Ballots.*? 1 of (\d+)", screen.text)
        assert (int(ballots[1]) if ballots else 0) == (row["vote_count"] or 0)


def test_on_any_spoiled_run(cli, tmp_path):
    @given(spoiled_runs())
    @example(without_a_round_number())
    def attempt(run):
        root = write_folder(Path(tempfile.mkdtemp(dir=tmp_path)) / "runs", run)
        [row] = cli("ls", root, "--json").json
        commands_agree(cli, root, row)
        asyncio.run(screens_agree(root, row))

    attempt()
