"""Every table of the catalog, wherever it is declared."""

import importlib
import pkgutil

from slowtui.store import catalog, questions, transfer
from slowtui.store.catalog.table import Table


def _declared_in(package):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            held = value.values() if isinstance(value, dict) else [value]
            yield from (table for table in held if isinstance(table, Table))


def _is_of_a_task(table):
    """A few are only places in the cache, with no rule for their rows."""
    return table.of_calls or table.rows_of is not iter


_PACKAGES = (catalog, questions, transfer)
DECLARED = [table for each in _PACKAGES for table in _declared_in(each) if _is_of_a_task(table)]
EVERY_TABLE = {*DECLARED, *(table.brief for table in DECLARED)}
