"""Masking the credentials in a JSON value, and keeping note of where they were."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from slowtui.store.base.text import Span
from slowtui.store.privacy.credentials import (
    MASK,
    Suspicion,
    find_credentials,
    is_credential,
    replace_spans,
    suspicion_of,
)

_SETTINGS = re.compile(r"\b(configuration|config|settings|llm_used)\b")
_HOLDS_SEVERAL = re.compile(r"(?i)(keys|passwords|secrets|credentials?|cookies)$")
_OPTION_OR_HEADER = re.compile(r"--[\w-]+|\w+-[\w-]+|Authorization")
_RUN = re.compile(r"[A-Za-z0-9]{4,}")
_MOST_CLEAN_TEXTS = 500_000
_KEY_IN_A_PATH = 40  # characters


class Masker:
    """A credential that it has recognised once is masked wherever it meets it again."""

    def __init__(self) -> None:
        self.places: list[str] = []
        """The path of each value or key that was masked."""
        self._identifiers: set[str] = set()
        self._clean: set[int] = set()
        self._known: set[str] = set()
        # By its longest run of letters and digits: where in a credential that is, and its length.
        self._by_run: dict[str, set[tuple[int, int]]] = defaultdict(set)

    def spare(self, identifiers: Iterable[str]) -> None:
        """Hashes and ids that are no secret, though they look random."""
        self._identifiers.update(identifiers)

    def value(self, value: Any, path: str = "", suspicion: Suspicion = Suspicion.NONE) -> Any:
        """A copy of the same shape. `suspicion` is what the value's name suggests."""
        if is_secret(value, suspicion, path) and value not in self._identifiers:
            self._remember(str(value).strip())
            if isinstance(value, str):
                self.text(value)  # the token of `Bearer …` may recur alone
            self.places.append(path)
            return MASK
        if isinstance(value, str):
            masked = self.text(value)
            if masked != value:
                self.places.append(path)
            return masked
        if isinstance(value, Mapping):
            return self._mapping(value, path, suspicion)
        if isinstance(value, list | tuple):
            return [
                self.value(item, f"{path}[{number}]", own)
                for number, item, own in suspected_items(value, path, suspicion)
            ]
        return value

    def text(self, text: str) -> str:
        spans = [span for span in self._find(text) if not self._is_spared(text, span)]
        for start, end in spans:
            self._remember(text[start:end])
        return replace_spans(text, sorted([*spans, *self._find_known(text)]), MASK)

    def key(self, key: str, taken: Mapping[str, Any]) -> str:
        """A key with any credential masked. Masked keys are numbered, so that no value is lost."""
        masked = self.text(key)
        return f"{masked} ({len(taken) + 1})" if masked in taken else masked

    def _mapping(self, value: Mapping[Any, Any], path: str, suspicion: Suspicion) -> Any:
        result: dict[Any, Any] = {}
        for key, item, own in suspected_fields(value, path, suspicion):
            masked = self.key(key, result) if isinstance(key, str) else key
            inner = path_to(path, masked)
            if masked != key:
                self.places.append(inner)
            result[masked] = self.value(item, inner, own)
        return result

    def _find(self, text: str) -> list[Span]:
        """Where a text holds credentials. Results are kept, as texts recur and most hold none."""
        if hash(text) in self._clean:
            return []
        spans = find_credentials(text)
        if not spans and len(self._clean) < _MOST_CLEAN_TEXTS:
            self._clean.add(hash(text))
        return spans

    def _is_spared(self, text: str, span: Span) -> bool:
        return text[span[0] : span[1]] in self._identifiers

    def _remember(self, credential: str) -> None:
        """Keep a credential, so as to mask it wherever else it stands.

        A password that is a word, or very short, would take ordinary text with it.
        """
        longest = max(_RUN.finditer(credential), key=lambda run: len(run[0]), default=None)
        if longest and is_credential(credential, Suspicion.LIKELY):
            self._known.add(credential)
            self._by_run[longest[0]].add((longest.start(), len(credential)))

    def _find_known(self, text: str) -> Iterator[Span]:
        """One look-up for each word, however many credentials are known."""
        if not self._known:
            return
        text = re.sub(r"\\[nrt]", "  ", text) if "\\" in text else text
        if self._by_run.keys().isdisjoint(_RUN.findall(text)):
            return
        for run in _RUN.finditer(text):
            for offset, length in self._by_run.get(run[0], ()):
                start = run.start() - offset
                if text[start : start + length] in self._known:
                    yield start, start + length


def is_secret(value: Any, suspicion: Suspicion, path: str) -> bool:
    """Whether a whole value is a credential, going by its name."""
    if suspicion is Suspicion.NONE:
        return False
    if isinstance(value, str):
        return is_credential(value, suspicion, in_settings=bool(_SETTINGS.search(path)))
    is_count = path.lower().endswith(("s", "token", "]"))
    return type(value) is int and suspicion is Suspicion.SURE and not is_count


def suspected_fields(
    value: Mapping[Any, Any], path: str, suspicion: Suspicion
) -> Iterator[tuple[Any, Any, Suspicion]]:
    """Each key and value, with what its name suggests."""
    inherited = min(suspicion, Suspicion.LIKELY) if _HOLDS_SEVERAL.search(path) else Suspicion.NONE
    for key, item in value.items():
        # A header may be written as {"name": …, "value": …}.
        name = value.get("name", key) if key == "value" else key
        yield key, item, max(suspicion_of(str(name)), inherited)


def suspected_items(
    items: Sequence[Any], path: str, suspicion: Suspicion
) -> Iterator[tuple[int, Any, Suspicion]]:
    """An item has the name of its list, or of the option or header before it."""
    for number, item in enumerate(items):
        before = items[number - 1] if number else None
        own = suspicion
        if isinstance(before, str) and _OPTION_OR_HEADER.fullmatch(before):
            names_it = before.startswith("--") or len(items) == 2
            if names_it and not str(item).startswith("--"):
                own = max(own, suspicion_of(before))
        if number == 1 and len(items) == 2 and path.endswith(".auth"):
            own = Suspicion.SURE  # a user and a password
        yield number, item, own


def path_to(path: str, key: Any) -> str:
    name = str(key)
    if len(name) > _KEY_IN_A_PATH:
        name = f"{name[:_KEY_IN_A_PATH]}…"
    return f"{path}.{name}" if path else name
