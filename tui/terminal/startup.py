"""Importing Textual without the parts that the browser never uses."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any


class _Unused(ModuleType):
    """Stands in for a module whose classes are imported and subclassed, but never made."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return object


_STAND_INS: dict[str, Any] = {
    # 10 ms: the command palette, which is switched off, imports a dozen widgets.
    "textual.command": _Unused("textual.command"),
    # 4 ms: asyncio can do without it, and libpq has its own.
    "ssl": None,
}


@contextmanager
def lean_imports() -> Iterator[None]:
    """Whoever imports one of those modules afterwards gets the real one."""
    left_out = _STAND_INS.keys() - sys.modules.keys()
    sys.modules.update({name: _STAND_INS[name] for name in left_out})
    gc.disable()  # importing makes many objects and no garbage
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        for name in left_out:
            del sys.modules[name]
