"""A drafted mapping beside what it makes of the log, for the user to accept or edit."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.base.threads import in_thread
from slowtui.store.model.head import cut
from slowtui.store.model.run import Run
from slowtui.store.transfer.drafting import Log, Preview, read_log
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, Move
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, facts, fit, line, section, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.names import agent_style
from slowtui.tui.screens.common.page import Browser, Page

_MOST_TRIED = 20  # files, in search of one with a council in it
_MOST_MESSAGES = 100
_EXCERPT = 300  # characters


class _Attempt(NamedTuple):
    """A mapping of one log, with its preview or else the reason why there is none."""

    path: Path
    log: Log | None = None
    text: str = ""
    preview: Preview | None = None
    failure: str = ""


class DraftScreen(Page):
    def __init__(self, host: Browser, route: routes.Draft) -> None:
        super().__init__(host)
        self._paths = list(route.logs)
        self._attempt = _Attempt(self._paths[0])
        self._attempts = 0
        self._is_busy = False
        self._preview = Document(weight=3)
        self._draft = Document("Drafted mapping", weight=2, side=True, fitted=True)
        self._work_out(lambda: _first_with_a_council(self._paths))

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        return [self._attempt.path.name, "draft"] if self._has_several else ["draft"]

    def status(self) -> Part:
        number = self._paths.index(self._attempt.path) + 1
        return f"log {number} of {len(self._paths):,}" if self._has_several else "no mapping yet"

    def is_ready_for(self, action: StrEnum | None) -> bool:
        """Enter does not wait its turn, or it would accept a draft that nobody has seen."""
        return not self._is_busy or action in (Basic.OPEN, Basic.QUIT, Basic.SUSPEND)

    def arrange(self) -> list[Pane]:
        attempt = self._attempt
        self._preview.title = attempt.preview.counts if attempt.preview else "Preview"
        self._preview.show(partial(_preview_lines, attempt), subject=self._attempts)
        has_room = self.wide or self.zoomed
        draft = partial(_draft_lines, attempt, has_room=has_room)
        self._draft.show(draft, subject=self._attempts, version=has_room)
        return [self._preview, self._draft]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(Basic.OPEN, "save and open")] if self._attempt.preview else []
        hints += [(Action.EDIT, "edit")] if self._attempt.log else []
        hints += [(Action.NEXT, "next log")] if self._has_several else []
        return [*hints, (Basic.NEXT_PANE, "pane"), (Move.DOWN, "scroll"), (Basic.QUIT, "quit")]

    def retreat(self) -> bool:
        """The index below is empty, and a slip of a finger would lose what was edited."""
        self.host.say(f"Nothing opens without a mapping. {self._key(Basic.QUIT)} quits.")
        return True

    def do_open(self) -> None:
        _, log, text, preview, _ = self._attempt
        if self._is_busy or not (log and preview):
            self.host.say("There is no mapping that works to save yet.", styles.WARNING)
        else:
            self._is_busy = True
            self.host.spawn(self, "save", lambda: self._save(log, text))

    def do_edit(self) -> None:
        if not (log := self._attempt.log):
            return
        try:
            text = self.host.edit(self._attempt.text, ".toml")
        except StoreError as error:
            self.host.say(str(error), styles.BAD)
        else:
            self._work_out(lambda: _tried(log, text))

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    def do_blind(self) -> None:
        self.host.say("Blind mode needs a mapping first.", styles.WARNING)

    @property
    def _has_several(self) -> bool:
        return len(self._paths) > 1

    def _key(self, action: StrEnum) -> str:
        return self.host.keymap.key(action)

    def _turn(self, steps: int) -> None:
        if self._has_several:
            path = self._paths[(self._paths.index(self._attempt.path) + steps) % len(self._paths)]
            self._work_out(lambda: _drafted(path))

    def _work_out(self, make: Callable[[], _Attempt]) -> None:
        async def work() -> None:
            self._attempt = await in_thread(make)
            self._attempts += 1
            self._is_busy = False

        self._is_busy = True
        self.host.spawn(self, "draft", work)

    async def _save(self, log: Log, text: str) -> None:
        try:
            path = await self.host.store.call(lambda store: log.save(text, store.holds))
        finally:
            self._is_busy = False
        self.host.index.reload()
        self.host.follow_crumb(0)
        self.host.say(f"Saved for all logs of this shape: {path}")


def _first_with_a_council(paths: Sequence[Path]) -> _Attempt:
    attempts = map(_drafted, paths[:_MOST_TRIED])
    first = next(attempts)
    return first if first.preview else next((each for each in attempts if each.preview), first)


def _drafted(path: Path) -> _Attempt:
    try:
        log = read_log(path)
    except StoreError as error:
        return _Attempt(path, failure=str(error))
    try:
        return _tried(log, log.draft())
    except StoreError as error:
        return _Attempt(path, log, log.blank(), failure=str(error))


def _tried(log: Log, text: str) -> _Attempt:
    try:
        return _Attempt(log.path, log, text, log.preview(text))
    except StoreError as error:
        return _Attempt(log.path, log, text, failure=str(error))


def _draft_lines(attempt: _Attempt, width: int, *, has_room: bool) -> Iterator[Text]:
    """Paragraphs of comments say what a preview does. Other candidates are shown given room."""
    for paragraph in attempt.text.strip().split("\n\n"):
        rows = paragraph.split("\n")
        if attempt.preview and all(row.startswith("#") for row in rows):
            continue
        for row in rows:
            if not row.startswith("#"):
                yield from wrap((row, styles.CODE), width, "", "    ")
            elif has_room or not attempt.preview or not row.startswith("#  "):
                yield fit((row, "dim"), width)


def _preview_lines(attempt: _Attempt, width: int) -> Iterator[Text]:
    preview = attempt.preview
    if attempt.failure:
        yield from wrap((attempt.failure, styles.BAD), width)
    elif preview is None:
        yield line((f"Reading {attempt.path.name}…", "dim"))
    else:
        for mistake in preview.mistakes:
            yield from wrap((f"{mistake}.", styles.WARNING), width)
        yield from facts(_overview(preview), width)
        yield from section("The first task", _message_lines(preview.first_task, width))
        unread = (
            row
            for path, _, sample in preview.unread
            for row in (fit((path, styles.KEY), width), fit(f"  {_excerpt(sample)}", width))
        )
        yield from section("Long texts that are left unread", unread)


def _overview(preview: Preview) -> Iterator[tuple[str, Part]]:
    """What most often shows that a draft is wrong, so that it is in sight on a small screen."""
    unread = [tally.name for tally in preview.unread]
    speakers = (f"{name} ({texts:,})" for name, texts, _ in preview.speakers)
    more = f" and {len(unread) - 2} more" if len(unread) > 2 else ""
    yield "Speakers", _excerpt(", ".join(speakers))
    yield "Unread", (", ".join(unread[:2]) + more, styles.WARNING) if unread else "no long text"


def _message_lines(run: Run, width: int) -> Iterator[Text]:
    """The question and the result, and then the start of each message."""
    outcome = run.outcome
    pairs = {
        "Question": (run.prompt and run.prompt.statement) or "(none is mapped)",
        "Truth": outcome.truth,
        "Answer": outcome.answer,
        "Final text": outcome.text,
    }
    room = width - len("Final text  ")
    yield from facts(
        ((name, text and fit(_excerpt(text), room)) for name, text in pairs.items()), width
    )
    for proposal in run.proposals[:_MOST_MESSAGES]:
        answer = f" → {cut(proposal.answer, 20)}" if proposal.answer else ""
        speaker = line((proposal.agent_label, agent_style(proposal.agent)), answer)
        yield fit(
            line((f"round {proposal.round}  ", "dim"), speaker, "  ", _excerpt(proposal.text)),
            width,
        )
    if more := len(run.proposals[_MOST_MESSAGES:]):
        yield line((f"and {plural(more, 'more message')}", "dim"))


def _excerpt(text: str) -> str:
    return cut(" ".join(text[: 10 * _EXCERPT].split()), _EXCERPT)
