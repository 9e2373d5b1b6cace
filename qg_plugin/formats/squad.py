"""SQuAD's JSON, versions 1.1 and 2.0."""

from pathlib import Path

from ..errors import QGError
from .files import read_text
from .jsonl import parse_json
from .records import Record


def read_squad(path: Path, required: tuple[str, ...]) -> list[Record]:
    """Also takes a plain list of records, which is what many tools mean by JSON."""
    document = parse_json(read_text(path), path)
    try:
        rows = (
            document
            if isinstance(document, list)
            else [
                {**question, "context": paragraph["context"]}
                for article in document["data"]
                for paragraph in article["paragraphs"]
                for question in paragraph["qas"]
            ]
        )
    except (KeyError, TypeError) as error:
        cause = f"no {error} field" if isinstance(error, KeyError) else "a value of the wrong type"
        raise QGError(f"{path}: not SQuAD's data > paragraphs > qas layout ({cause})") from None
    return [
        Record.from_fields(f"{path}, question {number}", row, required)
        for number, row in enumerate(rows, 1)
    ]
