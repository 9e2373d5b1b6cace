"""Questions in the formats of the tools that people use. No text of theirs becomes markup."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from ..errors import QGError
from ..files.text import STDIN
from ..files.writing import is_stream, text_output
from ..records import Question
from . import data_sets, quizzes
from .names import ENDINGS

_STREAMED: dict[str, Callable[[Iterable[Question], TextIO, str], None]] = {
    "text": quizzes.write_text,
    "questions": quizzes.write_questions_only,
    "jsonl": data_sets.write_jsonl,
    "csv": data_sets.write_csv,
    "squad": data_sets.write_squad,
    "gift": quizzes.write_gift,
    "html": quizzes.write_html,
}
_BY_ENDING = {ending: name for name, ending in ENDINGS.items() if ending != ".txt"} | {
    ".htm": "html"
}
_NOT_WRITTEN = ".doc .docx .epub .gz .odt .parquet .pdf .pptx .tsv .xls .xlsx .xml .zip".split()


def choose_format(path: Path | None, name: str | None) -> str:
    """Checks all that can be checked before there is anything to write."""
    ending = path.suffix.lower() if path else ""
    if name is None and ending in _NOT_WRITTEN:
        endings = ", ".join(dict.fromkeys(ENDINGS.values()))
        raise QGError(f"{path}: {ending} files cannot be written; use one of {endings}")
    name = name or _BY_ENDING.get(ending, "text")
    if name not in ENDINGS:
        raise QGError(f"no format {name!r}; there are {', '.join(ENDINGS)}")
    if name not in _STREAMED and is_stream(path):
        raise QGError(
            f"the {name} format cannot go to standard output or a pipe; name a path with -o"
        )
    if path and name == "beir":
        data_sets.check_beir_folder(path)
    elif path and path.is_dir():
        raise QGError(f"{path}: it is a folder; name a file")
    return name


def written_paths(path: Path | None, name: str) -> list[Path]:
    if path is None:
        return []
    return [path / file for file in data_sets.BEIR_FILES] if name == "beir" else [path]


def write_questions(
    questions: Iterable[Question],
    path: str | Path | None,
    format: str | None = None,
    title: str | None = None,
) -> None:
    """Whole or not at all. The path's ending picks the format, and its name the title."""
    path = None if path is None else Path(path)
    name = choose_format(path, format)
    title = title or (path.stem if path and path != STDIN else "Quiz")
    if name in _STREAMED:
        with text_output(path) as output:
            _STREAMED[name](questions, output, title)
    elif path and name == "beir":
        data_sets.write_beir(questions, path)
    elif path:
        from .anki import write_deck

        write_deck(questions, path, title)
