"""The one vocabulary for a task's columns, sorting, filters and grouping."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.text import fold
from slowtui.store.base.times import instant
from slowtui.store.model.summary import Summary
from slowtui.store.output import units

SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
STORED_PATH = re.compile(r"(?:task|config|analysis)\..+")


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    meaning: str
    value: Callable[[Summary], Any]
    """What it sorts and compares by. None is unknown."""
    shown: Callable[[Summary], str]
    """What its column says. It is empty where the value is unknown."""
    also: Callable[[Summary], Sequence[str]] = lambda task: ()
    """Other spellings that a filter accepts."""
    in_full: Callable[[Summary], Sequence[str]] = lambda task: ()
    """Its longer names, `openai/o3` or `label (8c6a1f)`. They count if a / or ( is typed."""
    units: Mapping[str, float] | None = None
    """The endings that a number in a filter may have. A field of text has None."""
    is_partial: Callable[[Summary], bool] = lambda task: False
    """Whether the value is only a lower bound."""
    needs: frozenset[str] = field(default_factory=frozenset)
    """What a listing lacks for it: tables of the catalog, or its own stored path."""
    from_review: bool = False

    @property
    def is_stored(self) -> bool:
        return bool(STORED_PATH.fullmatch(self.name))

    def exported(self, task: Summary) -> Any:
        """Its value in JSON and CSV."""
        return (self.shown(task) or None) if self.units is None else self.value(task)


def _text(name: str, meaning: str, shown: Callable[[Summary], str], **more: Any) -> Field:
    return Field(name, meaning, lambda task: fold(shown(task)) or None, shown, **more)


def _number(
    name: str,
    meaning: str,
    value: Callable[[Summary], float | None],
    in_words: Callable[[Any], str] = "{:,.10g}".format,
    *,
    needs: str = "tasks",
    endings: Mapping[str, float] | None = None,
    is_partial: Callable[[Summary], bool] = lambda task: False,
) -> Field:
    def shown(task: Summary) -> str:
        number = value(task)
        return "" if number is None else units.at_least(in_words(number), is_partial(task))

    return Field(
        name,
        meaning,
        value,
        shown,
        units=endings or {"": 1},
        is_partial=is_partial,
        needs=frozenset({needs}),
    )


def _date(name: str, meaning: str, form: str) -> Field:
    return _text(
        name,
        meaning,
        lambda t: units.short_time(t.created_at, form).rstrip("*") if t.created_at else "",
    )


def _council(task: Summary) -> str:
    if not task.agents or task.rounds is None:
        return ""
    return (
        f"{task.agents}×{task.rounds} {task.voters}v"
        if task.voters
        else f"{task.agents}×{task.rounds}"
    )


def _status_spellings(task: Summary) -> list[str]:
    status = task.status or "unknown"
    return [task.state, status, f"{units.STATE_MARKS[task.state]} {status}"]


def _correct_spellings(task: Summary) -> list[str]:
    if task.correct is None:
        return []
    return ["true", "yes", "✓ right"] if task.correct else ["false", "no", "✗ wrong"]


def _winner(task: Summary) -> str:
    return task.winner.name() if task.winner else "tie" if task.tie and not task.answer else ""


def _winner_spellings(task: Summary) -> list[str]:
    return [str(task.winner), task.winner_label or ""] if task.winner else []


def _correct(task: Summary) -> str:
    return "" if task.correct is None else "right" if task.correct else "wrong"


def _problems(task: Summary) -> tuple[int, int] | None:
    return (task.checks.damage, task.checks.notes) if task.checks else None


_TASKS = frozenset({"tasks"})
_FIELDS = [
    _text("status", "As the writer words it", lambda t: t.status, also=_status_spellings),
    Field(
        "created",
        "When it started, in local time",
        lambda task: task.created_at and instant(task.created_at),
        lambda task: units.short_time(task.created_at) if task.created_at else "",
    ),
    _date("day", "The day that it started", "%Y-%m-%d"),
    _date("month", "The month that it started", "%Y-%m"),
    _text(
        "prompt",
        "The prompt's name, or the start of its statement",
        lambda task: task.prompt_name,
        also=lambda task: (task.prompt_name or "no prompt",),
        in_full=lambda task: (f"{task.prompt_name} ({task.prompt_key[:6]})",),
    ),
    _text("label", "The configuration's label", lambda task: task.label),
    _text(
        "configuration",
        "The same, but two configurations with one label are grouped apart",
        lambda task: task.label,
        also=lambda task: (task.configuration_key, task.configuration_key[:6]),
        in_full=lambda task: (f"{task.label} ({task.configuration_key[:6]})",),
    ),
    _text(
        "id",
        "The task's id",
        lambda task: task.task_id,
        also=lambda task: [task.task_id[:length] for length in range(4, 9)],
    ),
    _text("source", "Where it was found", lambda task: task.source),
    _text("format", "Which program wrote it", lambda task: task.format.name),
    _text(
        "model",
        "The models of its agents and voters",
        lambda task: ", ".join(task.models or ()),
        also=lambda task: task.models or (),
        in_full=lambda task: task.llms,
        needs=_TASKS,
    ),
    Field(
        "council",
        "Agents × rounds, and voters",
        lambda task: (task.agents, task.rounds or 0) if task.agents else None,
        _council,
        lambda task: (_council(task).replace("×", "x"),),
        needs=_TASKS,
    ),
    Field(
        "winner",
        "The agent that was selected, or ranked first",
        lambda task: task.winner,
        _winner,
        _winner_spellings,
        needs=_TASKS,
    ),
    _text(
        "winner_model",
        "The winner's model",
        lambda task: task.winner_model or "",
        in_full=lambda task: (task.winner_llm,),
        needs=_TASKS,
    ),
    _text("answer", "The final short answer", lambda task: task.answer, needs=_TASKS),
    Field(
        "correct",
        "Whether the final answer was right: 1 or 0",
        lambda task: None if task.correct is None else int(task.correct),
        _correct,
        _correct_spellings,
        units={"": 1},
        needs=_TASKS,
    ),
    _number("unanswered", "Its replies in which no answer was found", lambda t: t.unanswered),
    _number("agents", "How many agents proposed", lambda task: task.agents),
    _number("rounds", "How many rounds there were", lambda task: task.rounds),
    _number("voters", "How many voters there were", lambda task: task.voters),
    _number("analyses", "How many analyses it has", lambda task: task.analyses),
    _number("margin", "The first candidate's lead in the last vote", lambda task: task.margin),
    _number(
        "steps", "The steps in its plan", lambda t: t.checks and t.checks.steps, needs="checks"
    ),
    _number(
        "overlap",
        "The share of steps that the last round's plans have in common (estimated)",
        lambda task: task.values.get("overlap"),
        "{:.0%}".format,
        needs="rounds",
        endings={"": 1, "%": 0.01},
    ),
    _number(
        "tokens",
        "Total tokens",
        lambda task: task.totals.tokens,
        units.short_count,
        endings={"": 1, "k": 1000, "m": 10**6},
        is_partial=lambda task: bool(task.totals.unreported),
    ),
    _number(
        "cost",
        "Dollars (estimated)",
        lambda task: task.totals.cost,
        units.dollars,
        is_partial=lambda task: bool(task.totals.unpriced),
    ),
    _number(
        "duration",
        "Wall time, in seconds",
        lambda task: task.totals.wall_seconds,
        units.wall_time,
        endings=SECONDS,
    ),
    Field(
        "problems",
        "Its damage (✗) and notes (!)",
        _problems,
        lambda task: units.problem_counts(*_problems(task) or (0, 0)),
        needs=frozenset({"checks"}),
    ),
    Field(
        "rating",
        "Your rating, from 1 to 5",
        lambda task: task.review.rating,
        lambda task: str(task.review.rating or ""),
        lambda task: (f"{task.review.rating}/5",) if task.review.rating else (),
        units={"": 1},
        from_review=True,
    ),
    _text(
        "tag",
        "Your tags. tag.NAME is 1 if a reviewed task has that tag, and 0 if not",
        lambda task: ", ".join(task.review.tags),
        also=lambda task: task.review.tags,
        from_review=True,
    ),
    _text("note", "Your note", lambda task: task.review.note, from_review=True),
]
FIELDS = {each.name: each for each in _FIELDS}
_COLUMN_TITLES = {"models": "model", "tags": "tag", "time": "duration", "!": "problems"}


def find_field(name: str) -> Field | None:
    """A built-in field, by its name or its column's title, or a stored one by its path."""
    if STORED_PATH.fullmatch(name):
        return _stored_field(name)
    if name.startswith("tag.") and (tag := name.removeprefix("tag.")):
        return _tag_field(tag)
    return FIELDS.get(_COLUMN_TITLES.get(name.lower(), name.lower()))


def as_number(value: Any) -> float | None:
    """True and false count as 1 and 0. Text is no number, even if it looks like one."""
    return value if isinstance(value, int | float) else None


def _stored_field(path: str) -> Field:
    return Field(
        path,
        "As stored",
        lambda task: task.values.get(path),
        lambda task: as_text(task.values.get(path)),
        lambda task: {1: ("true",), 0: ("false",)}.get(task.values.get(path, ""), ()),
        units={"": 1, "k": 1000},
        needs=frozenset({path}),
    )


def _tag_field(tag: str) -> Field:
    """A tag as a number. It is unknown for a task that nobody has reviewed."""

    def value(task: Summary) -> int | None:
        return None if task.review.is_empty else int(task.review.has_tag(tag))

    return Field(
        f"tag.{tag}",
        "Whether its review has this tag: 1 or 0",
        value,
        lambda task: as_text(value(task)),
        units={"": 1},
        from_review=True,
    )


def sort_value(each: Field, task: Summary) -> Any:
    """A stored field may hold numbers in some tasks and text in others. Numbers come first."""
    value = each.value(task)
    if value is None or not each.is_stored:
        return value
    return (1, fold(value)) if isinstance(value, str) else (0, value)
