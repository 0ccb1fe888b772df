"""The Calls tab: where time and money went."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.base.jsontext import pretty
from slowtui.store.derive.usage import CALL_COLUMNS, PricedCall, subtotals, timeline
from slowtui.store.model.columns import as_json
from slowtui.store.model.head import Format
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.records import Exchange
from slowtui.store.output import units
from slowtui.store.views.usage import call_blocks, subtotal_blocks
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Column, Drawing, Sorting, measured, sort_by, sorted_column, table
from slowtui.tui.kit.text import Legend, Part, joined, line
from slowtui.tui.kit.view import Choice, Hint
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.calls import CALLS_LEGEND, call_columns, caller
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView

_GROUPINGS = ("stage", "agent", "model")
_ROOM_FOR_BOTH = 150
_TALL = 44  # rows, at which the subtotals and the call are whole with a smaller share
_SHORTEST_TIMELINE = 20


class CallsTab(TabView):
    tab, title = Tab.CALLS, "Calls"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._list = RowList[PricedCall](
            identity=lambda call: (call.record_id, call.stage, call.number), fitted=True
        )
        self._call = Document(weight=1)
        self._subtotals = Document(weight=3, fitted=True)
        self._by = _GROUPINGS[0]
        self._sorting = Sorting("")
        self._timeline = False
        self._sorted: list[PricedCall] = []
        self._sorted_for: object = None

    @staticmethod
    def suits(format_: Format) -> bool:
        return format_.has_usage

    def arrange(self) -> list[Pane]:
        examined = self.examined
        if self._sorted_for != (examined, self._sorting):
            self._sorted = self._in_order(examined.calls)
            self._sorted_for = examined, self._sorting
        self._list.weight = 4 if self.host.rows >= _TALL else 2
        self._list.title = "Timeline" if self._timeline else "Calls"
        self._list.placeholder = self.why_empty("proposals")
        self._list.show(self._sorted, self._draw, subject=self._sorting, version=self._timeline)
        if (call := self._list.selected) is None:
            return [self._list]
        self._call.title = joined([call.stage, call.caller])
        self._call.show(partial(self._call_lines, call), subject=self._list.cursor, version=call)
        estimated = f"costs estimated from {examined.price_revision}", "dim"
        self._subtotals.title = joined([f"By {self._by}", estimated])
        self._subtotals.show(self._subtotal_lines, subject=self._by, version=examined)
        return [self._list, self._subtotals, self._call]

    def hints(self) -> list[Hint]:
        if not self.examined.calls:
            return super().hints()
        view = (Action.VIEW, "counts" if self._timeline else "timeline")
        first = [
            (Action.GROUP, f"by {self._next_grouping}"),
            view,
            (Action.SORT, "sort"),
            (Basic.OPEN, "record"),
        ]
        return [
            *first,
            (Action.RAW, "raw"),
            (Basic.ZOOM, "zoom"),
            (Action.COPY, "copy"),
            (Basic.NEXT_PANE, "pane"),
        ]

    def legend(self) -> Legend:
        return CALLS_LEGEND | {
            "━━━": "When the call ran, from the task's first start to its last finish",
            "■■■···": "A share of the whole cost",
        }

    def item(self) -> Item:
        if (call := self._list.selected) is None or not call.record_id:
            return super().item()
        reply = self.run.reply_by_id[call.record_id]
        item = self.item_of(reply, lambda: pretty(as_json(CALL_COLUMNS, call)))
        item = replace(item, noun="call", place=Place(self.tab, position=call.number))
        exchange = self.run.exchange_of(self.run.calls[call.number])
        return (
            replace(item, exchanges=[Exchange()])
            if exchange is None
            else replace(item, exchange=exchange)
        )

    def go_to(self, place: Place) -> None:
        self.arrange()
        self._list.move(place.position or 0)

    def do_open(self) -> None:
        if (call := self._list.selected) and call.record_id:
            self.task.follow(self.run.reply_by_id[call.record_id].place)
        elif call:
            key = self.host.keymap.key(Action.PROBLEMS)
            self.host.say(f"This record could not be read. {key} shows why.")

    def do_view(self) -> None:
        self._timeline = not self._timeline

    def do_group(self) -> None:
        self._by = self._next_grouping

    def do_sort(self) -> None:
        names = ["", *call_columns()]
        choices = [Choice(name or "order of the task", partial(self._sort, name)) for name in names]
        self.host.choose("Sort by", choices, names.index(self._sorting.column))

    @property
    def _next_grouping(self) -> str:
        return _GROUPINGS[(_GROUPINGS.index(self._by) + 1) % len(_GROUPINGS)]

    def _sort(self, name: str) -> None:
        self._sorting = self._sorting.after_choosing(name)

    def _in_order(self, calls: list[PricedCall]) -> list[PricedCall]:
        name, descending = self._sorting
        value = call_columns()[name].order if name else None
        return sort_by(calls, value, descending=descending) if value else calls

    def _call_lines(self, call: PricedCall, width: int) -> Iterator[Text]:
        return draw(call_blocks(self.run, call, self.host.store.prices), width)

    def _subtotal_lines(self, width: int) -> Iterator[Text]:
        calls = self.examined.calls
        blocks = subtotal_blocks(
            subtotals(calls, self._by),
            self._by,
            whole=subtotals(calls, "task"),
            with_shares=width >= _ROOM_FOR_BOTH,
        )
        return draw(blocks, width)

    def _draw(self, width: int) -> Drawing[PricedCall]:
        calls = self.examined.calls
        columns = {
            name: replace(column, on_sort=partial(self._sort, name))
            for name, column in call_columns().items()
        }
        if sorted_by := self._sorting.column:
            columns[sorted_by] = sorted_column(columns[sorted_by], self._sorting.descending)
        if self._timeline:
            columns["start"] = replace(columns["start"], priority=0)
            shown = [columns[name] for name in ("stage", "agent", "start", "time")]
            return _with_timeline(shown, calls, width)
        if width >= _ROOM_FOR_BOTH:
            return _with_timeline(list(columns.values()), calls, width)
        return table(list(columns.values()), calls, width)


def _with_timeline(
    columns: list[Column[PricedCall]], calls: Sequence[PricedCall], width: int
) -> Drawing[PricedCall]:
    """The timeline takes the room that the other columns leave."""
    taken = sum(size + 2 for _, size in measured(columns, calls))
    length = max(width - taken, _SHORTEST_TIMELINE)
    return table([*columns, _timeline_column(calls, length)], calls, width)


def _timeline_column(calls: Sequence[PricedCall], length: int) -> Column[PricedCall]:
    intervals = timeline(calls)
    end = max((finish for _, finish in intervals.values()), default=0)

    def cell(call: PricedCall) -> Part:
        if call.number not in intervals:
            return "not timed", "dim"
        first, last = (
            int(seconds / (end or 1) * (length - 1)) for seconds in intervals[call.number]
        )
        return line(" " * first, ("━" * max(last - first, 1), caller(call)[1] or "dim"))

    scale = f" {units.duration(end if intervals else None)}"
    return Column(f"0 {scale:─>{max(length - 2, 0)}}", cell, width=length)


VIEWS = [CallsTab]
