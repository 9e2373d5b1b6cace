"""The files, folders and standard input that `qg ask` reads."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import QGError, cause
from .documents import (
    MAX_UNPACKED,
    SAVE_AS,
    STRUCTURED,
    check_pages,
    from_chunk,
    read_document,
    suffix_of,
)
from .documents.blocks import Document
from .documents.pages import Pages
from .files import STDIN, decode, display_name, read_bytes, split_lines
from .jsonl import parse_json, parse_jsonl
from .outputs.data_sets import BEIR_MARK
from .records import Record
from .squad import listed_records, squad_paragraphs
from .table import parse_table

logger = logging.getLogger(__name__)

Input = Record | Document
"""A record gets exactly one question, and a document those that are worth asking."""

_RECORDS = {".jsonl": parse_jsonl, ".csv": parse_table, ".tsv": parse_table}
READABLE = (".txt", *STRUCTURED, *_RECORDS, ".json")


@dataclass(frozen=True)
class Reading:
    """How to read each file."""

    lines: bool = False
    records_are_documents: bool = False
    pages: Pages = field(default_factory=Pages)
    most_unpacked: int = MAX_UNPACKED

    def parse(self, data: bytes, name: str) -> Sequence[Input]:
        """`name` gives the format, and is never opened."""
        suffix = suffix_of(name)
        if suffix not in (*_RECORDS, ".json") and not self.lines:
            return [read_document(data, name, self.pages, self.most_unpacked)]
        if suffix in (*STRUCTURED, *SAVE_AS) and suffix != ".md":
            raise QGError(f"{name}: --lines is for plain text, as a {suffix} file has no lines")
        check_pages(name, self.pages)
        text = decode(data, name)
        if suffix in _RECORDS:
            records = _RECORDS[suffix](text, name, ("context",))
        elif suffix != ".json":
            numbered = enumerate(split_lines(text), 1)
            records = [Record(f"{name}, line {number}", line) for number, line in numbered]
        elif isinstance(parsed := parse_json(text, name), list):
            records = listed_records(parsed, name, ("context",))
        else:
            paragraphs = squad_paragraphs(parsed, name)
            return paragraphs if self.lines else list(map(from_chunk, paragraphs))
        if not records and not self.lines:
            return [Document(name, [])]  # It is reported as having nothing to ask.
        records = [replace(record, source=name) for record in records]
        return list(map(from_chunk, records)) if self.records_are_documents else records


def _files_below(folder: Path) -> list[Path]:
    """In name order, without hidden files, the locks that Office leaves, and our BEIR folders."""
    written = [mark.parent for mark in folder.rglob(BEIR_MARK) if mark.parent != folder]
    found = [
        file
        for file in sorted(folder.rglob("*"))
        if suffix_of(file) in (*READABLE, *SAVE_AS)
        and file.is_file()
        and not any(map(file.is_relative_to, written))
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    if not found:
        raise QGError(f"{folder}: the folder has no {', '.join(READABLE)} files")
    return found


class Inputs:
    """A file that is named is read at once, so that nothing is half done if it is bad.

    A folder's files are read in their turn, and a bad one is reported and passed over.
    """

    def __init__(self, paths: Sequence[Path], reading: Reading) -> None:
        self.reading = reading
        self.failures = 0
        self._files: list[tuple[Path, Sequence[Input] | None]] = []
        for path in paths or [STDIN]:
            if path.is_dir():
                self._files += [(file, None) for file in _files_below(path)]
            else:
                self._files.append((path, self._read(path)))

    @property
    def paths(self) -> list[Path]:
        return [path for path, _ in self._files]

    @property
    def are_all_records(self) -> bool:
        return self.reading.lines or all(
            isinstance(read[0], Record)
            if read
            else suffix_of(path) in _RECORDS and not self.reading.records_are_documents
            for path, read in self._files
        )

    def _read(self, path: Path) -> Sequence[Input]:
        return self.reading.parse(read_bytes(path), display_name(path))

    def __iter__(self) -> Iterator[Input]:
        for path, read in self._files:
            try:
                yield from self._read(path) if read is None else read
            except (QGError, OSError) as error:
                self.failures += 1
                logger.error("error: %s", cause(error))
