"""Running a program to its end, and what it and its children use. This needs Linux."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

SLOWTUI = Path(sys.executable).with_name("slowtui")
_SAMPLE_SECONDS = 0.05


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    output: str
    messages: str


@contextmanager
def new_home() -> Iterator[dict[str, str]]:
    """Environment variables that give a program an empty cache, and none of the user's settings."""
    with tempfile.TemporaryDirectory() as home:
        yield dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home)


def run(command: Sequence[object], home: dict[str, str]) -> Finished:
    """Output goes to a file, so that no reader slows the program. A failure is raised."""
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            words, env=os.environ | home, stdout=output, stderr=subprocess.PIPE, text=True
        )
        with sampled_memory(process.pid) as samples:
            _, messages = process.communicate()
            seconds = time.perf_counter() - started
        if process.returncode:
            raise RuntimeError(f"{' '.join(words)} failed: {messages}")
        output.seek(0)
        return Finished(seconds, max(samples, default=0), output.read(), messages)


@contextmanager
def sampled_memory(pid: int) -> Iterator[list[float]]:
    """A list that gains the peak memory of a process's family, in megabytes, until the end."""
    samples: list[float] = []
    ended = threading.Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            samples.append(family_megabytes(pid, "VmHWM"))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        ended.set()
        sampler.join()


def family(pid: int) -> list[int]:
    """A process and all that descend from it."""
    found = [pid]
    with suppress(OSError):  # it has just ended
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                for child in Path(f"/proc/{pid}/task/{thread}/children").read_text().split():
                    found += family(int(child))
    return found


def family_megabytes(pid: int, figure: str = "VmRSS") -> float:
    """Pages that processes share count for each of them, so this is an upper bound."""
    kilobytes = 0
    for member in family(pid):
        with suppress(OSError, IndexError):  # it has just ended
            status = Path(f"/proc/{member}/status").read_text()
            kilobytes += int(status.partition(f"{figure}:")[2].split()[0])
    return kilobytes * 1024 / 1e6


def is_running(pid: int) -> bool:
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return False
    return state != "Z"
