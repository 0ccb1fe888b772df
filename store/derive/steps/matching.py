"""Is it the same step? Pairs the steps of two plans, one to one, by their wording alone.

Steps are compared by the character n-grams they share, which needs no knowledge of the language.
Rare n-grams weigh most, and rarity is counted over both plans, so a score depends on its company.

Different steps of one project share words too, so a score alone says little. A pair is judged
against its rivals, which are the other pairs that either of its two steps could be in. And any
two plans have a best pair, so a pair needs more where the other steps find no partners.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar
from unicodedata import normalize

if TYPE_CHECKING:
    from slowtui.store.derive.steps.likeness import Grams, Scores

# The rivals' score is the mean score of this many of a pair's closest rivals.
_RIVALS = 3
# To be a match at all, a pair must lead half of the rivals' score by this much.
_MATCH_LEAD = 0.15
# To be certain, it must lead the whole of the rivals' score by this much.
_CERTAIN_LEAD = 0.2
# In plans with nothing else in common it needs this much, less their likeness.
_LONE_LEAD = 0.4
# These two keep time and memory bounded. A step is judged by how it begins.
_STEP_CHARACTERS = 2_000
_ALL_CHARACTERS = 600_000
# "Step 3:" or "3." says where a step is, not what it is.
_NUMBERING = re.compile(r"\A[^\W\d]*\s*\d+\s*(?:[:.)](?!\d)|\Z)")


class Wording(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def description(self) -> str: ...


Words = tuple[str, str]
"""A step's title and description."""
Key = TypeVar("Key", str, Words)


class Match(NamedTuple):
    """Two steps taken to be the same, given as their indexes in the two plans.

    Only identical wording scores 1.0. An uncertain match is the best partner on offer, but it may
    well be a different step on the same subject, so nothing should be counted from it.
    """

    before: int
    after: int
    score: float
    uncertain: bool = False


class _Features(NamedTuple):
    """What a step is compared by."""

    title: str
    """Without its case and numbering."""
    title_grams: Grams
    grams: Grams


wording: attrgetter[Words] = attrgetter("title", "description")


def match_steps(before: Sequence[Wording], after: Sequence[Wording]) -> list[Match]:
    """Return the steps that continue, in the order of `after`. The rest were added or dropped."""
    return Matcher([*before, *after]).match(before, after)


class Matcher:
    """Matches any plans that are made of these steps, and works out each one's n-grams once.

    A match depends on its two plans alone, and never on the other steps.
    """

    def __init__(self, steps: Iterable[Wording]) -> None:
        self._words = set(map(wording, steps))

    def match(self, before: Sequence[Wording], after: Sequence[Wording]) -> list[Match]:
        """As `match_steps`."""
        old_words, new_words = list(map(wording, before)), list(map(wording, after))
        old, new = dict(enumerate(old_words)), dict(enumerate(new_words))
        matches = [Match(i, j, 1.0) for i, j in _take_equal(old, new)]
        if old and new:
            features = self._features([*old_words, *new_words])
            matches += _match_reworded(
                features,
                {i: features[i] for i in old},
                {j: features[len(before) + j] for j in new},
            )
        return sorted(matches, key=attrgetter("after"))

    def _features(self, steps: Sequence[Words]) -> list[_Features]:
        limit = min(_STEP_CHARACTERS, _ALL_CHARACTERS // len(steps))
        features = self._of_all if limit == _STEP_CHARACTERS else None
        return list(map((features or _features_of(set(steps), limit)).__getitem__, steps))

    @cached_property
    def _of_all(self) -> Mapping[Words, _Features] | None:
        """None if they would take too much memory."""
        sizes = (min(len(title) + len(text), _STEP_CHARACTERS) for title, text in self._words)
        is_small = sum(sizes) <= _ALL_CHARACTERS
        return _features_of(self._words, _STEP_CHARACTERS) if is_small else None


def _features_of(steps: Iterable[Words], limit: int) -> dict[Words, _Features]:
    """A step's first `limit` characters count, of which the title may take half."""
    # NumPy takes 50 ms to import. Many a command or screen that imports this matches nothing.
    from slowtui.store.derive.steps.likeness import grams_of

    texts = {}
    for words in steps:
        title = _NUMBERING.sub("", _fold(words[0])).strip()
        start = title[: limit // 2]
        texts[words] = title, start, f"{start} {_fold(words[1])}"[:limit]
    grams = grams_of({text for _, start, whole in texts.values() for text in (start, whole)})
    return {
        words: _Features(title, grams[start], grams[whole])
        for words, (title, start, whole) in texts.items()
    }


def _fold(text: str) -> str:
    return normalize("NFKC", text[:_STEP_CHARACTERS]).casefold().strip()


def _match_reworded(
    all_steps: Sequence[_Features], old: Mapping[int, _Features], new: Mapping[int, _Features]
) -> list[Match]:
    """Pair the steps that have no identical partner, best first.

    The others are among `all_steps`, because they still show what is boilerplate.
    """
    from slowtui.store.derive.steps.likeness import Rarity, Scores  # as in `_features_of`

    olds, news = list(old.values()), list(new.values())
    rarity = Rarity([step.grams for step in all_steps])
    scores = Scores([s.grams for s in olds], [s.grams for s in news], rarity, best=_RIVALS + 1)
    old_titles = {i: step.title for i, step in enumerate(olds)}  # of those that are still free
    new_titles = {j: step.title for j, step in enumerate(news)}
    # Two or three steps are too few to show which words are common, so they need more.
    lead = max(_MATCH_LEAD, 0.5 / len(all_steps))
    taken = []
    for score, i, j in scores.at_least(lead):
        if i in old_titles and j in new_titles:
            rival_score = _rival_score(scores, score, i, j)
            if score - rival_score / 2 >= lead:
                taken.append((i, j, score, rival_score))
                del old_titles[i], new_titles[j]
    # A long description, written afresh, can drown out a title that was kept.
    taken += [(i, j, scores.of(i, j), 0) for i, j in _take_equal(old_titles, new_titles)]

    # Identical steps are no part of this: copying some steps says nothing about the rest.
    likeness = sum([score for _, _, score, _ in taken]) / min(len(old), len(new))
    certain_lead = max(_CERTAIN_LEAD, _LONE_LEAD - likeness)
    matches, old_places, new_places = [], list(old), list(new)
    for i, j, score, rival_score in taken:
        one, other, needed = olds[i], news[j], rival_score + certain_lead
        # Similar titles can make up for a low score. Different titles are not held against a pair,
        # because a step is often renamed.
        is_certain = (
            score >= needed
            or one.title == other.title != ""
            or (score + rarity.cosine(one.title_grams, other.title_grams)) / 2 >= needed
        )
        matches.append(Match(old_places[i], new_places[j], score, not is_certain))
    return matches


def _rival_score(scores: Scores, score: float, i: int, j: int) -> float:
    """The mean score of a pair's closest rivals. A step like many is none of them."""
    rivals = []
    for best in (scores.best_of_old[i], scores.best_of_new[j]):
        rivals += best
        if score in best:
            rivals.remove(score)
    rivals.sort()
    return sum(rivals[-_RIVALS:]) / _RIVALS  # a missing rival counts as zero


def _take_equal(old: dict[int, Key], new: dict[int, Key]) -> list[tuple[int, int]]:
    """Pair and remove steps with the same key, unless it is blank. Duplicates pair in order."""
    if not (shared := set(filter(None, old.values())).intersection(new.values())):
        return []
    waiting: defaultdict[Key, deque[int]] = defaultdict(deque)
    for i, key in old.items():
        if key in shared:
            waiting[key].append(i)
    pairs = [(same.popleft(), j) for j, key in new.items() if (same := waiting.get(key))]
    for i, j in pairs:
        del old[i], new[j]
    return pairs
