"""Reading many tasks on all cores.

Workers are sent jobs through a pipe. A process with one thread, as a command is, forks them, and
they start at once with all that it has imported. Forking is unsafe with more threads, so the
browser and a notebook start fresh interpreters. `multiprocessing` would import `__main__` again in
those, which a script without a guard cannot bear.

A worker ends when its pipe closes, so none outlives us. They only save time: the jobs of one that
cannot start, or is killed, are done in this process.
"""

import fcntl
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import IO, Any, TypeVar

from slowtui.store.backends.protocol import Reader

T = TypeVar("T")
Job = Callable[[Reader, Sequence[str]], T]
"""It must be a module's own function, or a `partial` of one, so that it can be sent."""

TASKS_FOR_A_WORKER = 100  # starting one takes about as long as reading this many
_FORKING_GAIN = 4  # a forked one pays for itself that many times sooner
_MOST_FORKED_BYTES = 72 * 2**20
_MOST_WORKERS = 8  # more would only wait for the one process that stores their results
_MOST_CONNECTIONS = 2
_JOBS_AHEAD = 4
_PIPE_BYTES = 2**20
_BACKGROUND_NICENESS = 10
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:];"
    " from {} import serve; serve(open(0, 'rb'), open(1, 'wb'))"
)
_ENVIRONMENT = {
    # glibc would hand each file's buffer back to the kernel, which costs a tenth of the reading.
    "MALLOC_TOP_PAD_": str(8 * 2**20),
    "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
    "OPENBLAS_NUM_THREADS": "1",  # it would start one for each core, and end if it could not
    "PYDANTIC_DISABLE_PLUGINS": "1",  # looking for them reads every installed package's metadata
}


def worker_count(reader: Reader, tasks: int) -> int:
    """How many workers are worth starting. None are, for a few tasks."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    most = min(cores or 1, _MOST_CONNECTIONS if reader.remote else _MOST_WORKERS)
    return min(tasks // TASKS_FOR_A_WORKER, most) if tasks >= 2 * TASKS_FOR_A_WORKER else 0


class Workers:
    """Runs jobs for one source, here or elsewhere. Their results come in the order given."""

    def __init__(self, reader: Reader, *, effort: float = 1) -> None:
        """`effort` is how many tasks could be read in the time that a job spends on one."""
        self._reader, self._effort = reader, effort

    def run(self, jobs: Sequence[tuple[Job[T], Sequence[str]]]) -> Iterator[T]:
        reader = self._reader
        elsewhere = [
            reader.is_read_alone(keys[0]) and reader.is_read_alone(keys[-1]) for _, keys in jobs
        ]
        tasks = sum(len(keys) for (_, keys), sent in zip(jobs, elsewhere, strict=True) if sent)
        can_fork = _can_fork()
        effort = self._effort * (_FORKING_GAIN if can_fork and not reader.remote else 1)
        wanted = min(worker_count(reader, int(tasks * effort)), len(jobs))
        planned = zip(jobs, elsewhere, strict=True)
        if wanted and len(jobs) >= _JOBS_AHEAD * wanted and can_fork:
            (job, keys), _ = next(planned)
            yield job(reader, keys)  # so that what it imports is imported once for all
        with ExitStack() as stack:
            workers: list[_Worker] = []
            with suppress(OSError):  # a login node may allow fewer processes, or none
                while len(workers) < wanted:
                    workers.append(stack.enter_context(_worker(reader)))
            turns = cycle(workers)
            pending: deque[Callable[[], T]] = deque()
            for (job, keys), sent in planned:
                if workers and sent:
                    pending.append(next(turns).start(job, keys))
                else:
                    pending.append(partial(job, reader, keys))
                if len(pending) > _JOBS_AHEAD * len(workers):
                    yield pending.popleft()()
            while pending:
                yield pending.popleft()()


class _Worker:
    def __init__(self, reader: Reader, jobs: IO[bytes], results: IO[bytes]) -> None:
        self._reader, self._jobs, self._results = reader, jobs, results

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `_receive` finds that it has ended
            _write(self._jobs, message)

    def start(self, job: Job[T], keys: Sequence[str]) -> Callable[[], T]:
        """Returns a function that waits for the result."""
        self.send((job, keys))
        return partial(self._receive, job, keys)

    def _receive(self, job: Job[T], keys: Sequence[str]) -> Any:
        try:
            result = pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):  # it was killed, as at a limit on memory
            return job(self._reader, keys)
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def _worker(reader: Reader) -> Iterator[_Worker]:
    with ExitStack() as ours:
        with ExitStack() as its_own:
            its_jobs, jobs = _pipe(its_own, ours)
            results, its_results = _pipe(ours, its_own)
            ours.enter_context((_forked if _can_fork() else _started)(its_jobs, its_results))
        worker = _Worker(reader, jobs, results)
        worker.send(reader.reopener())
        yield worker


def _pipe(closes_out: ExitStack, closes_in: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    """Its end to read from, and its end to write to."""
    out, into = os.pipe()
    if sys.platform == "linux":
        with suppress(OSError):  # with room for its results, a worker need not wait for us
            fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    closes_in.enter_context(suppress(BrokenPipeError))  # closing sends what is left
    return closes_out.enter_context(open(out, "rb")), closes_in.enter_context(open(into, "wb"))


def _can_fork() -> bool:
    """Only Linux tells of the threads that a library has started in C.

    A large process does not fork either, as each worker would come to copy much of it.
    """
    try:
        threads = len(os.listdir("/proc/self/task"))
        pages = int(Path("/proc/self/statm").read_text().split()[1])
    except OSError:
        return False
    return threads == 1 and pages * os.sysconf("SC_PAGE_SIZE") < _MOST_FORKED_BYTES


@contextmanager
def _forked(jobs: IO[bytes], results: IO[bytes]) -> Iterator[None]:
    if not (pid := os.fork()):
        try:
            os.setpgid(0, 0)  # so that Ctrl+C and Ctrl+Z reach its parent alone
            gc.freeze()  # or collecting one of the parent's objects might end a connection
            _close_all_but(jobs.fileno(), results.fileno())
            serve(jobs, results)
        finally:
            os._exit(0)
    try:
        yield
    finally:
        with suppress(OSError):  # a program that ignores SIGCHLD has no children to wait for
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _close_all_but(*kept: int) -> None:
    """Let go of the parent's terminal, locks, connections and pipes.

    Their numbers stay taken, as objects that were made before the fork still hold them.
    """
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))).difference(kept):
        os.dup2(nowhere, descriptor)


@contextmanager
def _started(jobs: IO[bytes], results: IO[bytes]) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(__name__), *filter(None, sys.path)],
        stdin=jobs,
        stdout=results,
        stderr=subprocess.DEVNULL,
        env={**_ENVIRONMENT, **os.environ},
        # So that Ctrl+C and Ctrl+Z reach us alone. A session of its own would undo its niceness.
        process_group=0,
    ) as process:
        try:
            if threading.current_thread() is not threading.main_thread():
                with suppress(OSError):  # it is background work, and the browser's keys come first
                    os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _BACKGROUND_NICENESS)
            yield
        finally:
            process.kill()


def serve(jobs: IO[bytes], results: IO[bytes]) -> None:
    """A worker's life: open the source, and answer jobs until there are no more."""
    sys.stdout = sys.stderr
    gc.disable()
    reader = pickle.load(jobs)()
    for number in count():
        job, keys = pickle.load(jobs)
        try:
            _write(results, job(reader, keys))
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            _write(results, error)
        # Parsing makes many objects and few cycles, and what was imported stays for good.
        if number:
            gc.collect()
        else:
            gc.freeze()


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
