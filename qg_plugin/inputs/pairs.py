"""Files of contexts with their questions, in any of the supported formats."""

from pathlib import Path

from ..errors import QGError
from ..files.tables import table_rows
from ..files.text import read_text
from ..records import Record, Unread
from .fields import parse_record
from .rows import Rows, json_rows
from .squad import squad_rows

_REQUIRED = ("context", "question")


def _rows(path: Path) -> Rows:
    name, suffix = str(path), path.suffix.lower()
    if suffix == ".jsonl":
        with open(path, "rb") as file:
            yield from json_rows(file, name)
    elif suffix == ".json":
        yield from squad_rows(read_text(path), name)
    elif suffix in (".csv", ".tsv"):
        yield from table_rows(read_text(path), name, _REQUIRED)
    else:
        raise QGError(f"{path}: the name must end in one of .json, .jsonl, .csv, .tsv")


def read_pairs(path: Path) -> list[Record]:
    records = []
    for place, row in _rows(path):
        if isinstance(row, Unread):
            raise QGError(row.reason)
        records.append(parse_record(place, row, _REQUIRED))
    return records
