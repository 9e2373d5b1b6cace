"""One file's records or documents, by its format."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import chain, islice
from typing import Any

from ..errors import QGError
from ..files.jsonl import parse_json
from ..files.tables import table_rows
from ..files.text import decode
from ..records import Document, Record, Unread
from .documents import (
    MARKDOWN,
    MAX_UNPACKED,
    SAVE_AS,
    STRUCTURED,
    check_pages,
    from_chunk,
    read_document,
    suffix_of,
)
from .documents.pages import Pages
from .fields import corpus_record
from .rows import Rows, file_lines, json_rows, parquet_rows
from .squad import listed_rows, squad_paragraphs

Input = Record | Document
"""A record gets exactly one question, and a document those that are worth asking."""

_JSON_LINES, _TABLES = (".jsonl", ".ndjson"), (".csv", ".tsv")
READABLE = (".txt", *STRUCTURED, *_JSON_LINES, *_TABLES, ".json")
PACKED = (".jsonl.gz", ".ndjson.gz", ".json.gz", ".parquet")
"""A small one can unpack to any size, so `parse` does not take them."""
# If so many records are bad before any is good, it is the file that is wrong.
_BAD_AT_FIRST = 100


_Layout = Enum("_Layout", "DOCUMENT LINES JSON_LINES PARQUET TABLE JSON")


@dataclass(frozen=True)
class Reading:
    """How to read each file."""

    lines: bool = False
    records_are_documents: bool = False
    is_for_samples: bool = False
    """A record then stays whole however long it is, and has its number if it has no id."""
    pages: Pages = field(default_factory=Pages)
    most_unpacked: int = MAX_UNPACKED

    def layout(self, name: str) -> _Layout:
        suffix = suffix_of(name)
        if suffix == ".parquet":
            return _Layout.PARQUET
        if name.lower().endswith((*_JSON_LINES, *PACKED)):
            return _Layout.JSON_LINES
        if suffix in (*_TABLES, ".json"):
            return _Layout.JSON if suffix == ".json" else _Layout.TABLE
        return _Layout.LINES if self.lines else _Layout.DOCUMENT

    def is_streamed(self, name: str) -> bool:
        return self.layout(name) in (_Layout.PARQUET, _Layout.JSON_LINES, _Layout.LINES)

    def gives_records(self, name: str) -> bool | None:
        """None for JSON, which may be a list of records or SQuAD's paragraphs."""
        if self.records_are_documents or self.layout(name) is _Layout.DOCUMENT:
            return False
        return None if self.layout(name) is _Layout.JSON else True

    def parse(self, data: bytes, name: str) -> list[Input]:
        """All or nothing. `name` gives the format, and is never opened."""
        if name.lower().endswith(PACKED):
            raise QGError(f"{name}: only `qg ask` reads packed corpora")
        found = []
        for one in Opened(self, io.BufferedReader(io.BytesIO(data)), name):
            if isinstance(one, Unread):
                raise QGError(one.reason)
            found.append(one)
        return found


class Opened:
    """A file that is being read. It can be iterated once."""

    def __init__(self, reading: Reading, stream: Any, name: str) -> None:
        self._reading, self._stream, self._name = reading, stream, name
        self._share_read: float | None = None

    def bytes_read(self, size: int) -> int:
        """For progress. Of a file that is not read from start to end, that share of its size."""
        if self._share_read is not None:
            return int(size * self._share_read)
        return self._stream.tell() if self._stream.seekable() else 0

    def __iter__(self) -> Iterator[Input | Unread]:
        name, stream, reading = self._name, self._stream, self._reading
        match reading.layout(name):
            case _Layout.DOCUMENT:
                yield read_document(stream.read(), name, reading.pages, reading.most_unpacked)
            case _Layout.LINES:
                yield from self._records(self._lines())
            case _Layout.JSON_LINES:
                yield from self._records(json_rows(stream, name))
            case _Layout.PARQUET:
                yield from self._records(self._counted(*parquet_rows(stream, name)))
            case _Layout.TABLE:
                rows = list(table_rows(decode(stream.read(), name), name, ("context",)))
                yield from self._records(self._counted(rows, len(rows)))
            case _Layout.JSON:
                yield from self._json(parse_json(decode(stream.read(), name), name))

    def _counted(self, rows: Iterable[tuple[str, Any]], count: int) -> Rows:
        for number, row in enumerate(rows, 1):
            self._share_read = number / count
            yield row

    def _lines(self) -> Rows:
        name, suffix = self._name, suffix_of(self._name)
        if suffix in (*STRUCTURED, *SAVE_AS) and suffix not in MARKDOWN:
            raise QGError(f"{name}: --lines is for plain text, as a {suffix} file has no lines")
        for place, line in file_lines(self._stream, name):
            yield place, Record(place, line, source=name) if isinstance(line, str) else line

    def _json(self, parsed: Any) -> Iterator[Input | Unread]:
        if isinstance(parsed, list):
            return self._records(self._counted(listed_rows(parsed, self._name), len(parsed)))
        rows = [(one.place, one) for one in squad_paragraphs(parsed, self._name)]
        return self._records(self._counted(rows, len(rows)), as_documents=not self._reading.lines)

    def _records(self, rows: Rows, as_documents: bool = False) -> Iterator[Input | Unread]:
        check_pages(self._name, suffix_of(self._name), self._reading.pages)
        as_documents = as_documents or self._reading.records_are_documents
        records = (self._record(n, *row, as_documents) for n, row in enumerate(rows, 1))
        first = []
        for one in islice(records, _BAD_AT_FIRST):
            first.append(one)
            if not isinstance(one, Unread):
                break
        if first and isinstance(first[0], Unread) and isinstance(first[-1], Unread):
            raise QGError(first[0].reason)
        if not first and not self._reading.lines:
            yield Document(self._name, [])  # It is reported as having nothing to ask.
        yield from chain(first, records)

    def _record(self, number: int, place: str, row: object, as_document: bool) -> Input | Unread:
        try:
            if isinstance(row, Unread):
                raise QGError(row.reason)
            if not isinstance(row, Record):
                row = replace(corpus_record(place, row), source=self._name)
            if self._reading.is_for_samples and row.id is None:
                row = replace(row, id=number)
            return from_chunk(row, self._reading.is_for_samples) if as_document else row
        except QGError as error:
            return Unread(str(error), holds_place=not as_document)
