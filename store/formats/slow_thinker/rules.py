"""The structural rules for what the reference leaves open. docs/format.md lists the same ones.

They work on plain JSON values of any shape, and never raise.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

from slowtui.store.base.ids import content_key, normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.model.agent import Agent
from slowtui.store.model.head import State

_TRAILING_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,9}\Z")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMES_A_CAUSE = re.compile(r"error|exception|fail", re.IGNORECASE)


@lru_cache(1024)
def agent_of(label: str) -> Agent:
    """The trailing number of a label or, without one, the label."""
    found = _TRAILING_NUMBER.search(label.rstrip()[-10:])
    return Agent(int(found[0])) if found else Agent(label=label or "?")


def agents_by_label(turns: Iterable[tuple[str, int]]) -> tuple[dict[str, Agent], bool]:
    """The agent of each label, from labels and their rounds, and whether numbers could be used.

    `gpt-5` and `gemini-2.5` end in one number. If that would give an agent two turns in a round
    under different labels, the whole labels are the identities.
    """
    distinct = set(turns)
    by_number = len({(agent_of(label), round_) for label, round_ in distinct}) == len(distinct)
    agents = {label: agent_of(label) if by_number else Agent(label=label) for label, _ in distinct}
    return agents, by_number


def settings_of(configuration: Json) -> Json:
    """The object that holds the label: the record itself, or else one of its fields."""
    label, nested = configuration.get("label"), configuration.get("configuration")
    if isinstance(nested, dict) and "label" in nested and label in (None, nested["label"]):
        return nested
    if label is None:
        for value in configuration.values():
            if isinstance(value, dict) and "label" in value and not isinstance(nested, dict):
                return value
        if isinstance(nested, dict):
            return nested
    identity = ("configuration_key", "created_at")
    return {name: value for name, value in configuration.items() if name not in identity}


def winner_of(selection_metadata: Any, proposal_ids: Collection[str]) -> str | None:
    """The value that is one of the task's proposal ids, if exactly one is."""
    if not isinstance(selection_metadata, dict):
        return None
    ours = selection_metadata.get("winning_proposal_id")
    values = selection_metadata.values() if ours is None else [ours]
    found = {normal_id(v) for v in values if isinstance(v, str)}.intersection(proposal_ids)
    return found.pop() if len(found) == 1 else None


def state_of(status: str, *, has_plan: bool) -> State:
    """Whether a task is complete, failed or unfinished.

    Only a plan completes a task. "LLM_Error" has failed, and "running (0 errors)" has not.
    """
    if has_plan:
        return "complete"
    words = (word.lower() for word in _WORD.findall(status))
    failed = any(word.startswith("fail") or word == "error" for word in words)
    return "failed" if failed else "unfinished"


def cause_of_failure(task: Json) -> str:
    """A field that is named like an error, or else the final output, or else the status."""
    named = [value for name, value in task.items() if _NAMES_A_CAUSE.search(name)]
    told = (value for value in named if isinstance(value, str | dict | list))
    return as_text(next(filter(None, (*told, task.get("final_output"), task.get("status"))), None))


def prompt_key(initial_prompt: Any, input_elements: Any) -> str:
    """The hash that identifies a prompt. Its name and description are no part of that."""
    return content_key({"initial_prompt": initial_prompt, "input_elements": input_elements})


def configuration_key(settings: Mapping[str, Any]) -> str:
    """The hash that identifies a configuration: with its label, and without `base_files`."""
    return content_key({name: value for name, value in settings.items() if name != "base_files"})


_UNDER_WAY = re.compile(r"ing\b|progress|\b(active|queued|started)\b")
_ENDED = re.compile(r"\b(complete|done|finished|succe)")


def says_failed(status: Any) -> bool:
    return state_of(as_text(status), has_plan=False) == "failed"


def says_ended(status: Any) -> bool:
    return says_failed(status) or bool(_ENDED.search(_words(status)))


def says_under_way(status: Any) -> bool:
    """True for "RUNNING", "in_progress" and "voting", but not for "failed while voting"."""
    return not says_ended(status) and bool(_UNDER_WAY.search(_words(status)))


def _words(status: Any) -> str:
    return as_text(status).lower().replace("_", " ")
