"""Formats for training and evaluating other models."""

import csv
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, closing, contextmanager
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ..errors import QGError
from ..files.jsonl import json_line
from ..files.tables import inert
from ..files.writing import staged_folder
from ..records import Question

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
    """Makes ids unique, as all of a record's questions have its id.

    They are in a temporary database, as a corpus may have more of them than memory holds.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.execute("CREATE TABLE kept (key PRIMARY KEY, value) WITHOUT ROWID")

    def _get(self, key: str | bytes) -> Any:
        row = self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def _set(self, key: str | bytes, value: str | int) -> None:
        self._database.execute("REPLACE INTO kept VALUES (?, ?)", (key, value))

    def new(self, wanted: object) -> str:
        name = base = str(wanted).encode(errors="replace").decode()
        uses = self._get(base) or 1
        while self._get(name):
            uses += 1
            name = f"{base}-{uses}"
        self._set(base, uses)
        self._set(name, uses if name == base else 1)
        return name

    def of_text(self, text: str, wanted: object) -> tuple[str, bool]:
        """The name that it was first given, and whether that was now."""
        key = blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if name := self._get(key):
            return name, False
        self._set(key, name := self.new(wanted))
        return name, True


@contextmanager
def _names() -> Iterator[_Names]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield _Names(database)
    except sqlite3.OperationalError as error:
        raise QGError(f"the temporary folder: {error}; TMPDIR names another") from None


def write_squad(questions: Iterable[Question], output: TextIO, title: str) -> None:
    """Version 1.1, with an article for each source."""
    articles: dict[str, dict[str, list[Any]]] = {}
    with _names() as names:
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
        qrels = csv.writer(judgements, delimiter="\t", lineterminator="\n")
        qrels.writerow(["query-id", "corpus-id", "score"])
        names = stack.enter_context(_names())
        for number, one in enumerate(filter(lambda one: one.question, questions), 1):
            name, is_new = names.of_text(one.context, one.id)
            if is_new:
                passage = {"_id": name, "title": one.title, "text": one.context}
                corpus.write(json_line(passage | {"metadata": {"source": one.source}}))
            metadata = {"id": one.id, "answer": one.answer, "score": one.score}
            queries.write(
                json_line({"_id": f"q{number}", "text": one.question, "metadata": metadata})
            )
            qrels.writerow([f"q{number}", name, 1])
