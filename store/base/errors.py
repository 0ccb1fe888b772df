"""The failures that a user can act on. Every message is fit to show as it is."""

from pathlib import Path

NEEDS_WSL = "On Windows, slowtui needs WSL. Run `wsl --install`, and install slowtui there."


class StoreError(Exception):
    """A source cannot be read or written as asked."""


class NotFoundError(StoreError):
    """An id names nothing."""


class AmbiguousError(NotFoundError):
    """The start of an id fits more than one thing."""


class RefusedError(StoreError):
    """One task or record cannot be taken as it is. Others may still succeed."""


class CutOffError(RefusedError):
    """JSON ends before it is complete, as it does while its file is being written."""


class UnmappedError(StoreError):
    """A file looks like a council's log, but no mapping says how to read it."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class ExistsError(StoreError):
    """The path is taken by something that could be replaced on request."""


class HiddenRowsError(StoreError):
    """Tasks could be exported incomplete, which is done only on request."""
