"""The filter language: from what was typed to a `Filter`."""

import operator
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import fold, one_line
from slowtui.store.base.times import instant, parse_time
from slowtui.store.catalog.fields import FIELDS, JOINED, SECONDS, Field, as_number, find_field
from slowtui.store.catalog.filters import SAYS, Filter, FilterError, Term, Test, word_test
from slowtui.store.catalog.outliers import compared, find_outliers
from slowtui.store.model.summary import Summary
from slowtui.store.output.units import UNKNOWN

# For each: the field that tells what must be read first, and the test.
_HAS: dict[str, tuple[str, Test]] = {
    "analysis": ("analyses", lambda task: bool(task.analyses)),
    "plan": ("status", lambda task: task.state == "complete"),
    "problems": ("problems", lambda task: task.has_problems),
    "damage": ("problems", lambda task: bool(task.checks and task.checks.damage)),
    "tie": ("margin", lambda task: bool(task.tie)),
    "rating": ("rating", lambda task: task.review.rating is not None),
    "tag": ("tag", lambda task: bool(task.review.tags)),
    "note": ("note", lambda task: bool(task.review.note)),
}
_HAS_IS_KNOWN: dict[str, Test] = {
    "analysis": lambda task: task.analyses is not None,
    "problems": lambda task: task.checks is not None,
    "damage": lambda task: task.checks is not None,
    "tie": lambda task: task.tie is not None,
    "plan": lambda task: task.state != "unfinished" and not task.damaged,
}
_OTHER_KEYS = ("since", "until", "has", "says")
_UNKNOWN_GROUPS = {"tag": "no tag", "rating": "unrated"}
_BOOLEANS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_SAMPLE_BOUNDS = {"cost": ">0.5", "tokens": ">50k", "duration": "<10m"}

_TERM = re.compile(
    r"""(?P<minus>-?)
    (?P<whole>
        (?:
            (?P<key>
                "[\w-]+\.(?:[^"]|"")++"
                | (?: [A-Za-z_] | \w(?=[\w-]*\.[^\W\d]) )  # a joined file may be 2026-grades.csv
                  \w*(?:[.-](?:[^\s:<>=!"]|(?<=\.)"(?:[^"]|"")++")*+)?
            )
            (?P<sign>:|\s*(?:[<>]=?|!?=)\s*)
        )?
        (?:
            "(?P<quoted>(?:[^"]|"")*)"?
            # A pattern ends at the slash that ends a word, or the whole filter.
            | (?P<bare> (?<=(?i:says):) /(?:\\.|[^\\])+? (?: (?<!\s)/(?!\S) | /(?=\s*\Z) ) | \S* )
        )
    )""",
    re.VERBOSE,
)
_AMOUNT = re.compile(
    r"""\$? (?P<number>
        [-+]? (?: [0-9]{1,300}(?:,[0-9]{3}){0,99}(?:\.[0-9]*)? | \.[0-9]+ ) (?:e[-+]?[0-9]{1,3})?
    ) (?P<unit>[a-z%]*)""",
    re.VERBOSE,
)
_TWO_UNITS = re.compile(r"([0-9]{1,9}[hm])([0-9]{2}[ms])")  # a duration, as in 1m20s


def parse(text: str, now: datetime, named: Mapping[str, str]) -> Filter:
    """A key with nothing after it yet is ignored, since it is still being typed."""
    clauses: list[list[Term]] = []
    fields: list[Field] = []
    doubtful: list[tuple[str, str]] = []
    parts: list[list[tuple[bool, Filter]]] = []
    after_or = False
    for minus, whole, key, sign, quoted, bare in _TERM.findall(text):
        if whole == "OR" and not minus:
            after_or = bool(clauses)
            continue
        key, value = _unquoted(key), quoted.replace('""', '"') or bare
        if whole.startswith("@"):
            part = _named_filter(whole, now, named)
        elif value and key.lower() == "says" and sign == ":":
            part = _says_term(whole, value, is_quoted=bool(quoted))
        elif value:
            part = _one_term(whole, key, sign.strip(), value, now)
        elif sign == ":" and not _is_key(key):  # the first word of "Migration: phase 2"
            part = Filter(whole, [[partial(word_test, whole)]])
        else:
            continue
        fields += part.fields
        doubtful += part.doubtful
        if not after_or:
            clauses.append([])
            parts.append([])
        parts[-1].append((bool(minus), part))
        term = _as_term(part)
        clauses[-1].append(partial(_negation, term) if minus else term)
        after_or = False
    return Filter(text.strip(), clauses, fields, doubtful, parts)


def _unquoted(key: str) -> str:
    """A path may be in quotes, as a whole or name by name: `analysis."plan quality"`."""
    return re.sub(r'"((?:[^"]|"")*)"', lambda found: found[1].replace('""', '"'), key)


def _named_filter(word: str, now: datetime, named: Mapping[str, str]) -> Filter:
    """A filter may use the other named filters, but not itself."""
    name = word.removeprefix("@")
    if name in named:
        return parse(named[name], now, {n: text for n, text in named.items() if n != name})
    names = " ".join(f"@{other}" for other in named)
    advice = f"Try {names}" if names else "Name filters in config.toml"
    complaint = f"“{word}” is no named filter that can be used here. {advice}"
    return Filter(word, [[partial(word_test, word)]], doubtful=[(word, complaint)])


def _one_term(whole: str, key: str, sign: str, value: str, now: datetime) -> Filter:
    term, field = _term(key, sign, value, now)
    if term is _outlier_test and field:
        return Filter(whole, [[term]], [field], can_tell=_could_be_an_outlier)
    if term and field:
        can_tell = _can_tell(key.lower(), field, sign, value)
        return Filter(whole, [[term]], [field], can_tell=lambda tasks: can_tell)
    if not key:
        return Filter(whole, [[partial(word_test, value)]])
    keys = " ".join((*FIELDS, *_OTHER_KEYS, *JOINED))
    complaint = f"Unknown key “{key}”. Try {keys}, or a stored path"
    return Filter(whole, [[partial(word_test, whole)]], doubtful=[(whole, complaint)])


def _says_term(whole: str, value: str, *, is_quoted: bool) -> Filter:
    from slowtui.store.catalog.says import finder  # few filters need to wait for `regex`

    is_pattern = value.startswith("/") and not is_quoted
    if is_pattern and not (len(value) > 2 and value.endswith("/")):
        raise FilterError('End the pattern with a slash, or quote the phrase: says:"/usr/bin"')
    if not value.strip():
        raise FilterError("says: takes a phrase, or a pattern between slashes")
    need = SAYS + (value if is_pattern else f'"{value}"')
    try:
        finder(need)
    except StoreError as error:
        raise FilterError(str(error)) from None

    def says(task: Summary) -> bool | None:
        return answer if isinstance(answer := task.values.get(need), bool) else None

    field = Field(whole, "boolean", "In a proposal", of_task=says, table=need, blind=True)
    clauses: list[list[Term]] = [[lambda tasks: lambda task: bool(says(task))]]
    return Filter(whole, clauses, [field], can_tell=lambda _: lambda t: says(t) is not None)


def _can_tell(key: str, field: Field, sign: str, value: str) -> Test:
    """A lower bound settles a comparison only once it is past the number."""
    if key == "has":
        return _HAS_IS_KNOWN.get(value.lower(), lambda task: True)
    if _as_seen(value) in (UNKNOWN, _UNKNOWN_GROUPS.get(field.name, f"unknown {field.name}")):
        return lambda task: True
    if field.name == "tag":
        return lambda task: not task.review.is_empty
    if key in _OTHER_KEYS:
        return lambda task: task.created_at is not None
    bound = _amount(field, value)
    is_past = operator.ge if sign in (">=", "<") else operator.gt

    def can_tell(task: Summary) -> bool:
        figure = as_number(field.value(task))
        if field.is_partial(task):
            return figure is not None and bound is not None and is_past(figure, bound)
        if sign in _COMPARE:
            return figure is not None
        return field.shown(task) not in ("", UNKNOWN)

    return can_tell


def _as_term(part: Filter) -> Term:
    if len(part.clauses) == 1 and len(part.clauses[0]) == 1:
        return part.clauses[0][0]

    def term(tasks: Sequence[Summary]) -> Test:
        kept = set(map(id, part.apply(tasks)))
        return lambda task: id(task) in kept

    return term


def _is_key(word: str) -> bool:
    return word.lower() in _OTHER_KEYS or find_field(word) is not None


def _term(key: str, sign: str, value: str, now: datetime) -> tuple[Term | None, Field | None]:
    """The term for a known key, and the field that it asks about."""
    if (field := find_field(key)) is not None:
        if sign in _COMPARE:
            test = _comparison(field, sign, value)
            return lambda tasks: test, field
        term = partial(_value_test, field, value, whole_only=sign != ":")
        return (partial(_negation, term) if sign == "!=" else term), field
    key = key.lower()
    if key not in _OTHER_KEYS:
        return None, None
    if sign != ":":
        raise FilterError(f"Write {key}: with a colon")
    if key != "has":
        test = _time_test(key, value, now)
        return lambda tasks: test, FIELDS["created"]
    if value.lower() == "outlier":
        return _outlier_test, FIELDS["cost"]
    if value.lower() not in _HAS:
        raise FilterError(f"has: takes {', '.join(_HAS)}, outlier")
    name, test = _HAS[value.lower()]
    return lambda tasks: test, FIELDS[name]


def _outlier_test(tasks: Sequence[Summary]) -> Test:
    outliers = find_outliers(tasks)
    return lambda task: task.task_id in outliers


def _could_be_an_outlier(tasks: Sequence[Summary]) -> Test:
    candidates = compared(tasks)
    return lambda task: task.task_id in candidates


def _negation(term: Term, tasks: Sequence[Summary]) -> Test:
    test = term(tasks)
    return lambda task: not test(task)


def _value_test(field: Field, value: str, tasks: Sequence[Summary], *, whole_only: bool) -> Test:
    """What a column shows finds exactly the rows that show it."""
    wanted, number = _as_seen(value), _amount(field, value)
    spellings = {id(task): (field.shown(task), *field.also(task)) for task in tasks}
    if "/" in wanted or "(" in wanted:
        spellings = {id(task): (*spellings[id(task)], *field.in_full(task)) for task in tasks}
    known = {text for texts in set(spellings.values()) for text in texts}
    matching = {text for text in known if _as_seen(text) == wanted}
    unknown_group = _UNKNOWN_GROUPS.get(field.name, fold(f"unknown {field.name}"))
    if wanted == UNKNOWN or (wanted == unknown_group and not matching):
        return lambda task: field.shown(task) in ("", UNKNOWN)
    # "2" is no part of "gemini-2.5" as a winner, nor of "12" as a count, nor "correct" of
    # "incorrect".
    is_number = number is not None or (field.name == "winner" and wanted.isdecimal())
    if not (matching or whole_only or is_number or field.type == "boolean"):
        pattern = _part_pattern(_as_seen(value.replace("…", "*")))  # a cell may have been cut
        matching = {text for text in known if text and pattern.search(_as_seen(text))}

    def test(task: Summary) -> bool:
        if not matching.isdisjoint(spellings[id(task)]):
            return True
        return number is not None and field.value(task) == number and not field.is_partial(task)

    return test


@lru_cache(8192)
def _as_seen(text: str) -> str:
    """Two texts have this in common if their cells differ in no more than letter case."""
    return fold(one_line(text)).strip()


def _part_pattern(wanted: str) -> re.Pattern[str]:
    """With stars, the whole value must fit. Without, any part will do that splits no number."""
    if "*" in wanted:
        first, *middle, last = map(re.escape, wanted.split("*"))
        between = "".join(f"(?>.*?{piece})" for piece in middle)
        return re.compile(rf"\A{first}{between}.*{last}\Z", re.DOTALL)
    before = r"(?<![0-9])" if wanted[:1].isdigit() else ""
    after = r"(?![0-9])" if wanted[-1:].isdigit() else ""
    return re.compile(before + re.escape(wanted) + after)


def _comparison(field: Field, sign: str, value: str) -> Test:
    """An unknown figure passes no comparison, and a lower bound passes only > and >=."""
    if field.units is None:
        raise FilterError(f"{field.name} is not a number. Write {field.name}: with a colon")
    if (bound := _amount(field, value)) is None:
        sample = field.name + _SAMPLE_BOUNDS.get(field.name, ">2")
        raise FilterError(f"Compare {field.name} with a number, as in {sample}")

    def test(task: Summary) -> bool:
        figure = as_number(field.value(task))
        if figure is None or (sign[0] == "<" and field.is_partial(task)):
            return False
        return bool(_COMPARE[sign](figure, bound))

    return test


def _amount(field: Field, value: str) -> float | None:
    value = value.lower().replace("−", "-")
    if field.type == "boolean" and value in _BOOLEANS:
        return _BOOLEANS[value]
    if field.units is SECONDS and (parts := _TWO_UNITS.fullmatch(value)):
        return sum(int(part[:-1]) * SECONDS[part[-1]] for part in parts.groups())
    found = _AMOUNT.fullmatch(value)
    if field.units is None or not found or found["unit"] not in field.units:
        return None
    digits = found["number"].replace(",", "")
    if found["unit"]:
        amount = float(digits) * field.units[found["unit"]]
        return float(f"{amount:.15g}")  # 8.2 * 10**6 falls just short
    return int(digits) if digits.lstrip("-+").isdigit() else float(digits)  # a seed may be long


def _time_test(key: str, value: str, now: datetime) -> Test:
    """`until` takes in all of the day or minute that it names. An undated task passes neither."""
    if time := parse_time(value):
        edge = (time + _span_named(value) if key == "until" else time).timestamp()
    elif (age := _AMOUNT.fullmatch(value.lower())) and age["unit"] and age["unit"] in SECONDS:
        edge = now.timestamp() - float(age["number"].replace(",", "")) * SECONDS[age["unit"]]
    else:
        raise FilterError(f"{key}: takes an age such as 30m, 12h, 7d or 2w, or a date: 2026-01-31")
    # A time that is typed without a zone is on the clock that the rows show.
    seconds = datetime.timestamp if time and not time.tzinfo else instant
    passes = operator.ge if key == "since" else operator.lt
    return lambda task: task.created_at is not None and passes(seconds(task.created_at), edge)


def _span_named(time: str) -> timedelta:
    if len(time) <= len("2026-01-31"):
        return timedelta(days=1)
    return timedelta(minutes=1) if len(time) <= len("2026-01-31 09:00") else timedelta(seconds=1)
