"""The short answer that a reply arrives at: finding it, comparing it, and voting with it.

An answer is one of the question's options, or a number. The rules read what the reply says is its
answer, and where that is in doubt they give none. No pattern here may backtrack without a bound,
because a model that loops writes thousands of the same character.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from string import ascii_uppercase
from typing import Literal, NamedTuple

from slowtui.store.base.text import Span, common_start, fold, plural
from slowtui.store.model.records import Outcome, Proposal


class FoundAnswer(NamedTuple):
    text: str
    """An option's letter, or a number without its unit, separators or trailing zeros."""
    span: Span
    """Where the reply gives it."""


class AnswerReader:
    """Reads the replies to one question. The truth says only what kind of answer to look for."""

    def __init__(self, question: str, truth: str) -> None:
        self.kind: Literal["choice", "number"] | None = None
        self._rules: _ChoiceRules | _NumberRules | None = None
        self._truth = ""
        self._stances: dict[str, str] = {}  # a council gives a few answers many times
        if letter := re.match(r"\(?([A-Z])(?:\)|\Z)", truth.strip()):
            self.kind, self._rules, self._truth = "choice", _ChoiceRules(question), letter[1]
        elif number := _NUMBER.fullmatch(truth.strip().removeprefix("$")):
            self.kind, self._rules = "number", _NumberRules(question)
            self._truth = _value(_number(number).text)

    def find(self, reply: str) -> FoundAnswer | None:
        """The answer that a reply gives as final. It is None if there is none, or no kind."""
        if self._rules is None:
            return None
        thought, closing_tag, said = reply.rpartition("</think>")
        if "<think>" in said or (found := self._rules.find(said.rstrip())) is None:
            return None
        offset = len(thought) + len(closing_tag)
        return FoundAnswer(found.text, (offset + found.span[0], offset + found.span[1]))

    def stance(self, answer: str) -> str:
        """An answer without its spelling, so that two which agree are equal. Empty for none."""
        if self.kind is None:
            return " ".join(fold(answer).split()).rstrip(".")
        if answer not in self._stances:
            text = found.text if (found := self.find(answer)) else ""
            self._stances[answer] = _value(text) if text and self.kind == "number" else text
        return self._stances[answer]

    def is_right(self, answer: str) -> bool | None:
        """No answer is a wrong one. It is None if the truth is neither a letter nor a number."""
        return self.stance(answer) == self._truth if self.kind else None


class RoundVote(NamedTuple):
    proposal: Proposal
    """That of the earliest agent to give the commonest answer."""
    agents: int
    """How many gave that answer."""
    tied: bool


def round_vote(proposals: Iterable[Proposal]) -> RoundVote | None:
    """The commonest answer among each agent's last proposal, or None if nobody has one.

    An agent with no answer abstains, and a tie goes to the earliest agent.
    """
    last = {proposal.agent: proposal for proposal in proposals}
    voting = [last[agent] for agent in sorted(last) if last[agent].stance]
    if not voting:
        return None
    counts = Counter(proposal.stance for proposal in voting)
    most = max(counts.values())
    first = next(proposal for proposal in voting if counts[proposal.stance] == most)
    return RoundVote(first, most, tied=list(counts.values()).count(most) > 1)


def commonest_answer(proposals: Sequence[Proposal], truth: str, *, is_scored: bool) -> Outcome:
    """The outcome of a task that stores none. If it is scored, no answer is incorrect."""
    if not (is_scored or any(proposal.stance or proposal.unanswered for proposal in proposals)):
        method = (
            "No answer is derived: the file stores only the agents' replies, and slowtui reads an"
            " answer from them only where the truth is an option's letter or a number."
        )
        return Outcome(method=method, truth=truth)
    if (vote := round_vote(proposals)) is None:
        method = "No agent's last reply holds an answer."
        return Outcome(method=method, truth=truth, correct=False if is_scored else None)
    agents = plural(len({proposal.agent for proposal in proposals}), "agent")
    method = f"The commonest last answer, given by {vote.agents} of {agents}."
    if vote.tied:
        method += " It is tied, and the earliest agent's answer stands."
    return Outcome(
        kind="derived",
        method=method,
        tie=vote.tied,
        answer=vote.proposal.answer,
        truth=truth,
        correct=vote.proposal.correct,
    )


# What both kinds of answer share.

_NEARBY = 300
"""How many characters around an answer can bear on it."""
_MARKUP = r"""(?:[\s*_`$"'“”{}]|\\[()\[\]$]|\\(?:text|math)[a-z]{0,4})"""
"""White space, quotes, Markdown or LaTeX, which may stand around an answer."""
_BOX = re.compile(r"boxed ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,80}+\}){0,80}+\}){0,300}+)\}")
_ANNOUNCEMENT = re.compile(
    r"(?i:(?=[abcfims(<])"  # the first letters of what follows, which makes the search faster
    r"(?:\b(?:(?<!to )answer|solution|(?:final|correct|best|my) (?:choice|option|result|response))"
    r"(?:(?: (?:to|for) the \w{1,20})?[*_\"]{0,3} ?[:=]|\**\n"
    r"|(?:(?!answer)[^.:(\n]){0,60}?\b(?:is|be|remains|as)\b:?)"
    r"|\bI (?:would |will )?(?:choose|select|pick)\b:?|\(X\) ?[:=]?|<answer>))"
    rf"(?:{_MARKUP}|:|\b(?:still|indeed|therefore|(?:most )?likely|approximately)\b){{0,20}}+"
)
_SENTENCE_END = re.compile(r"[.!?](?<!\b[A-Z].)[*\"]{0,2}(?: +|(?=\())")
_CONCLUSION = re.compile(r"[*\s]{0,4}(?:So|Therefore|Thus|Hence|In (?:total|conclusion)|Total)\b")
_SOMEONE_ELSES = re.compile(
    r"(?i)\b(?:previous|initial|original|earlier|incorrect|wrong|their|other|first|second"
    r"|agent(?: \d+)?|agent(?: \w+)?['’]s) \Z"
)


def _boxes(reply: str) -> list[re.Match[str]]:
    """Each `\\boxed{…}`, from the last to the first."""
    return list(_BOX.finditer(reply))[::-1]


def _announcements(reply: str) -> Iterator[int]:
    """Where each phrase such as "the answer is" ends, from the last to the first."""
    for found in reversed(list(_ANNOUNCEMENT.finditer(reply))):
        if not _SOMEONE_ELSES.search(_before(reply, found.start(), 30)):
            yield found.end()


def _before(reply: str, position: int, length: int = _NEARBY) -> str:
    return reply[max(0, position - length) : position]


def _sentence_start(reply: str, position: int) -> int:
    earliest = max(reply.rfind("\n", 0, position) + 1, position - 2 * _NEARBY)
    ends = _SENTENCE_END.finditer(reply, earliest, position)
    return max((end.end() for end in ends), default=earliest)


def _is_finished(reply: str) -> bool:
    """Whether it ends as a sentence or a formula does, and was not cut off."""
    return reply.rstrip("*_`\"'”’ \n").endswith((".", "!", "?", ")", "]", "$", "。"))


# Multiple choice.

_OPTION_LABEL = re.compile(r"(?<![\w(])(\(?)([A-Z])([).:])\s")
_INSTRUCTION = re.compile(r"\n|\s(?:Answer|Choose|Explain|Give|Make sure|Please|Put|Think)\b")
_WORD = re.compile(r"-?\d+(?:[.,/]\d+)*\w*|\b(?!(?i:the|an?) )\w+")
"""Articles are left out, because a reply that quotes an option often drops them."""
_LETTER = re.compile(
    rf"(?:\(\w{{1,2}}\) ?(?=\(?[A-Z]\))|(?i:option|choice|letter|solution|answer)"
    rf"|[(\[]|{_MARKUP}){{0,12}}+"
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


class _ChoiceRules:
    """Finds which of a question's options a reply chooses."""

    def __init__(self, question: str) -> None:
        options = _options(question) or dict.fromkeys("ABCDEFGHIJ", "")
        self._options = {letter: _words(text) for letter, text in options.items()}

    def find(self, reply: str) -> FoundAnswer | None:
        if found := self._boxed(reply) or self._closing(reply):
            return found
        if stated := [found for found in (self._announced(reply), self._affirmed(reply)) if found]:
            last = max(stated, key=lambda found: found.span)
            return None if _ANOTHER_LETTER.match(reply, last.span[1]) else last
        return (
            self._opening(reply)
            or self._put_forward(reply)
            or self._last_named(reply)
            or self._concluded(reply)
        )

    def _boxed(self, reply: str) -> FoundAnswer | None:
        found = (self._option_at(reply, *box.span(1)) for box in _boxes(reply))
        return next(filter(None, found), None)

    def _closing(self, reply: str) -> FoundAnswer | None:
        """The last sentence is only an option: its letter, its text, or both."""
        start, end = _last_sentence(reply)
        if (found := self._only_option(reply, start, end)) is None:
            return None
        line_before = _before(reply, start, 4 * _NEARBY).rstrip().rpartition("\n")[2]
        ends_a_list = _is_listed_before(line_before, found) and end - found.span[0] > 4
        return None if ends_a_list else found

    def _announced(self, reply: str) -> FoundAnswer | None:
        found = (self._option_at(reply, start, start + _NEARBY) for start in _announcements(reply))
        return next((each for each in found if each and not _begins_a_list(reply, each)), None)

    def _opening(self, reply: str) -> FoundAnswer | None:
        """The reply begins with an option, and not with a list of them all."""
        line = reply.lstrip().partition("\n")[0]
        found = self._option_at(reply, 0, reply.index(line) + min(len(line), _NEARBY))
        if found is None or _is_rejected(reply, found):
            return None
        if reply[slice(*found.span)].upper() != found.text:
            return found if _words(line) == _words(reply[slice(*found.span)]) else None
        return None if _begins_a_list(reply, found) else found

    def _affirmed(self, reply: str) -> FoundAnswer | None:
        """As in "(B) is the best choice"."""
        for found in reversed(self._named(reply)):
            if _AFFIRMED_AFTER.match(reply, found.span[1]) and not _is_rejected(reply, found):
                return found
        return None

    def _put_forward(self, reply: str) -> FoundAnswer | None:
        """The only option that is quoted, letter and text, on a line of its own or after "is"."""
        quoted = []
        for found in self._named(reply):
            before, (_, end) = _before(reply, found.span[0], 12), found.span
            words = _words(reply[end : end + _NEARBY].partition("\n")[0])
            option = self._options[found.text]
            is_alone = before.rstrip(" *(").endswith("\n") and words == option
            if option and (
                is_alone or (_AFTER_IS.search(before) and words[: len(option)] == option)
            ):
                quoted.append(found)
        is_one = len({found.text for found in quoted}) == 1
        return quoted[-1] if is_one and not _is_rejected(reply, quoted[-1]) else None

    def _last_named(self, reply: str) -> FoundAnswer | None:
        """The only option that the last paragraph to name any does not reject."""
        if not _is_finished(reply) or not (named := self._named(reply)):
            return None
        earlier, _, _ = reply[: named[-1].span[0]].rpartition("\n\n")
        standing = [a for a in named if a.span[0] > len(earlier) and not _is_rejected(reply, a)]
        if len({answer.text for answer in standing}) != 1:
            return None
        found = standing[-1]
        ends_a_list = _is_listed_before(earlier.rpartition("\n\n")[2], found)
        # Far from the end, a letter by itself may be anything, such as a magnetic field.
        is_near_the_end = reply.count("\n\n", found.span[1]) < 2
        has_its_text = self._spelt_out(reply, found.span[1], found.span[1] + _NEARBY)
        return found if not ends_a_list and (is_near_the_end or has_its_text) else None

    def _concluded(self, reply: str) -> FoundAnswer | None:
        """As in "So the bird is the kiwi." or "It takes (16) hours.", which name no letter."""
        if not _is_finished(reply):
            return None
        start, end = _last_sentence(reply)
        places: list[Span] = []
        for brackets in _IN_BRACKETS.finditer(reply, start):
            places += [brackets.span(1), (brackets.end(), end)]
        if _CONCLUSION.match(reply, start):
            places += [(verb.end(), end) for verb in _IS.finditer(reply, start, end)]
        found = [option for place in places if (option := self._only_option(reply, *place))]
        is_one = len({option.text for option in found}) == 1
        return found[-1] if is_one and not _is_rejected(reply, found[-1]) else None

    def _only_option(self, reply: str, start: int, end: int) -> FoundAnswer | None:
        """The option whose letter, text or both fill a stretch of the reply."""
        found = self._option_at(reply, start, end)
        is_all = found and _words(reply[found.span[1] : end]) in ([], self._options[found.text])
        return found if is_all else None

    def _named(self, reply: str) -> list[FoundAnswer]:
        return list(filter(None, map(self._letter, _NAMED_LETTER.finditer(reply))))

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
        end = min(end, start + _NEARBY)
        first = _WORD.search(reply, start, end)
        if first is None or [fold(first[0])] not in [words[:1] for words in self._options.values()]:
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
    return _sentence_start(reply, end), end


def _begins_a_list(reply: str, answer: FoundAnswer) -> bool:
    """Whether it is the A of a list that goes through the options one by one."""
    _, _, rest = reply[answer.span[1] : answer.span[1] + 4 * _NEARBY].partition("\n")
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
        _REJECTED_BEFORE.search(_before(reply, start, 30))
        or _REJECTED_AFTER.match(reply, end)
        or _ANOTHER_LETTER.match(reply, end)
    )


# Numbers.

_NUMBER = re.compile(
    r"(?:(?<![\w)}\]%-])(?P<minus>[-−])(?:\\?\$)?)?"  # a minus sign, but not the one in 5-3
    r"(?:\\[dt]?frac\{(?P<above>\d{1,30})\}\{(?P<below>[1-9]\d{0,30})\}"
    r"|(?<![\w.])(?P<digits>\d{1,30}/[1-9]\d{0,30}(?!\.?\d)|\.\d{1,30}(?!\d)"
    r"|(?:\d{1,3}(?:(?:,(?:\\!)?|\{,\}|\\,)\d{3}){1,10}|\d{1,30})(?:\.\d{1,30})?+(?!e?\d)))",
    re.ASCII,
)
_SHORT_REPLY = 100  # characters
_UNIT_POWER = re.compile(r"(?<=[a-z}])\^\{?[23]\}?|\^\{?\\circ\}?")
_FORMULA = re.compile(r"[+^<>√π]|\\(?:sqrt|pi|[dt]?frac|times|cdot|div|pm|[lg]eq?)|\d[inxyz]\b")
_OPERATOR = r"(?:[-−–+×÷/^]|(?<!\*)\*(?!\*)|\bx\b|\\times|\\cdot|\\div)"
_UNIT = r"(?:\\?%| ?\(?[a-z]{1,20}\)?| ?\\text\{[^{}]{0,30}\})?"
_SUM_GOES_ON = re.compile(rf"{_UNIT} ?(?:{_OPERATOR}|=|to\b|or\b) ?\\?\$?\(?\d")
_IN_A_SUM = re.compile(rf"[\d)}}]{_UNIT} ?{_OPERATOR} ?\\?\$?\Z")
_RESULT = re.compile(rf"[^=\n]{{0,80}}+={_MARKUP}{{0,6}}+")
_LINE_OF_A_NUMBER = re.compile(rf"(?:#|{_MARKUP}){{0,12}}+")
_END_OF_THE_NUMBER = re.compile(rf"{_UNIT}(?:{_MARKUP}|\.){{0,8}}+\Z")
_A_NAME = re.compile(r"(?i)\b(?:agent|step|round|solution)s? #?\Z")
_AN_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b|(?<=\n\d)[.)] \S")
_STATED = re.compile(r"(?:\b(?:is|are|be|equals)|=):?[ $\\(]{1,5}\Z")
_AN_ASIDE = re.compile(r"(?<!\\)\([^()]*\Z|, (?:including|consisting)\b")


class _NumberRules:
    """Finds the number that a reply arrives at."""

    def __init__(self, question: str) -> None:
        self._question = question

    @cached_property
    def _given(self) -> set[str]:
        return {_value(_number(found).text) for found in _NUMBER.finditer(self._question)}

    def find(self, reply: str) -> FoundAnswer | None:
        # A box that holds a range or a formula is the reply's answer, so nothing else can be.
        if boxes := [box for box in _boxes(reply) if re.search(r"\d", box[1])]:
            return None if _is_one_of_two(reply, boxes) else _boxed_number(reply, boxes[0])
        if alone := _alone_on_the_last_line(reply):
            return alone
        last, announced = self._last_result(reply), _announced_number(reply)
        if announced is None:
            return last
        # "One answer is 20, but that is a mistake. So she makes $18."
        sentence = _sentence_start(reply, last.span[0]) if last else 0
        if sentence > announced.end() and _CONCLUSION.match(reply, sentence):
            return last
        return _result(reply, announced)

    def _last_result(self, reply: str) -> FoundAnswer | None:
        """The result in the last sentence that has a number, unless the reply was cut off."""
        tail = _NUMBER.finditer(reply, max(0, len(reply) - 2 * _NEARBY))
        numbers = [found for found in tail if _is_a_quantity(reply, found)]
        if not numbers:
            return None
        start = _sentence_start(reply, numbers[-1].start())
        # A conclusion, or a reply too short to have met a limit, may just lack its full stop.
        is_whole = _CONCLUSION.match(reply, start) or len(reply) <= _SHORT_REPLY
        ends_in_it = _END_OF_THE_NUMBER.match(reply, numbers[-1].end())
        if not (_is_finished(reply) or (is_whole and ends_in_it)):
            return None

        def likelihood(found: re.Match[str]) -> tuple[bool, bool, bool, int]:
            """Bold comes first, and an aside or a figure repeated from the question last."""
            before = reply[start : found.start()]
            is_new = _value(_number(found).text) not in self._given
            return (
                before.count("**") % 2 == 1 and is_new,
                not _AN_ASIDE.search(before),
                is_new or bool(_STATED.search(before)),
                found.start(),
            )

        results = [n for n in numbers if n.start() >= start and not _is_an_operand(reply, n)]
        return _number(max(results, key=likelihood)) if results else None


def _announced_number(reply: str) -> re.Match[str] | None:
    found = (_NUMBER.match(reply, start) for start in _announcements(reply))
    return next((number for number in found if number and _is_a_quantity(reply, number)), None)


def _is_a_quantity(reply: str, found: re.Match[str]) -> bool:
    """As "agent 2", "the 3rd" and the number of a list's item are not."""
    before = _before(reply, found.start(), 12)
    return not (_A_NAME.search(before) or _AN_ORDINAL.match(reply, found.end()))


def _is_an_operand(reply: str, found: re.Match[str]) -> bool:
    before = _before(reply, found.start(), 40)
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
    digits = re.sub(r"[^\d./]", "", found["digits"] or f"{found['above']}/{found['below']}")
    if "." in digits:
        digits = digits.rstrip("0").removesuffix(".")
    digits = digits if digits[:1].isdigit() else f"0{digits}"
    return FoundAnswer(f"-{digits}" if found["minus"] else digits, found.span())


def _value(number: str) -> str:
    """One spelling for each value, so that "0.5" and "2/4" are equal."""
    return str(Fraction(number))
