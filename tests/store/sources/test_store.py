"""What both backends must do alike."""

import pytest

from slowtui.store import NotFoundError
from slowtui.store.backends.source import Source
from slowtui.store.model.summary import TaskRef
from slowtui.store.sources.collection import listed_tasks, read_tasks
from slowtui.store.sources.store import Store
from tests.builders import Run, fair


def store_of(path):
    return Store([Source.at(path)])


def test_a_task_comes_back_as_it_was_stored(source):
    run = fair()
    run.task["operator"] = {"shift": [1, None, 2.5e20]}
    run.proposals[0]["retries"] = 2
    examined = store_of(source(run)).examine(TaskRef(0, run.id))
    assert examined.run.records() == run.parts()
    assert examined.problems == []


def test_the_listing_says_who_ran_and_who_won(source):
    newer, older = listed_tasks(store_of(source(fair(), Run("Later", day=1))))
    assert (newer.prompt_name, newer.state, newer.winner) == ("Later", "unfinished", None)
    assert (older.label, older.state, older.winner_label) == ("pair", "complete", "planner_2")
    assert older.models == ("claude-sonnet-4-5", "o3")
    assert (older.agents, older.rounds, older.voters, older.analyses) == (2, 3, 3, 1)


def test_totals_add_up_every_call(source):
    run = fair()
    [task] = read_tasks(store_of(source(run)))
    totals = task.summary.totals
    assert (totals.calls, totals.tokens) == (10, 11_000)
    assert (totals.summed_seconds, totals.wall_seconds) == (100, 80)
    assert totals.cost == pytest.approx(5 * 0.0045 + 5 * 0.0028)


def test_a_long_listing_arrives_in_pages_with_the_newest_first(source):
    runs = [Run(f'Task {day} }}, {{"task_id"', day=day) for day in range(130)]
    first, *rest = store_of(source(*runs)).sources[0].listing()
    assert 20 < len(first) < 130
    assert {task.key for task in first} == {run.id for run in runs[-len(first) :]}
    listed = [task for page in (first, *rest) for task in page if task.analyses == 0]
    assert sorted(task.key for task in listed) == sorted(run.id for run in runs)


def test_any_unique_prefix_in_either_case_finds_a_task(source):
    runs = [Run(f"Task {n}") for n in range(17)]
    store = store_of(source(*runs))
    assert store.find_task(runs[0].id[:8].upper()).key == runs[0].id
    firsts = [run.id[0] for run in runs]
    with pytest.raises(NotFoundError, match=r"starts \d task ids"):
        store.find_task(max(firsts, key=firsts.count))


@pytest.mark.parametrize("typed", ["", "zz", "../prompts", "%", "'; DROP TABLE tasks; --"])
def test_text_that_is_no_id_finds_nothing(source, typed):
    store = store_of(source(fair()))
    with pytest.raises(NotFoundError):
        store.find_task(typed)
    assert len(store.sources[0].keys()) == 1


def test_a_stamp_changes_with_its_task_and_with_no_other(source):
    growing, still = fair(), fair("Other")
    store = store_of(source(growing, still))
    before = store.sources[0].poll([growing.id, still.id]).by_key
    assert before[still.id] == store.examine(TaskRef(0, still.id)).summary.stamp
    source(growing.analyse({"brief": "Second thoughts."}, start=500))
    after = store.sources[0].poll([growing.id, still.id]).by_key
    assert after[growing.id] != before[growing.id]
    assert after[still.id] == before[still.id]


def test_search_gives_the_same_hits_the_second_time(source):
    runs = fair(), Run("ÇAĞRI İzmir", day=1)
    store, keys = store_of(source(*runs)), [TaskRef(0, run.id) for run in runs]
    for _ in range(2):
        found = [hit for part in store.search(keys, "çağrı izmir", raw=False) for hit in part.hits]
        assert [(hit.spot.field, hit.match) for hit in found] == [
            ("name", "ÇAĞRI İzmir"),
            ("initial_prompt", "ÇAĞRI İzmir"),
        ]
        list(store.prepare_searches(keys))


def test_search_sees_a_task_that_changed_after_it_was_ruled_out(source):
    run = fair()
    store = store_of(source(run))

    def hits():
        return [
            hit
            for part in store.search([TaskRef(0, run.id)], "zeppelin", raw=False)
            for hit in part.hits
        ]

    list(store.prepare_searches([TaskRef(0, run.id)]))
    assert hits() == []
    source(run.analyse({"brief": "Add a Zeppelin."}, start=500))
    assert [hit.spot.field for hit in hits()] == ["content.brief"]
