"""Formats for training and evaluating other models."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Sized
from contextlib import ExitStack
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ...errors import QGError
from ..files import staged_folder
from ..jsonl import json_line
from ..records import Question
from ..table import inert

_COLUMNS = ["id", "source", "question", "answer", "answer_start", "context", "score"]
BEIR_FILES = ("corpus.jsonl", "queries.jsonl", "qrels/train.tsv")
BEIR_MARK = ".qg-plugin"


def write_jsonl(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for question in questions:
        output.write(json_line(question.as_json()))


def write_csv(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
    output.write("\ufeff" * output.seekable())
    # A stream's questions are all of one kind, but a list may have been put together.
    ahead = list(islice(rest := iter(questions), None if isinstance(questions, Sized) else 1))
    most = max((len(one.choices or ()) for one in ahead), default=0)
    columns = _COLUMNS + [f"choice_{number}" for number in range(1, most + 1)]
    table = csv.DictWriter(output, columns, quoting=csv.QUOTE_NONNUMERIC)
    table.writeheader()
    for question in chain(ahead, rest):
        row = {name: getattr(question, name) for name in _COLUMNS}
        row |= {f"choice_{n}": choice for n, choice in enumerate(question.choices or (), 1)}
        if question.answer_start is not None:
            row["answer_start"] += len(inert(question.context)) - len(question.context)
        table.writerow(
            {name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        )


class _Names:
    """Makes ids unique, as all of a record's questions have its id."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, wanted: object) -> str:
        name = base = str(wanted)
        while self._uses[name]:
            self._uses[base] += 1
            name = f"{base}-{self._uses[base]}"
        self._uses[name] += 1
        return name


def write_squad(questions: Iterable[Question], output: TextIO, title: str) -> None:
    """Version 1.1, with an article for each source."""
    articles: dict[str, dict[str, list[Any]]] = {}
    names = _Names()
    for one in filter(lambda one: one.question, questions):
        if one.answer and one.answer_start is None:
            raise QGError(f"SQuAD needs each answer in its passage, and {one.answer!r} is not")
        answer = {"text": one.answer, "answer_start": one.answer_start}
        answers = [answer] if one.answer else []
        entry = {"id": names.new(one.id), "question": one.question, "answers": answers}
        articles.setdefault(one.source or title, {}).setdefault(one.context, []).append(entry)
    data = [
        {
            "title": name,
            "paragraphs": [{"context": text, "qas": qas} for text, qas in texts.items()],
        }
        for name, texts in articles.items()
    ]
    json.dump({"version": "1.1", "data": data}, output, ensure_ascii=False)
    output.write("\n")


def check_beir_folder(folder: Path) -> None:
    """Only an earlier output may be replaced, and not a data set that has the same layout."""
    if folder.exists() and not folder.is_dir():
        raise QGError(f"{folder}: a BEIR data set is a folder, but this is a file")
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
    if held and held != {*BEIR_FILES, BEIR_MARK}:
        raise QGError(f"{folder}: it holds files that qg did not write; name a new folder")


def write_beir(questions: Iterable[Question], folder: Path) -> None:
    """Each distinct context is a passage, under the id of its first question."""
    with staged_folder(folder) as scratch, ExitStack() as stack:
        (scratch / "qrels").mkdir()
        (scratch / BEIR_MARK).write_text("qg ask wrote this folder, and may replace it.\n")
        corpus, queries, judgements = (
            stack.enter_context(
                open(scratch / name, "w", encoding="utf-8", errors="replace", newline="")
            )
            for name in BEIR_FILES
        )
        qrels, names = csv.writer(judgements, delimiter="\t", lineterminator="\n"), _Names()
        qrels.writerow(["query-id", "corpus-id", "score"])
        passages: dict[bytes, str] = {}
        for number, one in enumerate(filter(lambda one: one.question, questions), 1):
            key = blake2b(one.context.encode(errors="replace"), digest_size=16).digest()
            if key not in passages:
                passages[key] = names.new(one.id)
                passage = {"_id": passages[key], "title": "", "text": one.context}
                corpus.write(json_line(passage | {"metadata": {"source": one.source}}))
            metadata = {"answer": one.answer, "score": one.score}
            queries.write(
                json_line({"_id": f"q{number}", "text": one.question, "metadata": metadata})
            )
            qrels.writerow([f"q{number}", passages[key], 1])
