"""The arrays of `likeness` against the method as the docs give it, worked out with sets."""

import math
import random
from collections import Counter
from unicodedata import category, east_asian_width

import pytest

from slowtui.store.derive.steps import likeness
from slowtui.store.derive.steps.likeness import Rarity, Scores, grams_of

ALPHABETS = {
    "latin": "abcé1 .",
    "hindi": "कि्ताब ।",
    "chinese": "开发订单a ，",
    "odd": "a𠀀😀\ud83d\0_\n",
}


def spelt_out(text):
    words = "".join(c if c.isalnum() or category(c)[0] == "M" else " " for c in text).split()
    grams = set()
    for word in (f" {word} " for word in words):
        grams |= {word[at : at + 4] for at in range(max(len(word) - 3, 1))}
        wide = [at for at, c in enumerate(word) if east_asian_width(c) == "W"]
        grams |= {word[at : at + size] for at in wide for size in (1, 2)}
    return frozenset(grams)


def expected_scores(old, new):
    distinct = set(map(spelt_out, old + new))
    counts = Counter(gram for grams in distinct for gram in grams)

    def weight(grams):
        rarities = (math.log((max(len(distinct), 2) + 1) / max(counts[g], 2)) for g in grams)
        return sum(round(1000 * rarity**2) for rarity in rarities)

    def score(one, other):
        shared = weight(one & other)
        return shared and shared / (math.sqrt(weight(one)) * math.sqrt(weight(other))) * 0.99

    return [[score(spelt_out(one), spelt_out(other)) for other in new] for one in old]


def scores_of(old, new):
    grams = grams_of({*old, *new})
    rarity = Rarity(grams.values())
    scores = Scores([grams[text] for text in old], [grams[text] for text in new], rarity, best=4)
    return [[scores.of(i, j) for j in range(len(new))] for i in range(len(old))]


@pytest.mark.parametrize("at_once", [1, 10_000])
@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
def test_a_score_is_the_cosine_to_its_last_digit(alphabet, at_once, monkeypatch):
    monkeypatch.setattr(likeness, "_NUMBERS_AT_ONCE", at_once)
    chance = random.Random(0)
    texts = ["".join(chance.choices(alphabet, k=chance.randrange(40))) for _ in range(16)]
    old, new = ["", *texts[:9]], [*texts[7:], ""]
    assert scores_of(old, new) == expected_scores(old, new)


def test_more_different_letters_than_four_fit_in_a_number():
    letters = "".join(filter(str.isalnum, map(chr, range(0x3400, 0x22000))))
    assert len(letters) ** 4 > 2**63
    old, new = [letters, letters[-40:]], [letters[-60:-10], letters[:9]]
    assert scores_of(old, new) == expected_scores(old, new)


def test_of_many_equal_candidates_the_earliest_are_kept(monkeypatch):
    monkeypatch.setattr(likeness, "_CANDIDATES", 3)
    scores = scores_of(["dig beds", "dig beds", "dig beds", "dig deep beds"], ["dig deep beds"])
    assert [score > 0 for [score] in scores] == [True, True, False, True]


def test_past_the_allowance_only_the_rarest_words_count(monkeypatch):
    monkeypatch.setattr(likeness, "_COMPARISONS", 1)
    scores = scores_of(["sow a", "dig a", "mow a", "cut"], ["dig a"])
    assert [score > 0 for [score] in scores] == [False, True, False, False]
