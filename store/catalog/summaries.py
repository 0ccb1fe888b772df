"""Summaries made from the catalog's rows, as full as was asked for."""

from collections.abc import Iterable, Sequence

from slowtui.store.catalog.catalog import Facts
from slowtui.store.catalog.fields import STORED_PATH
from slowtui.store.catalog.tables import Row
from slowtui.store.catalog.task_rows import TASK_TABLES, summary_from
from slowtui.store.derive.usage import UNKNOWN_MODEL, Subtotal, combine, totals_by_name
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.summary import Summary


def tables_for(needs: Iterable[str]) -> set[str]:
    """A need is the name of a table, or the path of a stored field."""
    tables = {"tasks", "by_task"}
    tables.update("fields" if STORED_PATH.fullmatch(need) else need for need in needs)
    return tables | {"by_model"} if "models" in tables else tables


def summary_of(facts: Facts, needs: frozenset[str]) -> Summary:
    rows = facts.rows
    own = {name: rows[name][0] for name in TASK_TABLES if name in needs or name == "tasks"}
    summary = summary_from(facts.key, facts.stamp, own, needs)
    if summary.format.has_usage:
        summary.totals = combine([Totals._make(row[2:]) for row in rows["by_task"]])
    if "models" in needs:
        summary.results = tuple(map(ModelResult._make, rows["models"]))
        summary.totals_by_model = _own_totals(rows["by_model"], summary.values["unread_calls"])
    if stored := {path: value for path, value in rows.get("fields", ()) if path in needs}:
        summary.values = {**summary.values, **stored}
    return summary


def subtotals_of(rows: Iterable[Row]) -> list[Subtotal]:
    return [Subtotal(row[0], bool(row[1]), Totals._make(row[2:])) for row in rows]


def _own_totals(rows: Sequence[Row], unread: int) -> dict[str, Totals]:
    """Each model's own calls. One that cannot be read may be any model's, so all lack it."""
    own = totals_by_name(subtotals_of(rows), "model")
    own.pop(UNKNOWN_MODEL, None)
    if not unread:
        return own
    lacking = Totals(calls=0, unreported=unread, unpriced=unread, untimed=unread)
    return {model: combine([totals, lacking]) for model, totals in own.items()}
