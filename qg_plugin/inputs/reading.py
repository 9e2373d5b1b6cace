"""The one dispatch from a file's name to its reader, for every command."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, TypeVar

from ..errors import QGError
from ..records import Document, Record, Skipped
from .documents import (
    HAVE_LINES,
    READERS,
    SAVE_AS,
    check_pages,
    from_record,
    read_document,
    suffix_of,
)
from .documents.file import MAX_UNPACKED
from .documents.pages import Pages
from .fields import Schema
from .rows import ROW_FORMATS, TEXT_LINES, Row, RowFormat, row_format

Input = Record | Document
"""A record gets exactly one question, and a document those that are worth asking."""
Read = TypeVar("Read")

ENDINGS = (*READERS, *ROW_FORMATS)
UPLOAD_ENDINGS = [*READERS, *(end for end, one in ROW_FORMATS.items() if not one.is_packed)]
# If so many records are bad before any is good, it is the file that is wrong.
_BAD_AT_FIRST = 100


def strictly(inputs: Iterable[Read | Skipped]) -> Iterator[Read]:
    """Pass the inputs on, but raise an error at the first that could not be read."""
    for one in inputs:
        if isinstance(one, Skipped):
            raise QGError(one.reason)
        yield one


@dataclass(frozen=True)
class ReadOptions:
    """How to read each file."""

    lines: bool = False
    records_are_documents: bool = False
    is_for_samples: bool = False
    """If so, a record stays whole however long it is, and has its number if it has no id."""
    pages: Pages = field(default_factory=Pages)
    schema: Schema = field(default_factory=Schema)
    most_unpacked: int = MAX_UNPACKED

    def row_format(self, name: str) -> RowFormat | None:
        """Return None for a file that is one document."""
        return row_format(name) or (TEXT_LINES if self.lines else None)


class FileReader:
    """Yields a file's documents or records, once. Its name gives the format, and is not opened."""

    def __init__(self, stream: Any, name: str, options: ReadOptions) -> None:
        self._stream, self._name, self._options = stream, name, options
        self._share_read: float | None = None

    def bytes_read(self, size: int) -> int:
        """Return how far reading has come, in a file of this size."""
        if self._share_read is not None:
            return int(size * self._share_read)
        return self._stream.tell() if self._stream.seekable() else 0

    def __iter__(self) -> Iterator[Input | Skipped]:
        name, options, suffix = self._name, self._options, suffix_of(self._name)
        if not (rows := options.row_format(name)):
            yield read_document(self._stream.read(), name, options.pages, options.most_unpacked)
            return
        if rows is TEXT_LINES and suffix in (*READERS, *SAVE_AS) and suffix not in HAVE_LINES:
            raise QGError(f"{name}: --lines is for plain text, as a {suffix} file has no lines")
        check_pages(name, suffix, options.pages)
        numbered = enumerate(rows.read(self._stream, name, options.schema), 1)
        records, first = (self._record(number, row) for number, row in numbered), []
        for one in islice(records, _BAD_AT_FIRST):
            first.append(one)
            if not isinstance(one, Skipped):
                break
        if first and isinstance(first[0], Skipped) and isinstance(first[-1], Skipped):
            raise QGError(first[0].reason)
        if not first and not options.lines:
            yield Document(name, [])  # It is reported as having nothing to ask.
        yield from chain(first, records)

    def _record(self, number: int, row: Row) -> Input | Skipped:
        options, self._share_read = self._options, row.share_read
        as_document = options.records_are_documents or bool(row.article and not options.lines)
        if isinstance(row.value, Skipped):
            return row.value._replace(holds_place=not as_document)
        try:
            schema = Schema() if row.article else options.schema
            record = schema.record(row.place, row.value, row.article or self._name)
            if options.is_for_samples and record.id is None:
                record = replace(record, id=number)
            return from_record(record, options.is_for_samples) if as_document else record
        except QGError as error:
            return Skipped(str(error), holds_place=not as_document)


def read_upload(data: bytes, name: str, options: ReadOptions) -> list[Input]:
    """Read all of a file that is already in memory, or raise an error."""
    if (rows := row_format(name)) and rows.is_packed:
        raise QGError(f"{name}: only `qg ask` reads packed corpora")
    return list(strictly(FileReader(io.BufferedReader(io.BytesIO(data)), name, options)))
