"""Taking the names of models, makers, agents and the run's label out of its texts.

Every model gives way to the same mark, so the marks do not tell how many different ones there
were. A name that is also a word, or someone's name, goes only where it is written as a model's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from slowtui.store.base.edited import Edited, Replacement

COINED = (
    *("chatgpt", "gpt", "openai", "anthropic", "deepseek", "qwen", "qwq", "tongyi", "mistralai"),
    *("mixtral", "codestral", "ministral", "codellama", "chatglm", "zhipu", "nemotron", "olmo"),
    *("smollm", "internlm", "moonshotai", "x-ai", "ollama", "openrouter", "vllm"),
)
"""Names that mean nothing else, so they are taken out of every run alike."""

GIVEN_NAMES = ("claude", "gemini", "gemma", "mistral", "kimi")
"""Families that are other things' names too, but no common words."""

WORDS = ("llama", "grok", "sonnet", "opus", "haiku", "phi")
"""Families that are ordinary words too."""

MAKERS = (
    *("google deepmind", "google", "deepmind", "meta ai", "meta", "facebook", "mistral ai"),
    *("alibaba cloud", "alibaba group", "alibaba", "microsoft", "amazon", "nvidia", "ibm"),
    *("cohere", "moonshot ai", "xai", "openai", "anthropic"),
)

EDITIONS = (
    *("pro", "flash", "lite", "mini", "nano", "turbo", "ultra", "max", "small", "medium", "large"),
    *("instruct", "chat", "coder", "reasoner", "preview", "latest", "sonnet", "opus", "haiku"),
)
"""Words that follow a family's name."""

PLAIN = (
    *("agent", "auto", "base", "best", "code", "command", "custom", "default", "error", "fast"),
    *("local", "model", "models", "open", "test", "text", "unknown"),
    *(edition for edition in EDITIONS if edition not in WORDS),
)
"""Words in a model's name that say nothing by themselves."""


MARK = "[hidden]"

_TELLING_KEY = re.compile(
    r"(?<![a-z])(model|llm|provider|vendor|label|config(uration)?|cost|price|usd|token)s?(?![a-z])"
    r"|\A(error|exception|traceback)([ _](message|type))?\Z"
)
_START = r"(?:(?<![^\W_])|(?<=\\[nrt]))"  # in raw JSON, a word may follow an escaped line break
_END = r"(?![^\W_])"
_DASH = r"[-_:\u2010-\u2013]"
_GAP = r"[ \xa0\u202f]"
_QUOTED = r"(?<=[\"'`“\u2018]){}(?=\\?[\"'`”\u2019])"
_OFTEN_NUMBERED = ("sonnet", "opus", "haiku", "phi")
_CONTEXT = 60  # characters before a name

_AGENTS_ID = re.compile(r"[^\W\d]{2}.*[-_\d]")  # a persona such as "Critic" is a word too
_SIZE = re.compile(r"(?<![a-z\d])\d+(\.\d+)?b\b", re.IGNORECASE)
_INTRODUCTION = re.compile(
    r"\b(I am|I['\u2019]m|my name is|you are|call me|(?-i:As))[ *]+\Z", re.IGNORECASE
)
_MADE_BY = re.compile(
    r"\b(model|assistant|AI|LLM|I am|I was)\W+((that|which) was )?"
    r"((built|created|designed|developed|made|trained)( and \w+)? (by|at)|from)[ *]+\Z",
    re.IGNORECASE,
)
_ITS_WORK = re.compile(r"(['\u2019]s)? (model|LLM|agent|voter|proposal|plan|answer|response)s?\b")
_SURNAME = re.compile(r" [A-Z][a-zà-ÿ]")
_NO_MODEL = re.compile(r"anthropic (principle|reasoning|bias)|gpt (partition|disk)", re.IGNORECASE)


class Redactor:
    def __init__(
        self,
        models: Iterable[str] = (),
        *,
        providers: Iterable[str] = (),
        agents: Mapping[str, str] | None = None,
        label: str = "",
        prompt: str = "",
    ) -> None:
        """`agents` gives each agent's name by its stored id.

        A name that the `prompt` uses is the subject of the text, and stays.
        """
        agents = agents or {}
        self._label, self._prompt = label.strip(), prompt
        models = {model for model in models if model.lower() not in PLAIN}
        models.update(model for text in (label, *agents) for model in _models_in(text))
        names = [_parts(model) for model in models]
        parts = {part for name in names for part in name}
        self._own = {_family(name[0]) for name in names if name}
        self._own |= {_family(part) for part in parts} & {*GIVEN_NAMES, *WORDS}
        self._own |= {provider.lower() for provider in providers} - {*MAKERS}
        self._own -= {*PLAIN}
        self._exact = {name.lower(): MARK for name in _identifiers(models, self._label)} | {
            stored.lower(): name
            for stored, name in agents.items()
            if _AGENTS_ID.search(stored) and stored.lower() != name
        }
        self._pattern = self._compile(parts)

    def text(self, text: str) -> str:
        return self.edited(text).text

    def edited(self, text: str) -> Edited:
        """The text, which also knows where each of its places has moved to."""
        found = ((match, self._replacement(match)) for match in self._pattern.finditer(text))
        return Edited(text, (Replacement(*match.span(), new) for match, new in found if new))

    def value(self, value: Any) -> Any:
        """Any JSON. What is under a key such as `model`, `cost_usd` or a model's name goes."""
        if isinstance(value, dict):
            shown = ((self.text(key), item) for key, item in value.items())
            return {key: MARK if _is_telling(key) else self.value(item) for key, item in shown}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if not isinstance(value, str):
            return value
        return MARK if value and value == self._label else self.text(value)

    def _compile(self, parts: Iterable[str]) -> re.Pattern[str]:
        """It finds all that may be a name: `maker/family-edition-size`, or any start of that."""
        families = _any_of({*COINED, *GIVEN_NAMES, *WORDS, *self._own})
        words = _any_of({*EDITIONS, *(part for part in parts if not part.isdigit())})
        version = r"[vr]?\d+(?:\.\d+)*[a-z]?\d*b?"
        apart = rf"\d+(?:\.\d+)+|\d+[bo]|[vr]\d(?:\.\d+)?|\d(?![.,]?\d)|{words}"
        joined = rf"{_DASH}(?:{version}|{words}){_END}"
        editions = rf"(?:{joined}|{_GAP}(?:{apart}){_END})*"
        maker = rf"(?:{_any_of(MAKERS)})(?:[-/.]|(?:['\u2019]s)?{_GAP})"
        model = (
            rf"(?:{maker})?(?P<family>{families}|o[134](?=-(?:mini|pro|preview)))"
            rf"(?P<edition>(?:(?<!\d){version})?{_END}{editions})"
        )
        # A gap where the prose says "budget" would spoil it, and give that label away as well.
        label = _QUOTED.format(_any_of(filter(None, [self._label])))
        exact = rf"(?P<exact>{label}|{_any_of(self._exact)})(?:{joined})*"
        names = [exact, model, _any_of(MAKERS)]
        return re.compile(rf"{_START}(?:{'|'.join(names)}){_END}", re.IGNORECASE)

    def _replacement(self, found: re.Match[str]) -> str | None:
        """What to say in place of what was found, or None if it is to stay."""
        text, (start, end) = found.string, found.span()
        if found["exact"]:
            return self._exact.get(found["exact"].lower(), MARK)
        before = text[max(start - _CONTEXT, 0) : start]
        is_a_person = bool(_SURNAME.match(text, end))
        introduces = _INTRODUCTION.search(before) and found["family"] and not is_a_person
        if _MADE_BY.search(before) or (introduces and found[0][0].isupper()):
            return MARK
        if _NO_MODEL.match(text, start) or self._is_in_prompt(found[0]):
            return None
        if not found["family"]:
            return MARK if _ITS_WORK.match(text, end) else None
        return MARK if self._is_a_model(found, is_a_person=is_a_person) else None

    def _is_a_model(self, found: re.Match[str], *, is_a_person: bool) -> bool:
        written, edition = found["family"], found["edition"]
        family, has_capital = written.lower(), not written.islower()
        if family in COINED or found.start("family") > found.start():
            return True
        is_joined = bool(edition) and not edition[0].isspace()
        if family in _OFTEN_NUMBERED and family not in self._own:
            return has_capital and len(edition) > len(" 5")  # "Sonnet 5" is a poem, "phi-1" a sum
        # A known name goes from other runs too, or else its gap would tell whose run this is.
        is_no_word = family in GIVEN_NAMES or not family.isalpha()
        is_a_name = has_capital or (is_no_word and (family in self._own or bool(edition)))
        return is_joined or (is_a_name and (bool(edition) or not is_a_person))

    def _is_in_prompt(self, name: str) -> bool:
        return bool(re.search(rf"{_START}{re.escape(name)}s?{_END}", self._prompt, re.IGNORECASE))


def _identifiers(models: Iterable[str], label: str) -> Iterator[str]:
    """What goes wherever it stands whole, as it cannot be found by a family's name."""
    yield from filter(_is_an_id, (label, label.rpartition("/")[2]))
    for model in models:
        parts = _parts(model)
        if "/" in model or not model.lower().startswith("".join(parts[:1])):
            yield model
        if parts[:1] and parts[0] in PLAIN and not {*parts} <= {*PLAIN}:  # "command-r-plus"
            yield from (gap.join(parts[:n]) for gap in "- " for n in range(2, len(parts) + 1))


def _models_in(text: str) -> Iterator[str]:
    """The models that a label or an id names, as does `gsm_Qwen3-0.6B_agents3`."""
    for piece in re.split(r"[\s_/,+]+", text):
        parts = _parts(piece)
        known = [n for n, part in enumerate(parts) if _family(part) in (*GIVEN_NAMES, *WORDS)]
        if known or _SIZE.search(piece, 1):
            yield "-".join(parts[min(known, default=0) :])


def _parts(model: str) -> list[str]:
    """The words and numbers in a model's name, without any host or maker in front."""
    parts = re.findall(r"[^\W_]+(?:\.\d[^\W_]*)*", model.rpartition("/")[2].lower())
    while len(parts) > 1 and parts[0] in (*MAKERS, "us", "eu"):
        del parts[0]
    return parts


def _family(part: str) -> str:
    """The family of "qwen2.5" is "qwen", and "o3" is its own."""
    found = re.match(r"[^\W\d_]{3,}(?=[\d.]*\Z)", part)
    return found[0] if found else part


def _is_an_id(name: str) -> bool:
    """Whether it cannot be taken for a word or a number."""
    return bool(name) and not (name.isalpha() or name.isdigit())


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _is_telling(key: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower()
    return MARK in key or bool(_TELLING_KEY.search(words))
