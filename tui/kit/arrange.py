"""Sharing rows among stacked panes."""

from collections.abc import Sequence


def share(total: int, wishes: Sequence[tuple[int | None, float]]) -> list[int]:
    """Each wish is the rows wanted (None for any number) and a weight.

    A pane that wants less than its share gets what it wants. What is left over goes to the last.
    """
    wanted = [rows for rows, _ in wishes]
    weights = [weight for _, weight in wishes]
    sizes: dict[int, int] = {}
    while unsized := [number for number in range(len(wishes)) if number not in sizes]:
        room = total - sum(sizes.values())
        all_weight = sum(weights[number] for number in unsized)
        fair = {number: int(room * weights[number] / all_weight) for number in unsized}
        modest = {n: rows for n in unsized if (rows := wanted[n]) is not None and rows <= fair[n]}
        sizes |= modest or fair
    if sizes:
        sizes[len(wishes) - 1] += total - sum(sizes.values())
    return [sizes[number] for number in range(len(wishes))]
