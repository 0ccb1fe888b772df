"""Taking the item under the cursor away: to the clipboard, the pager or a file."""

import os
import re
import shlex
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from slowtui.store.base.errors import ExistsError, HiddenRowsError
from slowtui.store.base.jsontext import escape_surrogates, pretty
from slowtui.store.base.text import encodable, plural
from slowtui.store.base.threads import in_thread
from slowtui.store.model.summary import TaskRef
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.view import Choice
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.terminal import clipboard

_SHOWN_IN_FULL = 160  # characters, which the user can then select by hand
_NOTICES_IN_FULL = 140  # characters, of the three lines that a message has
_FORMATS = (
    ("b", "bundle", "Bundle", "a folder that slowtui opens", ""),
    ("h", "html", "HTML page", "for any browser, and to print", ".html"),
    ("m", "md", "Markdown report", "to read, with the graph", ".md"),
    ("g", "mermaid", "Mermaid graph", "of the plan", ".mmd"),
)
_REPORTS = ("html", "md")


class Sharing:
    """The keys that show an item raw, copy it, or open it in the pager."""

    def __init__(self, host: Browser, item: Item) -> None:
        self._host, self._item = host, item

    def do_raw(self) -> None:
        if self._item.exchanges or self._item.stored is not None:
            self._host.go(routes.Raw(self._item))
        else:
            self._host.say("There is no raw record here. Open a proposal, vote or analysis.")

    def do_copy(self) -> None:
        choices = [
            Choice(name, partial(copy_text, self._host, name, text), key)
            for key, name, text in self._offers()
        ]
        self._host.choose("Copy", choices)

    def do_pager(self) -> None:
        self._host.open_pager(self._item.text())

    def _offers(self) -> Iterator[tuple[str, str, Callable[[], str]]]:
        item = self._item
        yield "y", item.noun or item.name, item.text
        if item.exchanges:
            exchange = item.exchanges[item.exchange]
            prompt, response = exchange.prompt, exchange.response
            which = f" ({exchange.label or item.exchange + 1})" if len(item.exchanges) > 1 else ""
            if prompt is not None:
                yield "p", f"raw prompt{which}", lambda: prompt
            if response is not None:
                yield "r", f"response{which}", lambda: response
            if prompt is not None and response is not None:
                yield "b", "raw prompt and response", lambda: f"{prompt}\n\n{response}"
        if item.stored is not None:
            yield "j", "stored JSON", partial(json_text, item.stored)
        if item.id:
            yield "i", "id", lambda: item.id
        if item.task and not self._host.store.is_blind:  # the command names the task's source
            yield "l", "command that reopens this place", self._command
        if item.steps:
            from slowtui.store.output.mermaid import flowchart  # it brings the graph and blocks

            yield "m", "graph as Mermaid", partial(flowchart, [("", item.steps)])

    def _command(self) -> str:
        item = self._item
        words = ["slowtui", *self._host.store.arguments(item.task), "--task", item.task_id]
        words += ["--at", str(item.place)] if item.place is not None else []
        return shlex.join(words)


class Exporting:
    """The key that exports tasks, which are given with their ids."""

    def __init__(self, host: Browser, task_ids: Mapping[TaskRef, str]) -> None:
        self._host, self._task_ids = host, task_ids

    def do_save(self) -> None:
        tasks = list(self._task_ids.items())
        name = tasks[0][1][:8] if len(tasks) == 1 else f"{len(tasks)}-tasks"
        _offer_formats(self._host, f"Export {plural(len(tasks), 'task')}", name, tasks)


def copy_text(host: Browser, name: str, produce: Callable[[], str]) -> None:
    text = produce()

    async def send() -> None:
        whole = encodable(text)
        delivery = await in_thread(clipboard.deliver, whole.encode(), os.environ)
        host.write_escape(delivery.escape)
        verb = "Copied" if delivery.confirmed else "Sent"
        message = f"{verb} {name} ({plural(len(text), 'char')}) to {delivery.route}."
        if whole != text:
            message += " A broken character became �."
        if not delivery.confirmed:
            short = len(text) <= _SHOWN_IN_FULL and text.isprintable()
            otherwise = f"{host.keymap.key(Action.SAVE)} in the raw view saves a file."
            message += f" {text}" if short else f" If it is not there, {otherwise}"
        host.say(message)

    host.spawn(host, "copy", send)


def json_text(value: object) -> str:
    """Half of a surrogate pair goes back to the escape that it was stored as."""
    return escape_surrogates(pretty(value))


def offer_comparison(host: Browser, tasks: Sequence[tuple[TaskRef, str]]) -> None:
    """Each of the two tasks is its reference and its id."""
    name = "-vs-".join(task_id[:8] for _, task_id in tasks)
    _offer_formats(host, "Export the comparison", name, tasks, compared=True)


def _offer_formats(
    host: Browser,
    title: str,
    name: str,
    tasks: Sequence[tuple[TaskRef, str]],
    compared: bool = False,
) -> None:
    def ask(form: str, suffix: str, visible_only: bool = False) -> None:
        async def write(path: Path, overwrite: bool) -> str:
            options = {"compared": compared, "overwrite": overwrite, "visible_only": visible_only}
            try:
                report = await host.store.export(tasks, path, form, **options)
            except HiddenRowsError as error:
                go_on = Choice(
                    "Export the visible rows only", partial(ask, form, suffix, True), "y"
                )
                host.choose(str(error), [_decline(host, "Export nothing"), go_on])
                return ""
            done = f"Exported {plural(len(report.done), 'task')} to {path}." if report.done else ""
            refused = [f"Refused {task_id[:8]}: {why}." for task_id, why in report.refused[:2]]
            return " ".join((done, *refused, in_brief(host, report.notices))).strip()

        ask_path(host, "Export to", f"slowtui-{name}{suffix}", write)

    choices = [
        Choice(label, partial(ask, form, suffix), key, note)
        for key, form, label, note, suffix in _FORMATS
        if form in _REPORTS or not (compared or host.store.is_blind)
    ]
    host.choose(title, choices)


def offer_save(host: Browser, name: str, task: TaskRef | None, excerpt: object) -> None:
    """`excerpt` is one of the task's texts, or one of its records."""

    async def save(path: Path, overwrite: bool) -> str:
        text, notices = await host.store.save_excerpt(task, excerpt, path, overwrite=overwrite)
        return f"Saved {plural(len(text), 'char')} to {path}. {in_brief(host, notices)}".strip()

    ask_path(host, "Save to", name, save)


def in_brief(host: Browser, notices: Sequence[str]) -> str:
    """The notices as the end of a message. Those that would not fit are offered in the pager."""
    text = " ".join(f"{notice[0].upper()}{notice[1:]}." for notice in notices)
    if len(text) <= _NOTICES_IN_FULL:
        return text
    read = Choice("Read in the pager", partial(host.open_pager, "\n".join(notices)), "o")
    host.choose(f"Exported, with {plural(len(notices), 'notice')}", [read])
    return f"{text[:_NOTICES_IN_FULL].rpartition(' ')[0]} …"


def _decline(host: Browser, label: str) -> Choice:
    return Choice(label, lambda: host.say("Nothing was written.", styles.WARNING), "n")


def ask_path(
    host: Browser, label: str, name: str, write: Callable[[Path, bool], Awaitable[str]]
) -> None:
    """Ask where to write, and before replacing anything. `write` returns what to tell the user."""

    def start(typed: str, overwrite: bool = False) -> None:
        async def attempt() -> None:
            try:
                host.say(await write(Path(typed.strip()), overwrite))
            except ExistsError as error:
                replace = Choice("Replace it", partial(start, typed, True), "y")
                host.choose(str(error), [_decline(host, "Keep it"), replace])

        if typed.strip():
            host.say("Writing…")
            host.spawn(host, f"write {typed}", attempt)

    # The name comes from a trace, so it must not be able to name another folder.
    suggestion = re.sub(r"[^A-Za-z0-9.]+", "-", name)
    inside = host.store.holds_working_folder
    host.ask(InputRequest(label, start, f"~/{suggestion}" if inside else suggestion))
