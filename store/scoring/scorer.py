"""Giving each task, as Markdown, to the user's command, and reading what that prints."""

import asyncio
import json
import os
import re
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from slowtui.store.base.errors import NotFoundError, RefusedError, StoreError
from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import encodable
from slowtui.store.derive.examined import examine
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary
from slowtui.store.output.markdown import as_markdown
from slowtui.store.privacy.blind_run import blind_examined
from slowtui.store.privacy.masking import Masker
from slowtui.store.scoring.results import Results
from slowtui.store.sources.store import Store
from slowtui.store.transfer.delivery import require_sound
from slowtui.store.transfer.masked_run import masked_run, masker_for
from slowtui.store.views.run import outcome_blocks, run_blocks

_MOST_OUTPUT = 2**20  # bytes
_FENCED = re.compile(r"```(?:json)?\n(.*)\n```", re.DOTALL)

Done = Callable[[Summary, str], None]
"""Is told of each task that has been tried, and why it failed, if it did."""


@dataclass(frozen=True)
class Scorer:
    command: Sequence[str]
    seconds: float
    """The time limit for one task."""
    blind: bool = True
    masked: bool = True
    outcome_only: bool = False
    """Whether it is given just the prompt and the plan or final answer."""

    @property
    def name(self) -> str:
        """A hash, as an argument may be a key. The letter stops a spreadsheet seeing a number."""
        identity = [list(self.command), self.blind, self.masked, self.outcome_only]
        return f"s{content_key(identity)[:12]}"


def has_outcome(store: Store, task: Summary) -> bool:
    outcome = store.examine(task.ref, Depth.STEPS).run.outcome
    return bool(outcome.steps or outcome.text or outcome.answer)


def score_tasks(
    store: Store, tasks: Sequence[Summary], scorer: Scorer, results: Results, jobs: int, done: Done
) -> None:
    """Ctrl+C stops the commands that are running. What has been scored stays."""
    waiting = iter(tasks)
    # As for an export, a credential that is named in one task is masked in all.
    masker = masker_for(store.examine(task.ref).run for task in tasks) if scorer.masked else None

    async def work() -> None:
        for task in waiting:
            try:
                markdown = _markdown(store, task, masker, scorer)
                results.add(task.task_id, _columns(await _output(scorer, markdown)))
            except (RefusedError, NotFoundError) as error:
                done(task, str(error))
            else:
                done(task, "")

    async def work_together() -> None:
        await asyncio.gather(*(work() for _ in range(jobs)))

    asyncio.run(work_together())


def _markdown(store: Store, task: Summary, masker: Masker | None, scorer: Scorer) -> str:
    """A blind scorer gets no analysis, or its agreement with the analyst would mean nothing."""
    require_sound(run := store.examine(task.ref).run)
    if masker:
        run = masked_run(run, masker)[0]
    checked = examine(replace(run, analyses=()) if scorer.blind else run, store.prices)
    if scorer.blind:
        checked = blind_examined(checked)
    return as_markdown(outcome_blocks(checked.run) if scorer.outcome_only else run_blocks(checked))


async def _output(scorer: Scorer, markdown: str) -> str:
    """What the command prints. Raises RefusedError if it fails."""
    try:
        # In a session of its own, whatever it starts can be stopped with it.
        process = await asyncio.create_subprocess_exec(
            *scorer.command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
    except OSError as error:
        raise StoreError(f"Cannot run {scorer.command[0]}: {error.strerror}.") from None
    assert process.stdout
    assert process.stderr
    try:
        async with asyncio.timeout(scorer.seconds):
            _, printed, complaints, code = await asyncio.gather(
                _send(process, markdown),
                _read(process.stdout),
                _last_line(process.stderr),
                process.wait(),
            )
    except BaseException as error:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.stdout.read()
        await process.wait()
        if isinstance(error, TimeoutError):
            raise RefusedError(f"the command took over {scorer.seconds:g} s") from None
        raise
    if code or not printed:
        what = f"exited with {code}" if code else "printed nothing"
        raise RefusedError(f"the command {what}{': ' if complaints else ''}{complaints}")
    return printed


async def _send(process: Process, text: str) -> None:
    assert process.stdin
    with suppress(BrokenPipeError, ConnectionResetError):  # it need not read it all
        process.stdin.write(encodable(text).encode())
        await process.stdin.drain()
    process.stdin.close()


async def _read(stream: asyncio.StreamReader) -> str:
    try:
        await stream.readexactly(_MOST_OUTPUT + 1)
    except asyncio.IncompleteReadError as end:
        return end.partial.decode(errors="replace").strip()
    raise RefusedError(f"the command printed over {_MOST_OUTPUT >> 20} MB")


async def _last_line(stream: asyncio.StreamReader) -> str:
    end = b""
    while chunk := await stream.read(2**16):
        end = (end + chunk)[-300:]
    return end.decode(errors="replace").strip().rpartition("\n")[2]


def _columns(printed: str) -> Json:
    """The keys of a JSON object, which a model may put in a code fence, or else `value`."""
    fenced = _FENCED.fullmatch(printed)
    try:
        value = json.loads(fenced[1] if fenced else printed, parse_constant=lambda name: None)
    except (ValueError, RecursionError):
        value = printed
    return value if isinstance(value, dict) else {"value": value}
