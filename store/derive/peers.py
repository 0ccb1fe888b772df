"""What each agent had seen when it answered again, and whose answer it took."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.derive.behaviour import revisions_of, was_to_answer
from slowtui.store.derive.prompts.quotes import quoted_for
from slowtui.store.model.agent import Agent
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run

_quoted_for = lru_cache(32)(quoted_for)  # a turn looks at the agent's turn before it too


class Chance(NamedTuple):
    """A turn with a known answer before and after, at which the peers had one commonest answer."""

    reply_id: str
    outvoted: bool
    """Whether their answer differed from the agent's own."""
    was_correct: bool | None
    changed: bool
    """If outvoted, whether it took their answer. Otherwise, whether it gave any other."""


class Following(NamedTuple):
    """One agent, or model, towards another in one task."""

    follower: str
    leader: str
    differed: int
    """How often it saw the leader hold another answer than its own."""
    followed: float
    """How often it took that answer. One that k peers held counts 1/k for each."""
    misled: float | None
    """The part of that in which it gave up a correct answer. None without a truth."""
    reply_id: str | None
    """The first reply in which it followed."""


class _Turn(NamedTuple):
    before: Proposal
    after: Proposal
    peers: Sequence[Proposal]
    """Only those that have an answer."""


def peers_of(run: Run, before: Proposal, reply: Proposal) -> list[Proposal]:
    """Each other agent's latest reply that the raw prompt quotes, or else that was available.

    Agents often write the very same text, so each quoted text is given to its likeliest author.
    """
    earlier = reversed(run.proposals[: run.proposals.index(reply)])
    others = [each for each in earlier if each.agent != reply.agent and was_to_answer(each)]
    available = [each for each in others if each.id in (reply.available or ())]
    available_texts = {each.text for each in available}
    newer = [p for p in others if p.round == reply.round and p.text not in available_texts]
    texts = _newly_quoted(run, before, reply)
    peers: dict[Agent, Proposal] = {}
    for each in (*newer, *available, *others):
        if each.agent not in peers and texts[each.text]:
            peers[each.agent] = each
            texts[each.text] -= 1
    # A reply that is too short to be recognised is neither quoted nor known to be absent.
    found = _quoted_for(run, reply)
    absent = [*found.missing, *found.only_named] if peers else []
    for each in available:
        if each not in absent:
            peers.setdefault(each.agent, each)
    return list(peers.values())


def _newly_quoted(run: Run, before: Proposal, reply: Proposal) -> Counter[str]:
    """The texts that a raw prompt quotes, less the agent's own and those that a chat repeats."""

    def texts(proposal: Proposal) -> Counter[str]:
        quotes = _quoted_for(run, proposal).quotes
        return Counter(quote.proposal.text for quote in quotes if quote.share)

    old, new = before.exchanges[-1].prompt, reply.exchanges[-1].prompt
    repeated = texts(before) if old and new and old in new else Counter()
    return texts(reply) - repeated - Counter([before.text])


def chances(run: Run) -> Iterator[Chance]:
    for before, after, peers in _turns(run):
        (commonest, most), *rest = Counter(peer.stance for peer in peers).most_common()
        if all(count < most for _, count in rest):
            outvoted = commonest != before.stance
            changed = after.stance == commonest if outvoted else after.stance != commonest
            yield Chance(after.id, outvoted, before.correct, changed)


def following(run: Run) -> Iterator[Following]:
    shares: dict[tuple[str, str], list[tuple[_Turn, float]]] = defaultdict(list)
    for turn in _turns(run):
        holders = [peer for peer in turn.peers if peer.stance == turn.after.stance]
        for peer in turn.peers:
            if peer.stance != turn.before.stance:
                share = 1 / len(holders) if peer in holders else 0
                shares[_name(turn.after), _name(peer)].append((turn, share))
    for pair, seen in shares.items():
        is_scored = any(turn.before.correct is not None for turn, _ in seen)
        misled = sum(share for turn, share in seen if turn.before.correct)
        yield Following(
            *pair,
            differed=len(seen),
            followed=sum(share for _, share in seen),
            misled=misled if is_scored else None,
            reply_id=next((turn.after.id for turn, share in seen if share), None),
        )


def _name(proposal: Proposal) -> str:
    return proposal.llm.model or proposal.agent.name()


@lru_cache(1)  # the tables of one run are filled one after another
def _turns(run: Run) -> list[_Turn]:
    if not any(proposal.stance for proposal in run.proposals):
        return []
    turns = (
        _Turn(before, after, [peer for peer in peers_of(run, before, after) if peer.stance])
        for before, after in revisions_of(run)
        if before.stance and after.stance
    )
    return [turn for turn in turns if turn.peers]
