"""A mapping's paths, such as `rounds.*.{agent}.text`, and the patterns that they are made of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.patterns import UserPattern

Captures = dict[str, str]
Trail = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_TOKEN = re.compile(r"\\.|\{(?:\\.|[^\\{}])*+\}|\[(?:\\.|[^\\\[\]])*+\]|.", re.DOTALL)
_GLOB_TOKEN = re.compile(r"\\.|\[!?[^\\\[\]]++\]|.", re.DOTALL)
_INDEX = re.compile(r"-?[0-9]{1,18}")
_SPEAKER = r"(?![-#>•]|\d+[.)]\s)[^\s*]{1,60}?(?: [^\s*]{1,60}?){0,3}?"
"""Up to four words that are no heading and no item of a list."""


class MappingError(StoreError):
    """A mapping cannot be used as it is written."""


class PathMatch(NamedTuple):
    value: Any
    captures: Captures
    trail: Trail = ()
    holder: Any = None
    """The object or list that has the value."""


class _Wildcard(NamedTuple):
    """`*`, which has no name, or a capture."""

    name: str = ""
    choices: str = ""
    """Its glob patterns, as a regular expression."""


_ANY = _Wildcard()


@dataclass(frozen=True)
class Pattern:
    """Text with wildcards and captures. Each takes as little as it can, from the left."""

    pieces: tuple[str | _Wildcard, ...]

    @staticmethod
    def parse(text: str, *, plain: str = "") -> "Pattern":
        """The characters in `plain` have no special meaning."""
        return _pattern(_TOKEN.findall(text), plain)

    @property
    def names(self) -> list[str]:
        return [piece.name for piece in self.pieces if isinstance(piece, _Wildcard) and piece.name]

    def match(self, text: str, captures: Captures) -> Captures | None:
        """The captures with those of this text added, or None if the whole text does not fit."""
        if self.pieces == (_ANY,):
            return captures
        known = tuple((name, captures[name]) for name in self.names if name in captures)
        new = _match(self, text, known)
        return None if new is None else captures | new

    def line_starts(self, text: str) -> list[tuple[int, int, Captures]]:
        """The start, end and captures of each match at the start of a line."""
        starts = _compiled(rf"(?m)^[ \t]*+{self.expression({}, _SPEAKER)}").find_all(text)
        return [(found.start(), found.end(), found.groupdict()) for found in starts]

    def expression(self, known: Captures, anything: str) -> str:
        """As a regular expression, in which `anything` is what a capture may take."""
        parts, named = [], set()
        for piece in self.pieces:
            if isinstance(piece, str):
                parts.append(re.escape(piece))
            elif not piece.name:
                parts.append(".*?")
            elif piece.name in named:
                parts.append(f"(?P={piece.name})")
            else:
                named.add(piece.name)
                own = piece.choices or anything
                if piece.name in known:
                    own = rf"(?={own}){re.escape(known[piece.name])}"
                parts.append(f"(?P<{piece.name}>{own})")
        return "".join(parts)


class _Step(NamedTuple):
    key: str | Pattern
    conditions: tuple[tuple[str, tuple[str, ...]], ...]
    """Keys that the value must have, each with the values that it may hold."""


@dataclass(frozen=True)
class LogPath:
    text: str
    steps: tuple[_Step, ...]
    is_relative: bool
    """Whether it starts at the object that holds a message's text."""

    @staticmethod
    def parse(text: str) -> "LogPath":
        parts = _split(_TOKEN.findall(text.removeprefix(".")), ".") if text else []
        return LogPath(text, tuple(map(_step, parts)), text.startswith("."))

    @property
    def names(self) -> list[str]:
        patterns = (step.key for step in self.steps if isinstance(step.key, Pattern))
        return [name for pattern in patterns for name in pattern.names]

    @cached_property
    def only_key(self) -> str | None:
        """The key of a path that is just one, as most are. They are followed a million times."""
        match self.steps:
            case [_Step(key=str(key), conditions=())]:
                return key
        return None

    def find(self, value: Any, captures: Captures, trail: Trail = ()) -> list[PathMatch]:
        """Every match below a value, in the order of the file."""
        if (key := self.only_key) is not None and type(value) is dict:
            return [PathMatch(value[key], captures, (*trail, key), value)] if key in value else []
        found = [PathMatch(value, captures, trail)]
        for step in self.steps:
            found = [child for parent in found for child in _follow(step, parent)]
        return found


def escape(key: str) -> str:
    """A key as a path has to spell it."""
    return re.sub(r"[\\.*{}\[\]]", r"\\\g<0>", key)


def opened(value: Any) -> Any:
    """A string that holds a JSON object or list, as a CSV cell may, is that object or list."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return jsontext.decode(value)
        except RefusedError:
            return value
    return value


def children(value: Any) -> Iterable[tuple[str | int, Any]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def _follow(step: _Step, parent: PathMatch) -> Iterator[PathMatch]:
    holder, captures = opened(parent.value), parent.captures
    if isinstance(step.key, Pattern):
        for key, value in children(holder):
            matched = step.key.match(str(key), captures)
            if matched is not None and _meets(value, step):
                yield PathMatch(value, matched, (*parent.trail, key), holder)
    elif isinstance(holder, dict):
        if step.key in holder and _meets(holder[step.key], step):
            yield PathMatch(holder[step.key], captures, (*parent.trail, step.key), holder)
    elif isinstance(holder, list) and _INDEX.fullmatch(step.key):
        index = int(step.key)
        if -len(holder) <= index < len(holder) and _meets(holder[index], step):
            yield PathMatch(holder[index], captures, (*parent.trail, index % len(holder)), holder)


def _meets(value: Any, step: _Step) -> bool:
    return not step.conditions or (
        isinstance(value, dict)
        and all(jsontext.as_text(value.get(key)) in allowed for key, allowed in step.conditions)
    )


@lru_cache(maxsize=1024)
def _match(pattern: Pattern, text: str, known: tuple[tuple[str, str], ...]) -> Captures | None:
    """The same few keys come up in every task."""
    found = _compiled(rf"(?s)\A{pattern.expression(dict(known), '.+?')}\Z").search(text)
    return None if found is None else found.groupdict()


@lru_cache(maxsize=256)
def _compiled(expression: str) -> UserPattern:
    return UserPattern(expression)


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _step(tokens: list[str]) -> _Step:
    conditions = []
    while tokens and tokens[-1].startswith("[") and len(tokens[-1]) > 1:
        conditions.append(_condition(tokens.pop()))
    if not tokens:
        raise MappingError("a key is missing beside a dot or before a [")
    if any(token[0] in "[]" for token in tokens):
        raise MappingError(r"a [ or ] that is part of a key is written \[ or \]")
    pattern = _pattern(tokens, "")
    literal = [piece for piece in pattern.pieces if isinstance(piece, str)]
    key = "".join(literal) if len(literal) == len(pattern.pieces) else pattern
    return _Step(key, tuple(conditions))


def _condition(token: str) -> tuple[str, tuple[str, ...]]:
    key, equals, values = token[1:-1].partition("=")
    if not equals:
        raise MappingError(
            f"{token} is no condition, such as [role=assistant]. An index is written a.0, or a.*"
        )
    allowed = _split(re.findall(r"(?s)\\.|.", values), "|")
    return _plain(key).strip(), tuple(_plain("".join(value)).strip() for value in allowed)


def _plain(text: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", text)


def _pattern(tokens: list[str], plain: str) -> Pattern:
    pieces: list[str | _Wildcard] = []
    for token in tokens:
        if token in ("{", "}"):
            raise MappingError(rf"a {token} has no partner. Write \{token} for the character")
        if token == "*" and token not in plain:
            pieces.append(_ANY)
        elif token.startswith("{"):
            pieces.append(_capture(token))
        elif token.startswith("[") and len(token) > 1:  # only in a path is it a condition
            pieces += ["[", *Pattern.parse(token[1:-1], plain=plain).pieces, "]"]
        else:
            pieces.append(token[-1])
    return Pattern(tuple(pieces))


def _capture(token: str) -> _Wildcard:
    name, _, globs = token[1:-1].partition(":")
    if not (name.isidentifier() and name.isascii()):
        raise MappingError(f"{token} needs a name of letters, digits and _, such as {{agent}}")
    choices = "".join(map(_glob_expression, _GLOB_TOKEN.findall(globs)))
    _compiled(choices)  # refuses a range such as [9-1]
    return _Wildcard(name, choices)


def _glob_expression(token: str) -> str:
    if token.startswith("[") and len(token) > 1:
        return token.replace("[!", "[^", 1)
    return {"*": ".*?", "?": ".", "|": "|"}.get(token) or re.escape(token[-1])
