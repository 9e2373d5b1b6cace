"""The files, folders and standard input that `qg ask` reads."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from ..errors import QGError, cause
from ..files.text import STDIN, display_name
from ..outputs.data_sets import BEIR_MARK
from ..records import Record, Unread
from .documents import SAVE_AS
from .reading import PACKED, READABLE, Input, Opened, Reading

_QUERIES = re.compile(r"queries(?:$|[.-]\d|\.jsonl|\.parquet)")


def _is_our_output(path: Path) -> bool:
    """As after `qg ask notes > notes/questions.jsonl`."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False


def _files_below(folder: Path) -> list[Path]:
    """In name order, without hidden files, the locks that Office leaves, and our own outputs.

    Of a BEIR data set there is only the corpus, as the rest are questions and judgements.
    """
    found, left_out = [], set()
    for path in sorted(folder.rglob("*")):
        if path.name == BEIR_MARK and path.parent != folder:
            left_out.add(path.parent)
        elif _QUERIES.match(path.name) and any(path.parent.glob("corpus*")):
            left_out |= {path, path.with_name("qrels"), path.with_name("README.md")}
        elif path.name.lower().endswith((*READABLE, *PACKED, *SAVE_AS)) and path.is_file():
            found.append(path)
    found = [
        file
        for file in found
        if left_out.isdisjoint((file, *file.parents))
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        and not _is_our_output(file)
    ]
    if not found:
        raise QGError(f"{folder}: the folder has no {', '.join(READABLE + PACKED)} files")
    return found


def as_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))


class _File(NamedTuple):
    path: Path
    is_named: bool
    size: int = 0
    modified: int | None = None
    """None for a pipe."""
    held: list[Input | Unread] | None = None

    @classmethod
    def at(cls, path: Path, is_named: bool) -> "_File":
        if path == STDIN or not S_ISREG((stat := path.stat()).st_mode):
            return cls(path, is_named)
        return cls(path, is_named, stat.st_size, stat.st_mtime_ns)

    def check_unchanged(self, stream: Any) -> None:
        if self.modified is None:
            return
        stat = os.fstat(stream.fileno())
        if (stat.st_size, stat.st_mtime_ns) != (self.size, self.modified):
            raise QGError(f"{self.path}: it changed while it was being read")


class Inputs:
    """A file that is named is checked at once, so that nothing is half done if it is bad.

    A folder's files are read in their turn. A bad one of those is an `Unread`, as a bad record is.
    With `strict`, a bad record in a named file is an error.
    """

    def __init__(self, paths: Sequence[Path], reading: Reading, strict: bool = False) -> None:
        self.named, self.reading, self._strict, self._folder = paths, reading, strict, Path.cwd()
        self.bytes_read = 0
        self._files: list[_File] = []
        for path in paths:
            if path.is_dir():
                self._files += [_File.at(one, is_named=False) for one in _files_below(path)]
            else:
                self._files.append(self._checked(_File.at(path, is_named=True)))
        self.size = sum(file.size for file in self._files)

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self._files]

    @property
    def can_be_read_again(self) -> bool:
        return all(file.held is not None or file.modified is not None for file in self._files)

    @property
    def are_all_records(self) -> bool:
        """Whether each thing in them gets exactly one question."""
        return all(map(self._has_records, self._files))

    def _has_records(self, file: _File) -> bool:
        if (known := self.reading.gives_records(str(file.path))) is not None:
            return known
        with suppress(QGError, OSError):
            return any(isinstance(one, Record) for one in self._read(file, 0))
        return True

    def _checked(self, file: _File) -> _File:
        if not self.reading.is_streamed(str(file.path)):
            return file._replace(held=list(self._read(file, 0)))
        if file.modified is not None:
            next(self._read(file, 0), None)
        return file

    def _read(self, file: _File, before: int) -> Iterator[Input | Unread]:
        if file.held is not None:
            for number, one in enumerate(file.held, 1):
                self.bytes_read = before + file.size * number // len(file.held)
                yield one
            return
        # Another process may read it, from another working folder.
        path = file.path if Path.cwd() == self._folder else self._folder / file.path
        is_streamed = self.reading.is_streamed(str(file.path))
        with nullcontext(sys.stdin.buffer) if file.path == STDIN else open(path, "rb") as stream:
            opened = Opened(self.reading, stream, display_name(file.path))
            for one in opened:
                self.bytes_read = before + opened.bytes_read(file.size)
                if self.bytes_read > before + file.size:  # It might grow for ever.
                    file.check_unchanged(stream)
                yield one
            if is_streamed:
                file.check_unchanged(stream)

    def __iter__(self) -> Iterator[Input | Unread]:
        before = 0
        for file in self._files:
            can_be_left_out = not file.is_named
            try:
                for one in self._read(file, before):
                    if self._strict and file.is_named and isinstance(one, Unread):
                        raise QGError(one.reason)
                    can_be_left_out = False  # Half a file must not pass for a finished one.
                    yield one
            except (QGError, OSError) as error:
                if not can_be_left_out:
                    raise
                yield Unread(cause(error), is_file=True)
            before += file.size
