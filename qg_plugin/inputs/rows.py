"""The formats whose files are rows: lines, JSON Lines, JSON, SQuAD, tables and Parquet."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ..errors import QGError, first_line, require
from ..files.jsonl import parse_json
from ..files.tables import NoHeaderError, table_rows
from ..files.text import decode, encoding_of, without_line_end
from ..records import Skipped
from .documents.file import MAX_CHARACTERS
from .fields import TEXT_FIELD_ADVICE, Schema, is_text

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE, _BUFFER_BYTES, _HEAD_BYTES = 512, 1 << 20, 256
# MS MARCO's collection.tsv has no header, and each line has an id, a tab and some prose.
_ID_AND_TEXT = re.compile(r"\s*[^\s]+\t(?:[^\s]+ +){3}[^\t\n]*(?:\n|$)")


class Row(NamedTuple):
    place: str
    """Names the file and the row in messages."""
    value: Any
    """The row's fields, or a `Skipped` if it could not be parsed."""
    share_read: float | None = None
    """How much of the file is done, where the position in the file does not tell."""
    article: str | None = None
    """Names the article if the row is a paragraph of SQuAD, which counts as a document."""


def _counted(rows: Iterable[Row], count: int) -> Iterator[Row]:
    return (row._replace(share_read=number / count) for number, row in enumerate(rows, 1))


def _decoded_lines(stream: Any, name: str) -> Iterator[Row]:
    """Decode each line alone, so that a damaged one spoils no other."""
    encoding = encoding_of(stream.peek(_HEAD_BYTES)[:_HEAD_BYTES])
    encoding = encoding if encoding.startswith(("utf-16", "utf-32")) else "utf-8"
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="\n")
    recoded = 0
    for number, ended in enumerate(iter(partial(text.readline, MAX_CHARACTERS + 1), ""), 1):
        place = f"{name}, line {number}"
        if len(ended) > MAX_CHARACTERS:
            raise QGError(f"{place}: a line is limited to {MAX_CHARACTERS:,} characters")
        try:
            if not is_text(ended) or "\0" in ended:
                ended = decode(ended.encode(errors="surrogateescape"), place, quietly=True)
                recoded += 1
        except QGError as error:
            yield Row(place, Skipped(str(error)))
        else:  # Files that were joined have a byte-order mark each.
            yield Row(place, without_line_end(ended).removeprefix("\ufeff"))
    if recoded:
        logger.warning(
            "%s: %d lines are not valid UTF-8, and were read as Windows-1252", name, recoded
        )
    text.detach()  # The stream is the caller's to close.


def _lines(stream: Any, name: str) -> Iterator[Row]:
    try:
        is_gzipped = name.lower().endswith(".gz")
        yield from _decoded_lines(gzip.GzipFile(fileobj=stream) if is_gzipped else stream, name)
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise QGError(f"{name}: damaged or cut short ({first_line(error)})") from None


def _text_lines(stream: Any, name: str, schema: Schema) -> Iterator[Row]:
    for place, line, *_ in _lines(stream, name):
        yield Row(place, {schema.text_fields[0]: line} if isinstance(line, str) else line)


def _json_lines(stream: Any, name: str, _schema: Schema) -> Iterator[Row]:
    for place, line, *_ in _lines(stream, name):
        try:
            if isinstance(line, Skipped):
                yield Row(place, line)
            elif line.strip():
                yield Row(place, parse_json(line, place, is_line=True))
        except QGError as error:
            yield Row(place, Skipped(str(error)))


def _squad_paragraphs(articles: Any, name: str) -> Iterator[Row]:
    for article in articles:
        source = f"{name}, {article['title']}" if article.get("title") else name
        for number, paragraph in enumerate(article["paragraphs"], 1):
            fields = {"context": paragraph["context"]}
            yield Row(f"{source}, paragraph {number}", fields, article=source)


def _json(stream: Any, name: str, schema: Schema) -> Iterator[Row]:
    """Read SQuAD 1.1 or 2.0, or a list of records, which may stand under "data"."""
    parsed, rows = parse_json(decode(stream.read(), name), name), None
    try:
        listed = parsed if isinstance(parsed, list) else parsed["data"]
        is_flat = listed is parsed or any(
            "paragraphs" not in one and any(map(schema.uses, one.keys() - {"title", "id"}))
            for one in listed[:1]
        )
        if not is_flat and not schema.needs_question:
            rows = list(_squad_paragraphs(listed, name))
        elif not is_flat:
            paragraphs = (paragraph for article in listed for paragraph in article["paragraphs"])
            listed = [one | {"context": p["context"]} for p in paragraphs for one in p["qas"]]
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"no {error} field" if isinstance(error, KeyError) else "a value of the wrong type"
        raise QGError(
            f"{name}: not a list of records, nor SQuAD's data > paragraphs > qas layout ({cause}); "
            f"for records, {TEXT_FIELD_ADVICE}"
        ) from None
    if rows is None:
        rows = [Row(f"{name}, question {number}", row) for number, row in enumerate(listed, 1)]
    return _counted(rows, len(rows))


def _table(stream: Any, name: str, schema: Schema) -> Iterator[Row]:
    text = decode(stream.read(), name)
    try:
        rows = list(table_rows(text, name, schema.headers))
    except NoHeaderError as error:
        if schema != Schema() or not _ID_AND_TEXT.match(text):
            raise QGError(f"{error}; {TEXT_FIELD_ADVICE}" if schema.needs_text else error) from None
        rows = list(table_rows(text, name, (), columns=("id", "context")))
    return _counted((Row(*row) for row in rows), len(rows))


def _as_json(value: object) -> object:
    """Convert a Parquet value. An id may be a UUID, a decimal or, from a data frame, a float."""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float | list | dict | None) else str(value)


def _batch_rows(batch: Any) -> Iterator[dict[str, object]]:
    # Text is taken as bytes, so that one damaged cell is one bad record.
    columns = {
        name: (cells.cast("large_binary") if str(cells.type).endswith("string") else cells)
        for name, cells in zip(batch.column_names, batch.columns, strict=True)
    }
    listed = {name: cells.to_pylist() for name, cells in columns.items()}
    for row in range(len(batch)):
        yield {name: _as_json(cells[row]) for name, cells in listed.items()}


def _parquet(stream: Any, name: str, schema: Schema) -> Iterator[Row]:
    require("pyarrow", f"reading {name}", "parquet")
    from pyarrow import ArrowException, parquet

    try:
        # Without a buffer it reads a whole row group, which may be the whole file.
        file = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        # The other columns may be large, as embeddings are.
        columns = list(filter(schema.uses, file.schema_arrow.names))
        batches = file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False)
        for number, row in enumerate(chain.from_iterable(map(_batch_rows, batches)), 1):
            yield Row(f"{name}, row {number}", row, number / file.metadata.num_rows)
    except (ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise QGError(f"{name}: damaged, or not a Parquet file ({first_line(error)})") from None


class RowFormat(NamedTuple):
    read: Callable[[Any, str, Schema], Iterator[Row]]
    """Takes a binary stream, its name, and what is needed of each row."""
    is_streamed: bool = False
    """Whether it is read a row at a time, so that it may be larger than memory."""
    is_packed: bool = False
    """Whether a small file can unpack to any size."""


TEXT_LINES = RowFormat(_text_lines, is_streamed=True)
JSON_LINES, JSON = RowFormat(_json_lines, is_streamed=True), RowFormat(_json)
ROW_FORMATS = {
    ".jsonl": JSON_LINES,
    ".ndjson": JSON_LINES,
    ".csv": RowFormat(_table),
    ".tsv": RowFormat(_table),
    ".json": JSON,
    ".jsonl.gz": JSON_LINES._replace(is_packed=True),
    ".ndjson.gz": JSON_LINES._replace(is_packed=True),
    ".json.gz": JSON_LINES._replace(is_packed=True),
    ".parquet": RowFormat(_parquet, is_streamed=True, is_packed=True),
}


def row_format(name: str) -> RowFormat | None:
    return next((one for end, one in ROW_FORMATS.items() if name.lower().endswith(end)), None)
