"""Connections, and the short transactions in which every statement runs.

Every setting is local to the transaction, so nothing leaks to the next client of a pooler, and
closing the connection ends whatever was not committed.
"""

import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any

import psycopg2
from psycopg2 import errors
from psycopg2.extensions import BYTES, register_type
from psycopg2.extensions import connection as Connection
from psycopg2.sql import Composable

from slowtui.store.backends.postgres.settings import DEFAULT_STATEMENT_TIMEOUT, Settings
from slowtui.store.backends.waiting import if_slower_than
from slowtui.store.base.errors import RefusedError, StoreError

_LOCAL_SETTINGS = """
    SET LOCAL TimeZone = 'UTC';
    SET LOCAL extra_float_digits = 3;
    SET LOCAL jit = off;
    SELECT milliseconds,
        set_config('statement_timeout', milliseconds::text, true),
        set_config('idle_in_transaction_session_timeout', (milliseconds + 30000)::text, true)
    FROM ({}) AS chosen (milliseconds)
"""
_GIVEN_LIMIT = "SELECT %(limit)s"
# Our default gives way to the `options` of a connection, and to a server that is stricter.
_DEFAULT_LIMIT = """
    SELECT CASE
        WHEN setting::int > 0 AND (source = 'client' OR setting::int < %(limit)s)
        THEN least(setting::int, 86400000) ELSE %(limit)s END
    FROM pg_settings WHERE name = 'statement_timeout'
"""
_GRACE_SECONDS = 3
_PASSWORD = "Check the user, and the password in this file, PGPASSWORD or ~/.pgpass."
_CONNECT_ADVICE = {
    "password": _PASSWORD,
    "pg_hba.conf": "The server does not admit this user from here. Check user and sslmode.",
    "authentication failed": _PASSWORD,
    'role "': "Check user.",
    "database": "Check database; `psql -l` lists them.",
    "service": "Check service against ~/.pg_service.conf.",
    "SSL": "Check sslmode and the certificates.",
    "invalid": "Correct that setting.",
}
_UNREACHABLE = "Check host and port, that the server is running, and any SSH tunnel."


@contextmanager
def transaction(
    settings: Settings, *, writing: bool = False, on: Connection | None = None
) -> Iterator["Session"]:
    """Open a transaction: a read-only snapshot or, for writing, one that commits at the end.

    It has a connection of its own, unless it is `on` one, which must be closed after a failure.
    """
    with nullcontext(on) if on else closing(connect(settings)) as connection:
        session = Session(connection, settings.statement_timeout or DEFAULT_STATEMENT_TIMEOUT)
        try:
            isolation = "READ COMMITTED" if writing else "REPEATABLE READ"
            connection.set_session(isolation, readonly=None if writing else True)
            limit = _GIVEN_LIMIT if settings.statement_timeout else _DEFAULT_LIMIT
            wanted = {"limit": round(session.seconds * 1000)}
            session.seconds = session.run(_LOCAL_SETTINGS.format(limit), wanted)[0][0] / 1000
            yield session
            session.end(commit=writing)
        except psycopg2.Error as error:
            raise _explain(error, settings, session, writing=writing) from None


def connect(settings: Settings) -> Connection:
    try:
        return psycopg2.connect(psycopg2.extensions.make_dsn(None, **settings.keywords))
    except psycopg2.Error as error:
        line = _first_line(error)
    cause = line.rpartition(" failed: ")[2]
    advice = next((text for sign, text in _CONNECT_ADVICE.items() if sign in cause), _UNREACHABLE)
    raise StoreError(f"{settings.path.name}: {line}. {advice}")


def _explain(
    error: psycopg2.Error, settings: Settings, session: "Session", *, writing: bool
) -> StoreError:
    line, limit = _first_line(error), f"{session.seconds:g} s"
    if writing and isinstance(
        error, psycopg2.IntegrityError | psycopg2.DataError | errors.RaiseException
    ):
        return RefusedError(f"the database cannot hold it: {line}")
    if session.stalled:
        message = f"the server did not answer within {limit}. It may be stalled or out of reach."
    elif isinstance(error, errors.QueryCanceled):
        message = f"a query was stopped after {limit}. Look for locks, or raise statement_timeout."
    elif isinstance(error, errors.InsufficientPrivilege):
        needed = "SELECT, INSERT, UPDATE (and CREATE for init-db)" if writing else "SELECT"
        message = f"{line}. Ask the owner to GRANT {needed} to this user."
    elif isinstance(error, psycopg2.OperationalError | psycopg2.InterfaceError):
        message = f"the connection was lost: {line}. Try again when the server is back."
    else:
        message = line
    return StoreError(f"{settings.path.name}: {message}")


def _first_line(error: psycopg2.Error) -> str:
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")


class Session:
    """Runs statements, and gives up on a server too stalled to enforce its own time limit."""

    def __init__(self, connection: Connection, seconds: float) -> None:
        self.stalled = False
        self.seconds = seconds
        """How long the server lets a statement run."""
        self._connection = connection

    @property
    def server_encoding(self) -> str:
        return self._connection.get_parameter_status("server_encoding") or "UTF8"

    def run(
        self,
        query: str | Composable,
        parameters: Sequence[Any] | Mapping[str, Any] = (),
        *,
        as_bytes: bool = False,
    ) -> list[tuple[Any, ...]]:
        """With `as_bytes`, text comes back undecoded."""
        with self._deadline(), self._connection.cursor() as cursor:
            if as_bytes:
                register_type(BYTES, cursor)
            cursor.execute(query, parameters)
            return cursor.fetchall() if cursor.description else []

    def end(self, *, commit: bool) -> None:
        with self._deadline():
            (self._connection.commit if commit else self._connection.rollback)()

    @contextmanager
    def _deadline(self) -> Iterator[None]:
        with (
            socket.socket(fileno=os.dup(self._connection.fileno())) as line,
            if_slower_than(self.seconds + _GRACE_SECONDS, lambda: self._hang_up(line)),
        ):
            yield

    def _hang_up(self, line: socket.socket) -> None:
        # `connection.cancel()` would wait on the same stalled server, and hold the GIL.
        self.stalled = True
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)
