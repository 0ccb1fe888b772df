"""Any nested JSON value as readable blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from slowtui.store.base.ids import UUID
from slowtui.store.base.jsontext import as_text
from slowtui.store.output.blocks import (
    Block,
    Bullets,
    Fields,
    Phrase,
    Prose,
    Titled,
    Written,
    table,
)

_SHORT = 72  # a longer text is prose under a heading, not a value beside a name
_LONGEST_CELL = 400
_MOST_COLUMNS = 7


@dataclass(frozen=True)
class NestedValues:
    """With `name_of`, keys become words and ids become names. Without, both stay as stored."""

    name_of: Callable[[str], str | None] | None = None
    formatted: bool = True
    """Whether its texts are Markdown, and not to be shown as they were typed."""
    compact: bool = True
    """Whether it is a detail of a record, and not a document with headings of its own."""

    def blocks(self, value: Any) -> Iterator[Block]:
        if _is_flat(value):
            yield Prose(self._text(value), self.formatted)
        elif isinstance(value, dict):
            yield from self._object(value)
        elif all(map(_is_flat, value)):
            yield Bullets([self._phrase(item) for item in value])
        elif _is_uniform(value):
            headers = list(value[0])
            rows = [[self._phrase(item[name]) for name in headers] for item in value]
            yield from table(map(self._key, headers), rows)
        else:
            for number, item in enumerate(value, 1):
                yield from self._item(item, f"{number} of {len(value)}")

    def _object(self, value: dict[str, Any]) -> Iterator[Block]:
        """A brief comes first, then the short values together, then the rest."""
        short = {name: item for name, item in value.items() if name != "brief" and _is_short(item)}
        if "brief" in value:
            yield from self._headed(self._key("brief"), value["brief"])
        if short:
            yield Fields([(self._key(k), self._phrase(item)) for k, item in short.items()])
        for name, item in value.items():
            if name != "brief" and name not in short:
                yield from self._headed(self._key(name), item)

    def _headed(self, title: str, value: Any) -> Iterator[Block]:
        yield Titled(title, list(self.blocks(value)), is_minor=self.compact)

    def _item(self, item: Any, title: str) -> Iterator[Block]:
        if (
            self.name_of
            and isinstance(item, dict)
            and len(item) > 1
            and _is_short(item[name := next(iter(item))])
        ):
            title = f"{self._key(name)} {self._text(item[name])}"
            item = {other: field for other, field in item.items() if other != name}
        return self._headed(title, item)

    def _key(self, name: str) -> str:
        if self.name_of is None:
            return name
        words = self._text(name).replace("_", " ").strip() or name
        return words[:1].upper() + words[1:]

    def _phrase(self, value: Any) -> Phrase:
        text = self._text(value) or '""'
        return Written(text) if self.formatted else text

    def _text(self, value: Any) -> str:
        if value is None or (isinstance(value, list | dict) and not value):
            return "none"
        if isinstance(value, bool):
            return "yes" if value else "no"
        text, name_of = as_text(value), self.name_of
        return UUID.sub(lambda id_: name_of(id_[0]) or id_[0], text) if name_of else text


def _is_flat(value: Any) -> bool:
    return not (isinstance(value, list | dict) and value)


def _is_short(value: Any) -> bool:
    """A value to stand beside its name. A sentence is prose, however short."""
    return _is_cell(value) and len(text := as_text(value)) <= _SHORT and not text.endswith(".")


def _is_cell(value: Any) -> bool:
    return _is_flat(value) and len(text := as_text(value)) <= _LONGEST_CELL and "\n" not in text


def _is_uniform(items: list[Any]) -> bool:
    first = items[0]
    return (
        isinstance(first, dict)
        and 0 < len(first) <= _MOST_COLUMNS
        and all(
            isinstance(item, dict)
            and item.keys() == first.keys()
            and all(map(_is_cell, item.values()))
            for item in items
        )
    )
