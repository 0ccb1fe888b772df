"""Telling what a file holds: a known format, results in some other, or nothing of a council."""

import os
import re
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, cast

from slowtui.store.formats.run_file import FileFormat


class KnownFormat(NamedTuple):
    """A format that is recognised by the shape of a JSON file."""

    name: str
    """That of its `Format` and, with `_` for `-`, of its module."""
    title: str
    signatures: Sequence[str]
    """One is found near the start of every such file, so that a half-written one is known too."""

    def may_start_with(self, start: str) -> bool:
        return any(re.search(signature, start) for signature in self.signatures)

    def load(self) -> FileFormat:
        """Only a format that is met is imported: one that needs pydantic takes 0.1 s."""
        module = import_module(f"{__package__}.{self.name.replace('-', '_')}")
        return cast(FileFormat, module.FILE_FORMAT)


KNOWN_FORMATS = (
    KnownFormat(
        "llm-council",
        "llm-council",
        [
            r'"(?:stage1|council_deliberation)"\s*:',
            r'\A\s*\{\s*"id"\s*:[^,]*,\s*"created_at"',  # how it starts, before there is any reply
            r'(?s)\A(?=.*"created_at"\s*:)(?=.*"messages"\s*:)',  # the same keys in another order
        ],
    ),
    KnownFormat(
        "mallm", "MALLM", [r'"(?:globalMemory|finalAnswer|coordinatorId|memory_ids|exampleId)"\s*:']
    ),
    KnownFormat("debate", "multi-agent debate", [r'\[\s*\[\s*\{\s*"(?:role|content)"\s*:']),
)

_OF_A_TOOL = re.compile(
    r"(?:package|composer|npm-shrinkwrap|settings|launch|manifest|reviews|[tj]sconfig\..+"
    r"|.*(?:config|[-.]lock|schema|index|tokenizer|vocab)"
    r"|.+-stats"  # the averages that MALLM's evaluator writes
    r")\.json",
    re.IGNORECASE,
)
_DATA_SET = re.compile(r"(?:\A|/)data(?:sets?)?/(?:.*/)?(?:train|test|dev|valid)[^/]*\Z")
_REPLY_KEY = re.compile(
    r'"(?:[a-z]{1,20}_){0,2}(?:answer|response|reply|replies|prediction|completion|solution)s?"\s*:'
    r'|"(?:speaker|agent|transcript|rounds|turns|debate[a-z_]{0,20})"\s*:\s*["\[]'
    r'|"role"\s*:\s*"(?:assistant|user)"',
    re.IGNORECASE,
)
_RECORDS = re.compile(
    r"\[\s*[{\[]"  # a list of them
    r"|\}\r?\n\{"  # one a line
    r'|"[^"\n]{0,200} [^"\n]{0,200}"\s*:\s*[{\[]'  # one for each question
    r"|\A\s*(?:\[\s*\]|\{\s*\})\s*\Z"  # none yet
)
_GRADES = re.compile(r'\A\s*\{(?=[^{\[\n]*\}\s*$)[^\n]*"(?:task_id|prompt_key|prompt|label)"', re.M)
_PLAIN_KEYS = [
    re.compile(rf'(?i)"(?:{names})"\s*:') for names in ("text", "agent|model", "task|question")
]
_SPEAKER_COLUMN = re.compile(r"agent|speaker|debater|player|persona|\brole\b")
_TEXT_COLUMN = re.compile(
    r"(?<![a-z])(?:text|message|content|response|reply|argument|utterance|reasoning)\Z"
)
_TRANSCRIPT_COLUMN = re.compile(r"(?<![a-z])(?:conversation|transcript|dialogue)\Z")


def is_unrelated(path: str) -> bool:
    """Whether its path is that of a tool's own file, or of the questions that were asked."""
    return bool(_OF_A_TOOL.fullmatch(os.path.basename(path)) or _DATA_SET.search(path))


def holds_replies(start: str) -> bool:
    """Whether the start of a file has what was said in a conversation, which settings never do."""
    return bool(_REPLY_KEY.search(start))


def holds_records(start: str) -> bool:
    """Whether the start of a file is shaped like results, whatever its keys are called."""
    return bool(_RECORDS.search(start)) and not _GRADES.match(start)


def may_be_plain(start: str) -> bool:
    """Whether the start of a JSON file has the keys that the plain layout needs."""
    return all(key.search(start) for key in _PLAIN_KEYS)


def has_columns_of_a_log(columns: Sequence[str]) -> bool:
    """Whether a table has who spoke and what was said. One of grades or settings does not."""
    names = [name.strip().lower() for name in columns]
    has_speaker = any(map(_SPEAKER_COLUMN.search, names))
    return any(map(_TRANSCRIPT_COLUMN.search, names)) or (
        has_speaker and any(map(_TEXT_COLUMN.search, names))
    )
