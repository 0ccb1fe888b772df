"""What the screens may ask of the app, beyond what the toolkit asks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.live_index import LiveIndex
from slowtui.tui.config import Config
from slowtui.tui.kit.view import Host
from slowtui.tui.routes import Route

if TYPE_CHECKING:
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.model.records import Proposal


class Browser(Host, Protocol):
    config: Config
    index: LiveIndex
    marked_proposals: list[Proposal]
    marked_exchanges: list[RunExchange]

    @property
    def store(self) -> AsyncStore: ...

    def go(self, route: Route) -> None: ...

    def write_escape(self, sequence: str) -> None: ...

    def open_pager(self, text: str) -> None: ...

    def edit(self, text: str, suffix: str) -> str: ...
