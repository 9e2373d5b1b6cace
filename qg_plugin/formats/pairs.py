"""Files of contexts with their questions, in any of the supported formats."""

from pathlib import Path

from ..errors import QGError
from .files import read_text
from .jsonl import parse_jsonl
from .records import Record
from .squad import parse_squad
from .table import parse_table

_READERS = {".json": parse_squad, ".jsonl": parse_jsonl, ".csv": parse_table, ".tsv": parse_table}


def read_pairs(path: Path) -> list[Record]:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise QGError(f"{path}: the name must end in one of {', '.join(_READERS)}")
    return reader(read_text(path), str(path), ("context", "question"))
