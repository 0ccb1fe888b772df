"""The rows of the index: the live summaries, sorted and filtered only when something changed."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from slowtui.store.base.threads import in_thread
from slowtui.store.catalog.fields import FIELDS, Field, find_field, sort_value
from slowtui.store.catalog.filters import Filter, FilterError
from slowtui.store.catalog.outliers import Outlier, outliers_in, repeats
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, Drawing, sort_by, sorted_column, table
from slowtui.tui.render.index import task_columns, with_room_for_names
from slowtui.tui.screens.common.page import Browser

_REST_FACTOR = 8  # rest this many times as long as the last survey took, to leave time for keys
_REST_FACTOR_WHILE_READING = 30
_SURVEYED_AT_ONCE = 500  # tasks, which take about 2 ms
_MOST_REPEATS_ASKED = 20
_A_FEW_NEW_TASKS = 100  # with more still to read, outliers are not worth looking for yet
_NAMES = ("prompt", "label", "source", "model", "winner")
_NARROWEST_NAME = 10
_LARGEST_FIRST = ("created", "council", "problems")


class _Survey(NamedTuple):
    """What takes a pass over all the tasks."""

    tasks: list[Summary]
    repeats: dict[tuple[str, str], list[Summary]]
    outliers: dict[str, Outlier]
    columns: dict[str, Column[Summary]]
    troubled: int
    rated: int
    seconds: float


class IndexRows:
    def __init__(self, host: Browser, only: Sequence[Summary] | None) -> None:
        self.shown: list[Summary] = []
        self.all: list[Summary] = []
        """Newest first, whatever the filter."""
        self.extra = list(filter(host.store.shows, host.config.columns))
        """The columns that the user has asked for, in config.toml or since."""
        self._configured = [field.name for field in self.extra]
        self.columns = task_columns((), self.extra)
        self.filter = Filter()
        self.troubled = self.rated = 0
        self.order, self.descending = FIELDS["created"], True
        self.complete = False
        """Whether the rows have caught up with the whole listing."""
        self.outliers: dict[str, Outlier] = {}
        """The outliers, by task id."""
        self.only = only
        """The tasks to list, if not all."""
        self._host = host
        self._repeats: dict[tuple[str, str], list[Summary]] = {}
        self._sorted: list[Summary] = []
        self._seen: tuple[int, bool] | None = None
        self._passing: dict[tuple[tuple[bool, str], ...], set[int]] = {}
        self._surveying = False
        self._not_before = 0.0
        for field in self.extra:
            host.index.want(field.needs)

    def refresh(self) -> None:
        """Many tasks are surveyed in a thread, and the rows stay as they are until it is done."""
        index = self._host.index
        state = index.revision, index.listed
        if self._seen == state or self._surveying:
            return
        if (rest := self._not_before - time.monotonic()) > 0:
            self._host.redraw(rest)
        elif self._seen is None or len(self.only or range(index.found)) <= _SURVEYED_AT_ONCE:
            self._take(self._survey(), state)
        else:
            self._surveying = True
            self._host.spawn(self, "survey", partial(self._survey_in_a_thread, state))

    def with_unread_repeats(self, tasks: Sequence[Summary]) -> list[Summary]:
        """A server's tasks are read only on demand, and it takes its repeats to mark an outlier."""
        if not any(self._host.index.servers):
            return list(tasks)
        keys = dict.fromkeys((task.prompt_key, task.configuration_key) for task in tasks)
        cells = (self._repeats.get(key, []) for key in keys)
        others = (task for cell in cells if len(cell) <= _MOST_REPEATS_ASKED for task in cell)
        return [*tasks, *(task for task in others if not task.filled)]

    def set_filter(self, text: str) -> None:
        """Raises FilterError, and then changes nothing."""
        parsed = self._host.config.parse_filter(text)
        for field in parsed.fields:
            if not self._host.store.shows(field):
                raise FilterError(f"Blind mode hides {field.name}")
        if self.complete:
            parsed.require_known_keys(self.all)
        self.filter = parsed
        for field in parsed.fields:
            self._host.index.want(field.needs)
        self._apply_filter()

    def field_of(self, name: str) -> Field | None:
        """That of a column. One that is a filter cannot be found by its name alone."""
        return next((field for field in self.extra if field.name == name), None) or find_field(name)

    def sort(self, order: Field) -> None:
        """Sorting by the same column again reverses it."""
        if order.name == self.order.name:
            self.descending = not self.descending
        else:
            self.descending = order.units is not None or order.name in _LARGEST_FIRST
        self.order = order
        self._host.index.want(order.needs)
        self._apply_order()

    def shuffle(self) -> None:
        """Back to the order of the listing, which blind mode has shuffled."""
        self.order, self.descending = FIELDS["created"], True
        self._apply_order()

    def toggle_column(self, field: Field) -> None:
        others = [other for other in self.extra if other.name != field.name]
        self.extra = others if len(others) < len(self.extra) else [*others, field]
        self._host.index.want(field.needs)
        self.columns = task_columns(self.all, self.extra, self.outliers)

    def drawing(
        self,
        marked: Collection[TaskRef],
        other_columns: bool,
        sort: Callable[[Field], None],
        width: int,
    ) -> Drawing[Summary]:
        """`other_columns` shows the usual columns, in place of those of config.toml."""
        shown = with_room_for_names(self.columns, width)
        if self._configured and not other_columns:
            shown = self._as_configured(shown)
        for name, column in shown.items():
            if sortable := self.field_of(name):
                shown[name] = replace(column, on_sort=partial(sort, sortable))
        if self.order.name in shown:
            shown[self.order.name] = sorted_column(shown[self.order.name], self.descending)
        mark = Column[Summary](
            "", lambda t: ("◆" if t.ref in marked else "", styles.ACCENT), stays=True, width=1
        )
        first = [mark] if marked else []
        return table([*first, *shown.values()], (), width)

    async def _survey_in_a_thread(self, state: tuple[int, bool]) -> None:
        extra = self.extra
        survey = await in_thread(self._survey)
        self._surveying = False
        if extra is self.extra:
            self._take(survey, state)

    def _survey(self) -> _Survey:
        index, started = self._host.index, time.thread_time()
        tasks = index.current(self.only)
        is_too_soon = index.unfilled > _A_FEW_NEW_TASKS
        cells = {} if self._host.store.is_blind or is_too_soon else repeats(tasks)
        outliers = outliers_in(cells.values())
        return _Survey(
            tasks,
            cells,
            outliers,
            task_columns(tasks, self.extra, outliers),
            troubled=sum(task.has_problems for task in tasks),
            rated=sum(task.review.rating is not None for task in tasks),
            seconds=time.thread_time() - started,
        )

    def _take(self, survey: _Survey, state: tuple[int, bool]) -> None:
        index = self._host.index
        self._seen, self.complete = state, state[1]
        self.all, self._repeats, self.outliers = survey.tasks, survey.repeats, survey.outliers
        self.columns, self.troubled, self.rated = survey.columns, survey.troubled, survey.rated
        self._passing.clear()
        self._apply_order()
        factor = _REST_FACTOR_WHILE_READING if index.listed and index.unfilled else _REST_FACTOR
        self._not_before = time.monotonic() + min(factor * survey.seconds, 2)

    def _as_configured(self, columns: dict[str, Column[Summary]]) -> dict[str, Column[Summary]]:
        """Names shrink, and then the last give way. No setting hides a warning, or the order."""
        unasked = [] if self.order.name == "created" else [self.order.name]
        names = [*(field.name for field in self.extra), *unasked, "outlier", "problems"]
        kept = {name: columns[name] for name in names if name in columns}
        for position, name in enumerate(self._configured):
            if column := kept.get(name):
                least = _NARROWEST_NAME if name in _NAMES else column.min_width
                stays = column.stays or position == 0
                kept[name] = replace(
                    column, min_width=least, priority=min(position, 1), stays=stays
                )
        return kept

    def _apply_order(self) -> None:
        self._sorted = self.all
        if (self.order.name, self.descending) != ("created", True):
            value = partial(sort_value, self.order)
            self._sorted = sort_by(self.all, value, descending=self.descending)
        self._apply_filter()

    def _apply_filter(self) -> None:
        """As a filter is typed one clause changes, so what passed the others is remembered."""
        known, self._passing = self._passing, {}
        self.shown = list(self._sorted)
        for clause, terms in zip(self.filter.clauses, self.filter.parts, strict=True):
            words = tuple((is_negated, term.text) for is_negated, term in terms)
            if words not in known:
                known[words] = set(map(id, Filter(clauses=[clause]).apply(self.all)))
            passing = self._passing[words] = known[words]
            self.shown = [task for task in self.shown if id(task) in passing]
