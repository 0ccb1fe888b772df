"""Where proposals stand in a raw prompt, found by their ids or by their own words.

No writer's markup is assumed. A prompt may hold a text as it was written, or inside JSON.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.records import Proposal, Vote

SHORTEST_PASSAGE = 12  # characters; a shorter text may be in a prompt by chance
_MOST_PASSAGES_TRIED = 8

Occurrences = tuple[int, int]
"""Where something first stands in a prompt, and where it last does."""


def order_shown(election: Election, vote: Vote) -> Sequence[Candidate] | None:
    """The candidates in the order that a voter saw them. It is unknown unless all are found."""
    if election.shown_in_order:
        return election.candidates
    prompt, candidates = vote.exchanges[0].prompt, election.candidates
    if not prompt:
        return None
    by_id = [_occurrences(prompt, [candidate.id]) for candidate in candidates]
    return _in_order(candidates, by_id) or _in_order(candidates, _by_text(prompt, candidates))


def passages(proposal: Proposal) -> list[str]:
    """The lines of a proposal that are long enough to recognise, in the order written."""
    texts = [proposal.text, *(step.text for step in proposal.steps)]
    return [line for text in texts for line in long_lines(text)]


def long_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if len(line) >= SHORTEST_PASSAGE]


def spellings(text: str) -> list[str]:
    """A text as written, and as JSON writes it."""
    in_json = (json.dumps(text, ensure_ascii=escape)[1:-1] for escape in (False, True))
    return list(dict.fromkeys([text, *in_json]))


def _by_text(prompt: str, candidates: Sequence[Candidate]) -> Iterator[Occurrences | None]:
    """Agents copy each other, so a candidate is known by a passage that no other one has."""
    held = [set(passages(c.proposal)) if c.proposal else set() for c in candidates]
    holders = Counter(passage for own in held for passage in own)
    for own in held:
        longest_first = sorted((p for p in own if holders[p] == 1), key=lambda p: (-len(p), p))
        tried = longest_first[:_MOST_PASSAGES_TRIED]
        yield _occurrences(prompt, [form for passage in tried for form in spellings(passage)])


def _occurrences(prompt: str, texts: Sequence[str]) -> Occurrences | None:
    """The occurrences of the first of the texts that is in the prompt."""
    for text in texts:
        if (first := prompt.find(text)) >= 0:
            return first, prompt.rfind(text)
    return None


def _in_order(
    candidates: Sequence[Candidate], found: Iterable[Occurrences | None]
) -> list[Candidate] | None:
    """A prompt that lists the candidates twice, in two orders, leaves the order open."""
    places = {c: place for c, place in zip(candidates, found, strict=True) if place}
    if len({first for first, _ in places.values()}) < len(candidates):
        return None
    by_first = sorted(candidates, key=lambda candidate: places[candidate][0])
    by_last = sorted(candidates, key=lambda candidate: places[candidate][1])
    return by_first if by_first == by_last else None
