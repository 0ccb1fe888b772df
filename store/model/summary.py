"""A task as one row of the index. Plain dataclasses: the first paint needs no pydantic."""

from dataclasses import dataclass
from datetime import datetime
from sys import intern
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.stored import Json, StoredTask

_LONGEST_CELL = 300


class Totals(NamedTuple):
    """Sums over calls. None where no call reported the figure."""

    calls: int = 0
    tokens: int | None = None
    unreported: int = 0
    """Calls missing from `tokens`."""
    cost: float | None = None
    unpriced: int = 0
    """Calls missing from `cost`."""
    summed_seconds: float | None = None
    wall_seconds: float | None = None
    untimed: int = 0
    """Calls missing from `summed_seconds`."""

    def as_json(self) -> Json:
        return {
            "calls": self.calls,
            "total_tokens": self.tokens,
            "unreported_calls": self.unreported,
            "cost_usd": self.cost,
            "unpriced_calls": self.unpriced,
            "duration_seconds": self.wall_seconds,
            "summed_seconds": self.summed_seconds,
        }


class Standing(NamedTuple):
    """How one model fared, beside what chance alone would give it."""

    model: str
    seats: int = 0
    wins: int = 0
    expected_wins: float = 0
    votes: int = 0
    same_model_votes: int = 0
    expected_same_model_votes: float = 0


class Details(NamedTuple):
    """What only reading the whole task can tell."""

    totals: Totals
    damage: int
    notes: int
    progress: str
    standings: tuple[Standing, ...]
    torn: bool
    """Whether a file could not be read, perhaps because it is being written."""


@dataclass(slots=True)
class Summary:
    """None stands for "not known yet"."""

    key: str
    task_id: str
    status: str
    state: rules.State
    created_at: datetime | None
    last_write: datetime | None
    prompt_key: str
    prompt_name: str
    configuration_key: str
    label: str
    models: tuple[str, ...] | None = None
    proposers: int | None = None
    voters: int | None = None
    rounds: int | None = None
    winner: str | None = None
    """The winning agent's label."""
    analyses: int | None = None
    stamp: str = ""
    details: Details | None = None

    @property
    def totals(self) -> Totals:
        return self.details.totals if self.details else _UNKNOWN

    @property
    def has_problems(self) -> bool:
        return bool(self.details and self.details.damage + self.details.notes)

    def as_json(self) -> Json:
        return {
            "task_id": self.task_id,
            "status": self.status or None,
            "state": self.state,
            "created_at": self.created_at.isoformat() if self.created_at else None,
            "prompt_name": self.prompt_name or None,
            "label": self.label or None,
            "models": None if self.models is None else list(self.models),
            "proposer_count": self.proposers,
            "voter_count": self.voters,
            "round_count": self.rounds,
            "winner": self.winner,
            "analysis_count": self.analyses,
            **self.totals.as_json(),
            "damage": self.details.damage if self.details else None,
            "notes": self.details.notes if self.details else None,
        }


_UNKNOWN = Totals()


def newest_first(summary: Summary) -> tuple[float, str]:
    return -rules.instant(summary.created_at), summary.key


def outline(stored: StoredTask) -> Summary:
    """The summary of a task, from its ids, labels and times alone."""
    task = stored.task or {}
    proposals, votes, analyses = (
        [record for record in records if isinstance(record, dict)]
        for records in (stored.proposals, stored.votes, stored.analyses)
    )
    agents = {rules.normal_id(p.get("proposal_id")): p.get("proposing_agent_id") for p in proposals}
    winner = rules.winner_of((stored.plan or {}).get("selection_metadata"), agents.keys() - {""})
    models = {rules.Llm.of(record.get("llm_used")).model for record in proposals + votes}
    times = [task.get("created_at"), task.get("updated_at"), (stored.plan or {}).get("created_at")]
    times += [record.get("timestamp") for record in proposals + votes]
    times += [record.get("created_at") for record in analyses]
    status = _cell(task.get("status"))
    summary = Summary(
        key=stored.key,
        task_id=rules.normal_id(task.get("task_id") or stored.key),
        status=status,
        state=rules.state_of(status, stored.plan is not None),
        created_at=rules.parse_time(task.get("created_at")),
        last_write=max(map(rules.parse_time, times), key=rules.instant),
        prompt_key=_shared_key(stored, "prompt"),
        prompt_name=_cell(rules.prompt_title(stored.prompt or {})),
        configuration_key=_shared_key(stored, "configuration"),
        label=_cell(rules.settings_of(stored.configuration or {}).get("label")),
        winner=_cell(agents[winner]) if winner else None,
        analyses=None if "analyses" in stored.unread else len(stored.analyses),
        stamp=stored.stamp,
    )
    if "proposals" not in stored.unread:
        summary.models = tuple(sorted(_cell(model) for model in models if model))
        summary.proposers = _count_agents(proposals, "proposing_agent_id")
        summary.rounds = len({as_text(proposal.get("round_number")) for proposal in proposals})
    if "votes" not in stored.unread:
        summary.voters = _count_agents(votes, "voting_agent_id")
    return summary


def index_entry(stored: StoredTask) -> Json:
    """The task's entry in `index.json`."""
    task, summary = stored.task or {}, outline(stored)
    copied = ("prompt_key", "configuration_key", "package_version", "executor_version")
    copied_too = ("trace_version", "status", "created_at", "updated_at")
    return {
        "task_id": summary.task_id,
        **{name: task.get(name) for name in copied + copied_too},
        "prompt_name": summary.prompt_name,
        "prompt_about": (stored.prompt or {}).get("about"),
        "label": summary.label,
        "models": list(summary.models or ()),
        "proposer_count": summary.proposers,
        "voter_count": summary.voters,
        "round_count": summary.rounds,
        "winner": summary.winner,
        "analysis_count": summary.analyses,
        "has_analysis": bool(summary.analyses),
    }


def from_index_entry(key: str, entry: Json) -> Summary:
    """What `index.json` claims, to show until the task itself has been read."""
    status, models = _cell(entry.get("status")), entry.get("models")
    created_at = rules.parse_time(entry.get("created_at"))
    winner = _cell(entry.get("winner")) or None
    return Summary(
        key,
        rules.normal_id(key),
        status,
        rules.state_of(status, winner is not None),
        created_at,
        rules.parse_time(entry.get("updated_at")) or created_at,
        _cell(entry.get("prompt_key")),
        _cell(entry.get("prompt_name")),
        _cell(entry.get("configuration_key")),
        _cell(entry.get("label")),
        tuple(map(_cell, models)) if isinstance(models, list) else None,
        _count(entry.get("proposer_count")),
        _count(entry.get("voter_count")),
        _count(entry.get("round_count")),
        winner,
        _count(entry.get("analysis_count")),
    )


def _cell(value: Any) -> str:
    """Interned, because thousands of rows share a few dozen values."""
    return intern(as_text(value)[:_LONGEST_CELL])


def _shared_key(stored: StoredTask, part: str) -> str:
    """The key that the task names or, in format 1, that its inline record was given."""
    holders = (stored.task or {}, getattr(stored, part) or {})
    return _cell(rules.normal_id(holders[0].get(f"{part}_key") or holders[1].get(f"{part}_key")))


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 10**6 else None


def _count_agents(records: list[Json], field: str) -> int:
    return len({rules.Agent.of(as_text(r[field])) for r in records if r.get(field) is not None})
