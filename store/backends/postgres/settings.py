"""The settings file: libpq keywords, at the top level or under `[db_config]`.

No message from here quotes a value, since any of them may hold a password.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from psycopg2 import ProgrammingError
from psycopg2.extensions import make_dsn

from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import read_toml

DEFAULT_STATEMENT_TIMEOUT = 15  # seconds

_DEFAULTS = {
    "connect_timeout": "5",
    "fallback_application_name": "slowtui",
    "keepalives": "1",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
_SECRETS = ("password", "sslpassword")


@dataclass(frozen=True)
class Settings:
    path: Path
    keywords: dict[str, str] = field(repr=False)
    statement_timeout: float | None = None
    """The limit in seconds, if the file gives one."""


def load_settings(path: Path) -> Settings:
    try:
        given = _table(read_toml(path))
        timeout = given.pop("statement_timeout", None)
        is_seconds = type(timeout) in (int, float) and 0.001 <= timeout <= 86400
        if timeout is not None and not is_seconds:
            raise ValueError("statement_timeout should be a number of seconds above 0")
        keywords = dict(_keyword(name, value) for name, value in given.items() if value != "")
        if "database" in given and given.get("dbname", given["database"]) != given["database"]:
            raise ValueError("database and dbname disagree; keep one of them")
        if not keywords:
            raise ValueError("no database settings; give host, database and user, or service")
    except ValueError as error:
        raise StoreError(f"{path}: {error}") from None
    defaults = _defaults(keywords.get("service") or os.environ.get("PGSERVICE"))
    return Settings(path, defaults | keywords | {"client_encoding": "UTF8"}, timeout)


def _defaults(service: str | None) -> dict[str, str]:
    """Our default keywords, less any that a service or the environment sets, as ours would win."""
    taken = _service_keywords(service) if service else set()
    if taken is None:
        return {}
    if "PGCONNECT_TIMEOUT" in os.environ:
        taken.add("connect_timeout")
    return {name: value for name, value in _DEFAULTS.items() if name not in taken}


def _service_keywords(service: str) -> set[str] | None:
    """What a service sets. None if only libpq can tell, as with the file in its own folder."""
    files = [os.environ.get("PGSERVICEFILE") or os.path.expanduser("~/.pg_service.conf")]
    if "PGSYSCONFDIR" in os.environ:
        files.append(os.path.join(os.environ["PGSYSCONFDIR"], "pg_service.conf"))
    for file in files:
        with suppress(OSError), open(file, errors="replace") as opened:
            lines = map(str.strip, opened)
            if any(line.startswith(f"[{service}]") for line in lines):
                section = list(takewhile(lambda line: not line.startswith("["), lines))
                asks_ldap = any(line.startswith("ldap") for line in section)
                return None if asks_ldap else {line.partition("=")[0] for line in section}
    return None


def _table(document: dict[str, Any]) -> dict[str, Any]:
    table = document.get("db_config", document)
    if not isinstance(table, dict):
        raise ValueError("db_config should be a table: [db_config]")
    if table is not document and (stray := next(filter(_is_keyword, document), None)):
        raise ValueError(f"{stray} stands outside [db_config]; put all settings in one place")
    return table


def _keyword(name: str, value: Any) -> tuple[str, str]:
    if not _is_keyword(name):
        raise ValueError(
            f"{name} is not a libpq keyword. Use host, port, database, user, password, "
            "sslmode or service, at the top level or under [db_config]."
        )
    if not isinstance(value, str | int) or "\0" in str(value):
        raise ValueError(f"{name} should be text in quotes, or a whole number")
    text = str(int(value)) if isinstance(value, bool) else str(value)
    # libpq would not expand these, and would echo them, password and all, in its error.
    embeds = "://" in text or "password=" in text or (name == "host" and "@" in text[1:])
    if embeds and name not in _SECRETS:
        raise ValueError(f"{name} holds a connection string; give each part under its own key")
    return "dbname" if name == "database" else name, text


def _is_keyword(name: str) -> bool:
    try:
        return name.isidentifier() and name != "dsn" and bool(make_dsn(None, **{name: "x"}))
    except ProgrammingError:
        return False
