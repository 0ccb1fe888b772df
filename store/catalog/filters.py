"""A filter of the index or of `--filter`. `filter_parser` knows the language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from types import MappingProxyType

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import fold
from slowtui.store.catalog.fields import Field
from slowtui.store.model.summary import Summary

Test = Callable[[Summary], bool]
Term = Callable[[Sequence[Summary]], Test]
"""A term becomes a test once it knows the tasks, since a whole value comes before a part."""

SAYS = "says:"
"""Starts each need that is a question about the proposals' texts. `says.py` answers them."""
BLIND = "blind says:"
"""Stands in its place where the texts are to be those that blind mode shows."""

EXAMPLES = {
    "database o3": "Each word is in the prompt's name, the label, the status or a model",
    "model:o3": "Any field. The whole value if some task has it, and otherwise any part of one",
    "model:openai/o3": "A model may be named with its provider",
    "model:o3*": "A star stands for anything. label=a is always the whole value",
    'winner:"agent 2"': 'Quotes hold spaces and colons. Within them, "" is a quote',
    "cost>1": "Any number, with < <= = != > >=: tokens>50k, duration<10m, rounds>2",
    "task.seed=7": "Any stored value: task., config. or analysis. and its path",
    '"task.my seed">3e-05': "Quotes hold a path's spaces, colons and signs too",
    'says:"I agree"': "Some proposal holds the phrase, in its text or its steps",
    "says:/I (dis)?agree/": "Likewise a regular expression, which may hold spaces",
    "since:7d": "Also until:. An age (30m, 12h, 7d, 2w) or a date (2026-01-31)",
    "has:problems": "Also has:damage, has:tie, has:outlier, has:plan and has:analysis",
    "rating>=4 tag:vague": "Your reviews. Also has:rating, has:tag and has:note",
    "-label:budget": "A minus negates any term",
    "o3 OR sonnet": "Either of the two terms beside it",
    "@name": "The filter of that name in config.toml",
}


class FilterError(StoreError):
    """The filter cannot be understood."""


@dataclass(frozen=True)
class Filter:
    text: str = ""
    clauses: Sequence[Sequence[Term]] = ()
    """Every clause must hold, and holds if any of its terms does."""
    fields: Sequence[Field] = ()
    """The fields that it asks about."""
    doubtful: Sequence[tuple[str, str]] = ()
    """Each word like `mistral:latest`, a mistake unless some task has it, and what to say then."""
    parts: Sequence[Sequence[tuple[bool, "Filter"]]] = ()
    """For each term of each clause: whether it has a minus, and the term as a filter."""
    can_tell: Term = lambda tasks: lambda task: True
    """For a single term: whether enough is known of a task to say if it holds."""

    def apply(self, tasks: Sequence[Summary]) -> list[Summary]:
        kept = list(tasks)
        for clause in self.clauses:
            tests = [term(tasks) for term in clause]
            if len(tests) == 1:
                kept = list(filter(tests[0], kept))
            else:
                kept = [task for task in kept if any(test(task) for test in tests)]
        return kept

    def require_known_keys(self, tasks: Sequence[Summary]) -> None:
        for word, complaint in self.doubtful:
            if not any(map(word_test(word, tasks), tasks)):
                raise FilterError(complaint)


NO_FILTER = Filter()


def parse_filter(
    text: str, now: datetime, named: Mapping[str, str] = MappingProxyType({})
) -> Filter:
    """`named` holds the text that each `@name` stands for."""
    if not text.strip():
        return NO_FILTER
    from slowtui.store.catalog.filter_parser import parse  # most first paints have no filter

    return parse(text, now, named)


def about_texts(needs: Iterable[str]) -> list[str]:
    return [need for need in needs if need.startswith((SAYS, BLIND))]


def for_blind_mode(need: str) -> str:
    return BLIND + need.removeprefix(SAYS)


def too_slow(needs: Iterable[str], tasks: Sequence[Summary]) -> StoreError | None:
    """A pattern that had to be stopped leaves its error where a task's answer would be."""
    answers = (task.values.get(need) for need in about_texts(needs) for task in tasks)
    return next((answer for answer in answers if isinstance(answer, StoreError)), None)


def word_test(word: str, tasks: Sequence[Summary]) -> Test:
    """It is taken for the start of an id only if no name has it, as `2024` may be both."""
    word = fold(word)

    def is_in_a_name(task: Summary) -> bool:
        if "/" in word and any(word in fold(llm) for llm in task.llms):
            return True
        return word in _words(task.prompt_name, task.label, task.status, task.models)

    if len(word) < 4 or any(map(is_in_a_name, tasks)):
        return is_in_a_name
    return lambda task: task.task_id.startswith(word)


@lru_cache(8192)
def _words(name: str, label: str, status: str, models: tuple[str, ...] | None) -> str:
    return fold("\n".join((name, label, status, *(models or ()))))
