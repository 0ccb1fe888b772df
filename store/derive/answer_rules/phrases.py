"""How a reply marks its answer, of either kind: a box, an announcement or a conclusion."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slowtui.store.base.text import Span


class FoundAnswer(NamedTuple):
    text: str
    """An option's letter, or a number without its unit, separators or trailing zeros."""
    span: Span
    """Where the reply gives it."""


NEARBY = 300
"""How many characters around an answer can bear on it."""
MARKUP = r"""(?:[\s*_`$"'“”{}]|\\[()\[\]$]|\\(?:text|math)[a-z]{0,4})"""
"""White space, quotes, Markdown or LaTeX, which may stand around an answer."""
_BOX = re.compile(r"boxed ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,80}+\}){0,80}+\}){0,300}+)\}")
_ANNOUNCEMENT = re.compile(
    r"(?i:\b(?:(?<!to )answer|solution|(?:final|correct|best|my) (?:choice|option|result|response))"
    r"(?:(?: (?:to|for) the \w{1,20})?[*_\"]{0,3} ?[:=]|\**\n"
    r"|(?:(?!answer)[^.:(\n]){0,60}?\b(?:is|be|remains|as)\b:?)"
    r"|\bI (?:would |will )?(?:choose|select|pick)\b:?|\(X\) ?[:=]?|<answer>)"
    rf"(?:{MARKUP}|:|\b(?:still|indeed|therefore|(?:most )?likely|approximately)\b){{0,20}}+"
)
_OPENINGS = (b"answer", b"solution", b"final ", b"correct ", b"best ", b"my ", b"i ", b"(x)", b"<a")
"""How an announcement can begin. Finding these is much quicker than trying it everywhere."""
_SENTENCE_END = re.compile(r"[.!?](?<!\b[A-Z].)[*\"]{0,2}(?: +|(?=\())")
CONCLUSION = re.compile(r"[*\s]{0,4}(?:So|Therefore|Thus|Hence|In (?:total|conclusion)|Total)\b")
_SOMEONE_ELSES = re.compile(
    r"(?i)\b(?:previous|initial|original|earlier|incorrect|wrong|their|other|first|second"
    r"|agent(?: \d+)?|agent(?: \w+)?['’]s) \Z"
)


def boxes_in(reply: str) -> list[re.Match[str]]:
    """Each `\\boxed{…}`, from the last to the first."""
    return list(_BOX.finditer(reply))[::-1]


def announcements(reply: str) -> Iterator[int]:
    """Where each phrase such as "the answer is" ends, from the last to the first.

    None has a full stop in it. So the last sentences, which usually suffice, can be searched alone.
    """
    middle = reply.rfind(".", 0, max(len(reply) - NEARBY, 0)) + 1
    for part in (middle, len(reply)), (0, middle):
        phrases, end = [], 0
        for start in sorted(_openings(reply, *part)):
            if start >= end and (found := _ANNOUNCEMENT.match(reply, start)):
                phrases.append((start, end := found.end()))
        for start, end in reversed(phrases):
            if not _SOMEONE_ELSES.search(text_before(reply, start, 30)):
                yield end


def _openings(reply: str, start: int, end: int) -> Iterator[int]:
    # A pattern that ignores case takes these for i, and the long s for s.
    plain = reply[start:end].replace("İ", "i").replace("ı", "i").replace("\u017f", "s")
    lowered = plain.encode("ascii", "replace").lower()  # one byte for each character
    for opening in _OPENINGS if lowered else ():
        found = -1
        while (found := lowered.find(opening, found + 1)) >= 0:
            yield start + found


def text_before(reply: str, position: int, length: int = NEARBY) -> str:
    return reply[max(0, position - length) : position]


def sentence_start(reply: str, position: int) -> int:
    earliest = max(reply.rfind("\n", 0, position) + 1, position - 2 * NEARBY)
    ends = _SENTENCE_END.finditer(reply, earliest, position)
    return max((end.end() for end in ends), default=earliest)


def is_finished(reply: str) -> bool:
    """Whether it ends as a sentence or a formula does, and was not cut off."""
    return reply.rstrip("*_`\"'”’ \n").endswith((".", "!", "?", ")", "]", "$", "。"))
