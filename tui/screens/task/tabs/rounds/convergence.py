"""How far the agents' plans agreed in each round."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.steps.evolution import Evolution, Overlap
from slowtui.store.derive.usage import add_up, round_calls
from slowtui.store.output import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import BLANK, facts, line, section, wrap
from slowtui.tui.render.names import agent_name

_LEGEND = (
    "Overlap is the share of steps that two plans have in common, averaged over pairs of agents: "
    "■ word for word, □ reworded. A step counts as copied in the round when an agent takes "
    "another's earlier wording exactly. All of it is estimated by matching text, and an "
    "uncertain match does not count."
)


def convergence(examined: CheckedRun, evolution: Evolution, width: int) -> Iterator[Text]:
    rounds = evolution.rounds
    totals = {number: add_up(round_calls(examined.calls, number)) for number in rounds}

    def chart(length: int, number: int) -> Text:
        return overlap_chart(rounds[number].mean, length)

    columns: list[Column[int]] = [
        Column("round", str),
        Column(
            "overlap (estimated)",
            partial(chart, 20),
            priority=1,
            brief=Column("overlap (est.)", partial(chart, 8)),
        ),
        Column("word for word", lambda number: verbatim_share(rounds[number].mean), right=True),
        Column("copied", lambda number: str(rounds[number].copied), right=True),
    ]
    if examined.run.format.has_usage:
        columns += [
            Column("tokens", lambda number: units.short_tokens(totals[number]), right=True),
            Column("cost", lambda number: units.short_cost(totals[number]), right=True),
        ]
    yield from table_lines(columns, list(rounds), width)
    yield BLANK
    yield from wrap((_LEGEND, "dim"), width)
    for number, overlap in rounds.items():
        pairs = (
            (
                line(agent_name(one.agent), " and ", agent_name(other.agent)),
                overlap_chart(shared, 20),
            )
            for one, other, shared in overlap.pairs
        )
        yield from section(f"Round {number}", facts(pairs, width))


def overlap_chart(overlap: Overlap | None, width: int) -> Text:
    if overlap is None:
        return line((units.UNKNOWN, "dim"))
    solid, whole = round(overlap.verbatim * width), round(overlap.shared * width)
    drawn = "■" * solid + "□" * (whole - solid)
    return line(
        (drawn, styles.GOOD), ("·" * (width - whole), "dim"), f" {units.percent(overlap.shared)}"
    )


def verbatim_share(overlap: Overlap | None) -> str:
    return units.percent(overlap.verbatim) if overlap else units.UNKNOWN
