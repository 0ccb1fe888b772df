"""Which of a question's options a reply chooses."""

import re
from string import ascii_uppercase

from slowtui.store.base.text import Span, common_start, fold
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

_OPTION_LABEL = re.compile(r"(?<![\w(])(\(?)([A-Z])([).:])\s")
_INSTRUCTION = re.compile(r"\n|\s(?:Answer|Choose|Explain|Give|Make sure|Please|Put|Think)\b")
_WORD = re.compile(r"-?\d+(?:[.,/]\d+)*\w*|\b(?!(?i:the|an?) )\w+")
"""Articles are left out, because a reply that quotes an option often drops them."""
_LETTER = re.compile(
    rf"(?:\(\w{{1,2}}\) ?(?=\(?[A-Z]\))|(?i:option|choice|letter|solution|answer)"
    rf"|[(\[]|{MARKUP}){{0,12}}+"
    r"(?P<letter>[B-HJ-Z](?![\w'’-])|[AI](?![\w'’-]| (?!and |or |is |because |as )[a-z])"
    r"|[a-z](?=\)|\.?\Z))"
)
"""A letter where one is expected. "A" and "I" may also be words, and "(X)" may come first."""
_NAMED_LETTER = re.compile(
    r"(?=[(*\nA-Zoc])(?:(?<![\w)])\( ?\**(?=[A-Z]\** ?\))|\b(?:[Oo]ption|[Cc]hoice) \**"
    r"|(?<![^\s*])(?=[A-Z]\))|(?:\n|\*\*)(?=[A-Z](?:\. |\*\*)))(?P<letter>[A-Z])(?![\w'’-])"
)
"""A letter that is plainly an option's wherever it stands: "(B)", "B)", "**B**" or "option B"."""
_LISTED_LETTER = re.compile(r"[ *(-]{0,6}(?:Option )?([A-Z])[).:]")
_ANOTHER_LETTER = re.compile(r"[)*]{0,3}(?:, ?|,? (?:and|or) |/)\**\(?[A-Z](?:[).,*]|\Z)")
_IS = re.compile(r"\b(?:is|are|be)\b:?")
_AFTER_IS = re.compile(rf"{_IS.pattern}[\s*(]+\Z")
_IN_BRACKETS = re.compile(r"(?<!\w)\(([^()]{2,80})\)")
_REJECTED_BEFORE = re.compile(
    r"(?:(?i:\b(?:not|nor|neither|than|unlike|except|instead of|out|eliminates?)|n['’]t)"
    r"|\b[A-Z]\)?(?:,|,? and|,? or))(?: be)?(?: option| choice)?[\s*(]{1,5}\Z"
)
_REJECTED_AFTER = re.compile(
    r"(?:(?!\([A-Z]\))[^.\n]){0,80}?\b(?:incorrect|wrong|fails|unlikely|(?:is|are)(?: not|n['’]t)"
    r" (?:the )?(?:correct|right|accurate|true|answer|best))\b"
)
_AFFIRMED_AFTER = re.compile(
    r"(?:(?!\b[A-Z]\))[^.\n]){0,80}?\b(?:is|as|remains|be) (?:indeed |still )?"
    r"(?:correct(?=[.,])|the (?:correct|right|answer|best|most (?:accurate|appropriate|likely))\b)"
)


class ChoiceRules:
    def __init__(self, question: str) -> None:
        options = _options(question) or dict.fromkeys("ABCDEFGHIJ", "")
        self._options = {letter: _words(text) for letter, text in options.items()}
        self._first_words = {words[0] for words in self._options.values() if words}

    def find(self, reply: str) -> FoundAnswer | None:
        if found := self._boxed(reply) or self._closing(reply):
            return found
        named = list(filter(None, map(self._letter, _NAMED_LETTER.finditer(reply))))
        if stated := list(filter(None, (self._announced(reply), self._affirmed(reply, named)))):
            last = max(stated, key=lambda found: found.span)
            return None if _ANOTHER_LETTER.match(reply, last.span[1]) else last
        return (
            self._opening(reply)
            or self._put_forward(reply, named)
            or self._last_named(reply, named)
            or self._concluded(reply)
        )

    def _boxed(self, reply: str) -> FoundAnswer | None:
        found = (self._option_at(reply, *box.span(1)) for box in boxes_in(reply))
        return next(filter(None, found), None)

    def _closing(self, reply: str) -> FoundAnswer | None:
        """The last sentence is only an option: its letter, its text, or both."""
        start, end = _last_sentence(reply)
        if (found := self._only_option(reply, start, end)) is None:
            return None
        line_before = text_before(reply, start, 4 * NEARBY).rstrip().rpartition("\n")[2]
        ends_a_list = _is_listed_before(line_before, found) and end - found.span[0] > 4
        return None if ends_a_list else found

    def _announced(self, reply: str) -> FoundAnswer | None:
        found = (self._option_at(reply, start, start + NEARBY) for start in announcements(reply))
        return next((each for each in found if each and not _begins_a_list(reply, each)), None)

    def _opening(self, reply: str) -> FoundAnswer | None:
        """The reply begins with an option, and not with a list of them all."""
        line = reply.lstrip().partition("\n")[0]
        found = self._option_at(reply, 0, reply.index(line) + min(len(line), NEARBY))
        if found is None or _is_rejected(reply, found):
            return None
        if reply[slice(*found.span)].upper() != found.text:
            return found if _words(line) == _words(reply[slice(*found.span)]) else None
        return None if _begins_a_list(reply, found) else found

    def _affirmed(self, reply: str, named: list[FoundAnswer]) -> FoundAnswer | None:
        """As in "(B) is the best choice"."""
        for found in reversed(named):
            if _AFFIRMED_AFTER.match(reply, found.span[1]) and not _is_rejected(reply, found):
                return found
        return None

    def _put_forward(self, reply: str, named: list[FoundAnswer]) -> FoundAnswer | None:
        """The only option that is quoted, letter and text, on a line of its own or after "is"."""
        quoted = []
        for found in named:
            before, (_, end) = text_before(reply, found.span[0], 12), found.span
            words = _words(reply[end : end + NEARBY].partition("\n")[0])
            option = self._options[found.text]
            is_alone = before.rstrip(" *(").endswith("\n") and words == option
            if option and (
                is_alone or (_AFTER_IS.search(before) and words[: len(option)] == option)
            ):
                quoted.append(found)
        is_one = len({found.text for found in quoted}) == 1
        return quoted[-1] if is_one and not _is_rejected(reply, quoted[-1]) else None

    def _last_named(self, reply: str, named: list[FoundAnswer]) -> FoundAnswer | None:
        """The only option that the last paragraph to name any does not reject."""
        if not is_finished(reply) or not named:
            return None
        earlier, _, _ = reply[: named[-1].span[0]].rpartition("\n\n")
        standing = [a for a in named if a.span[0] > len(earlier) and not _is_rejected(reply, a)]
        if len({answer.text for answer in standing}) != 1:
            return None
        found = standing[-1]
        ends_a_list = _is_listed_before(earlier.rpartition("\n\n")[2], found)
        # Far from the end, a letter by itself may be anything, such as a magnetic field.
        is_near_the_end = reply.count("\n\n", found.span[1]) < 2
        has_its_text = self._spelt_out(reply, found.span[1], found.span[1] + NEARBY)
        return found if not ends_a_list and (is_near_the_end or has_its_text) else None

    def _concluded(self, reply: str) -> FoundAnswer | None:
        """As in "So the bird is the kiwi." or "It takes (16) hours.", which name no letter."""
        if not is_finished(reply):
            return None
        start, end = _last_sentence(reply)
        places: list[Span] = []
        for brackets in _IN_BRACKETS.finditer(reply, start):
            places += [brackets.span(1), (brackets.end(), end)]
        if CONCLUSION.match(reply, start):
            places += [(verb.end(), end) for verb in _IS.finditer(reply, start, end)]
        found = [option for place in places if (option := self._only_option(reply, *place))]
        is_one = len({option.text for option in found}) == 1
        return found[-1] if is_one and not _is_rejected(reply, found[-1]) else None

    def _only_option(self, reply: str, start: int, end: int) -> FoundAnswer | None:
        """The option whose letter, text or both fill a stretch of the reply."""
        found = self._option_at(reply, start, end)
        is_all = found and _words(reply[found.span[1] : end]) in ([], self._options[found.text])
        return found if is_all else None

    def _option_at(self, reply: str, start: int, end: int) -> FoundAnswer | None:
        """The option whose letter or text comes first in a stretch of the reply."""
        found = self._letter(_LETTER.match(reply, start, end))
        return found or self._spelt_out(reply, start + 3 * reply.startswith("(X)", start), end)

    def _letter(self, found: re.Match[str] | None) -> FoundAnswer | None:
        if found is None or found["letter"].upper() not in self._options:
            return None
        return FoundAnswer(found["letter"].upper(), found.span("letter"))

    def _spelt_out(self, reply: str, start: int, end: int) -> FoundAnswer | None:
        """An option given by all of its words, or by its number without the unit."""
        end = min(end, start + NEARBY)
        first = _WORD.search(reply, start, end)
        if first is None or fold(first[0]) not in self._first_words:
            return None  # as it nearly always is, so the other words are not looked at
        found = list(_WORD.finditer(reply, start, end))
        words = [fold(word[0]) for word in found]
        lengths = {
            letter: shared
            for letter, option in self._options.items()
            if (shared := common_start(option, words))
            and (shared == len(option) or (shared == len(words) and words[0][-1].isdigit()))
        }
        longest = [letter for letter in lengths if lengths[letter] == max(lengths.values())]
        if len(longest) != 1:
            return None
        return FoundAnswer(longest[0], (found[0].start(), found[lengths[longest[0]] - 1].end()))


def _options(question: str) -> dict[str, str]:
    """Each option's text by its letter: the longest run of labels A, B, C… in one style."""
    runs: list[list[re.Match[str]]] = []
    open_runs: dict[tuple[str, str], list[re.Match[str]]] = {}
    for label in _OPTION_LABEL.finditer(question):
        style = label[1], label[3]
        if label[2] == "A":
            open_runs[style] = [label]
            runs.append(open_runs[style])
        elif style in open_runs and ascii_uppercase.index(label[2]) == len(open_runs[style]):
            open_runs[style].append(label)
    labels = max(reversed(runs), key=len, default=[])
    if len(labels) < 2:
        return {}
    instruction = _INSTRUCTION.search(question, labels[-1].end())
    ends = [*(label.start() for label in labels[1:]), instruction and instruction.start()]
    return {label[2]: question[label.end() : end] for label, end in zip(labels, ends, strict=True)}


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def _last_sentence(reply: str) -> Span:
    """Replies often end with the "(X)" of the prompt, which is not one."""
    end = len(reply.removesuffix("(X)").rstrip(" \n$\\]."))
    return sentence_start(reply, end), end


def _begins_a_list(reply: str, answer: FoundAnswer) -> bool:
    """Whether it is the A of a list that goes through the options one by one."""
    _, _, rest = reply[answer.span[1] : answer.span[1] + 4 * NEARBY].partition("\n")
    listed = _LISTED_LETTER.match(rest.lstrip())
    return answer.text == "A" and listed is not None and listed[1] == "B"


def _is_listed_before(line: str, answer: FoundAnswer) -> bool:
    """Whether a line is that of an earlier option in such a list."""
    listed = _LISTED_LETTER.match(line)
    return listed is not None and listed[1] < answer.text


def _is_rejected(reply: str, answer: FoundAnswer) -> bool:
    """Whether an option is named only to be ruled out, or as one of several."""
    start, end = answer.span
    return bool(
        _REJECTED_BEFORE.search(text_before(reply, start, 30))
        or _REJECTED_AFTER.match(reply, end)
        or _ANOTHER_LETTER.match(reply, end)
    )
