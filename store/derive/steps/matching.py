"""Is it the same step? Pairs the steps of two plans, one to one, by their wording alone.

Steps are compared by the character n-grams they share, which needs no knowledge of the language.
Rare n-grams weigh most, and rarity is counted over both plans, so a score depends on its company.

Different steps of one project share words too, so a score alone says little. A pair is judged
against its rivals, which are the other pairs that either of its two steps could be in. And any
two plans have a best pair, so a pair needs more where the other steps find no partners.
"""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Protocol
from unicodedata import category, east_asian_width, normalize

# The rivals' score is the mean score of this many of a pair's closest rivals.
_RIVALS = 3
# To be a match at all, a pair must lead half of the rivals' score by this much.
_MATCH_LEAD = 0.15
# To be certain, it must lead the whole of the rivals' score by this much.
_CERTAIN_LEAD = 0.2
# In plans with nothing else in common it needs this much, less their likeness.
_LONE_LEAD = 0.4
# These four keep time and memory bounded. A step is judged by how it begins.
_STEP_CHARACTERS = 2_000
_ALL_CHARACTERS = 600_000
_COMPARISONS = 10_000_000
_CANDIDATES = 100
# "Step 3:" or "3." says where a step is, not what it is.
_NUMBERING = re.compile(r"\A[^\W\d]*\s*\d+\s*(?:[:.)](?!\d)|\Z)")


class Wording(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def description(self) -> str: ...


class Match(NamedTuple):
    """Two steps taken to be the same, given as their indexes in the two plans.

    Only identical wording scores 1.0. An uncertain match is the best partner on offer, but it may
    well be a different step on the same subject, so nothing should be counted from it.
    """

    before: int
    after: int
    score: float
    uncertain: bool = False


def match_steps(before: Sequence[Wording], after: Sequence[Wording]) -> list[Match]:
    """Return the steps that continue, in the order of `after`. The rest were added or dropped."""
    old, new = dict(enumerate(before)), dict(enumerate(after))
    identical = _take_equal(old, new, key=lambda step: (step.title, step.description))
    matches = [Match(i, j, score=1.0) for i, j in identical]
    if old and new:
        matches += _match_reworded(_Comparison(before, after), old, new)
    return sorted(matches, key=lambda match: match.after)


def _match_reworded(
    comparison: "_Comparison", old: dict[int, Wording], new: dict[int, Wording]
) -> list[Match]:
    """Pair the steps that have no identical partner, best first."""
    most_pairs = min(len(old), len(new))
    scores = comparison.scores(list(old), list(new))
    rivals = _Rivals(scores)
    # Two or three steps are too few to show which words are common, so they need more.
    lead = max(_MATCH_LEAD, 0.5 / comparison.step_count)
    high_enough = [indexes for indexes, score in scores.items() if score >= lead]
    rival_scores: dict[tuple[int, int], float] = {}  # of the pairs that are taken
    for i, j in sorted(high_enough, key=lambda indexes: (-scores[indexes], indexes)):
        if i not in old or j not in new:
            continue
        rival_score = rivals.mean_score(i, j)
        if scores[i, j] - rival_score / 2 >= lead:
            rival_scores[i, j] = rival_score
            del old[i], new[j]
    # A long description, written afresh, can drown out a title that was kept.
    kept_titles = _take_equal(old, new, key=_title)
    matches = [Match(i, j, scores.get((i, j), 0.0)) for i, j in kept_titles]

    # Identical steps are no part of this: copying some steps says nothing about the rest.
    likeness = sum(scores.get(pair, 0.0) for pair in [*rival_scores, *kept_titles]) / most_pairs
    certain_lead = max(_CERTAIN_LEAD, _LONE_LEAD - likeness)
    for (i, j), rival_score in rival_scores.items():
        certain = comparison.is_certain(i, j, score=scores[i, j], needed=rival_score + certain_lead)
        matches.append(Match(i, j, scores[i, j], uncertain=not certain))
    return matches


def _take_equal(
    old: dict[int, Wording], new: dict[int, Wording], key: Callable[[Wording], Hashable]
) -> list[tuple[int, int]]:
    """Pair and remove steps with the same key, unless it is blank. Duplicates pair in order."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for i, step in old.items():
        waiting[key(step)].append(i)
    waiting.pop("", None)
    pairs = [(same.popleft(), j) for j, step in new.items() if (same := waiting.get(key(step)))]
    for i, j in pairs:
        del old[i], new[j]
    return pairs


def _fold(text: str) -> str:
    return normalize("NFKC", text[:_STEP_CHARACTERS]).casefold().strip()


def _title(step: Wording) -> str:
    return _NUMBERING.sub("", _fold(step.title)).strip()


@lru_cache(256)  # a run's steps are compared again in each round
def _grams(title: str, description: str, *, limit: int) -> frozenset[str]:
    """Return the n-grams in the first `limit` characters, of which the title may take half."""
    text = f"{title[: limit // 2]} {description}"[:limit]
    # Not `\w`, which would cut Hindi and Thai words at every vowel mark.
    gaps = {ord(c): " " for c in set(text) if not c.isalnum() and category(c)[0] != "M"}
    words = [f" {word} " for word in set(text.translate(gaps).split())]
    grams = {word[i : i + 4] for word in words for i in range(len(word) - 3 or 1)}
    if not text.isascii():  # one or two wide characters make a Chinese, Japanese or Korean word
        for word in words:
            wide = [i for i, c in enumerate(word) if east_asian_width(c) == "W"]
            grams.update(word[i : i + size] for i in wide for size in (1, 2))
    return frozenset(grams)


class _Comparison:
    """The n-grams of two plans, weighed by rarity.

    Steps that are already paired are included, because they still show what is boilerplate.
    """

    def __init__(self, before: Sequence[Wording], after: Sequence[Wording]) -> None:
        self._before, self._after = before, after
        self.step_count = len(before) + len(after)
        self._limit = min(_STEP_CHARACTERS, _ALL_CHARACTERS // self.step_count)
        self._before_grams = [self._step_grams(step) for step in before]
        self._after_grams = [self._step_grams(step) for step in after]
        # Repeating a step does not make its words common.
        distinct = {*self._before_grams, *self._after_grams}
        self._counts = dict(Counter(chain(*distinct)))  # A plain dict is quicker to read.
        total = max(len(distinct), 2)
        # Weights are squared, and whole so that sums do not depend on the order of a set. An n-gram
        # seen once is no rarer than one seen twice, or new words would outweigh the shared ones.
        self._weight_by_count = [
            round(1000 * math.log((total + 1) / max(count, 2)) ** 2) for count in range(total + 1)
        ]

    def scores(self, old: list[int], new: list[int]) -> dict[tuple[int, int], float]:
        """Return the TF-IDF cosines between the steps at these indexes of the two plans."""
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for i in old:
            for gram in self._before_grams[i]:
                holders[gram].append(i)
        lengths = {i: math.sqrt(self._weight(self._before_grams[i])) for i in old}
        scores = {}
        for j in new:
            grams = self._after_grams[j]
            length = math.sqrt(self._weight(grams))
            shared: defaultdict[int, int] = defaultdict(int)
            allowance = _COMPARISONS // len(new)
            # Sorting by spelling first makes ties fall the same way in every run.
            rarest_first = sorted(holders.keys() & grams)
            rarest_first.sort(key=self._counts.__getitem__)
            for gram in rarest_first:
                weight = self._weight_by_count[self._counts[gram]]
                for i in holders[gram]:
                    shared[i] += weight
                allowance -= len(holders[gram])
                if allowance < 0:
                    break  # only the commonest n-grams are left
            # The index is negated so that the earlier of two equal steps is kept.
            row = [(dot / (lengths[i] * length), -i) for i, dot in shared.items() if dot]
            # Scaled, since the same n-grams do not make the same text.
            scores.update({(-i, j): score * 0.99 for score, i in sorted(row)[-_CANDIDATES:]})
        return scores

    def is_certain(self, i: int, j: int, *, score: float, needed: float) -> bool:
        """Tell whether a pair reaches the score that it needs, or has kept its title.

        Similar titles can make up for a low score. Different titles are not held against a pair,
        because a step is often renamed.
        """
        if score >= needed:
            return True
        old_title, new_title = _title(self._before[i]), _title(self._after[j])
        if old_title and old_title == new_title:
            return True
        return (score + self._title_score(old_title, new_title)) / 2 >= needed

    def _title_score(self, old_title: str, new_title: str) -> float:
        """Return the TF-IDF cosine of two titles, without their descriptions."""
        old = _grams(old_title, description="", limit=self._limit)
        new = _grams(new_title, description="", limit=self._limit)
        shared = self._weight(old & new)
        if not shared:
            return 0.0
        return shared / math.sqrt(self._weight(old) * self._weight(new))

    def _step_grams(self, step: Wording) -> frozenset[str]:
        return _grams(_title(step), _fold(step.description), limit=self._limit)

    def _weight(self, grams: frozenset[str]) -> int:
        return sum([self._weight_by_count[self._counts[gram]] for gram in grams])


class _Rivals:
    """The scores that each step has with the other plan. A step like many is none of them."""

    def __init__(self, scores: dict[tuple[int, int], float]) -> None:
        self._scores = scores
        self._of_old: defaultdict[int, list[float]] = defaultdict(list)
        self._of_new: defaultdict[int, list[float]] = defaultdict(list)
        for (i, j), score in scores.items():
            self._of_old[i].append(score)
            self._of_new[j].append(score)
        for step_scores in chain(self._of_old.values(), self._of_new.values()):
            step_scores.sort(reverse=True)

    def mean_score(self, i: int, j: int) -> float:
        """Return the mean score of a pair's closest rivals. A missing rival counts as zero."""
        score = self._scores[i, j]
        rivals = _best_besides(score, self._of_old[i]) + _best_besides(score, self._of_new[j])
        return sum(sorted(rivals)[-_RIVALS:]) / _RIVALS


def _best_besides(score: float, descending: list[float]) -> list[float]:
    best = descending[: _RIVALS + 1]
    if score in best:
        best.remove(score)
    return best
