"""What a mapped task stores beside what the rules read: its `task.` fields, and sections."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from slowtui.store.base.jsontext import Json
from slowtui.store.formats.mapped.mapping import MESSAGE_RULES, Mapping
from slowtui.store.formats.mapped.messages import matches
from slowtui.store.formats.mapped.paths import PathMatch
from slowtui.store.formats.mapped.tasks import Entry
from slowtui.store.formats.run_file import other_fields
from slowtui.store.model.records import Section


def task_record(mapping: Mapping, entries: Sequence[Entry]) -> Json:
    """One object, whose scalars are the `task.` fields. Rows give those that they agree on."""
    first = entries[0]
    if not mapping.joins_rows:
        own = first.value if isinstance(first.value, dict) else {"items": first.value}
        return first.captures | own
    rows = [entry.value for entry in entries]
    of_messages = _keys_read(mapping, first, ("text", "vote", "voter", *MESSAGE_RULES))
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items() if isinstance(row, dict) else ():
            if value is not None and name not in of_messages:
                values[name].append(value)
    shared = {name: each[0] for name, each in values.items() if each.count(each[0]) == len(each)}
    return first.captures | shared | {"rows": rows}


def unread_of_task(mapping: Mapping, entries: Sequence[Entry]) -> Section:
    read = _keys_read(mapping, entries[0], mapping.paths.keys() - {"tasks"})
    if mapping.joins_rows or not isinstance(entries[0].value, dict):
        read |= {"rows", "items"}
    unread = other_fields(task_record(mapping, entries), read | {"question"})
    return Section("Other fields", unread, field="")


def unread_of_reply(mapping: Mapping, entry: Entry, reply: PathMatch) -> list[Section]:
    """What stands beside a message or a ballot, in an object that is its alone."""
    paths = (path for rule, paths in mapping.paths.items() if rule != "tasks" for path in paths)
    found = [reply, *(each for path in paths for each in matches(path, entry, reply))]
    read = {str(each.trail[-1]) for each in found if each.holder is reply.holder}
    return [Section("Other fields", other_fields(reply.holder, read), field="")]


def _keys_read(mapping: Mapping, entry: Entry, rules: Iterable[str]) -> set[Any]:
    """The entry's own keys that these rules lead into."""
    paths = [path for rule in rules for path in mapping.paths.get(rule, ()) if path.steps]
    named = {path.steps[0].key for path in paths if not path.is_relative or mapping.joins_rows}
    return named | {found.trail[0] for path in paths for found in matches(path, entry)}
