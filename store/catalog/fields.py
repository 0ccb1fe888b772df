"""The fields of a task, each declared once.

Columns, sorting, filters, groups, metrics, SQL's `tasks`, `ls --json`, the cache, blind mode and
docs/fields.md all read these declarations. To add a field, add a `Field` with `of_run` to
`_DECLARED`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.text import as_name, fold
from slowtui.store.base.times import instant
from slowtui.store.model.summary import Summary
from slowtui.store.output import units

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

Type = Literal["text", "answer", "integer", "real", "boolean", "list", "time", "any"]
"""An answer is text that SQL compares as a number where it is one. `any` is a number or text."""

SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
STORED_PATH = re.compile(r"(?:task|config|analysis)\..+")

_NUMBERS = ("integer", "real", "boolean", "any")
_USUAL_WORDS: dict[Type, Callable[[Any], str]] = {
    "integer": "{:,}".format,
    "real": "{:,.10g}".format,
    "boolean": lambda value: "yes" if value else "no",
    "list": ", ".join,
}


@dataclass(frozen=True, eq=False)
class Field:
    """It takes its value from one of `of_run`, `attribute` and `of_task`. None is unknown."""

    name: str
    type: Type
    meaning: str
    _: KW_ONLY
    long_name: str = ""
    """A second name, which is also its key in JSON and its column in SQL."""
    title: str = ""
    """The heading of its column, if that is not its name. It can be typed too."""

    of_run: Callable[[Run], Any] | None = None
    """Works the value out from a run. The catalog caches the result."""
    attribute: str = ""
    """The attribute of a `Summary` that holds the value."""
    of_task: Callable[[Summary], Any] | None = None
    """Works the value out from a summary, each time that it is wanted."""
    table: str | None = "checks"
    """What must be read first: one of `task_rows.TASK_TABLES`, or a stored path.

    `of_run` sees all of a run but its raw prompts under "checks", and only ids, models, choices
    and usage under "tasks", which is quicker. None is for what every listing has.
    """

    in_words: Callable[[Any], str] | None = None
    """How a known value is written, if not as is usual for its type."""
    wording: Callable[[Summary], str] | None = None
    """In place of `in_words`, where the words take more than the value."""
    order: Callable[[Summary], Any] | None = None
    """What it sorts by, if not by its value."""
    also: Callable[[Summary], Sequence[str]] = lambda task: ()
    """Other spellings of its value that a filter accepts."""
    in_full: Callable[[Summary], Sequence[str]] = lambda task: ()
    """Spellings such as `openai/o3` or `label (8c6a1f)`. They count if a / or ( is typed."""
    endings: Mapping[str, float] | None = None
    """What may follow a number in a filter, and what each ending multiplies it by."""

    is_partial: Callable[[Summary], bool] = lambda task: False
    """Whether the value is only a lower bound."""
    bounds: tuple[float, float] | None = None
    """Its lowest and highest possible values, if it has both."""
    grows: bool = True
    """Whether it changes as a task goes on, so that only completed tasks can be compared by it."""

    blind: bool = False
    """Whether blind mode may show it: only if it tells nothing of the configuration."""
    always: bool = False
    """Whether `ls --json` and `select *` give it. Otherwise it has to be asked for by name."""
    from_review: bool = False
    is_joined: bool = False

    @property
    def key(self) -> str:
        return self.long_name or self.name

    @property
    def names(self) -> list[str]:
        """All that a user may call it."""
        return list(dict.fromkeys(filter(None, (self.name, self.long_name, self.title))))

    @cached_property
    def is_stored(self) -> bool:
        return bool(STORED_PATH.fullmatch(self.name))

    @cached_property
    def needs(self) -> frozenset[str]:
        """The tables and stored paths that must be read before it has a value."""
        return frozenset([self.table] if self.table else [])

    @cached_property
    def units(self) -> Mapping[str, float] | None:
        """The endings that a number may have, the empty one included. Text has None."""
        return self.endings or {"": 1} if self.type in _NUMBERS else None

    def exported(self, task: Summary) -> Any:
        """Its value in JSON, CSV and SQL."""
        value = self._read(task)
        if self.type == "list" and value is not None:
            return list(value)
        return None if value == "" and self.type != "any" else value

    # The next two choose their function once, since thousands of tasks are sorted between frames.

    @cached_property
    def value(self) -> Callable[[Summary], Any]:
        """What a task sorts and compares by. Text loses its letter case, and true is 1."""
        read, shown = self._read, self.shown
        if self.order:
            return self.order
        if self.units is None:
            return lambda task: fold(shown(task)) or None
        if self.type == "boolean":
            return lambda task: None if (value := read(task)) is None else int(value)
        return read

    @cached_property
    def shown(self) -> Callable[[Summary], str]:
        """What a task's cell says. It is empty where the value is unknown."""
        read, in_words = self._read, self.in_words or _USUAL_WORDS.get(self.type, str)

        def text(task: Summary) -> str:
            return "" if (value := read(task)) is None else in_words(value)

        def number(task: Summary) -> str:
            if (value := read(task)) is None:
                return ""
            return units.at_least(in_words(value), self.is_partial(task))

        return self.wording or (text if self.units is None else number)

    @cached_property
    def _read(self) -> Callable[[Summary], Any]:
        if self.attribute:
            return attrgetter(self.attribute)
        return self.of_task or (lambda task: task.values.get(self.name))


def _local_date(form: str, task: Summary) -> str | None:
    return units.short_time(task.created_at, form).rstrip("*") if task.created_at else None


def _status_spellings(task: Summary) -> list[str]:
    return [task.state, task.status or "unknown", units.status_in_words(task.status, task.state)]


def _council(task: Summary) -> str | None:
    if not task.agents or task.rounds is None:
        return None
    voters = f" {task.voters}v" if task.voters else ""
    return f"{task.agents}×{task.rounds}{voters}"


def _winner(task: Summary) -> str:
    return task.winner.name() if task.winner else "tie" if task.tie and not task.answer else ""


def _correct_spellings(task: Summary) -> list[str]:
    if task.correct is None:
        return []
    return [units.CORRECTNESS[task.correct], *(("✓", "right") if task.correct else ("✗", "wrong"))]


def _has_totals(task: Summary) -> bool:
    """Until its calls have been read, nobody knows how many the totals lack."""
    return task.totals.calls is not None or not task.format.has_usage


def _steps(run: Run) -> int | None:
    return len(run.outcome.steps) if run.format.has_plans and run.outcome.kind != "none" else None


def _overlap(run: Run) -> float | None:
    from slowtui.store.derive.behaviour import last_overlap  # the first paint reads no run

    return last_overlap(run)


def _first_correct(run: Run) -> bool | None:
    from slowtui.store.derive.behaviour import first_correct  # as in _overlap

    return first_correct(run)


def _turned(run: Run, *, to: bool) -> int | None:
    from slowtui.store.derive.behaviour import count_turned  # as in _overlap

    return count_turned(run, to=to)


# Those marked `always` are in the order of the keys of `ls --json`, so a new one goes after them.
_DECLARED = [
    Field(
        "id",
        "text",
        "The task's id",
        long_name="task_id",
        attribute="task_id",
        table=None,
        also=lambda task: [task.task_id[:length] for length in range(4, 9)],
        always=True,
    ),
    Field(
        "status",
        "text",
        "As the writer words it. A filter takes the state here too",
        attribute="status",
        table=None,
        also=_status_spellings,
        blind=True,
        always=True,
    ),
    Field(
        "state",
        "text",
        "complete, failed or unfinished",
        attribute="state",
        table=None,
        blind=True,
        always=True,
    ),
    Field(
        "created",
        "time",
        "When it started: in local time in a column, in ISO 8601 in JSON, and in UTC in SQL",
        long_name="created_at",
        of_task=lambda task: task.created_at and task.created_at.isoformat(),
        table=None,
        wording=lambda task: units.short_time(task.created_at) if task.created_at else "",
        order=lambda task: task.created_at and instant(task.created_at),
        always=True,
    ),
    Field(
        "day",
        "text",
        "The day that it started, in local time",
        of_task=partial(_local_date, "%Y-%m-%d"),
        table=None,
    ),
    Field(
        "month",
        "text",
        "The month that it started, in local time",
        of_task=partial(_local_date, "%Y-%m"),
        table=None,
    ),
    Field(
        "prompt",
        "text",
        "The prompt's name, or the start of its statement",
        long_name="prompt_name",
        attribute="prompt_name",
        table=None,
        also=lambda task: (task.prompt_name or "no prompt",),
        in_full=lambda task: (f"{task.prompt_name} ({task.prompt_key[:6]})",),
        blind=True,
        always=True,
    ),
    Field("label", "text", "The configuration's label", attribute="label", table=None, always=True),
    Field(
        "configuration",
        "text",
        "The label, but two configurations with one label are grouped apart",
        attribute="label",
        table=None,
        also=lambda task: (task.configuration_key, task.configuration_key[:6]),
        in_full=lambda task: (f"{task.label} ({task.configuration_key[:6]})",),
    ),
    Field(
        "model",
        "list",
        "The models of its agents and voters",
        long_name="models",
        title="models",
        attribute="models",
        table="tasks",
        also=lambda task: task.models or (),
        in_full=lambda task: task.llms,
        always=True,
    ),
    Field(
        "council",
        "text",
        "Agents × rounds, and voters",
        of_task=_council,
        table="tasks",
        order=lambda task: (task.agents, task.rounds or 0) if task.agents else None,
        also=lambda task: ((_council(task) or "").replace("×", "x"),),
    ),
    Field(
        "agents",
        "integer",
        "How many agents proposed",
        long_name="proposer_count",
        attribute="agents",
        table="tasks",
        always=True,
    ),
    Field(
        "voters",
        "integer",
        "How many voters there were",
        long_name="voter_count",
        attribute="voters",
        table="tasks",
        always=True,
    ),
    Field(
        "rounds",
        "integer",
        "How many rounds there were",
        long_name="round_count",
        attribute="rounds",
        table="tasks",
        always=True,
    ),
    Field(
        "winner",
        "text",
        "The agent that was selected, or ranked first. JSON and SQL spell it as its record does",
        attribute="winner_label",
        table="tasks",
        wording=_winner,
        order=lambda task: task.winner,
        also=lambda task: (str(task.winner), task.winner_label or "") if task.winner else (),
        always=True,
    ),
    Field(
        "analyses",
        "integer",
        "How many analyses it has",
        long_name="analysis_count",
        attribute="analyses",
        table="tasks",
        blind=True,
        always=True,
    ),
    Field(
        "calls",
        "integer",
        "How many model calls it made, the analyst's included",
        attribute="totals.calls",
        table="tasks",
        always=True,
    ),
    Field(
        "tokens",
        "integer",
        "The tokens of all its calls",
        long_name="total_tokens",
        attribute="totals.tokens",
        table="tasks",
        in_words=units.short_count,
        endings={"": 1, "k": 1000, "m": 10**6},
        is_partial=lambda task: bool(task.totals.unreported),
        always=True,
    ),
    Field(
        "unreported_calls",
        "integer",
        "The calls that its tokens lack",
        of_task=lambda task: task.totals.unreported if _has_totals(task) else None,
        table="tasks",
        always=True,
    ),
    Field(
        "cost",
        "real",
        "Dollars (estimated)",
        long_name="cost_usd",
        attribute="totals.cost",
        table="tasks",
        in_words=units.dollars,
        is_partial=lambda task: bool(task.totals.unpriced),
        always=True,
    ),
    Field(
        "unpriced_calls",
        "integer",
        "The calls that its cost lacks",
        of_task=lambda task: task.totals.unpriced if _has_totals(task) else None,
        table="tasks",
        always=True,
    ),
    Field(
        "unread_calls",
        "integer",
        "The calls whose record cannot be read. Both totals lack them",
        of_run=lambda run: sum(not call.record_id for call in run.calls),
        table="tasks",
    ),
    Field(
        "duration",
        "real",
        "Wall time, in seconds",
        long_name="duration_seconds",
        title="time",
        attribute="totals.wall_seconds",
        table="tasks",
        in_words=units.wall_time,
        endings=SECONDS,
        always=True,
    ),
    Field(
        "summed_seconds",
        "real",
        "Its calls' times added up",
        attribute="totals.summed_seconds",
        table="tasks",
        in_words=units.duration,
        endings=SECONDS,
        is_partial=lambda task: bool(task.totals.untimed),
        always=True,
    ),
    Field(
        "problems",
        "text",
        "Its damage (✗) and notes (!)",
        title="!",
        of_task=lambda task: task.checks and units.problem_counts(*task.checks),
        order=lambda task: task.checks,
        blind=True,
    ),
    Field(
        "damage",
        "integer",
        "How many things in it cannot be read",
        of_task=lambda task: task.checks and task.checks.damage,
        blind=True,
        always=True,
    ),
    Field(
        "notes",
        "integer",
        "How many other problems it has",
        of_task=lambda task: task.checks and task.checks.notes,
        always=True,
    ),
    Field(
        "format",
        "text",
        "Which program wrote it",
        of_task=lambda task: task.format.name,
        table=None,
        blind=True,
        always=True,
    ),
    Field("source", "text", "Where it was found", attribute="source", table=None, always=True),
    Field(
        "prompt_key",
        "text",
        "The prompt's identity",
        attribute="prompt_key",
        table=None,
        blind=True,
        always=True,
    ),
    Field(
        "configuration_key",
        "text",
        "The configuration's identity",
        attribute="configuration_key",
        table=None,
        always=True,
    ),
    Field(
        "proposals",
        "integer",
        "How many proposals all its rounds have",
        long_name="proposal_count",
        attribute="proposals",
        table="tasks",
        always=True,
    ),
    Field(
        "votes",
        "integer",
        "How many ballots all its rounds have",
        long_name="vote_count",
        attribute="votes",
        table="tasks",
        always=True,
    ),
    Field(
        "winner_model",
        "text",
        "The winner's model. An unresolved tie has none",
        attribute="winner_model",
        table="tasks",
        in_full=lambda task: (task.winner_llm,),
        always=True,
    ),
    Field(
        "tie",
        "boolean",
        "Whether the deciding vote was tied",
        attribute="tie",
        table="tasks",
        blind=True,
        always=True,
    ),
    Field(
        "answer",
        "answer",
        "The final short answer",
        attribute="answer",
        table="tasks",
        blind=True,
        always=True,
    ),
    Field(
        "correct",
        "boolean",
        "Whether the final answer was correct, where the truth is stored",
        attribute="correct",
        table="tasks",
        in_words=lambda correct: "correct" if correct else "incorrect",
        also=_correct_spellings,
        grows=False,
        blind=True,
        always=True,
    ),
    Field(
        "unanswered",
        "integer",
        "Its replies in which no answer was found",
        attribute="unanswered",
        table="tasks",
        blind=True,
        always=True,
    ),
    Field(
        "truth",
        "answer",
        "The correct answer, where it is stored",
        of_run=lambda run: run.outcome.truth,
        table="tasks",
        blind=True,
        always=True,
    ),
    Field(
        "first_correct",
        "boolean",
        "Whether the first round's commonest answer was correct",
        of_run=_first_correct,
        blind=True,
    ),
    Field(
        "right_to_wrong",
        "integer",
        "How often an agent went from a correct answer to an incorrect one, or to none",
        of_run=partial(_turned, to=False),
    ),
    Field(
        "wrong_to_right",
        "integer",
        "How often an agent went from an incorrect answer, or none, to a correct one",
        of_run=partial(_turned, to=True),
    ),
    Field(
        "margin",
        "real",
        "The first candidate's lead in the last vote",
        of_run=lambda run: run.election.margin if run.election else None,
        table="tasks",
        blind=True,
    ),
    Field("steps", "integer", "The steps in its plan", of_run=_steps, blind=True),
    Field(
        "overlap",
        "real",
        "The share of steps that the last round's plans have in common (estimated)",
        of_run=_overlap,
        table="overlap",
        in_words=units.percent,
        endings={"": 1, "%": 0.01},
        bounds=(0, 1),
        blind=True,
    ),
    Field(
        "rating",
        "integer",
        "Your rating, from 1 to 5",
        attribute="review.rating",
        table=None,
        also=lambda task: (f"{task.review.rating}/5",) if task.review.rating else (),
        bounds=(1, 5),
        grows=False,
        blind=True,
        from_review=True,
    ),
    Field(
        "tag",
        "text",
        "Your tags. tag.NAME is 1 if a reviewed task has that tag, and 0 if not",
        title="tags",
        of_task=lambda task: ", ".join(task.review.tags),
        table=None,
        also=lambda task: task.review.tags,
        blind=True,
        from_review=True,
    ),
    Field(
        "note",
        "text",
        "Your note",
        attribute="review.note",
        table=None,
        blind=True,
        from_review=True,
    ),
]
FIELDS = {field.name: field for field in _DECLARED}
_BY_ANY_NAME = {name: field for field in _DECLARED for name in field.names}
JOINED: dict[str, Field] = {}
"""The names that joined files have brought, since a filter is parsed before any store is open."""


def find_field(name: str) -> Field | None:
    """A declared or joined field by any of its names, a stored value by its path, or `tag.NAME`."""
    if STORED_PATH.fullmatch(name):
        return _stored_field(name)
    if name.startswith("tag.") and (tag := name.removeprefix("tag.")):
        return _tag_field(tag)
    return _BY_ANY_NAME.get(name.lower()) or JOINED.get(as_name(name))


def declare_joined(names: Iterable[str]) -> None:
    """Let `find_field` find these. Their values come from the store that has joined them."""
    for name in names:
        JOINED[name] = replace(_stored_field(name), meaning="Joined", table=None, is_joined=True)


def _stored_field(path: str) -> Field:
    return Field(
        path,
        "any",
        "As stored",
        table=path,
        in_words=as_text,
        also=lambda task: {1: ("true",), 0: ("false",)}.get(task.values.get(path, ""), ()),
        endings={"": 1, "k": 1000},
        grows=False,
    )


def _tag_field(tag: str) -> Field:
    """It is unknown for a task that nobody has reviewed."""
    return Field(
        f"tag.{tag}",
        "boolean",
        "Whether its review has this tag: 1 or 0",
        of_task=lambda task: None if task.review.is_empty else int(task.review.has_tag(tag)),
        table=None,
        in_words=str,
        grows=False,
        blind=True,
        from_review=True,
    )


def as_number(value: Any) -> float | None:
    """True and false count as 1 and 0. Text is no number, even if it looks like one."""
    return value if isinstance(value, int | float) else None


def sort_value(field: Field, task: Summary) -> Any:
    """A stored field may hold numbers in some tasks and text in others. Numbers come first."""
    value = field.value(task)
    if value is None or field.type != "any":
        return value
    return (1, fold(value)) if isinstance(value, str) else (0, value)
