"""The files, folders and standard input that `qg ask` reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import QGError
from .files import STDIN, display_name, read_lines, read_text
from .jsonl import read_jsonl
from .records import Record

_FOUND_IN_FOLDERS = (".txt", ".md", ".jsonl")
# Some of these decode as text, and would give questions about their markup.
_NOT_PLAIN_TEXT = frozenset(
    ".csv .doc .docx .epub .htm .html .json .odt .pdf .ppt .pptx .rtf .tsv .xls .xlsx .xml".split()
)


def expand(paths: Sequence[Path]) -> Iterator[Path]:
    """A folder stands for the text files below it, in name order and without hidden ones."""
    for path in paths or [STDIN]:
        if not path.is_dir():
            yield path
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in _FOUND_IN_FOLDERS
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not found:
            raise QGError(f"{path}: the folder has no {', '.join(_FOUND_IN_FOLDERS)} files")
        yield from found


def is_jsonl(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl"


def read_input(path: Path, lines: bool) -> list[Record]:
    name = display_name(path)
    if is_jsonl(path):
        return [replace(record, source=name) for record in read_jsonl(path, ("context",))]
    if path.suffix.lower() in _NOT_PLAIN_TEXT and path.exists():
        raise QGError(f"{name}: only plain text and .jsonl files can be read, not {path.suffix}")
    if lines:
        return [
            Record(f"{name}, line {number}", line, source=name)
            for number, line in enumerate(read_lines(path), 1)
        ]
    return [Record(name, read_text(path), source=name)]
