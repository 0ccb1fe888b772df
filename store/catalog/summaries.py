"""Summaries made from the catalog's rows, as full as was asked for."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from sys import intern
from typing import get_args

from slowtui.store.catalog.catalog import Facts
from slowtui.store.catalog.fields import STORED_PATH
from slowtui.store.catalog.tables import Row, TaskRow
from slowtui.store.derive.behaviour import RoundFacts
from slowtui.store.derive.usage import UNKNOWN_MODEL, Subtotal, combine, totals_by_name
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.head import Format, State
from slowtui.store.model.summary import Checks, Summary

# Ten thousand summaries share these few strings.
_STATES: dict[str, State] = {state: state for state in get_args(State)}


def tables_for(needs: Iterable[str]) -> set[str]:
    """A need is the name of a table, or the path of a stored field."""
    tables = {"tasks", "by_task"}
    tables.update("fields" if STORED_PATH.fullmatch(need) else need for need in needs)
    return tables | {"by_model"} if "models" in tables else tables


def summary_of(facts: Facts, needs: frozenset[str]) -> Summary:
    rows, task = facts.rows, TaskRow._make(facts.rows["tasks"][0])
    summary = _from_task_row(task, facts, needs)
    if summary.format.has_usage:
        summary.totals = combine([Totals._make(row[2:]) for row in rows["by_task"]])
    else:
        summary.totals = Totals(calls=None, wall_seconds=task.seconds)
    if "checks" in needs:
        summary.checks = Checks._make(rows["checks"][0])
    if "models" in needs:
        summary.results = tuple(map(ModelResult._make, rows["models"]))
        summary.totals_by_model = _own_totals(rows["by_model"], task.unread_calls)
    if "fields" in rows or "rounds" in needs:
        values = {path: value for path, value in rows.get("fields", ()) if path in needs}
        if "rounds" in needs and rows["rounds"]:
            values["overlap"] = RoundFacts._make(rows["rounds"][-1]).overlap
        summary.values = values
    return summary


def subtotals_of(rows: Iterable[Row]) -> list[Subtotal]:
    return [Subtotal(row[0], bool(row[1]), Totals._make(row[2:])) for row in rows]


def _from_task_row(task: TaskRow, facts: Facts, needs: frozenset[str]) -> Summary:
    winner = None
    if task.winner_number is not None:
        winner = Agent(task.winner_number, task.winner_name or "")
    return Summary(
        key=facts.key,
        format=_format(task.format),
        task_id=task.task_id,
        status=intern(task.status),
        state=_STATES[task.state],
        created_at=_time(task.created_at),
        prompt_key=intern(task.prompt_key),
        prompt_name=intern(task.prompt_name),
        configuration_key=intern(task.configuration_key),
        label=intern(task.label),
        last_write=_time(task.last_write),
        models=None if task.models is None else _names(task.models),
        llms=_names(task.llms),
        agents=task.agents,
        voters=task.voters,
        rounds=task.rounds,
        proposals=task.proposals,
        votes=task.votes,
        analyses=task.analyses,
        winner=winner,
        winner_label=task.winner_label,
        winner_model=task.winner_model,
        winner_llm=intern(task.winner_llm),
        margin=task.margin,
        tie=bool(task.tie),
        answer=task.answer,
        correct=None if task.correct is None else bool(task.correct),
        unanswered=task.unanswered,
        progress=task.progress,
        torn=bool(task.torn),
        damaged=bool(task.damaged),
        other_ids=_names(task.other_ids),
        stamp=facts.stamp,
        filled=needs,
    )


def _own_totals(rows: Sequence[Row], unread: int) -> dict[str, Totals]:
    """Each model's own calls. One that cannot be read may be any model's, so all lack it."""
    own = totals_by_name(subtotals_of(rows), "model")
    own.pop(UNKNOWN_MODEL, None)
    if not unread:
        return own
    lacking = Totals(calls=0, unreported=unread, unpriced=unread, untimed=unread)
    return {model: combine([totals, lacking]) for model, totals in own.items()}


@lru_cache(16)
def _format(text: str) -> Format:
    return Format(*json.loads(text))


@lru_cache(1024)
def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
