"""`says:` in blind mode. It is answered from the blinded texts, so it finds no model's name."""

from slowtui.store.catalog.filters import BLIND
from slowtui.store.catalog.says import Said, answer, said_in
from slowtui.store.catalog.table import Rows, Table
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.privacy.blind_run import blind_run


def _said_blind(run: Run) -> list[Said]:
    return said_in(blind_run(run))


SAID_BLIND = Table("said_blind", Said, _said_blind, reads_steps=True, effort=3)


def add_blind_answers(task: Summary, rows: Rows) -> None:
    asked = (need for need in task.filled if need.startswith(BLIND))
    task.values = {**task.values, **{need: answer(need, rows[SAID_BLIND]) for need in asked}}
