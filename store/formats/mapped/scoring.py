"""Reading answers and scoring them, where nothing promises that they are of the truth's kind.

A log's truth may be a passage, and its result "Agent A" where the truth is `false`. To compare
those would give an accuracy of nought, so such an answer has no score.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.patterns import UserPattern
from slowtui.store.base.text import Span, fold
from slowtui.store.derive.answer_rules.phrases import FoundAnswer
from slowtui.store.derive.answers import AnswerReader
from slowtui.store.formats.run_file import short_truth
from slowtui.store.model.records import Proposal

_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_VERDICTS = _YES_OR_NO | {"correct": True, "right": True, "incorrect": False, "wrong": False}
_NO_ANSWER = ("", "none", "null", "n/a", "na", "nan", "unknown", "no answer")
_LETTERED_OPTIONS = re.compile(r"(?s)(?<![^\s(])A[).:]\s.{1,2000}?(?<![^\s(])B[).:]\s")
_UNDECIDED = ("maybe", "unsure", "uncertain", "unclear")
_FEW_WORDS = re.compile(r"(?:[^\W\d]|['’-]){1,30}(?: (?:[^\W\d]|['’-]){1,30}){0,2}")
"""What can be compared letter for letter. A sentence or a formula has too many spellings."""


class Reading(NamedTuple):
    """The fields of a `Proposal` that are about its short answer."""

    answer: str = ""
    answer_span: Span | None = None
    stance: str = ""
    unanswered: bool = False
    correct: bool | None = None


_READING = attrgetter(*Reading._fields)


class AnswerScorer:
    """Reads and scores the answers to one question."""

    def __init__(self, question: str, truth: str, pattern: UserPattern | None = None) -> None:
        self.truth = short_truth(truth)
        self._pattern = pattern
        self._reader = AnswerReader(question, self.truth)
        self._kind = self._reader.kind or _kind_of(self.truth)
        self.is_option_index = bool(
            re.fullmatch("[0-9]", self.truth) and _LETTERED_OPTIONS.search(question[-8000:])
        )
        """Whether the truth may count the options, whose letters the replies give."""

    @property
    def reads_replies(self) -> bool:
        return bool(self._pattern or (self._reader.kind and not self.is_option_index))

    def find(self, reply: str) -> FoundAnswer | None:
        """With a pattern: the first group that took part in its last match, or all of that."""
        if self._pattern is None:
            return self._reader.find(reply) if self.reads_replies else None
        for found in self._pattern.find_all(reply)[-1:]:
            group = next((n for n, text in enumerate(found.groups(), 1) if text is not None), 0)
            if text := found[group].strip():
                return FoundAnswer(text, found.span(group))
        return None

    def stance(self, answer: str) -> str:
        """An answer without its spelling, so that two which agree are equal. Empty for none."""
        if self._reader.kind and (stance := self._reader.stance(answer)):
            return stance
        words = _words(answer)
        if words in _NO_ANSWER and words != _words(self.truth):
            return ""
        return as_text(_YES_OR_NO.get(words, words))

    def _fits(self, answer: str) -> bool:
        """Whether it is of the truth's kind: a letter, a number, yes or no, or a few words."""
        if self._reader.kind:
            return bool(self._reader.stance(answer))
        return self._kind is not None and _kind_of(answer) == self._kind

    def can_score(self, answers: Iterable[str]) -> bool:
        """One answer that fits shows that the rest are incorrect, and not of another kind."""
        given = [answer for answer in answers if self.stance(answer)]
        return any(map(self._fits, given)) if given else self._kind is not None

    def is_correct(self, answer: str) -> bool | None:
        """No answer is an incorrect one. It is None for a sentence, which may hold the truth."""
        stance = self.stance(answer)
        if stance and not self._reader.kind and _kind_of(answer) is None:
            return None
        return stance == self.stance(self.truth) != ""

    def readings(self, replies: Sequence[tuple[str, Reading]]) -> list[Reading]:
        """From each reply's text, and what is stored of its answer: that answer and its score."""
        read = [self._read(text, stored) for text, stored in replies]
        if not (self.reads_replies or any(reading.answer for reading in read)):
            return read
        answers = {reading.answer for reading in read}
        can_score = self.can_score(answers)
        stances = {answer: self.stance(answer) for answer in answers}
        scores = {answer: self.is_correct(answer) for answer in answers if can_score}
        return [
            Reading(answer, span, stances[answer], not stances[answer], scores.get(answer))
            for answer, span, *_ in read
        ]

    def scored(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """The proposals with their scores. One with no stored answer has it read from its text."""
        readings = self.readings([(p.text, Reading._make(_READING(p))) for p in proposals])
        pairs = zip(proposals, readings, strict=True)
        return [replace(proposal, **reading._asdict()) for proposal, reading in pairs]

    def _read(self, text: str, stored: Reading) -> Reading:
        # A stored answer that is blank says that there was none.
        found = None if stored.answer or stored.unanswered else self.find(text)
        return Reading(found.text, found.span) if found else stored


def are_scored(proposals: Iterable[Proposal]) -> bool:
    return any(proposal.correct is not None for proposal in proposals)


def stored_verdict(value: Any) -> bool | None:
    """What a stored `correct` says. It is None for anything else, such as 0.5 or "B"."""
    words = _words(as_text(value))
    return _VERDICTS.get(words, {"1": True, "1.0": True, "0": False, "0.0": False}.get(words))


def _words(text: str) -> str:
    return " ".join(fold(text).split()).strip(".*\"' ").removeprefix("the ")


def _kind_of(text: str) -> str | None:
    words = _words(text)
    if words in _YES_OR_NO or words in _UNDECIDED:
        return "yes or no"
    if kind := AnswerReader("", text).kind:
        return kind
    return "words" if _FEW_WORDS.fullmatch(words) else None
