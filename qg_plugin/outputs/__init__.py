"""Writes questions in the formats of the tools that people use. No text becomes markup."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import QGError, as_qg_error, check_type
from ..files.text import STDOUT
from ..files.writing import appending, draft_of, is_stream, output_file, refuse_read_only
from ..kinds import KINDS
from ..records import Question
from . import anki, beir, data_sets, gift, readable


class NoQuestionsError(QGError):
    """An earlier output stays, as there is nothing to put in its place."""


class Format(NamedTuple):
    name: str
    label: str
    """What the page calls it. One with no label is not offered there."""
    endings: tuple[str, ...]
    write: Callable[[Iterable[Question], Any, str], None]
    """Takes the questions, a text stream or else a path, and a title."""
    is_text: bool = True
    signature: str = ""
    """Matches the start of such a file, so that a run on its folder does not read it."""


FORMATS = {
    one.name: one
    for one in [
        Format(
            "html", "Quiz to print", (".html", ".htm"), readable.write_html, True, readable.HTML
        ),
        Format("gift", "Moodle GIFT", (".gift",), gift.write_gift),
        Format("anki", "Anki deck", (".apkg",), anki.write_deck, False),
        Format("csv", "CSV", (".csv",), data_sets.write_csv, True, data_sets.CSV),
        Format("text", "Text", (".txt",), readable.write_text, True, readable.TEXT),
        Format("questions", "", (".txt",), readable.write_questions_only, True, readable.QUESTIONS),
        Format(
            "jsonl", "JSONL", (".jsonl", ".ndjson"), data_sets.write_jsonl, True, data_sets.JSONL
        ),
        Format("squad", "SQuAD JSON", (".json",), data_sets.write_squad, True, data_sets.SQUAD),
        Format("beir", "BEIR", (".beir",), beir.write_beir, False),
    ]
}
_NOT_WRITTEN = ".doc .docx .epub .odt .parquet .pdf .pptx .tsv .xls .xlsx .xml".split()
_HEAD_BYTES = 4096


def is_our_output(path: Path) -> bool:
    """Tell whether `qg ask` wrote this file or folder."""
    if path.is_dir():
        is_journal = path.suffix == ".partial" and any(path.glob("*.sqlite"))
        return is_journal or (path / beir.MARK).exists()
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
        return any(one.signature and re.match(one.signature, head) for one in FORMATS.values())
    return False


def _format_for(path: Path) -> str:
    """Choose by the ending. As for input, .json.gz is JSON Lines."""
    name = path.name.lower().replace(".json.gz", ".jsonl").removesuffix(".gz")
    ending = Path(name).suffix
    known = [one.name for one in FORMATS.values() if ending in one.endings]
    if not known and ending in _NOT_WRITTEN:
        endings = ", ".join(dict.fromkeys(one.endings[0] for one in FORMATS.values()))
        raise QGError(f"{path}: {ending} files cannot be written; use one of {endings}")
    return known[0] if known else "text"


@dataclass(frozen=True)
class Destination:
    """Where questions are to be written, and in which format."""

    path: Path
    format: Format

    @classmethod
    def choose(cls, output: str | Path | None, format: str | None) -> "Destination":
        """Refuse all that can be refused before there is anything to write."""
        check_type("the output", output, str | os.PathLike | None, "a path")
        path = STDOUT if output is None else Path(output)
        if str(name := format or _format_for(path)) not in FORMATS:
            raise QGError(f"no format {name!r}; there are {', '.join(FORMATS)}")
        chosen = cls(path, FORMATS[name])
        if not chosen.format.is_text and (chosen.is_stream or path.suffix.lower() == ".gz"):
            raise QGError(
                f"the {name} format cannot go to standard output, a pipe or a .gz file; "
                "name a path with -o"
            )
        if name != "beir" and output is not None:
            output_file(output)
        chosen._check_replaceable()
        return chosen

    def check_holds(self, kinds: Iterable[str]) -> None:
        """Refuse a format that could hold none of these kinds, before any question is written."""
        if self.format.name == "squad" and not any(
            KINDS[name].answer_is_span is not False for name in kinds
        ):
            raise QGError("SQuAD holds only answers that are in their passage; use JSONL or CSV")

    def _check_replaceable(self) -> None:
        if self.format.name == "beir":
            beir.check_replaceable(self.path)
            refuse_read_only(self.path)

    @property
    def is_stream(self) -> bool:
        return is_stream(self.path)

    def _unless_empty(self, questions: Iterable[Question]) -> Iterator[Question]:
        """Raise an error at the end if an earlier output would give way to an empty one."""
        is_empty = True
        for one in questions:
            is_empty = is_empty and not one.question
            yield one
        if is_empty and self.path.exists() and self.path.stat().st_size:
            raise NoQuestionsError(
                f"there are no questions to write, so {self.path} is left as it was"
            )

    def write(
        self, questions: Iterable[Question], title: str | None = None, scratch: Path | None = None
    ) -> None:
        """Write a file whole or not at all, making it in the `scratch` folder if one is given."""
        stem = Path(self.path.name.removesuffix(".gz")).stem
        title = title or ("Quiz" if self.path == STDOUT else stem)
        if self.is_stream:
            with appending(self.path) as output:
                self.format.write(questions, output, title)
            return
        checked = self._unless_empty(questions)
        questions = list(checked) if isinstance(questions, Sized) else checked
        with draft_of(self.path, scratch) as draft:
            if self.format.is_text:
                with appending(draft) as output:
                    self.format.write(questions, output, title)
            else:
                self.format.write(questions, draft, title)
            self._check_replaceable()  # Hours may have passed, and its files been edited.


def _as_question(one: Question | Mapping[str, Any]) -> Question:
    try:
        return one if isinstance(one, Question) else Question(**one)
    except (AttributeError, TypeError):
        raise QGError(f"not a question or a saved question's fields: {one!r:.60}") from None


@as_qg_error()
def write_questions(
    questions: Iterable[Question | Mapping[str, Any]],
    path: str | Path | None,
    format: str | None = None,
    title: str | None = None,
) -> None:
    """Write questions or saved records. The path gives the format and the title by default."""
    check_type("the questions", questions, Iterable, "a list")
    check_type("the title", title, str | None, "a string")
    Destination.choose(path, format).write(list(map(_as_question, questions)), title)
