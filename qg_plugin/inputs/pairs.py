"""Reads files of contexts and questions, to train on or to score."""

import io
import re
from pathlib import Path
from typing import NamedTuple

from ..errors import QGError
from ..files.text import display_name, read_lines
from ..records import Record
from .fields import Schema
from .reading import FileReader, ReadOptions, strictly
from .rows import ROW_FORMATS, row_format

_JSON_OBJECT = re.compile(r'\s*\{\s*"')


def _read_records(path: Path, schema: Schema) -> list[Record]:
    with open(path, "rb") as stream:
        inputs = strictly(FileReader(stream, str(path), ReadOptions(lines=True, schema=schema)))
        return [one for one in inputs if isinstance(one, Record)]


def read_pairs(path: Path, text_field: str | None = None) -> list[Record]:
    """Return the file's records, each of which has a context and a question."""
    if not row_format(path.name):
        raise QGError(f"{path}: the name must end in one of {', '.join(ROW_FORMATS)}")
    return _read_records(path, Schema(needs_question=True, text_field=text_field))


class Column(NamedTuple):
    """One field of a file's records, or the file's lines."""

    name: str
    texts: list[str]
    contexts: list[str]
    """Each record's context where it has one, to tell whether two files line up."""


def read_column(path: Path, questions: bool, text_field: str | None = None) -> Column:
    """Return the questions of a file of records, or else the sentences that they are about."""
    name, schema = display_name(path), Schema(not questions, questions, text_field)
    if row_format(name):
        # A SQuAD file has a source for each of its questions, not for each paragraph.
        is_squad = name.lower().endswith(".json") and b'"qas"' in path.read_bytes()
        records = _read_records(path, Schema(needs_question=True) if is_squad else schema)
    else:
        lines = read_lines(path)
        if not _JSON_OBJECT.match(next(filter(str.strip, lines), "")):
            return Column(name, lines, [])
        # JSON Lines under another name must not be scored as if it were text.
        stream = io.BufferedReader(io.BytesIO("\n".join(lines).encode()))
        rows = FileReader(stream, f"{name} as .jsonl", ReadOptions(schema=schema))
        records = [one for one in strictly(rows) if isinstance(one, Record)]
    texts = [r.question if questions else r.context[slice(*r.sentence_span())] for r in records]
    return Column(name, texts, [record.context for record in records])


def check_lined_up(first: Column, second: Column) -> None:
    """Refuse two files of records whose rows are about different texts."""
    for number, pair in enumerate(zip(first.contexts, second.contexts, strict=False), 1):
        # One may be a sentence of the other, tokenised or from a spreadsheet.
        part, whole = sorted(("".join(re.findall(r"\w", text.lower())) for text in pair), key=len)
        if part not in whole:
            raise QGError(
                f"record {number} of {second.name} has another context than that of {first.name}; "
                "the files must have the same records in the same order"
            )
