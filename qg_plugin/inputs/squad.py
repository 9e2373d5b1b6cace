"""SQuAD's JSON, versions 1.1 and 2.0."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..errors import QGError
from ..files.jsonl import parse_json
from ..records import Record
from .fields import text_record


@contextmanager
def _layout(name: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"no {error} field" if isinstance(error, KeyError) else "a value of the wrong type"
        raise QGError(f"{name}: not SQuAD's data > paragraphs > qas layout ({cause})") from None


def listed_rows(rows: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    return ((f"{name}, question {number}", row) for number, row in enumerate(rows, 1))


def squad_rows(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """Also takes a plain list of records, which is what many tools mean by JSON."""
    rows = parse_json(text, name)
    if not isinstance(rows, list):
        with _layout(name):
            rows = [
                {**question, "context": paragraph["context"]}
                for article in rows["data"]
                for paragraph in article["paragraphs"]
                for question in paragraph["qas"]
            ]
    return listed_rows(rows, name)


def squad_paragraphs(squad: Any, name: str) -> list[Record]:
    """Without their questions. The source of each names its article."""
    records = []
    with _layout(name):
        for article in squad["data"]:
            source = f"{name}, {article['title']}" if article.get("title") else name
            for number, paragraph in enumerate(article["paragraphs"], 1):
                record = text_record(f"{source}, paragraph {number}", paragraph["context"])
                records.append(replace(record, source=source))
    return records
