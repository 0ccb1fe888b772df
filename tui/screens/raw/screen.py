"""What a model was sent and what it answered; or the record as it is stored."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import chain

from slowtui.store.base.text import plural
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.exchanges import RunExchange, counterpart, exchanges_of
from slowtui.store.derive.prompts.quotes import PromptQuotes, find_quoted
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.store.model.records import Exchange
from slowtui.store.model.summary import TaskRef
from slowtui.store.output import units
from slowtui.tui import routes
from slowtui.tui.items import Item, reply_item
from slowtui.tui.keys import Action
from slowtui.tui.kit import finding, styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, Move
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, Part, facts, joined
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.exchanges import absences
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.sharing import json_text, offer_save
from slowtui.tui.screens.common.tasks import neighbour
from slowtui.tui.screens.raw.side import Form, ParsedText, Side

_FIRST_FRAME_SECONDS = 0.01
_PREPARED_AT_ONCE = 20_000  # characters; a longer text is first drawn without its colours


class RawScreen(Page):
    def __init__(self, host: Browser, route: routes.Raw) -> None:
        super().__init__(host)
        self._prompt, self._response = Side("raw prompt"), Side("response", on_the_right=True)
        self._record = Side("stored JSON")
        self._absent = Document("Available, but lacking in this raw prompt", fitted=True)
        self._showing_record = not route.item.exchanges
        self._form, self._folded, self._loading = Form.STORED, False, False
        self._formatting = False
        self._nearby: dict[RunExchange, list[ParsedText]] = {}
        """The texts of this exchange and of those beside it, which are prepared ahead."""
        self.active = self._response.text if route.in_response else self._prompt.text
        self._show(route.item)
        if route.phrase:
            finding.open_at(self, route.phrase)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        if self._form is Form.MARKDOWN:
            self.arrange()  # a key that scrolls is meant for the Markdown, once that is there
        if self._loading or self._formatting:
            return False
        if action not in (Action.FOLD, Action.FORMAT):
            return True
        self._prepare_if_quick()
        return all(side.parsed.ready for side in self._sides)

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        task = self.host.index.get(self._item.task) if self._item.task else None
        return [task.prompt_name if task else "", self._item.name, "raw"]

    def status(self) -> Part:
        caution = "raw text may give it away" if self.host.store.is_blind else "", styles.WARNING
        if (current := self._current) is None:
            return caution
        marked = "● marked" if current.key in self._marked_keys else ""
        label = current.exchange.label if len(current.reply.exchanges) > 1 else ""
        number = f"{self._all.index(current) + 1} of {len(self._all)}"
        task = current.run.task_id[:8]
        return joined([caution, (marked, styles.ACCENT), label, number, (task, "dim")])

    def arrange(self) -> list[Pane]:
        if self._showing_record and self._form is Form.MARKDOWN:
            self._form = Form.JSON
        panes = []
        for side in self._sides:
            panes.append(side.pane(self._form, folded=self._folded))
            if side.owns(self.active):
                self.active = panes[-1]
        if not self._formatting and any(side.is_formatting for side in self._sides):
            self._formatting = True
            self.host.spawn(self, "format", self._format)
        quoted = self._prompt.parsed.quoted
        if not self._showing_record and quoted.lacking:
            self._absent.show(partial(facts, absences(quoted)), subject=self._prompt.parsed)
            panes.append(self._absent)
        return panes

    def hints(self) -> list[Hint]:
        hints: list[Hint] = []
        if self._prompt.parsed.quoted.quotes and not self._showing_record:
            hints.append((Action.FOLD, "unfold" if self._folded else "fold"))
            if self._folded and self._form is not Form.MARKDOWN:
                hints.append((Basic.OPEN, "open"))
        if self._all:
            hints.append((Action.NEXT, "exchange"))
        hints.append((Action.FORMAT, "format"))
        if self._current:
            others = self._marked_keys - {self._current.key}
            hints.append((Action.DIFF, "compare") if others else (Action.MARK, "mark"))
        hints += [(Action.COPY, "copy"), (Basic.FIND, "find")]
        if not self._showing_record:
            hints.append((Basic.NEXT_PANE, "pane"))
        return [
            *hints,
            (Action.NEXT_TASK, "next task"),
            (Action.WRAP, "wrap"),
            (Action.PAGER, "pager"),
            (Action.SAVE, "save"),
            (Action.VIEW, "exchange" if self._showing_record else "JSON"),
            (Basic.ZOOM, "zoom"),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        return {
            "▸ ▾": "An earlier proposal within the raw prompt, folded to one line or unfolded",
            "3 of 23": "In the header: which of the task's exchanges this is",
            "● marked": "It is one of the two exchanges to compare",
        }

    def item(self) -> Item:
        """Its text is the active side's as stored, however that is being shown."""
        item, side = self._item, self._active_side
        if (place := item.place) is not None:
            position = item.exchange if len(item.exchanges) > 1 else None
            record_id = place.record_id if place.tab is not Tab.CALLS else item.id
            place = Place(place.tab, record_id, position, Mode.RAW)
        text = side.parsed.text
        return replace(item, noun=side.name, text=lambda: text, place=place)

    def do_raw(self) -> None:
        self._showing_record, self.active = not self._item.exchanges, self._prompt.text
        self._prompt.text.do_top()

    def do_view(self) -> None:
        self._showing_record = not (self._showing_record and self._item.exchanges)
        self._read_sides()

    def do_wrap(self) -> None:
        wrapped = not self._prompt.text.wrapped
        for side in (self._prompt, self._response, self._record):
            side.text.set_wrapped(wrapped)
        if self._form is Form.MARKDOWN:
            self._form = Form.JSON
        left, right = map(self.host.keymap.key, (Move.LEFT, Move.RIGHT))
        self.host.say(
            "" if wrapped else f"Lines are not wrapped: {left} and {right} scroll sideways."
        )

    def do_format(self) -> None:
        """Where there is no JSON, that form is passed over."""
        has_json = any(side.parsed.json for side in self._sides)
        if self._form is Form.STORED:
            self._form = Form.JSON if has_json else Form.MARKDOWN
        elif self._form is Form.JSON and not self._showing_record:
            self._form = Form.MARKDOWN
        else:
            self._form = Form.STORED
        self._read_sides()

    def do_fold(self) -> None:
        quotes = () if self._showing_record else self._prompt.parsed.quoted.quotes
        self._folded = bool(quotes) and not self._folded
        if self._folded:
            size = sum(quote.end - quote.start for quote in quotes)
            share = size / len(self._prompt.parsed.text)
            self.host.say(
                f"Folded {plural(len(quotes), 'proposal')}: "
                f"{units.percent(share)} of the raw prompt."
            )
        elif not quotes:
            self.host.say("No earlier proposal was found here, so there is nothing to fold.")

    def do_open(self) -> None:
        if self._form is Form.MARKDOWN and self._folded:
            self._form = Form.JSON
        elif self._showing_record or not self._prompt.text.toggle_fold():
            fold = self.host.keymap.key(Action.FOLD)
            self.host.say(f"No fold is in sight. {fold} folds the proposals in a raw prompt.")

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    def do_next_task(self) -> None:
        self._turn_task(1)

    def do_previous_task(self) -> None:
        self._turn_task(-1)

    def do_mark(self) -> None:
        marked, key = self.host.marked_exchanges, self.host.keymap.key
        if (current := self._current) is None:
            self.host.say("This is no model's exchange, so it cannot be marked.")
        elif current.key in self._marked_keys:
            marked[:] = [other for other in marked if other.key != current.key]
        else:
            marked[:] = [*marked[-1:], current]
            where = f"with {marked[0].name}" if len(marked) > 1 else "with the exchange you are on"
            self.host.say(f"Marked. {key(Action.DIFF)} compares it {where}.")

    def do_diff(self) -> None:
        pair = list(self.host.marked_exchanges)
        if len(pair) == 1 and self._current and self._current.key != pair[0].key:
            pair.append(self._current)
        if len(pair) == 2:
            self.host.marked_exchanges.clear()
            self.host.go(routes.CompareExchanges(*pair))
        else:
            mark, diff = map(self.host.keymap.key, (Action.MARK, Action.DIFF))
            self.host.say(f"Mark one exchange with {mark}, go to another, and press {diff}.")

    def do_save(self) -> None:
        side, item = self._active_side, self._item
        ending = "record.json" if self._showing_record else f"{side.name.removeprefix('raw ')}.txt"
        excerpt = item.stored if self._showing_record else side.parsed.text
        offer_save(self.host, f"{item.task_id[:8]}-{item.name[:40]}-{ending}", item.task, excerpt)

    @property
    def _sides(self) -> list[Side]:
        return [self._record] if self._showing_record else [self._prompt, self._response]

    @property
    def _active_side(self) -> Side:
        return next((side for side in self._sides if side.owns(self.active)), self._sides[0])

    @property
    def _marked_keys(self) -> set[tuple[str, str, int]]:
        return {marked.key for marked in self.host.marked_exchanges}

    def _show(self, item: Item) -> None:
        self._item = item
        self._all = exchanges_of(item.run) if item.run else []
        exchange = item.exchanges[item.exchange] if item.exchanges else None
        self._current = next((each for each in self._all if each.exchange is exchange), None)
        if self._current is None and item.run and item.id == item.run.outcome.id:
            winners = (each for each in self._all if each.reply is each.run.winner)
            self._current = next(winners, None) if item.run.outcome.kind == "selected" else None
        number = self._all.index(self._current) if self._current else -2
        self._nearby = {
            each: self._nearby.get(each) or _parsed(each.exchange, partial(find_quoted, each))
            for each in self._all[max(number - 1, 0) : number + 2]
        }
        if exchange is not None:
            if self._current and self._current.exchange is exchange:
                texts = self._nearby[self._current]
            else:
                quoted = partial(find_quoted, self._current) if self._current else PromptQuotes
                texts = _parsed(exchange, quoted)
            self._prompt.parsed, self._response.parsed = texts
            hint = f"Not recorded. {self.host.keymap.key(Action.VIEW)} shows the stored JSON."
            self._prompt.text.placeholder = hint if exchange.prompt is None else "Empty."
            self._response.text.placeholder = hint if exchange.response is None else "Empty."
            if exchange.prompt is None:
                self.active = self._response.text
        self._record.parsed = ParsedText("")
        self._read_sides()

    def _read_sides(self) -> None:
        """Those in sight. The record's JSON is written only when it is looked at."""
        if self._showing_record and not self._record.parsed.text:
            self._record.parsed = ParsedText(json_text(self._item.stored))
        is_short = sum(len(side.parsed.text) for side in self._sides) <= _PREPARED_AT_ONCE
        if is_short or self._folded or self._form is not Form.STORED:
            self._prepare_if_quick()
        self.host.spawn(self, "prepare", self._prepare)

    def _prepare_if_quick(self) -> None:
        for side in self._sides:
            side.parsed.prepare_if_quick(indent=self._form is not Form.STORED)

    async def _prepare(self) -> None:
        await asyncio.sleep(_FIRST_FRAME_SECONDS)
        for side in self._sides:
            await in_thread(side.parsed.prepare, indent=self._form is not Form.STORED)
        self.host.redraw()
        as_markdown = self._form is Form.MARKDOWN and not self._folded
        for parsed in chain(*reversed(self._nearby.values())):
            await in_thread(parsed.prepare_ahead, as_markdown=as_markdown)

    async def _format(self) -> None:
        await asyncio.sleep(_FIRST_FRAME_SECONDS)
        for side in self._sides:
            if side.is_formatting:
                await in_thread(side.format)
        self._formatting = False

    def _go_to(self, task: TaskRef, to: RunExchange) -> None:
        item = reply_item(task, to.run.task_id, to.reply)
        self._show(replace(item, exchange=to.number, run=to.run, siblings=self._item.siblings))

    def _turn(self, direction: int) -> None:
        number = (self._all.index(self._current) if self._current else -1) + direction
        if self._item.task and 0 <= number < len(self._all):
            self._go_to(self._item.task, self._all[number])
        else:
            self.host.say(f"This task has no {'later' if direction > 0 else 'earlier'} exchange.")

    def _turn_task(self, direction: int) -> None:
        if self._item.task and self._current:
            self._loading = True
            self.host.spawn(
                self, "task", partial(self._load, self._item.task, self._current, direction)
            )
        else:
            self.host.say("This is no model's exchange, so the next task has none like it.")

    async def _load(self, task: TaskRef, current: RunExchange, direction: int) -> None:
        """A task that has no exchange at all is passed over."""
        host = self.host
        try:
            while ref := neighbour(host, self._item.siblings, task, direction):
                run = (await host.store.examine(ref)).run
                if found := counterpart(current, run):
                    self._go_to(ref, found)
                    if found.name != current.name:
                        host.say(f"This task has no {current.name}.", styles.WARNING)
                    return
                task = ref
        finally:
            self._loading = False


def _parsed(exchange: Exchange, quoted: Callable[[], PromptQuotes]) -> list[ParsedText]:
    return [ParsedText(exchange.prompt or "", quoted), ParsedText(exchange.response or "")]
