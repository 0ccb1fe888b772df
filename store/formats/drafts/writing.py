"""A draft as TOML, with comments that help to check it.

Every comment passes through `_comment` and every string through `_string`, so that nothing in a
log can end either, or reach the terminal as a control code.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.text import encodable, one_line, plural
from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.preview import Preview, Tally
from slowtui.store.formats.drafts.rules import DraftRule
from slowtui.store.formats.mapped.paths import escape
from slowtui.store.model.head import cut

_SAMPLE = 50  # characters
_WIDTH = 80
_MOST_OTHERS = 4
_MOST_LISTED = 12


def rules_text(rules: Iterable[DraftRule]) -> str:
    return _text(line for rule in rules for line in _rule(rule))


def draft_text(name: str, rules: Sequence[DraftRule], preview: Preview) -> str:
    heading = [
        _comment(f"A draft for {name}. Check it before you rely on it."),
        _comment(f"It finds {preview.counts}:"),
        *_tallies(preview.speakers, "message"),
        *map(_comment, preview.mistakes),
    ]
    return f"{_text(heading)}\n{rules_text(rules)}{_unread(preview.unread)}"


def blank_text(name: str, texts: Sequence[Tally]) -> str:
    """For a log in which no council was found: the rules to fill in."""
    lines = [
        _comment(f"A mapping for {name}. Fill in the paths, and take away each #."),
        "",
        _comment('question = "question"'),
        _comment('text = "messages.*.content"'),
        _comment('agent = ".speaker"'),
    ]
    return _text(lines) + _unread(texts)


def file_rule(name: str) -> str:
    """A pattern for names like this one: `gsm_Qwen3_agents3.json` gives its data set and so on."""
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    parts: list[str] = []
    for number, part in enumerate(stem.split("_")):
        setting = re.fullmatch(r"([A-Za-z]{2,})[=-]?(\d[\d.+]*)", part)
        if words.MODEL.search(part) and "{model}" not in parts:
            parts.append("{model}")
        elif setting and f"{{{setting[1].lower()}}}" not in "".join(parts):
            parts.append(f"{escape(part[: setting.start(2)])}{{{setting[1].lower()}}}")
        elif part.isdecimal():
            parts.append(f"{{number{number}}}")
        elif not parts:
            parts.append("{dataset}" if "_" in stem else "{name}")
        elif parts[-1] != "*":
            parts.append("*")
    return "_".join(parts).replace("*_", "*") + dot + re.sub(r"[\\*{}]", r"\\\g<0>", suffix)


def file_rule_text(name: str, format_title: str, pattern: str, settings: Json) -> str:
    lines = [
        _comment(f"{name} needs no mapping: slowtui knows its format ({format_title})."),
        _comment("To make fields of what its name says, save a rule like this as mapping.toml"),
        _comment("in its folder. Rename the captures as you like. Here they give:"),
        *(_comment(f"  config.{field} = {as_text(value)}") for field, value in settings.items()),
        f"file = {_string(pattern)}",
    ]
    return _text(lines)


def _rule(rule: DraftRule) -> Iterator[str]:
    """Another candidate is written as a rule, so that taking away its # puts it to use."""
    strings = list(map(_string, rule.paths))
    in_a_row = f"{rule.name} = [{', '.join(strings)}]"
    if not strings:
        yield _comment(f"No {rule.name} is chosen, as {rule.doubt}:")
    elif len(strings) == 1:
        yield f"{rule.name} = {strings[0]}"
    elif len(in_a_row) <= _WIDTH:
        yield in_a_row
    else:
        yield from (f"{rule.name} = [", *(f"    {string}," for string in strings), "]")
    shown = rule.others if rule.name in ("truth", "correct") else rule.others[:_MOST_OTHERS]
    for path, sample in shown:
        start = "  or" if strings else f"{rule.name} ="
        yield _comment(f"{start} {_string(path)}  # {_sample(as_text(sample))}")
    if more := len(rule.others) - len(shown):
        yield _comment(f"  and {more} more")


def _unread(texts: Sequence[Tally]) -> str:
    if not texts:
        return ""
    return "\n" + _text([_comment("Long texts that are left unread:"), *_tallies(texts)])


def _tallies(tallies: Sequence[Tally], noun: str = "") -> Iterator[str]:
    for name, texts, sample in tallies[:_MOST_LISTED]:
        counted = f", {plural(texts, noun)}" if noun else ""
        yield _comment(f"  {cut(name, 2 * _WIDTH)}{counted}: {_sample(sample)}")
    if more := len(tallies[_MOST_LISTED:]):
        yield _comment(f"  and {more:,} more")


def _sample(text: str) -> str:
    words_only = " ".join(text[:4_000].split())
    start = cut(words_only, _SAMPLE)
    return f"“{start}{'…' if start != words_only else ''}”"


def _comment(text: str) -> str:
    return f"# {one_line(text)}"


def _string(text: str) -> str:
    """JSON's escapes are TOML's too, but TOML has none for half of a surrogate pair."""
    quoted = json.dumps(encodable(text), ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in quoted)


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
