"""Caches a frozen encoder's vectors on disk, so that it reads a sentence once in all runs."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from ...errors import QGError

Words = tuple[str, ...]

# The number is the format's version: a release that stores other vectors takes another table.
_TABLE = "vectors_1"
_LOCK_SECONDS = 600


def _key(words: Words) -> bytes:
    return hashlib.sha256(" ".join(words).encode(errors="replace")).digest()[:16]


class VectorCache:
    """Sentences' vectors in SQLite, which survives a kill and lets several workers share it."""

    def __init__(self, path: Path, layers: int, width: int) -> None:
        self.path, self.shape = path, (-1, layers, width)
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._reporting_errors():
            self._database = sqlite3.connect(path, timeout=_LOCK_SECONDS)
            self._database.execute("PRAGMA page_size = 16384")
            self._database.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE} (key PRIMARY KEY, data)")

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Report a database error as a fault of the cache file."""
        try:
            yield
        except sqlite3.Error as error:
            raise QGError(
                f"{self.path}: {error}; delete this cache, or name a folder in --contextual-cache"
            ) from None

    def get(self, sentences: Iterable[Words]) -> dict[Words, Tensor]:
        """Return the [word, layer, width] vectors of those sentences that are cached."""
        query = f"SELECT data FROM {_TABLE} WHERE key = ?"
        with self._reporting_errors():
            return {
                words: torch.frombuffer(bytearray(data), dtype=torch.float16).view(self.shape)
                for words in sentences
                for (data,) in self._database.execute(query, (_key(words),))
            }

    def put(self, vectors: Mapping[Words, Tensor]) -> None:
        rows = [(_key(words), tensor.numpy().tobytes()) for words, tensor in vectors.items()]
        with self._reporting_errors(), self._database:
            self._database.executemany(f"INSERT OR IGNORE INTO {_TABLE} VALUES (?, ?)", rows)
