"""A BEIR data set: a folder of passages, queries and judgements, for retrieval."""

import csv
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from ..errors import QGError
from ..files.digests import file_digest
from ..files.jsonl import json_line
from ..records import Question
from .unique_ids import unique_ids

FILES = ("corpus.jsonl", "queries.jsonl", "qrels/train.tsv")
MARK = ".qg-plugin"


def _mark(folder: Path) -> bytes:
    digests = "".join(f"{file_digest([folder / name])}  {name}\n" for name in FILES)
    return (
        f"qg ask wrote this folder, and may replace it while it is unchanged.\n{digests}".encode()
    )


def check_replaceable(folder: Path) -> None:
    """Only an earlier output may be replaced, and only as it was written."""
    if folder.exists() and not folder.is_dir():
        raise QGError(f"{folder}: a BEIR data set is a folder, but this is a file")
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
    if held and held != {*FILES, MARK}:
        raise QGError(f"{folder}: it holds files that qg did not write; name a new folder")
    if held and (folder / MARK).read_bytes() != _mark(folder):
        raise QGError(f"{folder}: it may have been edited; delete it, or name a new folder")


def write_beir(questions: Iterable[Question], folder: Path, _title: str) -> None:
    """Make each distinct context a passage, under the id of its first question."""
    (folder / "qrels").mkdir(parents=True)
    with ExitStack() as stack:
        corpus, queries, judgements = (
            stack.enter_context(
                open(folder / name, "w", encoding="utf-8", errors="replace", newline="")
            )
            for name in FILES
        )
        qrels = csv.writer(judgements, delimiter="\t", lineterminator="\n")
        qrels.writerow(["query-id", "corpus-id", "score"])
        names = stack.enter_context(unique_ids())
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
    (folder / MARK).write_bytes(_mark(folder))
