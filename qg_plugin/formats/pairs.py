"""Files of contexts with their questions, in any of the supported formats."""

from pathlib import Path

from ..errors import QGError
from .jsonl import read_jsonl
from .records import Record
from .squad import read_squad
from .table import read_table

_READERS = {".json": read_squad, ".jsonl": read_jsonl, ".csv": read_table, ".tsv": read_table}


def read_pairs(path: Path) -> list[Record]:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise QGError(f"{path}: the name must end in one of {', '.join(_READERS)}")
    return reader(path, ("context", "question"))
