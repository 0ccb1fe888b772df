"""Groups of tasks: the grouping screen, and `stats`."""

from collections.abc import Callable, Iterator

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.catalog.stats import Group, Spread
from slowtui.store.reports import units
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import BLANK, Part, facts, line, wrap

Unit = Callable[[float | None], str]

_FIGURES: dict[str, tuple[Callable[[Group], Spread], Unit]] = {
    "tokens": (lambda group: group.tokens, units.short_count),
    "cost": (lambda group: group.cost, units.dollars),
    "time": (lambda group: group.seconds, units.wall_time),
}
NOTE = (
    "Figures are medians of whole tasks. ≥ means that some totals lack calls, and * that the "
    "figure is unknown for some tasks. Costs are estimated from {}."
)


def group_columns(by: str) -> list[Column[Group]]:
    columns: list[Column[Group]] = [
        Column(by, lambda group: group.name, least=24),
        Column("tasks", lambda group: units.count(len(group.tasks)), right=True),
        Column("done", lambda group: f"{group.completed / len(group.tasks):.0%}", right=True),
    ]
    if by == "model":
        columns += [
            Column("wins/seats", _wins, right=True),
            Column("own (chance)", _own, right=True),
        ]
    for number, (title, (spread, unit)) in enumerate(_FIGURES.items()):
        columns += _spread_columns(title, spread, unit, 2 + abs(number - 1))
    return columns


def group_details(group: Group, revision: str, width: int) -> Iterator[Text]:
    pairs = [("completed", f"{group.completed:,} of {plural(len(group.tasks), 'task')}")]
    if group.by == "model":
        s = group.standing
        wins = f"{s.wins:,} from {plural(s.seats, 'seat')}; chance would give {s.expected_wins:.1f}"
        own = f"{s.same_model_votes:,} of its {plural(s.votes, 'vote')} went to the same model"
        pairs += [
            ("wins", wins),
            ("own", f"{own}; chance would give {s.expected_same_model_votes:.1f}"),
        ]
    for title, (spread_of, unit) in _FIGURES.items():
        spread = spread_of(group)
        known = f"median {_median(spread, unit, group)}, {_range(spread, unit)}"
        pairs.append(
            (title, f"{known}, over {plural(spread.tasks, 'task')}" if spread.tasks else "unknown")
        )
    yield from facts(pairs, width)
    yield BLANK
    yield from wrap((NOTE.format(revision), "dim"), width)


def _spread_columns(
    title: str, spread: Callable[[Group], Spread], unit: Unit, optional: int
) -> list[Column[Group]]:
    return [
        Column(title, lambda group: _median(spread(group), unit, group), right=True),
        Column("range", lambda group: (_range(spread(group), unit), "dim"), optional=optional),
    ]


def _median(spread: Spread, unit: Unit, group: Group) -> str:
    some = 0 < spread.tasks < len(group.tasks)
    return "≥" * bool(spread.partial) + unit(spread.median) + "*" * some


def _range(spread: Spread, unit: Unit) -> str:
    return f"{unit(spread.min)}–{unit(spread.max)}" if spread.tasks else ""


def _wins(group: Group) -> Part:
    standing = group.standing
    return (
        line(f"{standing.wins:,}", (f"/{standing.seats:,}", "dim"))
        if standing.seats
        else units.UNKNOWN
    )


def _own(group: Group) -> Part:
    standing = group.standing
    if not standing.votes:
        return units.UNKNOWN
    return line(
        f"{standing.same_model_votes:,}", (f" ({standing.expected_same_model_votes:.1f})", "dim")
    )
