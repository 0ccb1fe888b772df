"""A table with the same models down the side and along the top."""

from collections.abc import Mapping, Sequence

from slowtui.store.base.jsontext import Json
from slowtui.store.model.summary import Summary
from slowtui.store.output.sheet import Cell, Column, Grid, Row
from slowtui.store.questions import cells


def matrix(
    name: str,
    title: str,
    side: str,
    found: Mapping[tuple[str, str], tuple[Cell, Json]],
    keys: Sequence[str],
    tasks: Sequence[Summary],
    note: str,
) -> Grid:
    """`found` has a cell and a record by row and column. Columns go by their model's number."""
    models = sorted({model for pair in found for model in pair})
    rows = []
    for number, model in enumerate(models, 1):
        own = {other: found[model, other] for other in models if (model, other) in found}
        shown = [own[other][0] if other in own else cells.UNKNOWN for other in models]
        shown[number - 1] = shown[number - 1]._replace(tone="strong" if model in own else "quiet")
        rows.append(
            Row(
                model,
                [cells.figure(number, tone="quiet"), cells.name(model), *shown],
                [task for task in tasks if model in (task.models or ())],
                [record for _, record in own.values()],
            )
        )
    numbers = [Column(str(number), priority=number) for number in range(1, len(models) + 1)]
    columns = [Column(""), Column(side, is_name=True), *numbers]
    return Grid(name, title, columns, rows, keys, note=note, is_matrix=True)
