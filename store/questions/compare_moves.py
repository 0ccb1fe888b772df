"""The prompts on which a group did better than the baseline, and those where it did worse."""

from collections.abc import Sequence
from typing import NamedTuple

from slowtui.store.catalog.fields import Field
from slowtui.store.output.blocks import Cell, Grid
from slowtui.store.questions import cells
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.pairing import Contrast

_MORE_IS_BETTER = ("correct", "rating")
_LESS_IS_BETTER = ("cost", "tokens", "duration")


class Direction(NamedTuple):
    word: str
    prompts: Sequence[str]


def move_column(metric: Field) -> Figure[Contrast]:
    """The two counts share a column, so that a narrow table never shows one alone."""

    def cell(contrast: Contrast) -> Cell:
        better, worse = map(len, _better_and_worse(contrast, metric))
        return Cell(f"{better:,}:{worse:,}", better - worse) if contrast.difference else Cell()

    return shown(":".join(_words(metric)), cell, priority=6)


def move_keys(metric: Field) -> list[Figure[Contrast]]:
    return [
        recorded("better", lambda c: c.difference and len(_better_and_worse(c, metric)[0])),
        recorded("worse", lambda c: c.difference and len(_better_and_worse(c, metric)[1])),
        recorded("better_is", lambda c: "lower" if metric.name in _LESS_IS_BETTER else "higher"),
    ]


def moves_grid(contrast: Contrast, metric: Field) -> Grid | None:
    """A row for each way, with both sides' tasks behind it."""
    if contrast.difference is None:
        return None
    paired = contrast.difference.units
    figures: list[Figure[Direction]] = [
        name(metric.name, "change", lambda move: move.word),
        figure(
            "prompts", "prompts", lambda move: len(move.prompts), lambda n: cells.out_of(n, paired)
        ),
    ]
    group = contrast.arm.group.name
    return tabulate(
        f"{group} against the baseline",
        figures,
        map(Direction, _words(metric), _better_and_worse(contrast, metric)),
        lambda move: (f"{move.word} in {group}", contrast.tasks_on(move.prompts)),
    )


def _words(metric: Field) -> tuple[str, str]:
    is_known = metric.name in (*_MORE_IS_BETTER, *_LESS_IS_BETTER)
    return ("better", "worse") if is_known else ("higher", "lower")


def _better_and_worse(contrast: Contrast, metric: Field) -> tuple[Sequence[str], Sequence[str]]:
    if metric.name in _LESS_IS_BETTER:
        return contrast.lower, contrast.higher
    return contrast.higher, contrast.lower
