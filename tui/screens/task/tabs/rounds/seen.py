"""The replies that an agent had seen, as panes to stand beside its own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.behaviour import was_to_answer
from slowtui.store.derive.peers import Seen, seen_by
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output.blocks import Block, Phrase, fields, joined, quiet, strong
from slowtui.store.views.answers import correctness, in_short
from slowtui.store.views.records import reply_title
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import section, wrap
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.screens.common.page import Browser

_MOST_PANES, _ROWS_FOR_A_PANE = 6, 7

Body = Callable[[Proposal, int], Iterator[Text]]
"""Draws a reply's text at a width."""


class SeenReplies:
    """Each has a pane while there is room, and the last pane holds the rest."""

    def __init__(self, host: Browser, body: Body) -> None:
        self._host, self._body = host, body
        self._panes = [Document(side=True, fitted=True) for _ in range(_MOST_PANES)]
        self._reply: Proposal | None = None
        self.seen: Seen | None = None
        """None while its raw prompt is being read."""

    def turn_to(self, run: Run, reply: Proposal) -> None:
        async def read() -> None:
            self.seen = await in_thread(seen_by, run, reply)

        if reply is not self._reply:
            self._reply, self.seen = reply, None
            self._host.spawn(self, "seen", read)

    def summary(self, run: Run, reply: Proposal) -> list[Block]:
        """The turn in brief, with a count of the peers' answers, as some may be out of sight."""
        before = previous_proposal(run, reply)
        holders = defaultdict(list)
        for peer in self._peers():
            holders[peer.stance].append(peer)
        counts = [
            [_answer(first), f" ({len(more) + 1})" if more else ""]
            for first, *more in holders.values()
        ]
        facts = [
            ("before", _answer(before) if before else ""),
            (self._verb(), joined(counts)),
            ("now", _answer(reply)),
        ]
        return fields(facts) if was_to_answer(reply) else []

    def arrange(self, version: object) -> list[Pane]:
        if not (peers := self._peers()):
            said = "It had seen no other agent's reply." if self.seen else "Reading…"
            self._panes[0].title = "What it had seen"
            self._panes[0].show(partial(wrap, (said, "dim")), subject=said)
            return [self._panes[0]]
        count = min(len(peers), max(self._host.rows // _ROWS_FOR_A_PANE, 1), _MOST_PANES)
        shares = [*([peer] for peer in peers[: count - 1]), peers[count - 1 :]]
        for pane, held in zip(self._panes, shares, strict=False):
            title = _title(held[0]) if len(held) == 1 else plural(len(held), "other")
            pane.title = phrase_line([quiet(f"{self._verb()} "), title])
            pane.show(partial(self._lines, held), subject=tuple(held), version=version)
        return list(self._panes[:count])

    def _peers(self) -> list[Proposal]:
        """Those whose answer it gave come first, and those with none last."""
        stance = self._reply.stance if self._reply else ""
        peers = self.seen.peers if self.seen else ()
        return sorted(peers, key=lambda peer: (not peer.stance, peer.stance != stance, peer.agent))

    def _verb(self) -> str:
        return "saw" if self.seen and self.seen.is_quoted else "could see"

    def _lines(self, peers: Sequence[Proposal], width: int) -> Iterator[Text]:
        if len(peers) == 1:
            yield from self._body(peers[0], width)
            return
        for number, peer in enumerate(peers):
            rows = section(phrase_line(_title(peer)), self._body(peer, width))
            if not number:
                next(rows, None)  # the gap above it
            yield from rows


def _title(peer: Proposal) -> Phrase:
    return joined([_answer(peer) if was_to_answer(peer) else "", reply_title(peer)])


def _answer(peer: Proposal) -> Phrase:
    answer = (
        strong(in_short(min(peer.answer, peer.stance, key=len)))
        if peer.stance
        else quiet("no answer")
    )
    return joined([answer, correctness(peer, in_words=False)], " ")
