"""How alike are these texts? The TF-IDF cosine of the character n-grams that they share.

Every n-gram is a number, and every weight is whole. So each sum is exact in whatever order NumPy
takes it, and a score is the same on every machine.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from unicodedata import category, east_asian_width

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Grams = bytes
"""The numbers of a text's n-grams, in order. As bytes, they are quick to join and to compare."""

# These three keep time and memory bounded.
_COMPARISONS = 10_000_000
_CANDIDATES = 100
_NUMBERS_AT_ONCE = 2**19
# The letter 0 fills up an n-gram of fewer than four.
_GAP = 1
_BYTES_A_GRAM = 8


def grams_of(texts: Collection[str]) -> dict[str, Grams]:
    """Each text's n-grams, numbered in the order of their spelling among those of all the texts.

    They are any four characters of a word with a gap on each side. One or two wide characters
    make a Chinese, Japanese or Korean word, so those count too.
    """
    letters, is_wide = _spell(f" {' '.join(texts)}  ")
    base = len(is_wide)
    owners = np.arange(len(texts)).repeat([len(text) + 1 for text in texts])
    first, second, third, fourth = letters[:-3], letters[1:-2], letters[2:-1], letters[3:]
    owners, goes_on = owners[: len(first)], third != _GAP
    found = ((second != _GAP) & (goes_on | (first == _GAP))).nonzero()[0]
    heads, tails = (first * base + second)[found], (third * base + fourth * goes_on)[found]
    if is_wide.any():
        wide = is_wide[second].nonzero()[0]
        heads = np.concatenate([heads, second[wide] * base, second[wide] * base + third[wide]])
        tails = np.pad(tails, (0, 2 * len(wide)))
        found = np.concatenate([found, wide, wide])
    if base**4 * len(texts) >= 2**62:  # thousands of different letters would overflow
        heads, tails = (np.unique(half, return_inverse=True)[1] for half in (heads, tails))
    spellings = heads * (tails.max(initial=0) + 1) + tails

    # Two numbers that are packed into one are sorted several times faster than by `argsort`.
    spellings, owners = _sorted_pairs(spellings, owners[found], len(texts))
    is_new = _differs_from_last(spellings)
    is_kept = (is_new | _differs_from_last(owners)).nonzero()[0]
    owners, numbers = _sorted_pairs(owners[is_kept], is_new[is_kept].cumsum(), len(is_kept))
    edges = owners.searchsorted(np.arange(len(texts) + 1)) * _BYTES_A_GRAM
    packed = numbers.tobytes()
    return {
        text: packed[start:end]
        for text, (start, end) in zip(texts, pairwise(edges.tolist()), strict=True)
    }


def _spell(text: str) -> tuple[Integers, NDArray[np.bool_]]:
    """The text as letters that are numbered in their order, and whether each letter is wide."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    letter_of = np.zeros(codes.max() + 1, np.int64)
    letter_of[codes] = _GAP
    characters = map(chr, (letter_of == _GAP).nonzero()[0].tolist())
    # Not `\w`, which would cut Hindi and Thai words at every vowel mark.
    alphabet = [each for each in characters if each.isalnum() or category(each)[0] == "M"]
    letter_of[list(map(ord, alphabet))] = np.arange(len(alphabet)) + _GAP + 1
    is_wide = [False, False, *(east_asian_width(each) == "W" for each in alphabet)]
    return letter_of[codes], np.array(is_wide)


def _sorted_pairs(firsts: Integers, seconds: Integers, most: int) -> tuple[Integers, Integers]:
    """No second may be more than `most`."""
    bits = most.bit_length()
    packed = firsts << bits | seconds
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


def _differs_from_last(values: Integers) -> NDArray[np.bool_]:
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


class Rarity:
    """How much each n-gram weighs, going by how many of these texts have it."""

    def __init__(self, texts: Iterable[Grams]) -> None:
        distinct = set(texts)  # repeating a text does not make its words common
        self.counts = np.bincount(_numbers(distinct))
        self.weights = _weight_by_count(max(len(distinct), 2))[self.counts]

    def cosine(self, one: Grams, other: Grams) -> float:
        """For one pair, whose n-grams must be among those of the texts."""
        ones, others = (
            dict(zip(numbers.tolist(), self.weights[numbers].tolist(), strict=True))
            for numbers in (_numbers([one]), _numbers([other]))
        )
        shared: float = sum(ones[gram] for gram in ones.keys() & others.keys())
        return shared and shared / math.sqrt(sum(ones.values()) * sum(others.values()))


@lru_cache(256)
def _weight_by_count(total: int) -> Reals:
    """Weights are squared.

    An n-gram seen once is no rarer than one seen twice, or new words would outweigh shared ones.
    """
    rarities = (math.log((total + 1) / max(count, 2)) for count in range(total + 1))
    return np.array([round(1000 * rarity**2) for rarity in rarities], float)


def _numbers(texts: Iterable[Grams]) -> Integers:
    return np.frombuffer(b"".join(texts), np.int64)


class Scores:
    """The score of each old text with each new one. They are known by their positions."""

    def __init__(self, old: Sequence[Grams], new: Sequence[Grams], rarity: Rarity, best: int):
        """`best` is how many of each text's highest scores are wanted."""
        self._width = len(old)
        places, scores, done = [], [], 0
        self.best_of_new: list[list[float]] = []
        best_of_old = np.zeros((0, len(old)))
        for block in _cosines(old, new, rarity):
            block *= 0.99  # the same n-grams do not make the same text
            kept = (block.ravel() > 0).nonzero()[0]
            places.append(kept + done)
            scores.append(block.ravel()[kept])
            done += block.size
            self.best_of_new += np.sort(block)[:, -best:].tolist()
            best_of_old = np.sort(np.concatenate([best_of_old, block]), axis=0)[-best:]
        self.best_of_old: list[list[float]] = best_of_old.T.tolist()
        self._places, self._scores = np.concatenate(places), np.concatenate(scores)

    def of(self, old: int, new: int) -> float:
        place = new * self._width + old
        start, end = self._places.searchsorted([place, place + 1])
        return float(self._scores[start:end].sum())

    def at_least(self, least: float) -> list[tuple[float, int, int]]:
        """Each such score with its old and new text, the highest and then the earliest first."""
        high = self._scores >= least
        scores, (new, old) = self._scores[high], np.divmod(self._places[high], self._width)
        order = np.lexsort([old, -scores])
        return list(zip(*(each[order].tolist() for each in (scores, old, new)), strict=True))


def _cosines(old: Sequence[Grams], new: Sequence[Grams], rarity: Rarity) -> Iterator[Reals]:
    """A row for each new text and a column for each old one, in blocks of rows."""
    old_grams, old_owners, old_lengths = _entries(old, rarity)
    # The old texts that hold each n-gram lie side by side in `holders`.
    _, holders = _sorted_pairs(old_grams, old_owners, len(old))
    holder_counts = np.bincount(old_grams, minlength=len(rarity.counts))
    holder_ends = holder_counts.cumsum()
    allowance = _COMPARISONS // len(new)
    rows = max(_NUMBERS_AT_ONCE // (min(allowance, len(holders)) + len(old)), 1)
    for start in range(0, len(new), rows):
        grams, owners, lengths = _entries(new[start : start + rows], rarity)
        if len(holders) > allowance:
            grams, owners = _rarest(grams, owners, rarity, holder_counts, allowance)
        # Each n-gram of a new text meets each of its holders, and adds its weight to that pair.
        held = (holder_counts[grams] > 0).nonzero()[0]
        grams, owners = grams[held], owners[held]
        meetings = holder_counts[grams]
        which = np.arange(len(grams)).repeat(meetings)
        met = holders[(holder_ends[grams] - meetings.cumsum())[which] + np.arange(len(which))]
        pairs, weights = (owners * len(old))[which] + met, rarity.weights[grams][which]
        shared = np.bincount(pairs, weights, len(lengths) * len(old)).reshape(-1, len(old))
        yield _only_candidates(shared / (lengths[:, None] * old_lengths))


def _entries(texts: Sequence[Grams], rarity: Rarity) -> tuple[Integers, Integers, Reals]:
    """All their n-grams, the text that each is in, and the length of each text's vector."""
    grams, sizes = _numbers(texts), [len(text) // _BYTES_A_GRAM for text in texts]
    # A text that has no n-gram, or no weight, shares nothing. Its length need only not be zero.
    weights = np.concatenate([rarity.weights[grams], [0.0]])
    squares = np.add.reduceat(weights, [0, *accumulate(sizes[:-1])])
    return grams, np.arange(len(texts)).repeat(sizes), np.sqrt(np.maximum(squares, 1))


def _rarest(
    grams: Integers, owners: Integers, rarity: Rarity, holder_counts: Integers, allowance: int
) -> tuple[Integers, Integers]:
    """Each text's n-grams from the rarest on, until they have met more holders than allowed."""
    grams = grams[np.lexsort([rarity.counts[grams], owners])]
    met_before = holder_counts[grams].cumsum() - holder_counts[grams]
    is_allowed = met_before - met_before[owners.searchsorted(owners)] <= allowance
    return grams[is_allowed], owners[is_allowed]


def _only_candidates(cosines: Reals) -> Reals:
    """All but the highest of each row become zero. Of equal ones, the earlier are kept."""
    if cosines.shape[1] > _CANDIDATES:
        least = np.partition(cosines, -_CANDIDATES)[:, [-_CANDIDATES]]
        above, level = cosines > least, cosines == least
        room = _CANDIDATES - above.sum(axis=1, keepdims=True)
        cosines *= above | level & (level.cumsum(axis=1) <= room)
    return cosines
