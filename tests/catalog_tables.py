"""Every table of the catalog, wherever it is declared."""

import importlib
import pkgutil

from slowtui.store import catalog, questions
from slowtui.store.catalog.table import Table


def _declared_in(package):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            held = value.values() if isinstance(value, dict) else [value]
            yield from (table for table in held if isinstance(table, Table))


DECLARED = [t for t in (*_declared_in(catalog), *_declared_in(questions)) if t.name != "_files"]
EVERY_TABLE = {*DECLARED, *(table.brief for table in DECLARED)}
