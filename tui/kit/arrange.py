"""Sharing rows among stacked panes."""

from collections.abc import Sequence


def share(total: int, wishes: Sequence[tuple[int | None, float]]) -> list[int]:
    """Each wish is the rows wanted (None for any number) and a weight.

    A pane that wants less than its share gets what it wants. What is left over goes to the last.
    """
    sizes: dict[int, int] = {}
    while open_ := [number for number in range(len(wishes)) if number not in sizes]:
        room, weight = total - sum(sizes.values()), sum(wishes[number][1] for number in open_)
        fair = {number: int(room * wishes[number][1] / weight) for number in open_}
        modest = {n: rows for n in open_ if (rows := wishes[n][0]) is not None and rows <= fair[n]}
        sizes |= modest or fair
    if sizes:
        sizes[len(wishes) - 1] += total - sum(sizes.values())
    return [sizes[number] for number in range(len(wishes))]
