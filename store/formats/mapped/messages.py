"""What a mapping's rules find in a task: its messages, and single values."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.paths import LogPath, PathMatch, children


class LogMessage(NamedTuple):
    entry: PathMatch
    """The task or row that it is in."""
    found: PathMatch
    """Its stored text, or the string that it was split from."""
    text: str


def texts_of(mapping: Mapping, entry: PathMatch) -> Iterator[PathMatch]:
    """Each match of `text`. One that two paths reach is given once."""
    seen = set()
    for path in mapping.paths["text"]:
        for found in path.find(entry.value, entry.captures):
            if found.value is not None and found.trail not in seen:
                seen.add(found.trail)
                yield found


def ballots_of(mapping: Mapping, entry: PathMatch) -> Iterator[PathMatch]:
    for path in mapping.paths.get("vote", ()):
        yield from (found for found in matches(path, entry) if found.value is not None)


def messages_of(mapping: Mapping, entry: PathMatch) -> tuple[list[LogMessage], list[str]]:
    """An entry's messages, and any text that `split` finds before the first speaker."""
    messages, openings = [], []
    for found in texts_of(mapping, entry):
        text = readable(found.value)
        starts = {
            start: (end, captures)
            for pattern in reversed(mapping.split)
            for start, end, captures in pattern.line_starts(text)
        }
        if not starts:
            messages.append(LogMessage(entry, found, text))
            continue
        in_order = sorted(starts)
        if opening := text[: in_order[0]].strip():
            openings.append(opening)
        for start, next_start in zip(in_order, [*in_order[1:], len(text)], strict=True):
            end, captures = starts[start]
            named = {name: value.strip() for name, value in captures.items()}
            piece = found._replace(captures=found.captures | named)
            messages.append(LogMessage(entry, piece, text[end:next_start].strip()))
    return messages, openings


def matches(path: LogPath, entry: PathMatch, text: PathMatch | None = None) -> list[PathMatch]:
    """What a path finds for a task or, given where its text is, for a message."""
    if text is None:
        return path.find(entry.value, entry.captures)
    if path.is_relative:
        return path.find(text.holder, text.captures, text.trail[:-1])
    return path.find(entry.value, text.captures)


def first_match(
    mapping: Mapping, rule: str, entry: PathMatch, text: PathMatch | None = None
) -> PathMatch | None:
    """A rule's first match that is not null."""
    for path in mapping.paths.get(rule, ()):
        for found in matches(path, entry, text):
            if found.value is not None:
                return found
    return None


def value_of(mapping: Mapping, rule: str, entry: PathMatch, text: PathMatch | None = None) -> Any:
    """That match's value, or else what was captured under the rule's name, or else None."""
    for path in mapping.paths.get(rule, ()):
        start = text.holder if text and path.is_relative else entry.value
        if path.only_key is not None and type(start) is dict:
            if (value := start.get(path.only_key)) is not None:
                return value
        else:
            for found in matches(path, entry, text):
                if found.value is not None:
                    return found.value
    return (text or entry).captures.get(rule)


def readable(value: Any) -> str:
    """Text as it is, and an object or list as Markdown."""
    if not isinstance(value, (dict, list)):
        return as_text(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return "\n".join(_bullets(value))


def _bullets(value: Any) -> Iterator[str]:
    for key, item in children(value):
        if item in (None, "", [], {}):
            continue
        bullet = f"- **{key}:**" if isinstance(key, str) else "-"
        is_nested = isinstance(item, dict | list)
        lines = list(_bullets(item)) if is_nested else as_text(item).split("\n")
        if is_nested and isinstance(key, int):
            bullet = f"- **{key + 1}**"
        yield bullet if is_nested else f"{bullet} {lines.pop(0)}"
        yield from (f"  {line}" for line in lines)
