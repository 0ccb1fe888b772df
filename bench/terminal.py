"""A program in a real pseudo-terminal, and what it has written there."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

_STYLES = re.compile(rb"\x1b\[[0-9;]*m|\x1b\(B")


class Terminal:
    def __init__(
        self,
        command: Sequence[object],
        env: Mapping[str, str] | None = None,
        size: tuple[int, int] = (120, 40),
        **options: Any,
    ) -> None:
        self.output = b""
        self._line, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        base = {
            name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")
        }
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=child,
            stdout=child,
            stderr=child,
            env={**base, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})},
            preexec_fn=lambda: os.login_tty(os.dup(0)),
            **options,
        )
        os.close(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._line >= 0:
            os.close(self._line)
            self._line = -1

    def send(self, keys: str) -> float:
        """Forgets earlier output, and returns the time."""
        self.read(0)
        self.output = b""
        now = time.perf_counter()
        os.write(self._line, keys.encode())
        return now

    def wait_for(self, pattern: str, timeout: float = 30) -> float:
        """The time at which the output, without its colours, first matched."""
        deadline, wanted = time.perf_counter() + timeout, re.compile(pattern.encode())
        while not wanted.search(_STYLES.sub(b"", self.output[-400_000:])):
            if not self._read_once(deadline - time.perf_counter()):
                raise TimeoutError(f"{pattern!r} not in {_STYLES.sub(b'', self.output)[-3000:]!r}")
        return time.perf_counter()

    def time(self, keys: str, pattern: str, timeout: float = 30) -> float:
        """Seconds from the keys to the pattern."""
        sent = self.send(keys)
        return self.wait_for(pattern, timeout) - sent

    def read(self, quiet: float) -> bytes:
        """What arrives until there has been nothing for `quiet` seconds."""
        before = len(self.output)
        while self._read_once(quiet):
            pass
        return self.output[before:]

    def wait_for_exit(self, timeout: float = 30) -> int:
        deadline = time.perf_counter() + timeout
        while self._line >= 0 and self._read_once(deadline - time.perf_counter()):
            pass
        return self.process.wait(max(deadline - time.perf_counter(), 0.1))

    def cpu_seconds(self) -> float:
        """This needs Linux."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _read_once(self, timeout: float) -> bool:
        if not select.select([self._line], [], [], max(timeout, 0))[0]:
            return False
        try:
            data = os.read(self._line, 1 << 16)
        except OSError:  # the program has gone
            return False
        self.output += data
        return bool(data)
