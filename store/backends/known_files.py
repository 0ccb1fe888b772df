"""The runs in a file of a known format. Each of a large file's can be read alone, by its place."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from slowtui.store.backends.file_content import FileContent
from slowtui.store.backends.file_index import LARGE_FILE_BYTES, FileIndex
from slowtui.store.base import json_items, jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.limits import MAX_WHOLE_LOG_BYTES
from slowtui.store.formats.recognition import KNOWN_FORMATS
from slowtui.store.formats.run_file import RunFile, unreadable_run
from slowtui.store.model.head import Head
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.model.run import Run


def index_by_items(content: FileContent, index: FileIndex) -> bool:
    """Fill the index of a large file, with one run in memory at a time.

    Returns whether that worked. A file that is odd in any way is left to `read_whole`.
    """
    is_large = LARGE_FILE_BYTES < index.size <= MAX_WHOLE_LOG_BYTES
    if not is_large or len(content.likely_formats) != 1 or content.is_streamed:
        return False
    file_format, is_recognised = content.likely_formats[0].load(), False
    heads, places = {}, []
    try:
        for number, (item, place) in enumerate(json_items.read_items(content.place)):
            if not (file_format.items and isinstance(item, file_format.items.container)):
                return False
            is_recognised = is_recognised or file_format.recognises(item)
            [run] = file_format.list_runs(item, content.file)
            heads[content.file.key(number, run.head.task_id)] = run.head
            places.append(place)
    except json_items.IrregularError:
        return False
    # In MALLM, one discussion with scores gives all of the file another configuration.
    is_alike = len({head.configuration_key for head in heads.values()}) == 1
    if not (is_recognised and is_alike) or _is_a_variant(heads):
        return False
    index.is_ours, index.heads, index.places = True, heads, places
    return True


def read_whole(content: FileContent, index: FileIndex) -> Callable[[str], Run] | None:
    """Fill the index, if the file has a known format. Returns what makes a key's run."""
    if not content.likely_formats or content.is_streamed:
        return None
    index.is_ours = True  # so that it is named if it is damaged
    value, bad = content.whole
    if bad:
        raise RefusedError(bad[0].error)
    formats = (known.load() for known in content.likely_formats)
    file_format = next((each for each in formats if each.recognises(value)), None)
    file = content.file._replace(stamp=index.stamp)
    runs = {run.key: run for run in file_format.list_runs(value, file)} if file_format else {}
    heads = {key: run.head for key, run in runs.items()}
    if file_format is None or _is_a_variant(heads):
        index.is_ours = False
        return None
    index.heads = heads
    index.councils.update(file_format.uncertain_councils(run.make() for run in runs.values()))
    return cache(lambda key: runs[key].make())


def _is_a_variant(heads: dict[str, Head]) -> bool:
    return len(heads) > 1 and all(head.status == "unreadable" for head in heads.values())


def read_item(data: bytes, key: str, head: Head, file: RunFile) -> Run:
    """One run, from the bytes at its place."""
    [items] = (known.load().items for known in KNOWN_FORMATS if known.name == head.format.name)
    assert items
    try:
        value = jsontext.decode((b"{%s}" if items.container is dict else b"[%s]") % data)
    except RefusedError as error:  # its brackets nest it one level deeper than it was listed
        return unreadable_run(key, file.stamp, head, Problem("damage", "the task", str(error)))
    return items.read_run(value, key, head, file)
