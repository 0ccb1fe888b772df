"""Groups of tasks: the grouping screen, and `stats`."""

from collections.abc import Callable, Sequence

from slowtui.store.base.text import plural
from slowtui.store.catalog.stats import Group, Spread
from slowtui.store.model.call import ModelResult
from slowtui.store.output import units
from slowtui.store.output.units import fractional
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import Legend, Part, line

Unit = Callable[[float | None], str]

GROUPS_LEGEND: Legend = {
    "done": "The share of the group's tasks that completed",
    "range": "The least and the most, beside the median",
    "≥": "Some of the totals lack calls",
    "*": "Some tasks lack the figure, and are left out",
    "17/20": "Right answers of those scored, or wins of the seats held",
    "unanswered": "Replies in which no answer was found, of those in all rounds",
    "4.5 (12)": "The mean of your ratings, and how many there are",
    "9 (6.5)": "Votes for its own model, and how many the other voters' choices would suggest",
}
_FIGURES: dict[str, tuple[Callable[[Group], Spread], Unit]] = {
    "tokens": (lambda group: group.tokens, units.short_count),
    "cost": (lambda group: group.cost, units.dollars),
    "time": (lambda group: group.seconds, units.wall_time),
}
_HOW = {
    "model": "Figures are each model's own calls in a completed task, with time summed: medians.",
    "": "Figures are medians of completed tasks.",
}


def group_columns(by: str, groups: Sequence[Group]) -> list[Column[Group]]:
    """A figure that no group has gives way."""
    columns: list[Column[Group]] = [
        Column(by, lambda group: group.name, min_width=24, is_name=True),
        Column("tasks", lambda group: units.count(len(group.tasks)), right=True),
        Column("done", lambda group: f"{group.completed / len(group.tasks):.0%}", right=True),
    ]
    if any(group.scored for group in groups):
        columns.append(Column("right", _right, right=True))
        columns.append(Column("unanswered", _unanswered, right=True))
    if any(group.ratings for group in groups):
        columns.append(Column("rating", _rating, right=True))
    if by == "model":
        columns.append(Column("wins/seats", _wins, right=True))
        columns.append(Column("own (others)", _own, right=True))
    for title, (spread, unit) in _FIGURES.items():
        if any(spread(group).tasks for group in groups):
            columns += _spread_columns(title, spread, unit, priority=2 if title == "cost" else 3)
    if any(group.not_completed.cost_usd is not None for group in groups):
        columns.append(Column("not done", _spent_by_others, right=True, priority=1))
    return columns


def group_notes(by: str, groups: Sequence[Group], revision: str) -> str:
    """How to read the table, as far as this one needs it."""
    notes = []
    if any(spread(group).tasks for group in groups for spread, _ in _FIGURES.values()):
        notes.append(_HOW.get(by, _HOW[""]))
        notes.append("≥ means that some totals lack calls, and * that some tasks lack the figure.")
    if any(group.not_completed.cost_usd is not None for group in groups):
        notes.append("“Not done” is what the failed and unfinished tasks cost together.")
    if any(group.scored for group in groups):
        notes.append("“Right” is out of the tasks that were scored.")
        notes.append("“Unanswered” counts the replies, of all rounds, in which no answer was")
        notes.append("found. They abstain, and a task that ends with no answer is wrong.")
    if any(group.ratings for group in groups):
        notes.append("“Rating” is the mean of your ratings, with how many there are.")
    if by == "model":
        notes.append("Own is its votes for the same model, beside what the other voters' choices")
        notes.append("would lead one to expect.")
        if any(group.result.ties for group in groups):
            notes.append("A tie is one win, shared.")
    if any(group.cost.tasks for group in groups):
        notes.append(f"Costs are estimated from {revision}.")
    return " ".join(notes)


def group_facts(group: Group) -> list[tuple[Part, Part]]:
    pairs: list[tuple[Part, Part]] = [
        ("completed", f"{group.completed:,} of {plural(len(group.tasks), 'task')}"),
        ("right", f"{sum(group.scored):,} of {len(group.scored):,} scored" if group.scored else ""),
    ]
    if group.scored and group.unanswered is not None:
        replies = plural(group.replies, "reply", "replies")
        pairs.append(("unanswered", f"{group.unanswered:,} of {replies}"))
    if group.by == "model":
        pairs += _result_facts(group.result)
    recorded = any(task.format.has_usage for task in group.tasks)
    for title, (spread_of, unit) in _FIGURES.items():
        if (spread := spread_of(group)).tasks:
            figures = f"median {_median(spread, unit, group)}, {_range(spread, unit)}"
            pairs.append((title, f"{figures}, over {plural(spread.tasks, 'task')}"))
        elif not group.tasks[0].format.blind:
            pairs.append((title, "unknown" if recorded else units.NOT_RECORDED))
    if (others := group.not_completed).total_tokens is not None:
        tokens = units.at_least(units.short_count(others.total_tokens), others.partial)
        spent = f"{tokens} tokens and {_spent_by_others(group)}"
        pairs.append(("not done", f"{plural(others.tasks, 'task')} took {spent}"))
    return pairs


def _rating(group: Group) -> str:
    ratings = group.ratings
    return f"{sum(ratings) / len(ratings):.1f} ({len(ratings):,})" if ratings else units.UNKNOWN


def _result_facts(result: ModelResult) -> list[tuple[Part, Part]]:
    ties = f", {plural(result.ties, 'tie')} shared" if result.ties else ""
    wins = f"{fractional(result.wins)} from {plural(result.seats, 'seat')}{ties}"
    if result.compared_votes:
        votes = plural(result.compared_votes, "vote")
        own = f"{fractional(result.compared_same_model_votes)} of {votes}"
        expected = (
            f"voting as the other models did would give {result.expected_same_model_votes:.1f}"
        )
    else:
        own = f"{fractional(result.same_model_votes)} of {plural(result.votes, 'vote')}"
        expected = "no other model voted beside it, so there is nothing to compare with"
    return [
        ("wins", f"{wins}; chance would give {result.expected_wins:.1f}" if result.seats else ""),
        ("own", f"{own} went to the same model; {expected}" if result.votes else ""),
    ]


def _spread_columns(
    title: str, spread: Callable[[Group], Spread], unit: Unit, *, priority: int
) -> list[Column[Group]]:
    return [
        Column(title, lambda group: _median(spread(group), unit, group), right=True),
        Column("range", lambda group: (_range(spread(group), unit), "dim"), priority=priority),
    ]


def _median(spread: Spread, unit: Unit, group: Group) -> str:
    median = units.at_least(unit(spread.median), spread.partial)
    return f"{median}*" if 0 < spread.tasks < group.completed else median


def _range(spread: Spread, unit: Unit) -> str:
    return f"{unit(spread.min)}–{unit(spread.max)}" if spread.tasks else ""


def _right(group: Group) -> Part:
    if not group.scored:
        return units.UNKNOWN
    return line(f"{sum(group.scored):,}", (f"/{len(group.scored):,}", "dim"))


def _unanswered(group: Group) -> Part:
    if group.unanswered is None:
        return units.UNKNOWN
    return line(f"{group.unanswered:,}", (f"/{group.replies:,}", "dim"))


def _wins(group: Group) -> Part:
    result = group.result
    if not result.seats:
        return units.UNKNOWN
    return line(fractional(result.wins), (f"/{result.seats:,}", "dim"))


def _own(group: Group) -> Part:
    result = group.result
    if not result.votes:
        return units.UNKNOWN
    if not result.compared_votes:
        return line(fractional(result.same_model_votes), (f" ({units.UNKNOWN})", "dim"))
    expected = f" ({result.expected_same_model_votes:.1f})"
    return line(fractional(result.compared_same_model_votes), (expected, "dim"))


def _spent_by_others(group: Group) -> str:
    others = group.not_completed
    return units.at_least(units.dollars(others.cost_usd), others.partial) if others.tasks else ""
