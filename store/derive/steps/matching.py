"""Is it the same step? Pairs the steps of two plans, one to one, by their wording alone.

Steps are compared by the character n-grams they share, which needs no knowledge of the language.
Rare n-grams weigh most, and rarity is counted over both plans, so a score depends on its company.
"""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Protocol
from unicodedata import category, east_asian_width, normalize

_MIN_LEAD = 0.15  # by which a pair's score must exceed half the mean score of its closest rivals
_RIVALS = 3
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
    """Indexes into the two plans. Only identical wording scores 1.0."""

    before: int
    after: int
    score: float


def match_steps(before: Sequence[Wording], after: Sequence[Wording]) -> list[Match]:
    """The steps that continue, in the order of `after`. The others were added or dropped."""
    old, new = dict(enumerate(before)), dict(enumerate(after))
    matches: list[Match] = []

    def pair(i: int, j: int, score: float) -> None:
        del old[i], new[j]
        matches.append(Match(i, j, score))

    for i, j in _equal(old, new, lambda step: (step.title, step.description)):
        pair(i, j, 1.0)
    if old and new:
        scores = _similarities(before, after, list(old), list(new))
        # Two or three steps are too few to show which words are common, so they need more.
        lead = max(_MIN_LEAD, 0.5 / (len(before) + len(after)))
        for i, j in _convincing(scores, lead):
            if i in old and j in new:
                pair(i, j, scores[i, j])
        # A long description, written afresh, can drown out a title that was kept.
        for i, j in _equal(old, new, _title):
            pair(i, j, scores.get((i, j), 0.0))
    return sorted(matches, key=lambda match: match.after)


def _equal(
    old: dict[int, Wording], new: dict[int, Wording], key: Callable[[Wording], Hashable]
) -> list[tuple[int, int]]:
    """Steps with the same key, unless it is blank. Duplicates pair in order."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for i, step in old.items():
        waiting[key(step)].append(i)
    waiting.pop("", None)
    return [(same.popleft(), j) for j, step in new.items() if (same := waiting.get(key(step)))]


def _fold(text: str) -> str:
    return normalize("NFKC", text[:_STEP_CHARACTERS]).casefold().strip()


def _title(step: Wording) -> str:
    return _NUMBERING.sub("", _fold(step.title)).strip()


def _grams(step: Wording, limit: int) -> frozenset[str]:
    text = f"{_title(step)[: limit // 2]} {_fold(step.description)}"[:limit]
    # Not `\w`, which would cut Hindi and Thai words at every vowel mark.
    gaps = {ord(c): " " for c in set(text) if category(c)[0] not in "LMN"}
    words = [f" {word} " for word in set(text.translate(gaps).split())]
    grams = {word[i : i + 4] for word in words for i in range(len(word) - 3 or 1)}
    if not text.isascii():  # one or two wide characters make a Chinese, Japanese or Korean word
        for word in words:
            wide = [i for i, c in enumerate(word) if east_asian_width(c) == "W"]
            grams.update(word[i : i + size] for i in wide for size in (1, 2))
    return frozenset(grams)


def _similarities(
    before: Sequence[Wording], after: Sequence[Wording], old: list[int], new: list[int]
) -> dict[tuple[int, int], float]:
    """TF-IDF cosines of the unpaired steps. Paired ones still show what is boilerplate."""
    limit = min(_STEP_CHARACTERS, _ALL_CHARACTERS // (len(before) + len(after)))
    left, right = ([_grams(step, limit) for step in plan] for plan in (before, after))
    distinct = {*left, *right}  # repeating a step does not make its words common
    counts, total = Counter(chain(*distinct)), max(len(distinct), 2)
    # Squared, and whole, so that sums do not depend on the order of a set. An n-gram seen once is
    # no rarer than one seen twice, or new words would outweigh the words that a pair shares.
    weights = [round(1000 * math.log((total + 1) / max(n, 2)) ** 2) for n in range(total + 1)]
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for i in old:
        for gram in left[i]:
            holders[gram].append(i)
    lengths = {i: math.sqrt(sum(weights[counts[gram]] for gram in left[i])) for i in old}
    scores = {}
    for j in new:
        length = math.sqrt(sum(weights[counts[gram]] for gram in right[j]))
        shared: defaultdict[int, int] = defaultdict(int)
        allowance = _COMPARISONS // len(new)
        for count, gram in sorted([(counts[gram], gram) for gram in right[j] if gram in holders]):
            weight = weights[count]
            for i in holders[gram]:
                shared[i] += weight
            if (allowance := allowance - len(holders[gram])) < 0:
                break  # only the commonest n-grams are left
        row = [(dot / (lengths[i] * length), -i) for i, dot in shared.items() if dot]
        # Scaled, since the same n-grams do not make the same text.
        scores.update({(-i, j): score * 0.99 for score, i in sorted(row)[-_CANDIDATES:]})
    return scores


def _convincing(scores: dict[tuple[int, int], float], lead: float) -> Iterator[tuple[int, int]]:
    """Best first, the pairs that stand out. A step a little like many others is none of them."""
    ranked = sorted(scores, key=lambda pair: (-scores[pair], pair))
    of_old: defaultdict[int, list[float]] = defaultdict(list)
    of_new: defaultdict[int, list[float]] = defaultdict(list)
    for i, j in ranked:
        of_old[i].append(scores[i, j])
        of_new[j].append(scores[i, j])
    for i, j in ranked:
        score = scores[i, j]
        if score < lead:
            return
        rivals = _best_besides(score, of_old[i]) + _best_besides(score, of_new[j])
        if score - sum(sorted(rivals)[-_RIVALS:]) / _RIVALS / 2 >= lead:
            yield i, j


def _best_besides(score: float, descending: list[float]) -> list[float]:
    best = descending[: _RIVALS + 1]
    if score in best:
        best.remove(score)
    return best
