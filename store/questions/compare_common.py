"""Holding several groups to the same prompts, so that their means can stand side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.output.blocks import Toned
from slowtui.store.questions import cells
from slowtui.store.questions.pairing import Arm

_LEAST_SHARE = 0.8
"""Of the usual prompts. A group with fewer would make every other's figure one of a remnant."""
_MOST_NAMED = 3


class CommonPrompts(NamedTuple):
    """The prompts that some groups all have, once the groups that lack many are set apart."""

    keys: set[str]
    usual: set[str]
    """The prompts that at least half of the groups have."""
    kept: Sequence[Arm]
    apart: Sequence[Arm]

    @staticmethod
    def of(arms: Sequence[Arm]) -> "CommonPrompts":
        arms = [arm for arm in arms if arm.by_prompt]
        holders = Counter(key for arm in arms for key in arm.by_prompt)
        usual = {key for key, count in holders.items() if 2 * count >= len(arms)}
        least = _LEAST_SHARE * len(usual)
        kept = [arm for arm in arms if len(usual & arm.by_prompt.keys()) >= least]
        if len(kept) < 2:  # nothing would be left to compare
            kept = arms
        keys = set(holders).intersection(*(arm.by_prompt for arm in kept))
        return CommonPrompts(keys, usual, kept, [arm for arm in arms if arm not in kept])

    def held(self, arm: Arm) -> Arm:
        """The arm on these prompts, or on none if it is set apart."""
        return arm.on(key for key in arm.by_prompt if key in self.keys and arm in self.kept)

    def findings(self, names: Mapping[Arm, str]) -> Iterator[Toned]:
        """Which groups are set apart, and which cost the others some of their prompts."""
        if self.apart:
            counts = {names[arm]: len(self.usual & arm.by_prompt.keys()) for arm in self.apart}
            lacking = _fewest_first(counts, len(self.usual))
            yield Toned(f"Set apart, with no figure: {lacking}.", "warning")
        every = {key for arm in self.kept for key in arm.by_prompt}
        if self.keys != every:
            short = [arm for arm in self.kept if arm.by_prompt.keys() != every]
            lacking = _fewest_first({names[arm]: len(arm.by_prompt) for arm in short}, len(every))
            yield Toned(f"The prompts are limited by {lacking}.", "warning")


def _fewest_first(counts: Mapping[str, int], whole: int) -> str:
    names = sorted(counts, key=counts.__getitem__)
    said = [f"{name} ({counts[name]:,} of {plural(whole, 'prompt')})" for name in names]
    more = [f"{len(said) - _MOST_NAMED:,} more"] if said[_MOST_NAMED:] else []
    return cells.listed([*said[:_MOST_NAMED], *more])
