"""Reading bytes as text, and writing files whole or not at all."""

import io
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from charset_normalizer import from_bytes

from ..errors import QGError

logger = logging.getLogger(__name__)

STDIN = Path("-")
# What English text is saved in, strictest first. Left to rank every code page by how the text
# looks, charset-normalizer misreads many a short text with one "£" or "é" in it.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def display_name(path: Path | str) -> str:
    return "<stdin>" if path == STDIN else str(path)


def decode_quietly(data: bytes, name: str) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    matches = from_bytes(data, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise QGError(f"{name}: not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(match), match.encoding


def decode(data: bytes, name: str) -> str:
    text, encoding = decode_quietly(data, name)
    if encoding == "cp1252":  # Damaged UTF-8 ends here too.
        logger.warning("%s: not valid UTF-8, so it was read as Windows-1252", name)
    return text


def read_text(path: Path) -> str:
    data = sys.stdin.buffer.read() if path == STDIN else path.read_bytes()
    return decode(data, display_name(path))


def split_lines(text: str) -> list[str]:
    """Only LF and CRLF end a line, unlike in `str.splitlines`."""
    *ended, rest = text.split("\n")
    return [line.removesuffix("\r") for line in ended] + ([rest] if rest else [])


def read_lines(path: Path) -> list[str]:
    return split_lines(read_text(path))


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = [os.fstat(0) if path == STDIN else path.stat() for path in inputs]
    for output in outputs:
        if output.is_file() and any(os.path.samestat(output.stat(), stat) for stat in read):
            raise QGError(f"{output}: writing it would replace an input")


def _scratch_near(folder: Path) -> TemporaryDirectory[str]:
    """On the same file system, so that moving out of it is one step."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise QGError(f"{nearest}: not a folder")
    return TemporaryDirectory(prefix=".qg-", dir=nearest)


def put_in_place(new: Path, path: Path) -> None:
    """A file or a folder. A folder that was there is left beside `new`, to be deleted with it."""
    # Or a power cut could leave the finished name on half a file.
    for file in filter(Path.is_file, [new, *new.rglob("*")]):
        with open(file, "r+b") as opened:
            os.fsync(opened.fileno())
    if path.is_file():  # A private file stays private.
        shutil.copymode(path, new)
    elif new.is_dir() and path.exists():
        path.rename(new.with_name(f"{new.name}.old"))
    new.replace(path)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block ends without an error."""
    with _scratch_near(folder) as scratch:
        yield Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for path in Path(scratch).iterdir():
            put_in_place(path, folder / path.name)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that takes the place of `folder` if the block ends without an error."""
    folder = folder.resolve()
    with _scratch_near(folder.parent) as scratch:
        (new := Path(scratch, "new")).mkdir()
        yield new
        folder.parent.mkdir(parents=True, exist_ok=True)
        put_in_place(new, folder)


def is_stream(path: Path | None) -> bool:
    """Standard output, a device or a pipe, which must not be replaced."""
    return (
        path is None or path == STDIN or (path.exists() and not (path.is_file() or path.is_dir()))
    )


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    """UTF-8, to standard output or to a file that appears only when it is complete."""
    if path is None or path == STDIN:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
    elif is_stream(path) or path.is_dir():
        with open(path, "w", encoding="utf-8", errors="replace", newline="\n") as file:
            yield file
    else:
        path = path.resolve()
        with (
            staged(path.parent) as scratch,
            open(
                scratch / path.name, "w", encoding="utf-8", errors="replace", newline="\n"
            ) as file,
        ):
            yield file
