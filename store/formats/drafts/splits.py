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
_SPEAKER_LINE = re.compile(
    rf"^(?P<before>[*#\[ ]{{0,8}}(?:{_STAGE}[\])|:,. -]{{1,4}})?)"
    r"(?P<name>[^\s:*][^\n:*]{0,39}?)"
    rf"(?P<after>(?:[ (\[-]{{1,3}}{_STAGE}[)\]]?)?[*\]]{{0,3}}:\*{{0,2}})",
    re.MULTILINE,
)
_PRESIDES = {"judge", "moderator", "host", "chairman"}
_MOST_SPEAKERS = 12
_MOST_FORMS = 4
_EXAMINED = 200_000  # characters of a text


class Split(NamedTuple):
    path: str
    patterns: list[str]
    size: int


def find_split(tasks: Sequence[Sequence[Trail]]) -> Split | None:
    """The longest text that is a conversation."""
    texts = defaultdict(list)
    for trail in (trail for task in tasks for trail in task):
        is_prompt = any(step.words & words.PROMPT for step in trail)
        if prose_size(trail[-1].value) and not is_prompt:
            texts[path_of(trail)].append(trail[-1].value[:_EXAMINED])
    splits = [split for path, each in texts.items() if (split := _split(path, each))]
    return max(splits, key=lambda split: split.size, default=None)


def _split(path: str, texts: Sequence[str]) -> Split | None:
    is_list = path.endswith("*")  # each of its texts is then one message
    starts = [line for text in texts if (line := _SPEAKER_LINE.match(text.lstrip()))]
    lines = starts if is_list else [line for text in texts for line in _SPEAKER_LINE.finditer(text)]
    known = [line for line in lines if is_speaker_key(line["name"])]
    has_known = len({line["name"] for line in known}) > 1 and len(known) > 3 * len(texts)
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
    patterns = [f"{before}{{agent:{any_of(names)}}}{after}" for before, after in usual]
    return Split(path, patterns, sum(map(prose_size, texts)))


def _form(line: re.Match[str]) -> tuple[str, str]:
    """What stands before and after the name, with a capture for each number."""
    numbers = count(1)
    before, after = (
        re.sub(r"\d+", lambda _: f"{{n{next(numbers)}}}", re.sub(r"[][]", r"\\\g<0>", line[part]))
        for part in ("before", "after")
    )
    return before.lstrip(), after


def _is_a_heading(name: str) -> bool:
    kinds = words.SAID | words.THOUGHT | words.PHASE | words.ROUND | {"step", *words.QUESTION}
    return bool(words_of(name) & kinds) and not is_speaker_key(name)
