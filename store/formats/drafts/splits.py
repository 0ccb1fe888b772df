"""Finding speakers inside a text, in which their names stand at the start of lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.trails import Trail, any_of, is_speaker_key, path_of, prose_size
from slowtui.store.formats.drafts.vocabulary import words_of

_STAGE = r"(?i:(?:round|turn|r) ?\d{1,3}|opening|rebuttal|closing)"
_END_OF_A_NAME = r"(?:[*\]>】]{0,3}[:\uff1a]|[\]>】](?!\())\*{0,2}"  # but not `[a link](…)`
_SPEAKER_LINE = re.compile(
    rf"^(?P<before>[*#\[<【 ]{{0,8}}(?:{_STAGE}[\])|:,. -]{{1,4}}[*\[]{{0,2}})?+)"
    r"(?P<name>[^\s:*][^\n:*\[\]<>]{0,39}?)"
    rf"(?P<after>(?:\*{{0,2}}[ (\[-]{{1,3}}{_STAGE}[)\]]?)?{_END_OF_A_NAME})",
    re.MULTILINE,
)
_PRESIDES = {"judge", "moderator", "host", "chairman"}
_MOST_SPEAKERS = 12
_MOST_FORMS = 4
_EXAMINED = 200_000  # characters of a text


class Split(NamedTuple):
    place: str
    """The path of the texts."""
    path: str
    """The same, but past a first item that no speaker said, such as the topic."""
    patterns: list[str]
    size: int


def find_split(tasks: Sequence[Sequence[Trail]]) -> Split | None:
    """The longest text that is a conversation."""
    texts = defaultdict(list)
    for trail in (trail for task in tasks for trail in task):
        is_prompt = any(step.words & words.PROMPT for step in trail)
        if prose_size(trail[-1].value) and not is_prompt:
            texts[path_of(trail)].append(trail)
    splits = filter(None, map(_split, texts.values()))
    return max(splits, key=lambda split: split.size, default=None)


def _split(found: Sequence[Trail]) -> Split | None:
    """Of texts that have one path."""
    texts = [trail[-1].value[:_EXAMINED].lstrip() for trail in found]
    starts = [line for text in texts if (line := _SPEAKER_LINE.match(text))]
    # In a list whose texts start with different names, each is one message.
    is_list = any(step.repeats for step in found[0][-2:]) and len({s["name"] for s in starts}) > 1
    lines = starts if is_list else [line for text in texts for line in _SPEAKER_LINE.finditer(text)]
    known = [line for line in lines if is_speaker_key(line["name"])]
    is_begun = sum(is_speaker_key(line["name"]) for line in starts) * 2 > len(texts)
    has_known = len({line["name"] for line in known}) > 1
    has_known = has_known and (len(known) > 3 * len(texts) or (is_begun and not is_list))
    if not has_known and len(starts) * 2 <= len(texts):
        return None
    forms = Counter(map(_form, known if has_known else starts))
    usual = [form for form, _ in forms.most_common(_MOST_FORMS)]
    counts = Counter(line["name"] for line in lines if _form(line) in usual)
    # A heading such as "Answer:" comes once in a text, and a speaker comes again.
    names = [
        name
        for name, times in counts.items()
        if is_list or (is_speaker_key(name) if has_known else times > len(texts))
    ]
    names = [name for name in names if not _is_a_heading(name)]
    if not 2 <= len(names) <= _MOST_SPEAKERS or (is_list and len(names) == len(lines) > 2):
        return None
    names += [name for name in counts if name not in names and words_of(name) & _PRESIDES]
    used = {_form(line) for line in lines if line["name"] in names}
    patterns = [f"{{agent:{any_of(names)}}}".join(form) for form in usual if form in used]
    path = _past_the_topic(found, names) if is_list else path_of(found[0])
    return Split(path_of(found[0]), path, patterns, sum(map(prose_size, texts)))


def _past_the_topic(found: Sequence[Trail], names: Sequence[str]) -> str:
    at = max(depth for depth, step in enumerate(found[0]) if step.repeats)
    firsts = [trail[-1].value[:_EXAMINED].lstrip() for trail in found if trail[at].key == 0]
    parts = [step.pattern for step in found[0]]
    lines = filter(None, map(_SPEAKER_LINE.match, firsts))
    if firsts and parts[at] == "*" and not any(line["name"] in names for line in lines):
        parts[at] = "{item:[1-9]*}"
    return ".".join(parts)


def _form(line: re.Match[str]) -> tuple[str, str]:
    """What stands before and after the name, with a capture for each number."""
    numbers = count(1)
    before, after = (
        re.sub(r"\d+", lambda _: f"{{n{next(numbers)}}}", re.sub(r"[][]", r"\\\g<0>", line[part]))
        for part in ("before", "after")
    )
    return before.lstrip(), after


def _is_a_heading(name: str) -> bool:
    kinds = words.SAID | words.THOUGHT | words.PHASE | words.ROUND | set(words.QUESTION)
    kinds |= {"step", "think", "thinking"}
    return bool(words_of(name) & kinds) and not is_speaker_key(name)
