"""Tab 6: where time and money went."""

from dataclasses import replace
from functools import partial

from slowtui.store.base.jsontext import pretty
from slowtui.store.derive.usage import Call
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Drawing, sort_by, sorted_column, table
from slowtui.tui.kit.text import joined
from slowtui.tui.kit.view import Hint, Host
from slowtui.tui.render.calls import call_columns, call_details, subtotals, timeline_column
from slowtui.tui.screens.common.items import Item, answer_item
from slowtui.tui.screens.task.places import Place
from slowtui.tui.screens.task.tab import Reading, Tab

_GROUPINGS = ("stage", "agent", "model")
_ROOM_FOR_BOTH = 150


class CallsTab(Tab):
    name = "calls"

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host, reading)
        self._list = RowList[Call](
            identity=lambda call: (call.record_id, call.stage), weight=2, fitted=True
        )
        self._call = Document(weight=1)
        self._subtotals = Document(weight=3, fitted=True)
        self._by = _GROUPINGS[0]
        self._order, self._descending = "", True
        self._timeline = False
        self._sorted: tuple[object, list[Call]] = None, []

    def arrange(self) -> list[Pane]:
        insight, order = self.insight, (self._order, self._descending)
        if self._sorted[0] != (insight, order):
            value = call_columns()[self._order].order if self._order else None
            calls = sort_by(insight.calls, value, descending=order[1]) if value else insight.calls
            self._sorted = (insight, order), calls
        self._list.title = "Timeline" if self._timeline else "Calls"
        self._list.placeholder = self.why_empty("proposals", "No call has been saved.")
        self._list.show(self._sorted[1], self._draw, subject=order, version=self._timeline)
        if (call := self._list.selected) is None:
            return [self._list]
        self._call.title = joined([call.stage, call.agent])
        self._call.show(partial(call_details, call), subject=self._list.cursor, version=call)
        estimated = f"costs estimated from {insight.price_revision}", "dim"
        self._subtotals.title = joined([f"By {self._by}", estimated])
        lines = partial(subtotals, insight.calls, self._by)
        self._subtotals.show(lines, subject=self._by, version=insight)
        return [self._list, self._subtotals, self._call]

    def hints(self) -> list[Hint]:
        if not self.insight.calls:
            return super().hints()
        view = ("view", "counts" if self._timeline else "timeline")
        first = [("group", f"by {self._next_grouping}"), view, ("sort", "sort"), ("open", "record")]
        return [*first, ("raw", "raw"), ("zoom", "zoom"), ("copy", "copy"), ("next_pane", "pane")]

    def item(self) -> Item:
        if (call := self._list.selected) is None or not call.record_id:
            return super().item()
        item = answer_item(
            self.trace, self.trace.answer_by_id[call.record_id], lambda: pretty(call.as_json())
        )
        labels = [f"analysis: {exchange.label}" for exchange in item.exchanges]
        exchange = labels.index(call.stage) if call.stage in labels else 0
        return replace(
            item,
            noun="call",
            place=f"calls:{self.insight.calls.index(call) + 1}",
            exchange=exchange,
        )

    def go_to(self, place: Place) -> None:
        self.arrange()
        self._list.move(place.position or 0)

    def do_open(self) -> None:
        if (call := self._list.selected) and call.record_id:
            self.reading.follow(call.record_id)
        elif call:
            self.host.say("This record could not be read. ! shows why.")

    def do_view(self) -> None:
        self._timeline = not self._timeline

    def do_group(self) -> None:
        self._by = self._next_grouping

    def do_sort(self) -> None:
        def sort(name: str) -> None:
            self._descending = not self._descending if name == self._order else True
            self._order = name

        names = ["", *call_columns()]
        choices = [Choice(name or "order of the run", partial(sort, name)) for name in names]
        self.host.choose("Sort by", choices, names.index(self._order))

    @property
    def _next_grouping(self) -> str:
        return _GROUPINGS[(_GROUPINGS.index(self._by) + 1) % len(_GROUPINGS)]

    def _draw(self, width: int) -> Drawing[Call]:
        columns, calls = call_columns(), self.insight.calls
        if self._order:
            columns[self._order] = sorted_column(columns[self._order], self._descending)
        if self._timeline:
            shown = [columns[name] for name in ("stage", "agent", "start", "time")]
            shown[2] = replace(shown[2], optional=0)
            return table(
                [*shown, timeline_column(calls, max(width - 58, width // 2 - 4))], calls, width
            )
        timeline = [timeline_column(calls, width - 132)] if width >= _ROOM_FOR_BOTH else []
        return table([*columns.values(), *timeline], calls, width)
