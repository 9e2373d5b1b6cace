"""The finished chunks of an unfinished run, in a folder beside its output."""

import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..asking.chunks import Outcome
from ..errors import QGError
from ..files.writing import clear_scratch
from ..outputs import NoQuestionsError
from ..records import Question, Skipped

logger = logging.getLogger(__name__)

# The number is the format's version.
_ENDING = ".2.sqlite"


def _packed(outcomes: list[Outcome]) -> bytes:
    return zlib.compress(json.dumps(outcomes, default=vars).encode(), 1)


def _unpacked(data: bytes) -> list[Outcome]:
    rows = json.loads(zlib.decompress(data))
    return [Skipped(*row) if isinstance(row, list) else Question(**row) for row in rows]


class Journal:
    """A chunk is kept under the digest of its input, so that no other input can get its questions.

    SQLite keeps it whole through a kill, a power cut or a full disk.
    """

    def __init__(self, path: Path) -> None:
        self._path, self.folder = path, path.parent

    def _run(self, statement: str, *values: bytes | str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, 60, isolation_level=None)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS chunks (digest PRIMARY KEY, outcomes)")
                database.execute("CREATE TABLE IF NOT EXISTS replies (digest PRIMARY KEY, reply)")
                return database.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise QGError(f"{self._path}: {error}; is the disk full?") from None
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> QGError:
        return QGError(f"{self._path}: damaged ({error}); delete it to start again")

    @property
    def is_empty(self) -> bool:
        return not self._run("SELECT 1 FROM chunks UNION ALL SELECT 1 FROM replies LIMIT 1")

    def digests(self) -> frozenset[bytes]:
        return frozenset(key for (key,) in self._run("SELECT digest FROM chunks"))

    def get(self, key: bytes) -> list[Outcome] | None:
        rows = self._run("SELECT outcomes FROM chunks WHERE digest = ?", key)
        try:
            return _unpacked(rows[0][0]) if rows else None
        except zlib.error as error:
            raise self._damaged(error) from None

    def put(self, key: bytes, outcomes: list[Outcome]) -> None:
        self._run("REPLACE INTO chunks VALUES (?, ?)", key, _packed(outcomes))
        self._run("DELETE FROM replies")

    def reply(self, key: bytes) -> str | None:
        """Return a chat model's saved reply from the chunk that was under way."""
        return next(
            (r for (r,) in self._run("SELECT reply FROM replies WHERE digest = ?", key)), None
        )

    def save_reply(self, key: bytes, reply: str) -> None:
        self._run("REPLACE INTO replies VALUES (?, ?)", key, reply)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)


class Waiting:
    """Stands in for a journal if the output is a stream, and keeps a chunk until its turn."""

    def __init__(self) -> None:
        self._chunks: list[tuple[bytes, list[Outcome]]] = []

    def get(self, key: bytes) -> list[Outcome] | None:
        places = [place for place, (other, _) in enumerate(self._chunks) if other == key]
        return self._chunks.pop(places[0])[1] if places else None

    def put(self, key: bytes, outcomes: list[Outcome]) -> None:
        self._chunks.append((key, outcomes))


@contextmanager
def _locked(folder: Path, output: Path) -> Iterator[None]:
    """Hold the folder for one run. The system drops the lock of a process that dies."""
    folder.mkdir(0o700, parents=True, exist_ok=True)  # It has the text, which may be private.
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise QGError(f"{output}: another run is writing it") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses this, and there the release deletes the file.
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):  # It stays if it has a journal.
            folder.rmdir()


@contextmanager
def journal_for(output: Path, fingerprint: str) -> Iterator[Journal]:
    """Open the journal for these settings. Runs with other settings keep their own."""
    target = output.resolve()
    folder = target.with_name(f"{target.name}.partial")
    path = folder / f"{fingerprint}{_ENDING}"
    with _locked(folder, output):
        if any(other != path for other in folder.glob("*.sqlite")):
            logger.warning(
                "%s has an unfinished run with another input, model or settings. This run does "
                "not use it; delete that folder afterwards if you do not need it",
                folder,
            )
        clear_scratch(folder)
        journal = Journal(path)
        try:
            yield journal
            journal.clear()
        except NoQuestionsError:  # The run is complete, and there is nothing to go on with.
            journal.clear()
            raise
        finally:
            with suppress(QGError):  # It must not hide why the run stopped.
                if path.exists() and not journal.is_empty:
                    logger.warning("the work so far is in %s; the same command goes on", folder)
                else:
                    journal.clear()
