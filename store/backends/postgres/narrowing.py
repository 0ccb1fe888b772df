"""Asking the server which tasks may hold a needle, so that no other task's text is sent.

The server cannot fold text as the search does. So it is given a pattern for every way in which
the needle's letters can be stored: in any case or compatibility form, as they are or as JSON
escapes. The pattern may let a task through in vain, but never keeps one back.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache

from psycopg2.sql import SQL

from slowtui.store.backends.postgres import statements
from slowtui.store.backends.postgres.connection import Session
from slowtui.store.backends.postgres.schema import Schema
from slowtui.store.base.ids import normal_id
from slowtui.store.base.needle import Needle
from slowtui.store.base.text import fold
from slowtui.store.model.depth import Depth

FOLDED_BELOW = 0x30000
"""Folding changes no character from here on."""
_MOST_LETTERS = 16  # a longer pattern costs the server more, and rules out no more
_BLOCK = 128
# An escape of a digit, a letter or a backslash. No usual encoder writes one, and it could be part
# of the needle, or of an escape in the JSON within a raw response.
_ESCAPED_ASCII = ["003[0-9]", "00[4-7]"]


def likely_keys(
    session: Session, schema: Schema, keys: Sequence[str], needle: Needle, depth: Depth
) -> list[str]:
    """The keys of the tasks that may hold the needle in what is read at this depth."""
    matches = SQL("{} ~* %(pattern)s")
    branches = [
        statements.by_task(schema, table, matches.format(statements.searched_text(table, depth)))
        for table in statements.linked_tables(schema)
    ]
    query = SQL("SELECT DISTINCT key FROM ({} OFFSET 0) searched WHERE value").format(
        SQL(" UNION ALL ").join(branches)
    )
    pattern = _pattern(needle.letters[:_MOST_LETTERS])
    if session.server_encoding != "UTF8":  # where the pattern's code points mean nothing
        pattern += r"|[^\u0001-\u007f]"
    found = session.run(query, statements.key_parameters(keys) | {"pattern": pattern})
    likely = {normal_id(key) for (key,) in found}
    return [key for key in keys if normal_id(key) in likely or not statements.can_be_asked_for(key)]


@lru_cache(8)
def _pattern(letters: str) -> str:
    """The letters in a row, each in any of its forms, or else any character of another kind.

    Those others fold to several letters or to none, or are marks that folding may move.
    """
    needle = Needle(letters)
    forms = {letter: {letter} for letter in letters}
    others = set()
    for character, folded in _folds():
        if folded in forms and not unicodedata.combining(character):
            forms[folded].add(character)
        elif folded in letters or (len(folded) > 1 and needle.may_draw_on(character)):
            others.add(character)
    in_a_row = "".join(f"(?:{_any_of(forms[letter])})" for letter in letters)
    return f"{in_a_row}|{_any_of(others, _ESCAPED_ASCII)}"


def _any_of(characters: Collection[str], more_escapes: Sequence[str] = ()) -> str:
    """One of the characters, or its escape. JSON within JSON doubles the backslash."""
    codes = sorted(map(ord, characters))
    as_they_are = "".join(f"\\U{code:08x}" for code in codes)
    escapes = "|".join([*_escapes(code for code in codes if code > 0x7F), *more_escapes])
    return f"[{as_they_are}]" + (rf"|\\+u(?:{escapes})" if escapes else "")


def _escapes(codes: Iterator[int]) -> Iterator[str]:
    """What follows the first `\\u`, with escapes that differ only in their last digit as one."""
    last_digits = defaultdict(list)
    for code in codes:
        digits = chr(code).encode("utf-16-be").hex()
        if code > 0xFFFF:  # any pair of surrogates that starts so: there are too many to list
            last_digits[rf"{digits[:4]}\\+u..."] = ["0-9a-f"]
        else:
            last_digits[digits[:3]].append(digits[3])
    return (f"{start}[{''.join(last)}]" for start, last in last_digits.items())


@cache
def _folds() -> list[tuple[str, str]]:
    """Each character that folding changes, and what it becomes. Most blocks have none."""
    changed = []
    for start in range(0, FOLDED_BELOW, _BLOCK):
        block = "".join(map(chr, range(start, start + _BLOCK)))
        if fold(block) != block:
            changed += [(one, folded) for one in block if (folded := fold(one)) != one]
    return changed
