"""The number that a reply arrives at."""

import re
from fractions import Fraction
from functools import cached_property, lru_cache

from slowtui.store.derive.answer_rules.phrases import (
    CONCLUSION,
    MARKUP,
    NEARBY,
    FoundAnswer,
    announcements,
    boxes_in,
    is_finished,
    sentence_start,
    text_before,
)

_NUMBER = re.compile(
    r"(?=[-−\\.\d])"  # what it can begin with, which makes a search faster
    r"(?:(?<![\w)}\]%-])(?P<minus>[-−])(?:\\?\$)?)?"  # a minus sign, but not the one in 5-3
    r"(?:\\[dt]?frac\{(?P<above>\d{1,30})\}\{(?P<below>[1-9]\d{0,30})\}"
    r"|(?<![\w.])(?P<digits>\d{1,30}/[1-9]\d{0,30}(?!\.?\d)|\.\d{1,30}(?!\d)"
    r"|(?:\d{1,3}(?:(?:,(?:\\!)?|\{,\}|\\,)\d{3}){1,10}|\d{1,30})(?:\.\d{1,30})?+(?!e?\d)))",
    re.ASCII,
)
_DIGIT = re.compile(r"\d")
_SEPARATOR = re.compile(r"[^\d./]")
_SHORT_REPLY = 100  # characters
_UNIT_POWER = re.compile(r"(?<=[a-z}])\^\{?[23]\}?|\^\{?\\circ\}?")
_FORMULA = re.compile(r"[+^<>√π]|\\(?:sqrt|pi|[dt]?frac|times|cdot|div|pm|[lg]eq?)|\d[inxyz]\b")
_OPERATOR = r"(?:[-−–+×÷/^]|(?<!\*)\*(?!\*)|\bx\b|\\times|\\cdot|\\div)"
_UNIT = r"(?:\\?%| ?\(?[a-z]{1,20}\)?| ?\\text\{[^{}]{0,30}\})?"
_SUM_GOES_ON = re.compile(rf"{_UNIT} ?(?:{_OPERATOR}|=|to\b|or\b) ?\\?\$?\(?\d")
_IN_A_SUM = re.compile(rf"[\d)}}]{_UNIT} ?{_OPERATOR} ?\\?\$?\Z")
_RESULT = re.compile(rf"[^=\n]{{0,80}}+={MARKUP}{{0,6}}+")
_LINE_OF_A_NUMBER = re.compile(rf"(?:#|{MARKUP}){{0,12}}+")
_END_OF_THE_NUMBER = re.compile(rf"{_UNIT}(?:{MARKUP}|\.){{0,8}}+\Z")
_A_NAME = re.compile(r"(?i)\b(?:agent|step|round|solution)s? #?\Z")
_AN_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b|(?<=\n\d)[.)] \S")
_STATED = re.compile(r"(?:\b(?:is|are|be|equals)|=):?[ $\\(]{1,5}\Z")
_AN_ASIDE = re.compile(r"(?<!\\)\([^()]*\Z|, (?:including|consisting)\b")


class NumberRules:
    def __init__(self, question: str) -> None:
        self._question = question

    @cached_property
    def _given(self) -> set[str]:
        return {value_of(_number(found).text) for found in _NUMBER.finditer(self._question)}

    def find(self, reply: str) -> FoundAnswer | None:
        # A box that holds a range or a formula is the reply's answer, so nothing else can be.
        if boxes := [box for box in boxes_in(reply) if _DIGIT.search(box[1])]:
            return None if _is_one_of_two(reply, boxes) else _boxed_number(reply, boxes[0])
        if alone := _alone_on_the_last_line(reply):
            return alone
        if (announced := _announced_number(reply)) is None:
            return self._last_result(reply)
        # "One answer is 20, but that is a mistake. So she makes $18."
        if CONCLUSION.search(reply, announced.end()) and (last := self._last_result(reply)):
            sentence = sentence_start(reply, last.span[0])
            if sentence > announced.end() and CONCLUSION.match(reply, sentence):
                return last
        return _result(reply, announced)

    def _last_result(self, reply: str) -> FoundAnswer | None:
        """The result in the last sentence that has a number, unless the reply was cut off."""
        tail = list(_NUMBER.finditer(reply, max(0, len(reply) - 2 * NEARBY)))
        last = next((found for found in reversed(tail) if _is_a_quantity(reply, found)), None)
        if last is None:
            return None
        start = sentence_start(reply, last.start())
        # A conclusion, or a reply too short to have met a limit, may just lack its full stop.
        is_whole = CONCLUSION.match(reply, start) or len(reply) <= _SHORT_REPLY
        ends_in_it = _END_OF_THE_NUMBER.match(reply, last.end())
        if not (is_finished(reply) or (is_whole and ends_in_it)):
            return None

        def likelihood(found: re.Match[str]) -> tuple[bool, bool, bool, int]:
            """Bold comes first, and an aside or a figure repeated from the question last."""
            before = reply[start : found.start()]
            is_new = value_of(_number(found).text) not in self._given
            return (
                before.count("**") % 2 == 1 and is_new,
                not _AN_ASIDE.search(before),
                is_new or bool(_STATED.search(before)),
                found.start(),
            )

        numbers = (n for n in tail if n.start() >= start and _is_a_quantity(reply, n))
        results = [found for found in numbers if not _is_an_operand(reply, found)]
        return _number(max(results, key=likelihood)) if results else None


def _announced_number(reply: str) -> re.Match[str] | None:
    found = (_NUMBER.match(reply, start) for start in announcements(reply))
    return next((number for number in found if number and _is_a_quantity(reply, number)), None)


def _is_a_quantity(reply: str, found: re.Match[str]) -> bool:
    """As "agent 2", "the 3rd" and the number of a list's item are not."""
    before = text_before(reply, found.start(), 12)
    return not (_A_NAME.search(before) or _AN_ORDINAL.match(reply, found.end()))


def _is_an_operand(reply: str, found: re.Match[str]) -> bool:
    before = text_before(reply, found.start(), 40)
    return bool(_SUM_GOES_ON.match(reply, found.end()) or _IN_A_SUM.search(before))


def _boxed_number(reply: str, box: re.Match[str]) -> FoundAnswer | None:
    """The one number in a box, or after its last `=`. It may have a unit."""
    start, end = box.span(1)
    start = max(start, reply.rfind("=", start, end) + 1)
    content = _UNIT_POWER.sub("", reply[start:end])
    if len(_NUMBER.findall(content)) != 1 or _FORMULA.search(_NUMBER.sub("0", content)):
        return None
    found = _NUMBER.search(reply, start, end)
    return found and _number(found)


def _is_one_of_two(reply: str, boxes: list[re.Match[str]]) -> bool:
    """As in "\\boxed{4} blue and \\boxed{6} red", which leaves the total unsaid."""
    if len(boxes) < 2 or _NUMBER.findall(boxes[0][1]) == _NUMBER.findall(boxes[1][1]):
        return False
    between = reply[boxes[1].end() : boxes[0].start()]
    return bool(re.fullmatch(r"[^.\n]{0,40} (?:and|or) [$\\(]{0,4}", between))


def _result(reply: str, found: re.Match[str] | None) -> FoundAnswer | None:
    """An announced number or, if it begins a sum, what follows the `=`."""
    while found and _SUM_GOES_ON.match(reply, found.end()):
        equals = _RESULT.match(reply, found.end())
        found = equals and _NUMBER.match(reply, equals.end())
    return found and _number(found)


def _alone_on_the_last_line(reply: str) -> FoundAnswer | None:
    """As in "#### 18" or "**18 eggs**"."""
    opening = _LINE_OF_A_NUMBER.match(reply, reply.rstrip("`$\\] \n").rfind("\n") + 1)
    found = opening and _NUMBER.match(reply, opening.end())
    return _number(found) if found and _END_OF_THE_NUMBER.match(reply, found.end()) else None


def _number(found: re.Match[str]) -> FoundAnswer:
    digits = _SEPARATOR.sub("", found["digits"] or f"{found['above']}/{found['below']}")
    if "." in digits:
        digits = digits.rstrip("0").removesuffix(".")
    digits = digits if digits[:1].isdigit() else f"0{digits}"
    return FoundAnswer(f"-{digits}" if found["minus"] else digits, found.span())


def only_number(text: str) -> str | None:
    """The number that is the whole of a text."""
    found = _NUMBER.fullmatch(text)
    return found and _number(found).text


@lru_cache(1024)
def value_of(number: str) -> str:
    """One spelling for each value, so that "0.5" and "2/4" are equal."""
    return str(Fraction(number))
