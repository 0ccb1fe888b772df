"""Which stretches of a raw prompt quote proposals, what it lacks, and what it holds instead.

No writer's markup is assumed. A proposal is recognised by its text, or else by its id, and the
stretch is then widened to the JSON value, element or lines that hold nothing else.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby, islice, product
from typing import Literal, NamedTuple

from slowtui.store.base.text import Span
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.derive.prompts.passages import (
    SHORTEST_PASSAGE,
    Frames,
    long_lines,
    spellings,
)
from slowtui.store.model.records import Proposal, Reply, Vote
from slowtui.store.model.run import Run

_LONGEST_GAP = 1_500  # characters between two passages of one proposal: ids, numbers, other fields
_LONGEST_LABEL = 300  # characters from an id to the text that it introduces
_LEAST_SHARE = 0.6  # of a proposal's text, to recognise it without its id
_WHOLE = 0.95
_SHORTEST_ID = 8
_SNIPPET = 40  # characters; a proposal that was cut short is looked for in snippets of this length
_LEAST_PART = 80  # characters of its own words, to say that part of a proposal is there

Ids = list[tuple[int, str]]
"""Where proposals' ids stand in a prompt, in order."""
Passages = list[tuple[int, str]]
"""A proposal's lines with their ranks. Those of a step share one, as its title may come last."""


class QuotedProposal(NamedTuple):
    proposal: Proposal
    start: int
    end: int
    share: float
    """How much of the proposal's text it holds, from 0 to 1."""
    is_verbatim: bool = False
    """Whether the text is there in one piece, and not only line by line."""

    @property
    def is_whole(self) -> bool:
        return self.share >= _WHOLE

    @property
    def name(self) -> str:
        if self.is_whole:
            return self.proposal.name
        return f"{self.proposal.name} ({'in part' if self.share else 'by its id'})"


class StandIn(NamedTuple):
    """A proposal that a raw prompt holds, though it was not among those available."""

    proposal: Proposal
    when: Literal["same round", "older round", "other"]
    """The round being answered, one before those of the lacking proposals, or neither."""


class PromptQuotes(NamedTuple):
    quotes: Sequence[QuotedProposal] = ()
    """The quotes are in the order of the prompt, and do not overlap."""
    missing: Sequence[Proposal] = ()
    """The proposals that were available, but whose id and text are both absent."""
    only_named: Sequence[Proposal] = ()
    """Those whose id is there, but whose text is not."""
    in_part: Sequence[tuple[Proposal, float]] = ()
    """Those of which only some text is there, each with the share that is."""
    instead: Sequence[StandIn] = ()
    """What stands in their place. It is empty if nothing is lacking."""

    @property
    def lacking(self) -> int:
        return len(self.missing) + len(self.only_named) + len(self.in_part)


class _Remembered(NamedTuple):
    """What every raw prompt of a run is searched for, so that each is worked out once."""

    passages: Callable[[Proposal], Passages]
    spellings: Callable[[str], list[str]]


@lru_cache(1)
def _remembered(run: Run) -> _Remembered:
    return _Remembered(cache(partial(_own_passages, _statement(run))), cache(spellings))


def _statement(run: Run) -> str:
    return run.prompt.statement if run.prompt else ""


def find_quoted(exchange: RunExchange) -> PromptQuotes:
    run, reply, prompt = exchange.run, exchange.reply, exchange.exchange.prompt
    if not prompt:
        return PromptQuotes()
    available = _available(run, reply)
    earlier = run.proposals
    if isinstance(reply, Proposal):
        earlier = [
            p for p in earlier if p is not reply and (p.round <= reply.round or p.id in available)
        ]
    # Of two proposals with the same text, the one that was available is the likelier.
    proposals = sorted(earlier, key=lambda proposal: proposal.id not in available)
    ids = sorted(
        (start, proposal.id)
        for proposal in proposals
        if len(proposal.id) >= _SHORTEST_ID
        for start in _starts(prompt, proposal.id)
    )
    remembered = _remembered(run)
    passages = {proposal: remembered.passages(proposal) for proposal in proposals}
    possible = _possible_quotes(prompt, passages, ids, remembered.spellings)
    chosen = _chosen(list(possible), passages, ids, available)
    # Without its id, a text that two proposals have in common may be either's.
    unlabelled = [
        passages[quote.proposal]
        for quote in chosen
        if quote.is_whole and _label(quote, ids) != quote.proposal.id
    ]
    whole = {quote.proposal for quote in chosen if quote.is_whole}
    doubtful = {
        proposal: own
        for proposal, own in passages.items()
        if proposal.id in available and own and proposal not in whole and own not in unlabelled
    }
    shares = _shares_held(prompt, _statement(run), chosen, doubtful)
    lacking = [proposal for proposal in doubtful if shares[proposal] < _WHOLE]
    absent = [proposal for proposal in lacking if not shares[proposal]]
    named = {proposal_id for _, proposal_id in ids}
    return PromptQuotes(
        quotes=_widened(prompt, chosen, proposals, ids),
        missing=[proposal for proposal in absent if proposal.id not in named],
        only_named=[proposal for proposal in absent if proposal.id in named],
        in_part=[(proposal, shares[proposal]) for proposal in lacking if shares[proposal]],
        instead=_stand_ins(reply, chosen, available, lacking),
    )


def quoted_for(run: Run, proposal: Proposal) -> PromptQuotes:
    """What a proposal's prompt holds. Of several prompts, the one that lacks the least counts."""
    numbers = [number for number, each in enumerate(proposal.exchanges) if each.prompt]
    found = (find_quoted(RunExchange(run, proposal, number)) for number in numbers)
    return min(found, key=lambda quoted: quoted.lacking, default=PromptQuotes())


def _available(run: Run, reply: Reply) -> list[str]:
    """The ids of the proposals that an agent could see, or of a voter's candidates."""
    if isinstance(reply, Proposal):
        return list(dict.fromkeys(reply.available or ()))
    if isinstance(reply, Vote):
        elections = (election for election in run.elections if reply in election.votes)
        return [c.proposal.id for election in elections for c in election.candidates if c.proposal]
    return []


def _starts(prompt: str, text: str) -> Iterator[int]:
    start = prompt.find(text)
    while start >= 0:
        yield start
        start = prompt.find(text, start + len(text))


def _own_passages(statement: str, proposal: Proposal) -> Passages:
    """A line that the task's statement has too says nothing about who is quoted."""
    parts = [*proposal.text.splitlines(), *(step.text for step in proposal.steps)]
    ranked = ((rank, line) for rank, part in enumerate(parts) for line in long_lines(part))
    return [(rank, line) for rank, line in dict.fromkeys(ranked) if line not in statement]


def _possible_quotes(
    prompt: str, passages: dict[Proposal, Passages], ids: Ids, forms: Callable[[str], list[str]]
) -> Iterator[QuotedProposal]:
    """Every stretch that may be a proposal. Agents copy each other, so these overlap."""

    @cache
    def places(text: str) -> list[Span]:
        return [(at, at + len(form)) for form in forms(text) for at in _starts(prompt, form)]

    for proposal, own in passages.items():
        if not own:
            continue
        whole = proposal.exchanges[-1].response if proposal.steps else proposal.text
        if whole and len(whole.strip()) >= SHORTEST_PASSAGE:
            yield from (QuotedProposal(proposal, *at, 1, True) for at in places(whole.strip()))
        hits = [(place, text) for text in {text for _, text in own} for place in places(text)]
        hits.sort(key=lambda hit: (hit[0][0], -hit[0][1]))
        yield from _chains(proposal, own, hits, ids)
        # If the text before ends as this proposal begins, a chain starts too soon.
        for number, (_, text) in enumerate(hits):
            if text == own[0][1] and (own[0][0], hits[number - 1][1]) in own:
                yield next(_chains(proposal, own, islice(hits, number, None), ids))


def _chains(
    proposal: Proposal, own: Passages, hits: Iterable[tuple[Span, str]], ids: Ids
) -> Iterator[QuotedProposal]:
    """The stretches in which the proposal's passages follow each other as they were written."""
    ranks = defaultdict(list)
    for rank, passage in own:
        ranks[passage].append(rank)
    total = sum(len(passage) for _, passage in own)
    start = end = size = reached = 0
    used: set[tuple[int, str]] = set()
    for (hit_start, hit_end), passage in hits:
        if hit_start < end:
            continue
        free = [rank for rank in ranks[passage] if rank >= reached and (rank, passage) not in used]
        passes_an_id = bisect_left(ids, (end,)) != bisect_left(ids, (hit_start,))
        if not (size and free) or passes_an_id or hit_start - end > _LONGEST_GAP:
            if size:
                yield QuotedProposal(proposal, start, end, size / total)
            start, size, used, free = hit_start, 0, set(), ranks[passage]
        end, size, reached = hit_end, size + len(passage), free[0]
        used.add((reached, passage))
    if size:
        yield QuotedProposal(proposal, start, end, size / total)


def _label(quote: QuotedProposal, ids: Ids) -> str | None:
    """The id that stands just before a stretch, if one does."""
    number = bisect_left(ids, (quote.start, "")) - 1
    if number >= 0 and quote.start - ids[number][0] <= _LONGEST_LABEL:
        return ids[number][1]
    return None


def _chosen(
    possible: list[QuotedProposal],
    passages: dict[Proposal, Passages],
    ids: Ids,
    available: list[str],
) -> list[QuotedProposal]:
    """The surest claim to a stretch wins it. Among equal claims, each proposal gets one first."""
    sizes = {proposal: sum(len(text) for _, text in own) for proposal, own in passages.items()}

    def is_labelled(quote: QuotedProposal) -> bool:
        return _label(quote, ids) == quote.proposal.id

    verbatim = {(each.start, each.end) for each in possible if each.is_verbatim}

    def cuts_one(claim: QuotedProposal) -> bool:
        return any(
            start < claim.start < end < claim.end or claim.start < start < claim.end <= end
            for start, end in verbatim
        )

    def strength(claim: QuotedProposal) -> tuple[float, bool, bool, int, int]:
        # A later reply that gathers lines from several quoted ones seems to span them all.
        # So does an available one, which is then likely only if it cuts no whole text in two.
        is_likely = claim.is_verbatim or (claim.proposal.id in available and not cuts_one(claim))
        length = claim.end - claim.start
        return claim.share, is_labelled(claim), is_likely, sizes[claim.proposal], length

    claims = [each for each in possible if each.share >= _LEAST_SHARE or is_labelled(each)]
    chosen: list[QuotedProposal] = []
    placed: set[Proposal] = set()
    for _, equal in groupby(sorted(claims, key=strength, reverse=True), strength):
        for again, claim in product((False, True), equal):
            if (again or claim.proposal not in placed) and _is_free(chosen, claim.start, claim.end):
                insort(chosen, claim, key=lambda quote: quote.start)
                placed.add(claim.proposal)
    return chosen


def _is_free(quotes: list[QuotedProposal], start: int, end: int) -> bool:
    before = bisect_left(quotes, end, key=lambda quote: quote.start) - 1
    return before < 0 or quotes[before].end <= start


def _widened(
    prompt: str, quotes: list[QuotedProposal], proposals: Sequence[Proposal], ids: Ids
) -> list[QuotedProposal]:
    """The quotes with their frames, then any proposal that only a frame with its id gives away."""
    if not (quotes or ids):
        return []
    frames = Frames(prompt)
    widened: list[QuotedProposal] = []
    for number, quote in enumerate(quotes):
        earliest = widened[-1].end if widened else 0
        latest = quotes[number + 1].start if number + 1 < len(quotes) else len(prompt)
        start, end = frames.widen(quote.proposal, (quote.start, quote.end), (earliest, latest))
        widened.append(quote._replace(start=start, end=end))
    by_id = {proposal.id: proposal for proposal in proposals}
    placed = {quote.proposal.id for quote in widened}
    for position, proposal_id in ids:
        frame = None if proposal_id in placed else frames.element_named_at(position)
        if frame and _is_free(widened, *frame):
            named = QuotedProposal(by_id[proposal_id], *frame, 0)
            insort(widened, named, key=lambda quote: quote.start)
    return widened


def _shares_held(
    prompt: str, statement: str, quotes: list[QuotedProposal], doubtful: dict[Proposal, Passages]
) -> dict[Proposal, float]:
    """How much the prompt holds of each proposal that it does not quote whole.

    A text may have been cut within a line, so snippets are looked for. Agents copy each other, so
    what is in another's quote does not count, and the fullest match uses its snippets up first.
    """
    if not doubtful:
        return {}
    edges = [0, *(edge for quote in quotes for edge in (quote.start, quote.end)), len(prompt)]
    rest = "\n".join(prompt[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    snippets = {proposal: _snippets(own, statement) for proposal, own in doubtful.items()}
    in_rest = {proposal: _found_in(rest, snippets[proposal]) for proposal in doubtful}
    shares = {}
    for proposal in sorted(doubtful, key=lambda proposal: -_length(in_rest[proposal])):
        own = [quote for quote in quotes if quote.proposal is proposal]
        quoted = "\n".join(prompt[quote.start : quote.end] for quote in own)
        found = _found_in(f"{quoted}\n{rest}", snippets[proposal] if own else in_rest[proposal])
        if found and not own:
            # An agent may repeat its instructions, which the next prompt has too.
            sent = "\n".join(exchange.prompt or "" for exchange in proposal.exchanges)
            if _length(found) - _length(_found_in(sent, found)) < _LEAST_PART:
                found = []
        share = _length(found) / max(_length(snippets[proposal]), 1)
        shares[proposal] = max([share, *(quote.share for quote in own)])
        for form in (form for snippet in found for form in spellings(snippet)):
            if form not in quoted:
                rest = rest.replace(form, "\n", 1)
    return shares


def _snippets(passages: Passages, statement: str) -> list[str]:
    cut = (text[at : at + _SNIPPET] for _, text in passages for at in range(0, len(text), _SNIPPET))
    return [s for s in dict.fromkeys(cut) if len(s) >= SHORTEST_PASSAGE and s not in statement]


def _found_in(text: str, snippets: list[str]) -> list[str]:
    return [snippet for snippet in snippets if any(form in text for form in spellings(snippet))]


def _length(snippets: list[str]) -> int:
    return sum(map(len, snippets))


def _stand_ins(
    reply: Reply, quotes: list[QuotedProposal], available: list[str], lacking: list[Proposal]
) -> list[StandIn]:
    """The latest of each agent's quoted proposals, unless that agent's available one is there.

    A chat repeats all its earlier turns, and those stand in for nothing.
    """
    if not lacking:
        return []
    held = sorted((quote.proposal for quote in quotes), key=lambda proposal: proposal.round)
    shown = {proposal.agent for proposal in held if proposal.id in available}
    shown -= {proposal.agent for proposal in lacking if proposal not in held}
    latest = {p.agent: p for p in held if p.id not in available and p.agent not in shown}
    oldest_lacking = min(proposal.round for proposal in lacking)
    stand_ins = []
    for proposal in latest.values():
        if isinstance(reply, Proposal) and proposal.round == reply.round:
            stand_ins.append(StandIn(proposal, "same round"))
        elif proposal.round < oldest_lacking:
            stand_ins.append(StandIn(proposal, "older round"))
        else:
            stand_ins.append(StandIn(proposal, "other"))
    return stand_ins
