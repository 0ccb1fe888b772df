"""Killing a writer at a chosen point."""

import multiprocessing
import os
import signal

FORK = multiprocessing.get_context("fork")


def die_at_call(number, work):
    """In a child process, SIGKILL before the given file-system call. True if it got that far."""

    def child():
        remaining = iter(range(number, -1, -1))

        def deadly(real):
            def call(*args, **kwargs):
                if next(remaining, 1) == 0:
                    os.kill(os.getpid(), signal.SIGKILL)
                return real(*args, **kwargs)

            return call

        for name in ("fsync", "replace", "rename", "mkdir"):
            setattr(os, name, deadly(getattr(os, name)))
        work()

    process = FORK.Process(target=child)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0
