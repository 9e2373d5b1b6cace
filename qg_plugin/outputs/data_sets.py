"""Formats for training and evaluating other models."""

import csv
import json
import logging
import os
from collections.abc import Iterable, Sized
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

from ..errors import QGError
from ..files.jsonl import json_line
from ..files.tables import inert
from ..kinds import KINDS
from ..records import Question
from .unique_ids import unique_ids

logger = logging.getLogger(__name__)

_COLUMNS = ["id", "source", "question", "answer", "answer_start", "context", "score"]
# These match the start of each format's files.
JSONL = r'\{"id": [^\n]*, "source": [^\n]*, "question": "[^\n]*, "answer_start": \w+, "context": "'
CSV = ",".join(f'"{name}"' for name in _COLUMNS)
SQUAD = r'\{"version": "1.1", "generator": "qg-plugin"'


def write_jsonl(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for question in questions:
        output.write(json_line(question.as_json()))


def _is_empty_file(output: TextIO) -> bool:
    with suppress(OSError):
        return output.seekable() and not os.fstat(output.fileno()).st_size
    return False


def write_csv(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
    output.write("\ufeff" * _is_empty_file(output))
    # A stream's questions are all of one kind. Those of mixed kinds come as a list.
    ahead = list(islice(rest := iter(questions), None if isinstance(questions, Sized) else 1))
    most = max((len(one.choices or ()) for one in ahead), default=0)
    columns = (
        _COLUMNS
        + [f"choice_{number}" for number in range(1, most + 1)]
        + ["kind", "evidence", "uid"]
    )
    table = csv.DictWriter(output, columns, quoting=csv.QUOTE_NONNUMERIC)
    table.writeheader()
    for question in chain(ahead, rest):
        row = {name: getattr(question, name) for name in (*_COLUMNS, "kind", "uid")}
        row["evidence"] = "\n".join(one.text for one in question.evidence)
        row |= {f"choice_{n}": choice for n, choice in enumerate(question.choices or (), 1)}
        if question.answer_start is not None:
            row["answer_start"] += len(inert(question.context)) - len(question.context)
        table.writerow(
            {name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        )


def write_squad(questions: Iterable[Question], output: TextIO, title: str) -> None:
    """Write version 1.1, with an article for each source."""
    articles: dict[str, dict[str, list[Any]]] = {}
    reworded = 0
    with unique_ids() as names:
        for one in filter(lambda one: one.question, questions):
            if one.answer and one.answer_start is None:
                if one.kind in KINDS and not KINDS[one.kind].answer_is_span:
                    reworded += 1
                    continue
                raise QGError(f"SQuAD needs each answer in its passage, and {one.answer!r} is not")
            answer = {"text": one.answer, "answer_start": one.answer_start}
            answers = [answer] if one.answer else []
            entry = {"id": names.new(one.id), "question": one.question, "answers": answers}
            articles.setdefault(one.source or title, {}).setdefault(one.context, []).append(entry)
    if reworded:
        logger.warning("SQuAD cannot hold %d questions, whose answers are in other words", reworded)
    data = [
        {
            "title": name,
            "paragraphs": [{"context": text, "qas": qas} for text, qas in texts.items()],
        }
        for name, texts in articles.items()
    ]
    json.dump(
        {"version": "1.1", "generator": "qg-plugin", "data": data}, output, ensure_ascii=False
    )
    output.write("\n")
