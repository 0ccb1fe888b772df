"""Recording when a write goes wrong, and carrying on with a run that failed."""

import errno
import json
import os
from itertools import count

import psycopg2
import pytest

from slowtui.store import Recorder, StoreError
from slowtui.store.backends.postgres.connection import Session
from tests.builders import O3

ANSWER = {"steps": [{"step_id": "S1", "title": "Go", "description": "Now."}]}


def shown(cli, target, task):
    return cli("show", target, task.task_id, "--json").json


@pytest.mark.parametrize("call", ["fsync", "replace", "chmod"])
def test_whenever_the_disk_fails_a_vote_is_stored_or_raises_but_never_both(tmp_path, call):
    real, outcomes = getattr(os, call), set()
    for point in count():
        task = Recorder(tmp_path / str(point)).start_task("Plan.", {})
        task.add_vote("v_1", O3, None, "First.")
        calls = count()

        def failing(*arguments, calls=calls, point=point):
            if next(calls) >= point:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, call, failing)
            try:
                task.add_vote("v_2", O3, None, "Second.")
                expected = 2
            except StoreError:
                expected = 1
        folder = tmp_path / str(point) / task.task_id
        assert len(json.loads((folder / "votes.json").read_text())) == expected
        assert not list(folder.parent.rglob("*.tmp"))
        outcomes.add(expected)
        if next(calls) <= point:
            break
    assert outcomes == {1, 2}


@pytest.mark.parametrize("committed", [True, False])
def test_a_connection_that_drops_at_the_commit_is_looked_into(
    cli, database, monkeypatch, committed
):
    recorder, end = Recorder(database.settings()), Session.end
    task = recorder.start_task("Plan.", {})

    def drop_once(session, *, commit):
        monkeypatch.setattr(Session, "end", end)
        end(session, commit=committed)
        raise psycopg2.OperationalError("server closed the connection unexpectedly")

    monkeypatch.setattr(Session, "end", drop_once)
    if committed:
        task.add_vote("v_1", O3, None, "Once.")
        assert "was stored" in recorder.notices[0]
    else:
        with pytest.raises(StoreError, match="connection was lost"):
            task.add_vote("v_1", O3, None, "Once.")
    assert len(shown(cli, database.settings(), task)["votes"]) == int(committed)


def failed_task(recorder, *, with_plan=False):
    with pytest.raises(TimeoutError), recorder.start_task("Plan.", {}) as task:  # noqa: PT012
        if with_plan:
            task.select_plan(task.add_proposal("p_1", O3, 0, ANSWER).id)
        raise TimeoutError
    return recorder.task(task.task_id)


def test_a_failed_task_that_is_carried_on_with_runs_and_completes(cli, source):
    target = source()
    with failed_task(Recorder(target)) as task:
        proposal = task.add_proposal("p_1", O3, 0, ANSWER)
        assert shown(cli, target, task)["task"]["status"] == "running"
        task.select_plan(proposal.id)
    assert shown(cli, target, task)["task"]["status"] == "completed"


@pytest.mark.parametrize(("with_plan", "status"), [(True, "completed"), (False, "failed")])
def test_an_analysis_completes_only_a_failed_task_that_has_a_plan(cli, with_plan, status):
    with failed_task(Recorder("runs"), with_plan=with_plan) as task:
        task.add_analysis(O3, {"brief": "Why it broke off."})
    assert shown(cli, "runs", task)["task"]["status"] == status


@pytest.mark.parametrize(
    ("chosen", "status"), [("failed", "failed"), ("paused", "paused"), ("voting", "completed")]
)
def test_a_chosen_status_stays_unless_it_says_under_way(cli, chosen, status):
    with Recorder("runs").start_task("Plan.", {}) as task:
        task.update(status=chosen)
        task.select_plan(task.add_proposal("p_1", O3, 0, ANSWER).id)
    assert shown(cli, "runs", task)["task"]["status"] == status


def test_a_long_number_survives_in_an_answer_and_in_a_rewritten_file(tmp_path):
    task = Recorder("runs").start_task("Plan.", {})
    task.add_proposal("p_1", O3, 0, json.dumps(ANSWER)[:-1] + ', "odds": 1e400}', response="")
    task.add_proposal("p_2", O3, 0, ANSWER)
    assert '"odds": 1e400' in (tmp_path / "runs" / task.task_id / "proposals.json").read_text()
