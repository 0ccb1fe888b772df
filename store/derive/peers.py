"""What each agent had seen when it answered again, and whose answer or step it took."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.derive.behaviour import evolution_of, revisions_of, was_to_answer
from slowtui.store.derive.prompts.passages import passages
from slowtui.store.derive.prompts.quotes import PromptQuotes, quoted_for
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.model.agent import Agent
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
    """How often it saw the leader hold another answer than its own, or a step that it lacked."""
    followed: float
    """How often it took that. One that k peers held counts 1/k for each."""
    misled: float | None
    """The part of that in which it gave up a correct answer. None without a truth."""
    reply_id: str | None
    """The first reply in which it followed."""
    step: int | None
    """In a plan, the position of a step that it copied there."""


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
    step: int | None = None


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

    Agents often write the very same text. The quoted texts are then taken for the available
    replies, unless the latest replies account for more of them.
    """
    earlier = reversed(run.proposals[: run.proposals.index(reply)])
    others = [each for each in earlier if each.agent != reply.agent]
    others = list(filter(was_to_answer, others)) if was_to_answer(reply) else others
    available = [each for each in others if each.id in (reply.available or ())]
    found = quoted_for(run, reply)
    texts = _newly_quoted(found, before, reply, available)
    latest = list({each.agent: each for each in reversed(others)}.values())
    likeliest = max(available, latest, key=lambda replies: len(_authors(texts, replies)))
    peers = _authors(texts, [*likeliest, *available, *others])
    is_quoted = bool(peers)
    # A reply that is too short to be recognised is neither quoted nor known to be absent.
    recognised = {quote.proposal.text for quote in found.quotes}
    absent = [*found.missing, *found.only_named]
    short = [each for each in likeliest if is_quoted and not passages(each)]
    unknown = [p for p in available if not (is_quoted and (p in absent or p.text in recognised))]
    for each in (*short, *unknown):
        peers.setdefault(each.agent, each)
    return Seen(list(peers.values()), is_quoted)


def _authors(texts: Counter[str], candidates: Sequence[Proposal]) -> dict[Agent, Proposal]:
    """Each copy of a text goes to the first candidate that has it, and each agent has one."""
    left, authors = texts.copy(), {}
    for each in candidates:
        if each.agent not in authors and left[each.text]:
            authors[each.agent] = each
            left[each.text] -= 1
    return authors


def _newly_quoted(
    found: PromptQuotes, before: Proposal | None, reply: Proposal, available: Sequence[Proposal]
) -> Counter[str]:
    """The texts that a raw prompt quotes, less the agent's own and those that a chat repeats."""
    quotes = [quote for quote in found.quotes if quote.share]
    if before is None:
        return Counter(quote.proposal.text for quote in quotes)
    old, new = before.exchanges[-1].prompt or "", reply.exchanges[-1].prompt or ""
    repeated = new.find(old) + len(old) if old and old in new else 0
    texts = Counter(quote.proposal.text for quote in quotes if quote.end > repeated)
    # A chat holds the agent's own reply. Another prompt may not, and then every copy is a peer's.
    if repeated or texts[before.text] > sum(each.text == before.text for each in available):
        texts -= Counter([before.text])
    return texts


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
        taken = (offer for offer in offers if offer.share)
        first = min(taken, key=lambda offer: offer.reply.round, default=None)
        yield Following(
            *pair,
            differed=len(offers),
            followed=sum(offer.share for offer in offers),
            misled=misled if is_scored else None,
            reply_id=first.reply.id if first else None,
            step=first.step if first else None,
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
        copied = [(idea.authors_of(seen), seen) for seen in idea.copies]
        for authors in idea.authors.values():
            copies = [copy for source, copy in copied if source is authors]
            holders = {each.agent for each in (*authors, *(copy.proposal for copy in copies))}
            passed = [
                p for p in last.values() if p.agent not in holders and p.round > authors[0].round
            ]
            for author in authors:
                for copy in copies:
                    yield _Offer(copy.proposal, author, 1 / len(authors), step=copy.position)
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
