"""What each agent had seen when it answered again, and whose answer it took."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.derive.behaviour import revisions_of, was_to_answer
from slowtui.store.derive.prompts.quotes import quoted_for
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run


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


def peers_of(run: Run, reply: Proposal) -> list[Proposal]:
    """Each other agent's latest reply that the raw prompt quotes, or else that was available."""
    earlier = run.proposals[: run.proposals.index(reply)]
    others = [each for each in earlier if each.agent != reply.agent and was_to_answer(each)]
    found = quoted_for(run, reply)
    seen = set(reply.available or ())
    quoted = {quote.proposal.id for quote in found.quotes if quote.share}
    if any(each.id in quoted for each in others):
        # A reply that is too short to be recognised is neither quoted nor known to be absent.
        seen = quoted | (seen - {each.id for each in (*found.missing, *found.only_named)})
    return list({each.agent: each for each in others if each.id in seen}.values())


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
        _Turn(before, after, [peer for peer in peers_of(run, after) if peer.stance])
        for before, after in revisions_of(run)
        if before.stance and after.stance
    )
    return [turn for turn in turns if turn.peers]
