"""Two raw exchanges compared, and what is to be said of the proposals in a raw prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.derive.prompts.exchange_diff import ExchangeDiff, Pieces
from slowtui.store.derive.prompts.quotes import PromptQuotes
from slowtui.store.derive.word_diff import Piece
from slowtui.store.model.records import Proposal
from slowtui.store.output import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import PASSAGE, Deferred, Part, facts, joined, line, passages, wrap
from slowtui.tui.render.diff import marked_text
from slowtui.tui.render.names import proposal_name

_CONTEXT = 200  # characters kept on each side of a difference, in at most two lines more
_LEAST_FOLDED = 160
_SPACES = str.maketrans({" ": "␣", "\t": "⇥", "\n": "↵", "\r": "␍"})
_INSTEAD = {
    "same round": "from this same round",
    "older round": "from an older round",
    "other": "not listed as available",
}


def absences(quoted: PromptQuotes) -> list[tuple[Part, Part]]:
    """The available proposals that a raw prompt lacks, and what it holds instead."""
    parts = (
        line(proposal_name(p), f" (about {units.percent(share)})") for p, share in quoted.in_part
    )
    pairs: list[tuple[str, Part]] = [
        ("not found", _names(quoted.missing)),
        ("only the id", _names(quoted.only_named)),
        ("only part", joined(parts)),
    ]
    for when, words in _INSTEAD.items():
        if held := [stand_in.proposal for stand_in in quoted.instead if stand_in.when == when]:
            pairs.append(("instead", line(f"{words}: ", _names(held))))
    if quoted.missing and not quoted.instead:
        pairs.append(("instead", ("no other proposal was recognised", "dim")))
    return [((name, styles.WARNING), value) for name, value in pairs]


def exchange_summary(diff: ExchangeDiff, width: int) -> Iterator[Text]:
    """Which is which, and how the proposals in their prompts differ."""
    sides = zip((diff.before, diff.after), diff.quoted, diff.quoted[::-1], strict=True)
    marks = ("[-…-]", styles.BAD), ("{+…+}", styles.GOOD)
    one_task = diff.before.run.task_id == diff.after.run.task_id
    pairs: list[tuple[Part, Part]] = []
    for mark, (side, quoted, other) in zip(marks, sides, strict=True):
        held = plural(len(quoted.quotes), "proposal") if quoted.quotes else ""
        pairs.append((mark, joined([(side.name, "bold"), *_origin(side, one_task), held])))
        if one_task:
            shared = set(_ids(other))
            own = (quote.proposal for quote in quoted.quotes if quote.proposal.id not in shared)
            pairs.append(("  only here", _names(own)))
        pairs += [(line("  ", name), value) for name, value in absences(quoted)]
    before, after = map(_ids, diff.quoted)
    if before != after and sorted(before) == sorted(after):
        pairs.append(("order", "The same proposals stand in another order."))
    return facts(pairs, width)


def differences(pieces: Pieces, width: int, *, folded: bool = True) -> Iterator[Text]:
    """The text with its differences marked. `folded` leaves out what is far from any."""
    if pieces is None:
        yield from wrap(("Not recorded for both, so there is nothing to compare.", "dim"), width)
        return
    if folded and all(piece.change == "same" for piece in pieces):
        yield line(("The same text.", "dim"))
        return
    stretch: list[Piece] = []
    for number, piece in enumerate(pieces):
        if piece.change != "same":
            shown = piece.text.translate(_SPACES) if piece.text.isspace() else piece.text
            stretch.append(piece._replace(text=shown))
            continue
        head = _context(piece.text) if number else ""
        tail = _context(piece.text[::-1])[::-1] if number + 1 < len(pieces) else ""
        hidden = piece.text[len(head) : max(len(piece.text) - len(tail), 0)]
        if not folded or len(hidden) < _LEAST_FOLDED:
            stretch.append(piece)
            continue
        yield from _marked([*stretch, Piece("same", head)], width)
        lines = hidden.count("\n")
        size = plural(lines, "line") if lines > 1 else plural(len(hidden), "char")
        yield line((f"⋯ {size} the same", f"dim {styles.CODE}"))
        stretch = [Piece("same", tail.removeprefix("\n"))]
    yield from _marked(stretch, width)


def _origin(side: RunExchange, one_task: bool) -> list[Part]:
    model = side.reply.llm.model or ""
    return [model] if one_task else [model, side.run.head.title, (side.run.task_id[:8], "dim")]


def _ids(quoted: PromptQuotes) -> list[str]:
    return [quote.proposal.id for quote in quoted.quotes]


def _names(proposals: Iterable[Proposal]) -> Text:
    return joined(map(proposal_name, proposals))


def _context(text: str) -> str:
    """The start of a text, in whole words."""
    lines = "\n".join(text[:_CONTEXT].split("\n")[:3])
    return re.sub(r"\s\S*\Z", "", lines) if len(lines) == _CONTEXT else lines


def _marked(pieces: Sequence[Piece], width: int) -> Iterator[Text]:
    """A long stretch is laid out a passage at a time."""
    groups: list[list[Piece]] = [[]]
    size = 0
    for change, text in pieces:
        for passage in filter(None, passages(text)):
            if size >= PASSAGE and (groups[-1][-1].text.endswith("\n") or size >= 4 * PASSAGE):
                groups.append([])
                size = 0
            groups[-1].append(Piece(change, passage))
            size += len(passage)
    for number, group in enumerate(filter(None, groups)):
        group[-1] = group[-1]._replace(text=group[-1].text.removesuffix("\n"))
        if number:
            source = "".join(piece.text for piece in group)
            yield Deferred(source, partial(marked_text, group, width))
        else:
            yield from marked_text(group, width)
