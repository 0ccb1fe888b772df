"""Summaries made from the catalog's rows, as full as was asked for."""

from collections.abc import Iterable, Sequence
from typing import Any

from slowtui.store.catalog.catalog import TaskRows
from slowtui.store.catalog.filters import SAYS, about_texts
from slowtui.store.catalog.table import Row, Table
from slowtui.store.catalog.tables import FIELDS, SUBTOTALS
from slowtui.store.catalog.task_rows import TASK_TABLES, summary_from
from slowtui.store.derive.tally import model_results
from slowtui.store.derive.usage import UNKNOWN_MODEL, Subtotal, combine, totals_by_name
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary

_MODELS = Table("models", ModelResult, model_results, Depth.USAGE)
_NEEDED: dict[str, list[Table[Any]]] = {name: [table] for name, table in TASK_TABLES.items()}
_NEEDED["models"] = [_MODELS, SUBTOTALS["model"]]


def tables_for(needs: Iterable[str]) -> set[Table[Any]]:
    """A need is the name of a table of fields, or "models", a stored path, or a `says:` term."""
    others, tables = {"tasks", *needs}, {SUBTOTALS["task"]}
    if asked := about_texts(others):
        from slowtui.store.catalog.says import SAID  # few questions need to wait for `regex`

        tables.add(SAID)
    return tables.union(*(_NEEDED.get(need, [FIELDS]) for need in others.difference(asked)))


def summary_of(task: TaskRows, needs: frozenset[str]) -> Summary:
    rows = task.rows
    own = {name: rows[t][0] for name, t in TASK_TABLES.items() if name in needs or name == "tasks"}
    summary = summary_from(task.key, task.stamp, own, needs)
    if summary.format.has_usage:
        summary.totals = combine([Totals._make(row[2:]) for row in rows[SUBTOTALS["task"]]])
    if "models" in needs:
        summary.results = tuple(rows[_MODELS])
        unread = summary.values["unread_calls"]
        summary.totals_by_model = _own_totals(rows[SUBTOTALS["model"]], unread)
    if stored := {row.path: row.value for row in rows.get(FIELDS, ()) if row.path in needs}:
        summary.values = {**summary.values, **stored}
    if asked := [need for need in needs if need.startswith(SAYS)]:
        from slowtui.store.catalog.says import SAID, answer

        answers = {need: answer(need, rows[SAID]) for need in asked}
        summary.values = {**summary.values, **answers}
    return summary


def subtotals_of(rows: Iterable[Row]) -> list[Subtotal]:
    """From the rows of one of the tables `SUBTOTALS`."""
    return [Subtotal(row[0], bool(row[1]), Totals._make(row[2:])) for row in rows]


def _own_totals(rows: Sequence[Row], unread: int) -> dict[str, Totals]:
    """Each model's own calls. One that cannot be read may be any model's, so all lack it."""
    own = totals_by_name(subtotals_of(rows), "model")
    own.pop(UNKNOWN_MODEL, None)
    if not unread:
        return own
    lacking = Totals(calls=0, unreported=unread, unpriced=unread, untimed=unread)
    return {model: combine([totals, lacking]) for model, totals in own.items()}
