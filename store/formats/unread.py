"""Telling a file of results that no format reads from JSON that has nothing to do with runs."""

import os
import re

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


def is_unrelated(path: str) -> bool:
    """Whether its path is that of a tool's own file, or of the questions that were asked."""
    return bool(_OF_A_TOOL.fullmatch(os.path.basename(path)) or _DATA_SET.search(path))


def holds_replies(start: str) -> bool:
    """Whether the start of a file has what was said in a conversation, which settings never do."""
    return bool(_REPLY_KEY.search(start))


def holds_records(start: str) -> bool:
    """Whether the start of a file is shaped like results, whatever its keys are called."""
    return bool(_RECORDS.search(start))
