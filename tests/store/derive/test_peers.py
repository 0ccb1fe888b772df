"""Whose replies an agent had seen, where many are the same text or hold one another."""

import random

import pytest

from slowtui.store.derive.peers import seen_by
from tests.other_councils import debate, read

AGENTS, ROUNDS = 4, 4
TEXTS = [
    f"{opening}I count the boxes and get \\boxed{{{answer}}}.{closing}"
    for answer in (9, 18)
    for opening, closing in (("", ""), ("I agree. ", ""), ("", "\nThat is my last word on it."))
] + ["\\boxed{7}"]  # too short to be recognised in a raw prompt


def debates(tmp_path, *, hears_its_round, texts):
    """Each task, with the round and the text of each reply that its raw prompts quote."""
    chance, saved, quoted = random.Random(2), {}, []
    for number in range(40):
        replies = [chance.choices(texts, k=ROUNDS) for _ in range(AGENTS)]
        saved |= debate(*replies, asked=f"How many eggs are in crate {number}?")
        quoted.append({})
        for agent, chat in enumerate([*saved.values()][-1][0]):
            for turn in range(1, ROUNDS):
                rounds = {n: turn - (n > agent or not hears_its_round) for n in range(AGENTS)}
                seen = [(at, replies[n][at]) for n, at in rounds.items() if n != agent]
                blocks = "".join(f"\n\nOne agent said: ```{text}```" for _, text in seen)
                chat[2 * turn]["content"] = f"These are the others' solutions:{blocks}\n\nAnd you?"
                quoted[-1][agent, turn] = seen
    return zip(read(tmp_path / "eggs.json", saved), quoted, strict=True)


def turns(run, quoted):
    agents = sorted({proposal.agent for proposal in run.proposals})
    for reply in run.proposals:
        if reply.round:
            peers = sorted(seen_by(run, reply).peers, key=lambda peer: peer.agent)
            found = [(peer.round, peer.text) for peer in peers]
            yield found, quoted[agents.index(reply.agent), reply.round]


def test_where_the_round_before_is_quoted_those_are_the_peers(tmp_path):
    for run, quoted in debates(tmp_path, hears_its_round=False, texts=TEXTS):
        for found, true in turns(run, quoted):
            assert found == true


@pytest.mark.parametrize("texts", [TEXTS[:-1], TEXTS[:6:3]], ids=["nested", "only two"])
def test_where_the_same_round_is_quoted_each_text_counts_as_often_as_it_is_there(tmp_path, texts):
    """Which of two equal texts was meant cannot be told, and changes no answer."""
    for run, quoted in debates(tmp_path, hears_its_round=True, texts=texts):
        for found, true in turns(run, quoted):
            assert sorted(text for _, text in found) == sorted(text for _, text in true)
