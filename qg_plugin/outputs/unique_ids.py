"""Makes ids unique for the formats that need it, as all of a record's questions have its id."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from typing import Any

from ..errors import QGError


class UniqueIds:
    """Keeps the ids in a temporary database, as a corpus may have more than memory holds."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.execute("CREATE TABLE kept (key PRIMARY KEY, value) WITHOUT ROWID")

    def _get(self, key: str | bytes) -> Any:
        row = self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def _set(self, key: str | bytes, value: str | int) -> None:
        self._database.execute("REPLACE INTO kept VALUES (?, ?)", (key, value))

    def new(self, wanted: object) -> str:
        name = base = str(wanted).encode(errors="replace").decode()
        uses = self._get(base) or 1
        while self._get(name):
            uses += 1
            name = f"{base}-{uses}"
        self._set(base, uses)
        self._set(name, uses if name == base else 1)
        return name

    def of_text(self, text: str, wanted: object) -> tuple[str, bool]:
        """Return the id that this text was first given, and whether that was now."""
        key = blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if name := self._get(key):
            return name, False
        self._set(key, name := self.new(wanted))
        return name, True


@contextmanager
def unique_ids() -> Iterator[UniqueIds]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield UniqueIds(database)
    except sqlite3.OperationalError as error:
        raise QGError(f"the temporary folder: {error}; TMPDIR names another") from None
