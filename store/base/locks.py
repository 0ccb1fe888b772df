"""Writers taking turns, also on a mount that has no locks, such as NFS with no lock daemon."""

import errno
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLease

from slowtui.store.base import files

_NO_LOCKS_HERE = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_LEASE_SECONDS = 15
_POLL_SECONDS = 0.01
_SIGNING_SECONDS = 1


@contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold the lock at `path`. Raises filelock's Timeout after waiting for `seconds`.

    The system's lock is the better one, as it holds while its owner is suspended. But a mount
    may refuse it, and on some machines only. So every writer also takes a lease: a file that it
    keeps renewing, and that the next writer takes over once it is dead or has stopped renewing.
    """
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        # Whoever else may write in the folder has to open the lock too.
        files.set_mode(path, 0o666 if path.parent.stat().st_mode & 0o022 else 0o644)
    lock = FileLock(path, fallback_to_soft=False)
    lease = SoftFileLease(f"{path}.lease", lease_duration=_LEASE_SECONDS)
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(seconds, _POLL_SECONDS))
        except OSError as error:
            if error.errno not in _NO_LOCKS_HERE:
                raise
        _remove_if_never_signed(Path(lease.lock_file))
        held.enter_context(lease.acquire(seconds, _POLL_SECONDS))
        files.set_mode(lease.lock_file, 0o644)  # others read it to tell whether its owner lives
        yield


def _remove_if_never_signed(lease: Path) -> None:
    """Delete an empty lease, as a kill can leave one and filelock would wait on it for ever."""
    with suppress(FileNotFoundError):
        seen = files.signature(lease)
        if lease.stat().st_size == 0:
            time.sleep(_SIGNING_SECONDS)
            if files.signature(lease) == seen:
                lease.unlink()
