"""The files, folders and standard input that `qg ask` reads."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import QGError, cause
from .documents import SAVE_AS
from .files import STDIN, display_name
from .outputs.data_sets import BEIR_FILES, BEIR_MARK
from .reading import PACKED, READABLE, Input, Opened, Reading
from .records import Record, Unread


def _files_below(folder: Path) -> list[Path]:
    """In name order, without hidden files, the locks that Office leaves, and our BEIR folders.

    Of a BEIR data set there is only the corpus, as the rest are questions and judgements.
    """
    found, left_out = [], []
    for path in sorted(folder.rglob("*")):
        if path.name == BEIR_MARK and path.parent != folder:
            left_out.append(path.parent)
        elif path.name == BEIR_FILES[1] and any(path.parent.glob(f"{BEIR_FILES[0]}*")):
            left_out += [path, path.with_name("qrels")]
        elif path.name.lower().endswith((*READABLE, *PACKED, *SAVE_AS)) and path.is_file():
            found.append(path)
    found = [
        file
        for file in found
        if not any(map(file.is_relative_to, left_out))
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    if not found:
        raise QGError(f"{folder}: the folder has no {', '.join(READABLE + PACKED)} files")
    return found


def as_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))


class _File(NamedTuple):
    path: Path
    size: int
    is_named: bool
    held: list[Input | Unread] | None = None


class Inputs:
    """A file that is named is checked at once, so that nothing is half done if it is bad.

    A folder's files are read in their turn. A bad one of those is an `Unread`, as a bad record is.
    """

    def __init__(self, paths: Sequence[Path], reading: Reading) -> None:
        self.named, self.reading, self._folder = paths, reading, Path.cwd()
        self.bytes_read = 0
        self._files: list[_File] = []
        for path in paths:
            if path.is_dir():
                self._files += [_File(one, _size(one), False) for one in _files_below(path)]
            else:
                self._files.append(self._checked(_File(path, _size(path), True)))
        self.size = sum(file.size for file in self._files)

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self._files]

    @property
    def can_be_read_again(self) -> bool:
        return all(file.held is not None or _is_file(file.path) for file in self._files)

    @property
    def are_all_records(self) -> bool:
        """Whether each thing in them gets exactly one question."""
        return all(map(self._has_records, self._files))

    def _has_records(self, file: _File) -> bool:
        if file.path.suffix.lower() != ".json" or self.reading.records_are_documents:
            return self.reading.gives_records(str(file.path))
        with suppress(QGError, OSError):  # It may be a list of records, or SQuAD's paragraphs.
            return any(isinstance(one, Record) for one in self._read(file, 0))
        return True

    def _checked(self, file: _File) -> _File:
        if not self.reading.is_streamed(str(file.path)):
            return file._replace(held=list(self._read(file, 0)))
        if _is_file(file.path):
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
        with nullcontext(sys.stdin.buffer) if file.path == STDIN else open(path, "rb") as stream:
            opened = Opened(self.reading, stream, display_name(file.path))
            for one in opened:
                self.bytes_read = before + opened.bytes_read(file.size)
                yield one

    def __iter__(self) -> Iterator[Input | Unread]:
        before = 0
        for file in self._files:
            try:
                yield from self._read(file, before)
            except (QGError, OSError) as error:
                if file.is_named:
                    raise
                yield Unread(cause(error), is_file=True)
            before += file.size


def _is_file(path: Path) -> bool:
    """A pipe is not."""
    return path != STDIN and path.is_file()


def _size(path: Path) -> int:
    return 0 if path == STDIN else path.stat().st_size
