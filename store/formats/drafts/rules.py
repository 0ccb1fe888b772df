"""The rules of a draft, each with the other paths that it might have had.

A rule is left out where it is in doubt. A missing one shows, while a wrong one gives wrong figures.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.layout import Layout
from slowtui.store.formats.drafts.messages import MessagePath, text_paths
from slowtui.store.formats.drafts.trails import Trail, is_speaker_key, path_of, prose_size
from slowtui.store.formats.drafts.vocabulary import snake_case

_LONGEST_ANSWER = 60  # characters, in the median
_SHORTEST_VERDICT = 100

# Each is matched with a whole path in snake case, with dots between its keys.
_OF_A_MESSAGE = {
    "answer": r"((final|refined|revised|extracted|parsed|predicted)_)?(answer|label|prediction)",
    "model": r"(\w+\.)?(model|model_name|model_id|llm)",
    "prompt": r"(user_|full_|raw_)?prompt",
    "input_tokens": r"(\w+\.)?(input|prompt)_tokens",
    "output_tokens": r"(\w+\.)?(output|completion)_tokens",
    "seconds": r"(latency|duration|elapsed|time)_(s|sec|secs|seconds)|seconds",
    "time": r"timestamp|created_at",
}
_TRUTH = (
    r"(ground_truth|gold|truth|expected|reference)(_\w+)?"
    r"|(correct|true)_(answer|label|option|choice|solution|reference)"
)
_FINAL_ANSWER = (
    r"(final|predicted|consensus|majority|debate|judge|council|verdict)[_.]"
    r"(answer|verdict|decision|label|prediction)|predicted|prediction|verdict|decision"
)
_CORRECT = r"(\w+_)?(correct|accurate)(ness|_\w+)?"

_VERDICT = {
    "final",
    "verdict",
    "synthesis",
    "conclusion",
    "judge",
    "judgment",
    "judgement",
    "result",
}
_YES_OR_NO = {"true", "false", "yes", "no"}
_SCORES = {"true", "false", "0", "1", "0.0", "1.0"}
_LONGEST_NAME = 100  # characters of a path: a longer one has data for keys
_FEW_TASKS = 5
_BALLOTS = {"votes", "rankings", "ballots", "verdicts"}
_BASELINE = re.compile(r"baseline|single|direct|solo|initial|self_consistency|incorrect")


class PathChoice(NamedTuple):
    path: str
    sample: Any


class DraftRule(NamedTuple):
    name: str
    paths: list[str]
    """Empty if none was chosen."""
    others: Sequence[PathChoice] = ()
    doubt: str = ""
    """Why none was."""


class _Field(NamedTuple):
    """A scalar of the tasks or of the messages."""

    path: str
    name: str
    values: list[Any]

    @property
    def candidate(self) -> PathChoice:
        return PathChoice(self.path, self.values[0])

    @property
    def length(self) -> float:
        return median(len(str(value)) for value in self.values)

    @property
    def spellings(self) -> set[str]:
        return {str(value).strip().lower() for value in self.values}

    def is_called(self, pattern: str) -> bool:
        return bool(re.fullmatch(rf"(.*\.)?(?:{pattern})", self.name))


def draft_rules(layout: Layout) -> list[DraftRule]:
    rules = [*_of_messages(layout), *_of_tasks(layout)]
    if layout.task_rule:  # the paths were found from the list of rows, and must start at a row
        rules = [DraftRule("task", [layout.task_rule]), *map(_from_a_row, rules)]
    if layout.tasks_rule is not None:
        rules.insert(0, DraftRule("tasks", [layout.tasks_rule]))
    return [rule for rule in rules if rule.paths or rule.others]


def _from_a_row(rule: DraftRule) -> DraftRule:
    def shortened(path: str) -> str:
        return re.sub(r"^(\*|\{n1\}|\{item:.*?\})(\[.*?\])?\.", "", path)

    others = [other._replace(path=shortened(other.path)) for other in rule.others]
    return rule._replace(paths=list(map(shortened, rule.paths)), others=others)


def _of_messages(layout: Layout) -> Iterator[DraftRule]:
    chosen = layout.chosen
    others = [
        PathChoice(series.path, series.first.text)
        for series in layout.candidates
        if not any(series is each for each in chosen)
    ]
    if layout.split:
        yield DraftRule("text", [layout.split.path], others)
        yield DraftRule("split", layout.split.patterns)
        return
    yield DraftRule("text", text_paths(chosen), others)
    yield DraftRule("agent", _each_once(series.agent_path for series in chosen))
    beside = _fields(_beside_messages(layout), ".")
    for name, pattern in _OF_A_MESSAGE.items():
        found = [field for field in beside if re.fullmatch(pattern, field.name)]
        usable = [field for field in found if name != "answer" or field.length <= _LONGEST_ANSWER]
        yield DraftRule(
            name,
            [field.path for field in sorted(usable, key=lambda field: "label" in field.name)],
            [field.candidate for field in found if field not in usable],
            "it is too long for an answer",
        )


def _beside_messages(layout: Layout) -> Iterator[Trail]:
    """The scalars in and just below each object that holds one speaker's text, from there on."""
    holders = {
        id(message.trail[-2].value): len(message.trail) - 1
        for series in layout.chosen
        for message in series.messages
        if len(message.trail) - 2 >= message.depth
    }
    for trail in (trail for task in layout.tasks for trail in task):
        for step in trail[-3:-1]:
            below = trail[holders.get(id(step.value), len(trail)) :]
            if below and not any(each.repeats for each in below):
                yield below


def _of_tasks(layout: Layout) -> Iterator[DraftRule]:
    """In a list of rows, a task's own values stand in some row, or in all."""
    in_rows = int(layout.task_rule is not None or layout.tasks_rule == "")
    texts = {path_of(message.trail) for series in layout.chosen for message in series.messages}
    texts.add(layout.split.place if layout.split else "")
    own = [
        trail
        for task in layout.tasks
        for trail in task
        if path_of(trail) not in texts
        and not any(
            step.repeats or (step.speaker and not step.speaker.field) for step in trail[in_rows:]
        )
    ]
    fields = sorted(_fields(own), key=lambda field: field.name.count("."))
    of_council = [field for field in fields if not _BASELINE.search(field.name)]
    speakers = {name.lower() for series in layout.chosen for name in series.speakers}

    if layout.tasks_rule is None or "{question}" not in layout.tasks_rule:
        yield _first("question", _questions(fields))
    truths = [f for f in fields if f.is_called(_TRUTH) or re.fullmatch("answer|label", f.name)]
    truth = _only("truth", truths, _doubt_of_truth)
    yield truth
    marks = [field for field in fields if field.is_called(_CORRECT) and field.spellings <= _SCORES]
    yield _only("correct", marks, _doubt_of_correct)
    # A part of the truth that was taken for the final answer would always be correct.
    results = [f for f in of_council if not re.search(rf"(^|\.)(?:{_TRUTH})(\.|$)", f.name)]
    short = [field for field in results if field.length <= _LONGEST_ANSWER]
    answers = [field for field in short if field.is_called(_FINAL_ANSWER)]
    yield _final_answer(answers, [field for field in truths if field.length <= _LONGEST_ANSWER])
    winners = [field for field in short if field.is_called(r"(\w+_)?winn(er|ing)(_\w+)?")]
    yield _first("winner", winners, lambda field: bool(field.spellings & speakers))
    long = [field for field in of_council if field.length >= _SHORTEST_VERDICT]
    verdicts = [f for f in long if _words(f) & _VERDICT and not _words(f) & words.PROMPT]
    yield _first("final_text", sorted(verdicts, key=_verdict_order))
    yield DraftRule(
        "vote", [], list(_ballots(layout.tasks, layout.chosen)), "only you know what a ballot names"
    )


def _fields(trails: Iterable[Trail], start: str = "") -> list[_Field]:
    found: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for trail in trails:
        name = ".".join(snake_case(step.key) for step in trail if isinstance(step.key, str))
        if len(name) <= _LONGEST_NAME:
            found[start + path_of(trail), name].append(trail[-1].value)
    return [_Field(path, name, values) for (path, name), values in found.items()]


def _first(
    name: str, fields: Sequence[_Field], suits: Callable[[_Field], bool] = lambda field: True
) -> DraftRule:
    chosen = next(filter(suits, fields), None)
    others = [field.candidate for field in fields if field is not chosen]
    return DraftRule(name, [chosen.path] if chosen else [], others, "its values do not fit")


def _only(name: str, fields: Sequence[_Field], doubt_of: Callable[[_Field], str]) -> DraftRule:
    """Accuracy rests on this rule, so the draft never picks among several."""
    doubt = doubt_of(fields[0]) if len(fields) == 1 else "there are several"
    if doubt:
        return DraftRule(name, [], [field.candidate for field in fields], doubt)
    return DraftRule(name, [fields[0].path])


def _doubt_of_truth(field: _Field) -> str:
    if not field.is_called(_TRUTH):
        return "it may be the council's own answer"
    return "it is too long for an answer" if field.length > _LONGEST_ANSWER else ""


def _doubt_of_correct(field: _Field) -> str:
    if _BASELINE.search(field.name):
        return "it may be a baseline's"
    return "" if field.spellings & {"true", "1", "1.0"} else "it is false in every task"


def _final_answer(fields: Sequence[_Field], truths: Sequence[_Field]) -> DraftRule:
    """Chosen by its name, never by how often it is the truth, which would flatter the council."""
    ranked = sorted(fields, key=lambda f: ("final" not in _words(f), "majority" in _words(f)))
    rule = _first("final_answer", ranked)
    if ranked and truths and not any(_are_of_one_kind(ranked[0], truth) for truth in truths):
        others = [field.candidate for field in ranked]
        return DraftRule(rule.name, [], others, "its values are not like the truth's")
    return rule


def _are_of_one_kind(answer: _Field, truth: _Field) -> bool:
    """Such as "Agent A" and `False` are not. In a few tasks, every answer may be incorrect."""

    def kinds(field: _Field) -> set[tuple[bool, bool, bool]]:
        return {
            (s in _YES_OR_NO, s[-1:].isdigit(), len(s) == 1 and s.isalpha())
            for s in field.spellings
        }

    is_small = len(truth.values) < _FEW_TASKS and not any(map(is_speaker_key, answer.spellings))
    return bool(answer.spellings & truth.spellings or (is_small and kinds(answer) & kinds(truth)))


def _questions(fields: Sequence[_Field]) -> list[_Field]:
    """Texts that are called a question, then any that ask one, and then the ids of questions."""
    ranked = []
    for field in fields:
        *above, last = field.name.split(".")
        is_plain = last in ("text", "statement", "description", "content") and above
        own = set((above[-1] if is_plain else last).split("_"))
        rank = next((n for n, word in enumerate(words.QUESTION) if word in own), None)
        if rank is None or _words(field) & (words.ASIDE | {"system", "template"}):
            continue
        extra = own - {*words.QUESTION, "text", "statement", "user", "debate", "original"}
        is_prose = any(map(prose_size, field.values))
        is_an_id = extra == {"id"} and own & {"question", "problem", "task"}
        if not extra or is_an_id or is_prose:
            ranked.append(((bool(extra), rank), field))
    named = [field for _, field in sorted(ranked, key=lambda each: each[0])]
    asking = [
        f for f in fields if f not in named and str(f.values[0]).rstrip().endswith(("?", "\uff1f"))
    ]
    asking = [field for field in asking if not _words(field) & (_VERDICT | words.ASIDE)]
    return sorted(named + asking, key=lambda field: not any(map(prose_size, field.values)))


def _verdict_order(field: _Field) -> tuple[bool, bool, float]:
    """The result itself, then a verdict's reasons, then anything else that a judge said."""
    own = _words(field)
    return not own & {"final", "synthesis"}, "verdict" not in own, -field.length


def _ballots(
    tasks: Sequence[Sequence[Trail]], chosen: Sequence[MessagePath]
) -> Iterator[PathChoice]:
    """A letter may stand for a shuffled position, which only the log's author knows."""
    speakers = {name for series in chosen for name in series.speakers}
    found: dict[str, str] = {}
    for trail in (trail for task in tasks for trail in task):
        at = next((n for n, s in enumerate(trail[:-1]) if s.words & _BALLOTS), None)
        if at is None or not isinstance(value := trail[-1].value, str) or len(value) > 40:
            continue
        voter, below = trail[at + 1], [step for step in trail[at + 2 :] if not step.repeats]
        is_choice = not below or below[-1].words & {"vote", "verdict", "choice", "winner"}
        if is_choice and (voter.repeats or voter.key in speakers):
            parts = [path_of(trail[: at + 1]), "{voter}", *(step.pattern for step in below)]
            found.setdefault(".".join(parts), value)
    return (PathChoice(path, value) for path, value in found.items())


def _words(field: _Field) -> set[str]:
    return set(re.split("[._]", field.name))


def _each_once(paths: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, paths)))
