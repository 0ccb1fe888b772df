"""The settings file: libpq keywords, at the top level or under `[db_config]`.

No message from here quotes a value, since any of them may hold a password.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from psycopg2 import ProgrammingError
from psycopg2.extensions import make_dsn

from slowtui.store.backends.tomlfile import read_toml
from slowtui.store.base.errors import StoreError

_DEFAULTS = {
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
    statement_timeout: float = 15


def load_settings(path: Path) -> Settings:
    try:
        given = _table(read_toml(path))
        timeout = given.pop("statement_timeout", Settings.statement_timeout)
        if type(timeout) not in (int, float) or not 0.001 <= timeout <= 86400:
            raise ValueError("statement_timeout should be a number of seconds above 0")
        keywords = dict(_keyword(name, value) for name, value in given.items() if value != "")
        if "database" in given and given.get("dbname", given["database"]) != given["database"]:
            raise ValueError("database and dbname disagree; keep one of them")
        if not keywords:
            raise ValueError("no database settings; give host, database and user, or service")
    except ValueError as error:
        raise StoreError(f"{path}: {error}") from None
    patience = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "5")}
    return Settings(path, _DEFAULTS | patience | keywords | {"client_encoding": "UTF8"}, timeout)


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
