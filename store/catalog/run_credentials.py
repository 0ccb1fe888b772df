"""Whether a run's rows hold a credential. Those that do are never written to the cache.

They are read from the source each time instead, so no answer depends on what was taken for one.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from slowtui.store.base.jsontext import fields_by_path
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.privacy.credentials import MASK, Suspicion, suspicion_of
from slowtui.store.privacy.masking import Masker, is_secret


class RunCredentials:
    """One that the run's stored fields name is recognised anywhere else in it, even unnamed."""

    def __init__(self, run: Run, masker: Masker, depth: Depth = Depth.WHOLE) -> None:
        """Runs that share a masker are quicker, since it remembers which texts hold nothing.

        `depth` is that of the rows. Shallow ones hold nothing of the analysis, which is long.
        """
        self._masker = masker
        stored, found_before = run.stored_fields(), len(masker.places)
        if depth < Depth.STEPS:
            stored.pop("analysis", None)
        masked = masker.value(stored)
        pairs = zip(fields_by_path(stored), fields_by_path(masked), strict=True)
        changed = (old for old, new in pairs if old != new) if masker.places[found_before:] else ()
        self._fields = {leaf for leaf in changed if isinstance(leaf[1], str | int)}

    def are_in_rows(self, rows: Sequence[tuple[Any, ...]]) -> bool:
        if self._fields and not self._fields.isdisjoint(row[:2] for row in rows):
            return True
        return self.are_in_texts(value for row in rows for value in row if type(value) is str)

    def are_in_texts(self, texts: Iterable[str]) -> bool:
        whole = "\n".join(dict.fromkeys(texts))
        return self._masker.text(whole) != whole


def is_named_credential(path: str, text: str) -> bool:
    return is_secret(text, _suspicion_of(path), path)


def without_key(path: str, text: str) -> str:
    """A setting such as `api_key` is masked for good, or every task that has one would be slow."""
    is_key = path.startswith("config.") and _suspicion_of(path) is Suspicion.SURE
    return MASK if is_key and is_named_credential(path, text) else text


@lru_cache(4096)
def _suspicion_of(path: str) -> Suspicion:
    return suspicion_of(path.rpartition(".")[2].partition("[")[0])
