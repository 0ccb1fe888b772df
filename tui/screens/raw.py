"""What a model was sent and what it answered, literally; or the record as it is stored."""

from contextlib import suppress
from dataclasses import replace

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import finding, styles
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.raw_text import RawText
from slowtui.tui.kit.text import Part, joined
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.page import Page
from slowtui.tui.screens.common.sharing import json_text, offer_save


class RawScreen(Page):
    def __init__(self, host: Browser, route: routes.Raw) -> None:
        super().__init__(host)
        self._item = route.item
        self._exchange = route.item.exchange
        self._prompt, self._response = RawText(), RawText(side=True)
        self._record = RawText("Stored JSON")
        self._showing_record = not route.item.exchanges
        self._pretty: dict[int, str] = {}
        """Indented JSON, by the id of the stored text, while `m` is on."""
        exchanges = route.item.exchanges
        only_a_response = exchanges and exchanges[self._exchange].prompt is None
        self.active = self._response if route.in_response or only_a_response else self._prompt
        if route.phrase:
            finding.set_phrase(panes := self.arrange(), route.phrase)
            self.active = finding.step(panes, self.active, 1)

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        task = self.host.index.get(self._item.task) if self._item.task else None
        return [task.prompt_name if task else "", self._item.name, "raw"]

    def status(self) -> Part:
        exchanges = self._item.exchanges
        caution = "raw text may give it away" if self.host.store.blind else "", styles.WARNING
        if len(exchanges) < 2 or self._showing_record:
            return caution
        position = f"{self._exchange + 1} of {len(exchanges)}"
        return joined([caution, exchanges[self._exchange].label, position])

    def arrange(self) -> list[Pane]:
        if self._showing_record:
            self._record.show(self._record.text or json_text(self._item.stored))
            return [self._record]
        for pane, (name, text) in self._sides().items():
            pretty = self._pretty.get(id(text))
            pane.title = joined([name.capitalize(), ("pretty-printed" if pretty else "", "dim")])
            pane.placeholder = "Empty." if text == "" else "Not recorded. v shows the stored JSON."
            pane.show(pretty or text or "")
        return [self._prompt, self._response]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(Action.NEXT, "call")] if len(self._item.exchanges) > 1 else []
        hints += [(Action.COPY, "copy"), (Basic.FIND, "find")]
        if not self._showing_record:
            hints += [(Basic.NEXT_PANE, "pane"), (Action.FORMAT, "pretty")]
        return [
            *hints,
            (Action.WRAP, "wrap"),
            (Action.PAGER, "pager"),
            (Action.SAVE, "save"),
            (Action.VIEW, "exchange" if self._showing_record else "JSON"),
            (Basic.ZOOM, "zoom"),
            (Basic.BACK, "back"),
        ]

    def item(self) -> Item:
        item, (name, text) = self._item, self._current()
        place = item.place
        if place is not None:
            position = self._exchange if len(item.exchanges) > 1 else None
            record_id = place.record_id if place.tab is not Tab.CALLS else item.id
            place = Place(place.tab, record_id, position, Mode.RAW)
        return replace(item, noun=name, text=lambda: text, exchange=self._exchange, place=place)

    def do_raw(self) -> None:
        self._showing_record, self.active = not self._item.exchanges, self._prompt
        self._prompt.do_top()

    def do_view(self) -> None:
        self._showing_record = not (self._showing_record and self._item.exchanges)

    def do_wrap(self) -> None:
        wrapped = not self._prompt.wrapped
        for pane in (self._prompt, self._response, self._record):
            pane.set_wrapped(wrapped)
        self.host.say("" if wrapped else "Lines are not wrapped: h and l scroll sideways.")

    def do_format(self) -> None:
        if self._pretty or self._showing_record:
            self._pretty = {}
            return
        for _, text in self._sides().values():
            body = (text or "").strip().removeprefix("```json").removesuffix("```")
            with suppress(RefusedError):
                self._pretty[id(text)] = jsontext.pretty(jsontext.decode(body))
        if not self._pretty:
            self.host.say("Neither text is JSON, so both stay as they are.", styles.WARNING)

    def do_next(self) -> None:
        self._exchange = min(self._exchange + 1, max(len(self._item.exchanges) - 1, 0))
        self._pretty = {}

    def do_previous(self) -> None:
        self._exchange, self._pretty = max(self._exchange - 1, 0), {}

    def do_save(self) -> None:
        name, text = self._current()
        ending = "record.json" if self._showing_record else f"{name}.txt"
        item = self._item
        excerpt = item.stored if self._showing_record else text
        offer_save(self.host, f"{item.task_id[:8]}-{item.name[:40]}-{ending}", item.task, excerpt)

    def _sides(self) -> dict[RawText, tuple[str, str | None]]:
        exchange = self._item.exchanges[self._exchange]
        return {
            self._prompt: ("prompt", exchange.prompt),
            self._response: ("response", exchange.response),
        }

    def _current(self) -> tuple[str, str]:
        """The active pane's text as stored, however it is being shown."""
        if self._showing_record:
            return "stored JSON", self._record.text
        name, text = self._sides()[
            self._response if self.active is self._response else self._prompt
        ]
        return name, text or ""
