"""Single files: read without hanging, replaced without tearing, named without escaping."""

import errno
import io
import os
import re
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.limits import MAX_FILE_BYTES

PRIVATE = stat.S_IRWXG | stat.S_IRWXO
"""The permission bits to withhold from what only its owner may read."""

_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}")
_NOT_OFFERED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM)


def plain_name(name: str) -> str:
    """An id or key from a file, if it is safe as one component of a path."""
    if not _PLAIN_NAME.fullmatch(name):
        raise RefusedError(f"{name[:60]!r} cannot be the name of a file")
    return name


def read_bytes(path: Path | str, *, most: int | None = None, limit: int = MAX_FILE_BYTES) -> bytes:
    """A whole file, or its start. It fails as `opened` does.

    It makes no file object, which would take longer than reading a small file does.
    """
    try:
        descriptor, size = _open_regular(path)
        try:
            if most is not None:
                return os.read(descriptor, most)
            if size > limit:
                raise RefusedError(f"larger than the limit of {limit >> 20:,} MB")
            data = os.read(descriptor, size + 1)
            if len(data) != size:  # it is being written, or its file system gives it in pieces
                data += io.FileIO(descriptor, closefd=False).readall()
            return data
        finally:
            os.close(descriptor)
    except (OSError, MemoryError) as error:
        raise _failure(path, error) from None


@contextmanager
def opened(path: Path | str, buffering: int = -1) -> Iterator[IO[bytes]]:
    """Raises FileNotFoundError for an absent file, and RefusedError for any other failure."""
    try:
        with open(_open_regular(path)[0], "rb", buffering) as file:
            yield file
    except (OSError, MemoryError) as error:
        raise _failure(path, error) from None


def _open_regular(path: Path | str) -> tuple[int, int]:
    """A file's descriptor, and its size."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a FIFO would wait for a writer
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        raise RefusedError("not a regular file")
    return descriptor, status.st_size


def _failure(path: Path | str, error: OSError | MemoryError) -> Exception:
    if isinstance(error, MemoryError):
        return RefusedError("too large for the memory available")
    if not isinstance(error, FileNotFoundError):
        return RefusedError(f"cannot be read: {error.strerror}")
    return RefusedError("a link to a file that does not exist") if os.path.islink(path) else error


def read_json(path: Path | str, shape: type) -> Any:
    value = jsontext.decode(read_bytes(path))
    if not isinstance(value, shape):
        raise RefusedError(f"should hold {'a list' if shape is list else 'an object'}")
    return value


def json_names(folder: Path | str) -> list[str]:
    """Hidden files are passed over: editors and macOS leave them beside real ones."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from None
    return sorted(name for name in names if name.endswith(".json") and name[0] != ".")


def signature(path: Path | str) -> tuple[int, ...]:
    """Changes when the file is rewritten, replaced or has its permissions changed."""
    try:
        status = os.stat(path)
    except OSError as error:
        return (error.errno or 0,)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def replace_file(path: Path, data: bytes, withheld: int = 0) -> None:
    """Readers see the old file or the new one, and after a power cut so does the disk."""
    with replacement(path, data, withheld) as temporary:
        temporary.replace(path)
    sync(path.parent)


@contextmanager
def replacement(path: Path, data: bytes, withheld: int = 0) -> Iterator[Path]:
    """A hidden file beside `path`, safely on the disk. It is removed unless it is renamed."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        create_file(temporary, data, withheld, like=path)
        sync(temporary)
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def create_file(path: Path | str, data: bytes, withheld: int = 0, like: Path | None = None) -> None:
    """It has the permissions of `like`, or else the usual ones, but never the `withheld` bits."""
    kept = like.stat() if like and like.exists() else None
    mode = (stat.S_IMODE(kept.st_mode) if kept else 0o666) & ~withheld
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        if kept:
            with suppress(OSError):  # a file that is shared with a group stays shared
                os.fchown(file.fileno(), -1, kept.st_gid)
            set_mode(file.fileno(), mode)
        file.write(data)


def set_mode(file: Path | str | int, mode: int) -> None:
    """Whatever the umask. A mount with fixed permissions keeps its own."""
    with _if_the_mount_can():
        os.chmod(file, mode)


def closed_to(mode: int) -> int:
    """All the permission bits of the group, and of others, if they may not read a file.

    For a folder, what counts is whether they may enter it.
    """
    needed = 0o011 if stat.S_ISDIR(mode) else 0o044
    return sum(bits for bits in (stat.S_IRWXG, stat.S_IRWXO) if not mode & needed & bits)


def make_folder(path: Path, withheld: int = 0) -> None:
    if not path.is_dir():
        if not path.parent.exists():
            make_folder(path.parent)
        path.mkdir(0o777 & ~withheld, exist_ok=True)
        sync(path.parent)


def sync(path: Path | str) -> None:
    """Wait until a file's content, or the names in a folder, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with _if_the_mount_can():
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _if_the_mount_can() -> Iterator[None]:
    """Some network and FUSE mounts refuse to sync a folder, or to change permissions.

    The data is written all the same. A real failure, such as a full disk, is still raised.
    """
    try:
        yield
    except OSError as error:
        if error.errno not in _NOT_OFFERED:
            raise


def read_toml(path: Path) -> dict[str, Any]:
    """A failure names the place in the file but quotes none of it: it may hold a password."""
    import tomllib  # most starts read no such file

    try:
        return tomllib.loads(read_bytes(path).decode("utf-8-sig"))
    except FileNotFoundError:
        message = "no such file"
    except RefusedError as error:
        message = str(error)
    except UnicodeDecodeError:
        message = "not UTF-8 text (UTF-16, perhaps). Save it as UTF-8."
    except (ValueError, RecursionError) as error:
        message = f"not valid TOML: {error}. Look for missing or curly quotes, and no-break spaces."
    raise StoreError(f"{path}: {message}")
