"""Plurality, Borda and Copeland against a second count, by matrices, of random elections."""

import numpy

from tests.other_councils import conversation, question, reply, save

LETTERS = "ABCDE"
MEMBERS = [f"acme/model-{letter.lower()}" for letter in LETTERS]


def winners(scores):
    return set(numpy.flatnonzero(numpy.isclose(scores, numpy.nanmax(scores))))


def counted(rankings, size):
    """Each rule's winners, and those by mean rank, which is how the council decides."""
    places = numpy.full((len(rankings), size), numpy.nan)
    for voter, ranking in enumerate(rankings):
        places[voter, ranking] = range(len(ranking))
    last_if_unranked = numpy.nan_to_num(places, nan=size)
    ahead = (last_if_unranked[:, :, None] < last_if_unranked[:, None, :]).sum(axis=0)
    by_rule = {
        "plurality": winners((places == 0).sum(axis=0)),
        "Borda": winners(numpy.nansum(size - 1 - places, axis=0)),
        "Copeland": winners(numpy.sign(ahead - ahead.T).sum(axis=1)),
    }
    return by_rule, winners(-numpy.ma.masked_invalid(places).mean(axis=0).filled(numpy.nan))


def test_each_rule_changes_and_ties_just_the_elections_that_it_should(cli, tmp_path):
    random, expected = numpy.random.default_rng(5), {}
    for number in range(120):
        size = random.integers(3, 6)
        lengths = random.integers(2 if number % 2 else size, size + 1, random.integers(2, size + 1))
        rankings = [random.permutation(size)[:length] for length in lengths]
        spelt = ["".join(LETTERS[each] for each in ranking) for ranking in rankings]
        answered = reply(spelt, [f"Try way {letter}." for letter in LETTERS[:size]], MEMBERS[:size])
        title = f"Election {number}?"
        save(tmp_path / f"runs/{number}.json", conversation(question(title), answered, name=title))
        by_rule, as_run = counted(rankings, size)
        for rule, found in by_rule.items():
            expected[title, rule] = (found != as_run, len(found) > 1)

    rows = cli("rounds", tmp_path / "runs", "--view", "rules", "--by", "prompt", "--json").json
    found = {(row["group"], row["rule"]): (row["winner_changed"], row["tied"]) for row in rows}
    assert {key: found.get(key) for key in expected} == expected
    assert len({(rule, outcome) for (_, rule), outcome in expected.items()}) == 3 * 4
