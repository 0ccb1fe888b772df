"""What each agent had seen when it answered again, and whose answer or step it took."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.derive.behaviour import evolution_of, revisions_of, was_to_answer
from slowtui.store.derive.prompts.quotes import quoted_for
from slowtui.store.derive.rounds import previous_proposal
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
    """How often it saw the leader hold another answer than its own, or a step that it lacked."""
    followed: float
    """How often it took that. One that k peers held counts 1/k for each."""
    misled: float | None
    """The part of that in which it gave up a correct answer. None without a truth."""
    reply_id: str | None
    """The first reply in which it followed."""


class Seen(NamedTuple):
    peers: Sequence[Proposal]
    is_quoted: bool
    """Whether its raw prompt shows that it saw them. Otherwise they were only available."""


class _Offer(NamedTuple):
    """An answer or a step that an agent could have taken from a leader."""

    reply: Proposal
    leader: Proposal
    share: float
    """How much of the credit is the leader's. It is 0 if the offer was not taken."""
    was_correct: bool | None = None


class _Turn(NamedTuple):
    before: Proposal
    after: Proposal
    peers: Sequence[Proposal]
    """Only those that have an answer."""


def seen_by(run: Run, reply: Proposal) -> Seen:
    """Its peers, as `influence` takes them. A reply that is no revision has some too."""
    revised = (before for before, after in revisions_of(run) if after is reply)
    return _seen(run, next(revised, None) or previous_proposal(run, reply), reply)


def _seen(run: Run, before: Proposal | None, reply: Proposal) -> Seen:
    """Each other agent's latest reply that the raw prompt quotes, or else that was available.

    Agents often write the very same text, so each quoted text is given to its likeliest author.
    """
    earlier = reversed(run.proposals[: run.proposals.index(reply)])
    others = [each for each in earlier if each.agent != reply.agent]
    others = list(filter(was_to_answer, others)) if was_to_answer(reply) else others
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
    is_quoted = bool(peers)
    absent = [*found.missing, *found.only_named] if is_quoted else []
    for each in available:
        if each not in absent:
            peers.setdefault(each.agent, each)
    return Seen(list(peers.values()), is_quoted)


def _newly_quoted(run: Run, before: Proposal | None, reply: Proposal) -> Counter[str]:
    """The texts that a raw prompt quotes, less the agent's own and those that a chat repeats."""

    def texts(proposal: Proposal) -> Counter[str]:
        quotes = _quoted_for(run, proposal).quotes
        return Counter(quote.proposal.text for quote in quotes if quote.share)

    if before is None:
        return texts(reply)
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
    by_pair = defaultdict(list)
    for offer in _steps_offered(run) if run.format.has_plans else _answers_offered(run):
        by_pair[_name(offer.reply), _name(offer.leader)].append(offer)
    for pair, offers in by_pair.items():
        is_scored = any(offer.was_correct is not None for offer in offers)
        misled = sum(offer.share for offer in offers if offer.was_correct)
        taken = (offer.reply for offer in offers if offer.share)
        first = min(taken, key=lambda reply: reply.round, default=None)
        yield Following(
            *pair,
            differed=len(offers),
            followed=sum(offer.share for offer in offers),
            misled=misled if is_scored else None,
            reply_id=first.id if first else None,
        )


def _answers_offered(run: Run) -> Iterator[_Offer]:
    for before, after, peers in _turns(run):
        holders = [peer for peer in peers if peer.stance == after.stance]
        for peer in peers:
            if peer.stance != before.stance:
                share = 1 / len(holders) if peer in holders else 0
                yield _Offer(after, peer, share, before.correct)


def _steps_offered(run: Run) -> Iterator[_Offer]:
    """Each wording of a step, from those who wrote it first to each agent with a later plan."""
    evolution = evolution_of(run)
    last = {proposal.agent: proposal for proposal in run.proposals if proposal.steps}
    for idea in evolution.ideas if evolution else ():
        copied = [(idea.authors_of(seen), seen.proposal) for seen in idea.copies]
        for authors in idea.authors.values():
            copies = [copy for source, copy in copied if source is authors]
            holders = {proposal.agent for proposal in (*authors, *copies)}
            passed = [
                p for p in last.values() if p.agent not in holders and p.round > authors[0].round
            ]
            for author in authors:
                yield from (_Offer(copy, author, 1 / len(authors)) for copy in copies)
                yield from (_Offer(plan, author, 0) for plan in passed)


def _name(proposal: Proposal) -> str:
    return proposal.llm.model or proposal.agent.name()


@lru_cache(1)  # the tables of one run are filled one after another
def _turns(run: Run) -> list[_Turn]:
    if not any(proposal.stance for proposal in run.proposals):
        return []
    turns = (
        _Turn(before, after, [peer for peer in _seen(run, before, after).peers if peer.stance])
        for before, after in revisions_of(run)
        if before.stance and after.stance
    )
    return [turn for turn in turns if turn.peers]
