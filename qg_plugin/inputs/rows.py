"""Files of any size, a record at a time: lines, JSON Lines and Parquet."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

from charset_normalizer.utils import identify_sig_or_bom

from ..errors import QGError, first_line, require
from ..files.jsonl import parse_json
from ..files.text import decode
from ..records import Unread
from .documents.file import MAX_CHARACTERS
from .fields import FIELDS, is_text

logger = logging.getLogger(__name__)

Rows = Iterator[tuple[str, Any]]
"""Each one's place, and what it holds or an `Unread`."""

_ROWS_AT_ONCE, _BUFFER_BYTES = 512, 1 << 20


def _stream_lines(stream: Any, name: str) -> Rows:
    """Only LF and CRLF end a line. Each is decoded alone, so a damaged one spoils no other."""
    marked, _ = identify_sig_or_bom(stream.peek(4)[:4])
    text = io.TextIOWrapper(stream, marked or "utf_8", "surrogateescape", newline="\n")
    is_reported = False
    for number, ended in enumerate(iter(partial(text.readline, MAX_CHARACTERS + 1), ""), 1):
        place = f"{name}, line {number}"
        if len(ended) > MAX_CHARACTERS:
            raise QGError(f"{place}: a line is limited to {MAX_CHARACTERS:,} characters")
        # Files that were joined have a byte-order mark each.
        line: Any = ended.removesuffix("\r\n").removesuffix("\n").removeprefix("\ufeff")
        if not is_text(line) or "\0" in line:
            try:
                line = decode(line.encode(errors="surrogateescape"), place)
            except QGError as error:
                line = Unread(str(error))
            else:
                if not is_reported:
                    logger.warning(
                        "%s: not valid UTF-8; such lines are read as Windows-1252", place
                    )
                is_reported = True
        yield place, line
    text.detach()  # The stream is the caller's to close.


def file_lines(stream: Any, name: str) -> Rows:
    """Unpacked, if the name ends in .gz."""
    try:
        is_packed = name.lower().endswith(".gz")
        yield from _stream_lines(gzip.GzipFile(fileobj=stream) if is_packed else stream, name)
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise QGError(f"{name}: damaged or cut short ({first_line(error)})") from None


def json_rows(stream: Any, name: str) -> Rows:
    for place, line in file_lines(stream, name):
        try:
            if isinstance(line, Unread):
                yield place, line
            elif line.strip():
                yield place, parse_json(line, place, is_line=True)
        except QGError as error:
            yield place, Unread(str(error))


def _plain(value: object) -> object:
    """As JSON would have it. An id may be a UUID, a decimal or, from a data frame, a float."""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float | list | dict | None) else str(value)


def _plain_rows(batch: Any) -> Iterator[dict[str, object]]:
    # As bytes, so that one damaged cell is one bad record.
    columns = {
        name: (cells.cast("large_binary") if str(cells.type).endswith("string") else cells)
        for name, cells in zip(batch.column_names, batch.columns, strict=True)
    }
    listed = {name: cells.to_pylist() for name, cells in columns.items()}
    for row in range(len(batch)):
        yield {name: _plain(cells[row]) for name, cells in listed.items()}


def parquet_rows(stream: Any, name: str) -> tuple[Rows, int]:
    """And how many there are."""
    require("pyarrow", f"reading {name}", "parquet")
    from pyarrow import ArrowException, parquet

    @contextmanager
    def blamed() -> Iterator[None]:
        try:
            yield
        except (ArrowException, OSError, OverflowError, UnicodeError) as error:
            raise QGError(f"{name}: damaged, or not a Parquet file ({first_line(error)})") from None

    with blamed():
        # Without a buffer it reads a whole row group, which may be the whole file.
        file = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    # Others may be large, as embeddings are.
    columns = [one for one in file.schema_arrow.names if one.strip().lower() in FIELDS]

    def rows() -> Rows:
        with blamed():
            batches = file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False)
            for number, row in enumerate(chain.from_iterable(map(_plain_rows, batches)), 1):
                yield f"{name}, row {number}", row

    return rows(), file.metadata.num_rows
