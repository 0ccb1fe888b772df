"""Getting text from the server as bytes, so that a bad one fails no query.

The server refuses a whole answer if one byte of it cannot be sent as UTF-8. It stores such bytes
in a SQL_ASCII database, and in some others. From those, text comes in Base64 and is decoded here.
"""

from base64 import b64decode

from psycopg2.extensions import encodings
from psycopg2.sql import SQL, Composable, Literal

from slowtui.store.backends.postgres.connection import Session


class Encoding:
    def __init__(self, session: Session) -> None:
        self._name = session.server_encoding
        self._is_wrapped = self._name != "UTF8" and self._name in encodings
        self.codec = "UTF-8"
        """What the bytes are meant to be in. SQL_ASCII declares nothing, and mostly holds this."""
        if self._is_wrapped and self._name != "SQL_ASCII":
            self.codec = encodings[self._name]

    def wrap(self, text: Composable) -> Composable:
        if not self._is_wrapped:
            return text
        return SQL("encode(convert_to({}, {}), 'base64')").format(text, Literal(self._name))

    def unwrap(self, sent: str) -> bytes:
        return b64decode(sent) if self._is_wrapped else sent.encode()

    def key(self, sent: str) -> str:
        """An id. Its bad bytes become lone surrogates, as those of a file's name do."""
        return b64decode(sent).decode(self.codec, "surrogateescape") if self._is_wrapped else sent
