"""A mapping's rules, read from TOML and checked. It is data, and never runs code."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.ids import content_key
from slowtui.store.base.patterns import UserPattern
from slowtui.store.formats.mapped.paths import LogPath, MappingError, Pattern

VERSION = 1
"""It rises only if a mapping that is valid today would come to mean something else."""

USAGE_RULES = ("input_tokens", "output_tokens", "seconds")
MESSAGE_RULES = ("agent", "model", "answer", "round", "prompt", "time", *USAGE_RULES)
TASK_RULES = ("question", "label", "truth", "correct", "winner", "final_answer", "final_text")
PATH_RULES = ("tasks", "task", "text", "vote", "voter", *MESSAGE_RULES, *TASK_RULES)
_FOR_ANY_FORMAT = ("file", "answer_pattern")
RULES = (*PATH_RULES, "split", *_FOR_ANY_FORMAT)

PLAIN_NAME = "the plain layout"
PLAIN_WITHIN_ROWS = 20
_LONGEST_RULE = 1_000  # characters


@dataclass(frozen=True)
class Mapping:
    name: str
    """What messages call it, which is usually its file."""
    digest: str
    """Differs whenever its rules do. Comments and their order do not count."""
    paths: dict[str, tuple[LogPath, ...]] = field(hash=False)
    """By rule."""
    split: tuple[Pattern, ...] = ()
    file: tuple[Pattern, ...] = ()
    answer_pattern: UserPattern | None = field(default=None, compare=False)

    @property
    def reads_logs(self) -> bool:
        """If not, it only adds to the formats that slowtui knows."""
        return "text" in self.paths

    @property
    def joins_rows(self) -> bool:
        """Whether a task is all the rows with the same value of the rule `task`."""
        return "task" in self.paths

    @property
    def needs_whole_file(self) -> bool:
        """Whether the file is one task, so that it cannot be read an item at a time."""
        return any(not path.steps for path in self.paths.get("tasks", ()))

    @property
    def is_plain(self) -> bool:
        """Whether it is the plain layout, in which every rule but `text` may find nothing."""
        return self.name == PLAIN_NAME


def parse_mapping(text: str, name: str) -> Mapping:
    """Raises MappingError, with a message that names the mapping and the rule."""
    try:
        return mapping_of(tomllib.loads(text), name)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Put a rule that has a \\ in 'single quotes'." if "\\" in str(error) else ""
        raise MappingError(f"{name} is not valid TOML: {error}.{hint}") from None


def mapping_of(rules: dict[str, Any], name: str) -> Mapping:
    """The same, from rules that are already a dict."""
    rules = dict(rules)
    if (version := rules.pop("version", VERSION)) != VERSION:
        raise MappingError(
            f"{name} has version = {version!r}, and this slowtui reads mappings of version"
            f" {VERSION}. A later one needs a newer slowtui."
        )
    parsed = {rule: _parse_rule(rule, value, name) for rule, value in rules.items()}
    if "text" not in parsed and (not parsed or parsed.keys() - set(_FOR_ANY_FORMAT)):
        raise MappingError(f"{name} has no rule `text`, which says where the messages are.")
    return Mapping(
        name=name,
        digest=content_key(rules),
        paths={rule: parsed[rule] for rule in PATH_RULES if rule in parsed},
        split=parsed.get("split", ()),
        file=parsed.get("file", ()),
        answer_pattern=parsed.get("answer_pattern", [None])[0],
    )


def plain_mapping(columns: Collection[str]) -> Mapping | None:
    """The mapping of a log whose first row has these keys, if that is the plain layout."""
    spelt = {re.sub("[ -]", "_", column.lower()): column for column in columns}
    spelt |= {column: column for column in columns}
    grouping = spelt.get("task") or spelt.get("question")
    if not (grouping and "text" in spelt and ("agent" in spelt or "model" in spelt)):
        return None
    names = ("text", "vote", "voter", *MESSAGE_RULES, *TASK_RULES)
    rules = {rule: spelt.get(rule, rule) for rule in names}
    return mapping_of(rules | {"task": grouping}, PLAIN_NAME)


def plain_keys(log: Any) -> tuple[str, ...]:
    """The keys of a log's first row in the plain layout, if it has one near its start."""
    rows = log[:PLAIN_WITHIN_ROWS] if isinstance(log, list) else [log]
    return next((tuple(row) for row in rows if isinstance(row, dict) and plain_mapping(row)), ())


def _parse_rule(rule: str, value: Any, name: str) -> tuple[Any, ...]:
    if rule not in RULES:
        nearest = difflib.get_close_matches(rule.lower(), RULES, n=1)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else f"The rules: {', '.join(RULES)}."
        raise MappingError(f"{name}: `{rule}` is not a rule. {hint}")
    texts = value if isinstance(value, list) and rule != "answer_pattern" else [value]
    if not texts or not all(isinstance(text, str) for text in texts):
        several = "" if rule == "answer_pattern" else ", or a list of such texts"
        raise MappingError(f"{name}: `{rule}` takes a text in quotes{several}.")
    try:
        return tuple(_parse_text(rule, text) for text in texts)
    except StoreError as error:
        raise MappingError(f"{name}: in `{rule}`, {str(error).rstrip('.')}.") from None


def _parse_text(rule: str, text: str) -> LogPath | Pattern | UserPattern:
    if len(text) > _LONGEST_RULE:
        raise MappingError(f"a text is longer than the limit of {_LONGEST_RULE:,} characters")
    if not text and rule not in ("tasks", "text"):
        raise MappingError("the text is empty. Leave the rule out")
    if rule == "answer_pattern":
        return UserPattern(text)
    if rule == "file":
        return Pattern.parse(text)
    if rule == "split":
        pattern = Pattern.parse(text, plain="*")  # speakers are often in **bold**
        if not pattern.names:
            raise MappingError('nothing is captured. Write the speaker as in "{agent}: "')
        return pattern
    path = LogPath.parse(text)
    if path.is_relative and rule not in (*MESSAGE_RULES, "voter"):
        raise MappingError(f"“{text}” starts with a dot, which only a rule of a message can")
    return path
