"""The filter language of the index and of `ls --filter`."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import fold
from slowtui.store.formats.slow_thinker.rules import instant, parse_time
from slowtui.store.model.summary import Summary

Test = Callable[[Summary], bool]

EXAMPLES = {
    "database o3": "Each word is in the prompt's name, the label, the status or a model",
    "status:fail": "Also model:, label:, prompt: and winner:. Any part of the value will do",
    'prompt:"a b"': "Quotes hold spaces and colons",
    "since:7d": "Started in the last 30m, 12h, 7d or 2w, or since a date: 2026-01-31",
    "has:analysis": "Also has:plan, has:problems and has:damage",
    "cost>1": "Also tokens>50k and duration<10m, with < <= > >=",
    "-label:budget": "A minus negates any term",
}


class QueryError(StoreError):
    """The filter cannot be understood."""


@dataclass(frozen=True)
class Query:
    tests: tuple[Test, ...] = ()
    needs_details: bool = False
    """Whether it asks about something that only reading each task can tell."""

    def apply(self, summaries: list[Summary]) -> list[Summary]:
        for test in self.tests:
            summaries = list(filter(test, summaries))
        return summaries


_TEXTS: dict[str, Callable[[Summary], tuple[str, ...]]] = {
    "status": lambda task: (task.status, task.state),
    "model": lambda task: task.models or (),
    "label": lambda task: (task.label,),
    "prompt": lambda task: (task.prompt_name,),
    "winner": lambda task: (task.winner or "",),
}
_HAS: dict[str, Test] = {
    "analysis": lambda task: bool(task.analyses),
    "plan": lambda task: task.state == "complete",
    "problems": lambda task: task.has_problems,
    "damage": lambda task: bool(task.details and task.details.damage),
}
# Each gives a figure, and whether it is only a lower bound.
_FIGURES: dict[str, Callable[[Summary], tuple[float | None, bool]]] = {
    "cost": lambda task: (task.totals.cost, bool(task.totals.unpriced)),
    "tokens": lambda task: (task.totals.tokens, bool(task.totals.unreported)),
    "duration": lambda task: (task.totals.wall_seconds, False),
}
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_UNITS = {"cost": {"": 1}, "tokens": {"": 1, "k": 1000, "m": 10**6}, "duration": _SECONDS}
_SAMPLE_TERMS = {"cost": "cost>0.5", "tokens": "tokens>50k", "duration": "duration<10m"}
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_KEYS = f"{': '.join(_TEXTS)}: since: has: {'> '.join(_FIGURES)}>"

_TERM = re.compile(r'(-?)(?:([A-Za-z_]+)(:|\s*[<>]=?\s*|=))?(?:"([^"]*)"?|(\S*))')
_AMOUNT = re.compile(r"\$?([0-9]{1,15}\.?[0-9]*|\.[0-9]+)([a-z]*)")

_fold = lru_cache(8192)(fold)


def parse_query(text: str, now: datetime) -> Query:
    """All terms must hold. A key with nothing after it yet is ignored, as it is being typed."""
    tests, needs_details = [], False
    for negated, key, sign, quoted, bare in _TERM.findall(text):
        key, sign, value = key.lower(), sign.strip(), quoted or bare
        if key and key not in (*_TEXTS, *_FIGURES, "since", "has"):
            raise QueryError(f"Unknown key “{key}”. Try {_KEYS}")
        if value:
            test = _test(key, sign, value, now)
            tests.append(_negation(test) if negated else test)
            asked = value.lower() if key == "has" else key
            needs_details |= asked in (*_FIGURES, "problems", "damage")
    return Query(tuple(tests), needs_details)


def _negation(test: Test) -> Test:
    return lambda task: not test(task)


def _test(key: str, sign: str, value: str, now: datetime) -> Test:
    if key in _FIGURES:
        return _figure_test(key, sign, value)
    if key and sign != ":":
        raise QueryError(f"Write {key}: with a colon")
    if key == "has":
        if value.lower() not in _HAS:
            raise QueryError(f"has: takes {', '.join(_HAS)}")
        return _HAS[value.lower()]
    if key == "since":
        start = _start(value, now).timestamp()
        return lambda task: instant(task.created_at) >= start
    word = fold(value)
    if key:
        return lambda task: any(word in _fold(text) for text in _TEXTS[key](task))
    return lambda task: (
        word in _words(task.prompt_name, task.label, task.status, task.models)
        or (len(word) >= 4 and task.task_id.startswith(word))
    )


@lru_cache(8192)
def _words(name: str, label: str, status: str, models: tuple[str, ...] | None) -> str:
    return fold("\n".join((name, label, status, *(models or ()))))


def _figure_test(key: str, sign: str, value: str) -> Test:
    amount = _AMOUNT.fullmatch(value.lower())
    if sign not in _COMPARE or not amount or amount[2] not in _UNITS[key]:
        raise QueryError(f"Compare {key} with a number, as in {_SAMPLE_TERMS[key]}")
    bound = float(amount[1]) * _UNITS[key][amount[2]]

    def test(task: Summary) -> bool:
        figure, at_least = _FIGURES[key](task)
        if figure is None or (at_least and sign[0] == "<"):
            return False
        return bool(_COMPARE[sign](figure, bound))

    return test


def _start(value: str, now: datetime) -> datetime:
    if time := parse_time(value):
        return time.astimezone()
    amount = _AMOUNT.fullmatch(value.lower())
    if not amount or not amount[2] or amount[2] not in _SECONDS:
        raise QueryError("since: takes an age such as 30m, 12h, 7d or 2w, or a date: 2026-01-31")
    return now - timedelta(seconds=min(float(amount[1]) * _SECONDS[amount[2]], 1e10))
