"""Writing files whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from ..errors import QGError
from .text import STDIN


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
