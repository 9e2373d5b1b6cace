"""One file's records or documents, by its format."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from ..errors import QGError
from .corpora import ParquetRows, Rows, file_lines, json_rows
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
from .documents.blocks import Document
from .documents.pages import Pages
from .fields import FIELDS, corpus_record
from .files import decode
from .jsonl import parse_json
from .records import Record, Unread
from .squad import listed_rows, squad_paragraphs
from .table import table_rows

Input = Record | Document
"""A record gets exactly one question, and a document those that are worth asking."""

_JSON_LINES, _TABLES = (".jsonl", ".ndjson"), (".csv", ".tsv")
READABLE = (".txt", *STRUCTURED, *_JSON_LINES, *_TABLES, ".json")
PACKED = (".jsonl.gz", ".ndjson.gz", ".json.gz", ".parquet")
"""A small one can unpack to any size, so `parse` does not take them."""
# If so many records are bad before any is good, it is the file that is wrong.
_BAD_AT_FIRST = 100


@dataclass(frozen=True)
class Reading:
    """How to read each file."""

    lines: bool = False
    records_are_documents: bool = False
    records_stay_whole: bool = False
    """As documents, however long they are."""
    pages: Pages = field(default_factory=Pages)
    most_unpacked: int = MAX_UNPACKED

    def is_streamed(self, name: str) -> bool:
        suffix = suffix_of(name)
        is_lines = self.lines and suffix not in (*_TABLES, ".json")
        return is_lines or name.lower().endswith((*_JSON_LINES, *PACKED))

    def gives_records(self, name: str) -> bool:
        has_rows = self.is_streamed(name) or suffix_of(name) in _TABLES
        return has_rows and not self.records_are_documents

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
        self._parquet: ParquetRows | None = None
        self._share_read = 0.0

    def bytes_read(self, size: int) -> int:
        """For progress. Of a file that is not read from start to end, the share of its size."""
        if self._parquet or not self._reading.is_streamed(self._name):
            return int(size * (self._parquet.share_read if self._parquet else self._share_read))
        return self._stream.tell() if self._stream.seekable() else 0

    def __iter__(self) -> Iterator[Input | Unread]:
        if self._reading.is_streamed(self._name):
            yield from self._records(self._streamed_rows())
            return
        whole = list(self._whole(self._stream.read()))
        for number, one in enumerate(whole, 1):
            self._share_read = number / len(whole)
            yield one

    def _streamed_rows(self) -> Rows:
        name, suffix = self._name, suffix_of(self._name)
        if suffix in (*STRUCTURED, *SAVE_AS) and suffix not in MARKDOWN:
            raise QGError(f"{name}: --lines is for plain text, as a {suffix} file has no lines")
        if suffix == ".parquet":
            self._parquet = ParquetRows(self._stream, name, FIELDS)
            return iter(self._parquet)
        if name.lower().endswith((*_JSON_LINES, *PACKED)):
            return json_rows(self._stream, name)
        # A line's questions could not be told from the next one's by running numbers.
        has_ids = self._reading.records_are_documents
        return (
            (place, Record(place, line, id=number if has_ids else None, source=name))
            if isinstance(line, str)
            else (place, line)
            for number, (place, line) in enumerate(file_lines(self._stream, name), 1)
        )

    def _whole(self, data: bytes) -> Iterator[Input | Unread]:
        name, suffix, reading = self._name, suffix_of(self._name), self._reading
        if suffix in _TABLES:
            return self._records(table_rows(decode(data, name), name, ("context",)))
        if suffix != ".json":
            return iter([read_document(data, name, reading.pages, reading.most_unpacked)])
        if isinstance(parsed := parse_json(decode(data, name), name), list):
            return self._records(listed_rows(parsed, name))
        rows = ((one.place, one) for one in squad_paragraphs(parsed, name))
        return self._records(rows, as_documents=not reading.lines)

    def _records(self, rows: Rows, as_documents: bool = False) -> Iterator[Input | Unread]:
        check_pages(self._name, suffix_of(self._name), self._reading.pages)
        as_documents = as_documents or self._reading.records_are_documents
        records = (self._record(place, row, as_documents) for place, row in rows)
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

    def _record(self, place: str, row: object, as_document: bool) -> Input | Unread:
        try:
            if isinstance(row, Unread):
                raise QGError(row.reason)
            if not isinstance(row, Record):
                row = replace(corpus_record(place, row), source=self._name)
            return from_chunk(row, self._reading.records_stay_whole) if as_document else row
        except QGError as error:
            return Unread(str(error), holds_place=not as_document)
