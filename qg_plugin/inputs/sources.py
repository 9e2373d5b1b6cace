"""The files, folders and standard input that `qg ask` and `qg read` are given."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from ..errors import QGError, cause, check_type
from ..files.text import STDIN, display_name
from ..records import Record, Skipped
from .folders import list_folder, summary
from .reading import FileReader, Input, ReadOptions, strictly
from .rows import JSON

logger = logging.getLogger(__name__)

Paths = str | Path | Iterable[str | Path]


def _as_paths(paths: Any) -> list[Path]:
    listed = [paths] if isinstance(paths, str) or not isinstance(paths, Iterable) else list(paths)
    for path in listed:
        check_type("a path", path, str | os.PathLike, "a string or a Path")
        if "\0" in str(path):
            raise QGError(f"{path!r} is not a path")
    return list(map(Path, listed))


class _File(NamedTuple):
    path: Path
    is_named: bool
    size: int = 0
    modified: int | None = None
    """This is None for a pipe."""
    held: list[Input | Skipped] | None = None
    """All that the file holds, if it has been read already."""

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
    """Yields the documents and records of some paths, and a `Skipped` for each bad one.

    A file that is named is checked at once, so that nothing is half done if it is bad. A folder's
    files are read in their turn. With `strict`, a bad record in a named file is an error.
    """

    def __init__(self, paths: Paths, options: ReadOptions, strict: bool = False) -> None:
        self.named, self.options, self._strict = _as_paths(paths), options, strict
        self.bytes_read, self._folder = 0, Path.cwd()
        self.passed_over: dict[Path, str] = {}
        self._files: list[_File] = []
        for path in self.named:
            if path.is_dir():
                files, passed_over = list_folder(path)
                self._files += [_File.at(one, is_named=False) for one in files]
                self.passed_over |= passed_over
            else:
                self._files.append(self._checked(_File.at(path, is_named=True)))
        self.size = sum(file.size for file in self._files)

    def report_passed_over(self) -> None:
        if self.passed_over:
            logger.warning("passed over %s", summary(self.passed_over))

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self._files]

    @property
    def can_be_read_again(self) -> bool:
        return all(file.held is not None or file.modified is not None for file in self._files)

    @property
    def are_all_rows(self) -> bool:
        """Whether every file is one of lines or records, and none is a document."""
        return all(self.options.row_format(str(file.path)) for file in self._files)

    @property
    def are_all_records(self) -> bool:
        """Whether each thing in the files gets exactly one question."""
        return not self.options.records_are_documents and all(map(self._has_records, self._files))

    def _has_records(self, file: _File) -> bool:
        if (rows := self.options.row_format(str(file.path))) is not JSON:
            return rows is not None
        with suppress(QGError, OSError):  # JSON may be a list of records or SQuAD's paragraphs.
            return any(isinstance(one, Record) for one in self._read(file, 0))
        return True

    def _is_streamed(self, file: _File) -> bool:
        rows = self.options.row_format(str(file.path))
        return rows is not None and rows.is_streamed

    def _checked(self, file: _File) -> _File:
        if not self._is_streamed(file):
            return file._replace(held=list(self._read(file, 0)))
        if file.modified is not None:
            next(self._read(file, 0), None)
        return file

    def _read(self, file: _File, before: int) -> Iterator[Input | Skipped]:
        if file.held is not None:
            for number, one in enumerate(file.held, 1):
                self.bytes_read = before + file.size * number // len(file.held)
                yield one
            return
        # Another process may read it, from another working folder.
        path = file.path if Path.cwd() == self._folder else self._folder / file.path
        with nullcontext(sys.stdin.buffer) if file.path == STDIN else open(path, "rb") as stream:
            reader = FileReader(stream, display_name(file.path), self.options)
            for one in reader:
                self.bytes_read = before + reader.bytes_read(file.size)
                if self.bytes_read > before + file.size:  # It might grow for ever.
                    file.check_unchanged(stream)
                yield one
            if self._is_streamed(file):
                file.check_unchanged(stream)

    def __iter__(self) -> Iterator[Input | Skipped]:
        before = 0
        for file in self._files:
            can_be_skipped, read = not file.is_named, self._read(file, before)
            try:
                for one in strictly(read) if self._strict and file.is_named else read:
                    can_be_skipped = False  # Half a file must not pass for a finished one.
                    yield one
            except (QGError, OSError) as error:
                if not can_be_skipped:
                    raise
                yield Skipped(cause(error), is_file=True)
            before += file.size
