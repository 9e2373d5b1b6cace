"""Writes files whole or not at all, and never over what a user wants kept."""

import gzip
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from ..errors import QGError
from .text import STDIN, STDOUT

SCRATCH_PREFIX = ".qg-"
_DESCRIPTORS = re.compile(r"/dev/fd|/proc/\d+(?:/task/\d+)?/fd")
_OTHER_PACKERS = (".7z", ".bz2", ".xz", ".zip", ".zst")


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise an error if any output is one of the inputs, under whatever name."""
    read = [os.fstat(0) if path == STDIN else path.stat() for path in inputs]
    for output in outputs:
        if output.is_file() and any(os.path.samestat(output.stat(), stat) for stat in read):
            raise QGError(f"{output}: writing it would replace an input")


def refuse_read_only(path: Path) -> None:
    """Raise an error if the path or a file in it is read-only, which a rename would ignore."""
    for one in filter(Path.exists, [path, *path.rglob("*")]):
        if not (one.stat().st_mode & 0o222 and os.access(one, os.W_OK)):
            raise QGError(f"{one}: it is read-only, so it is not replaced")


def is_stream(path: Path) -> bool:
    """Tell whether the path is standard output, an open descriptor, a device or a pipe."""
    if path == STDOUT or (path.exists() and not (path.is_file() or path.is_dir())):
        return True
    # /dev/stdout is a link to a descriptor, which may in turn stand for an ordinary file.
    while path.exists() and not _DESCRIPTORS.fullmatch(str(path.parent.resolve())):
        if not path.is_symlink():
            return False
        path = path.parent / os.readlink(path)
    return path.exists()


def output_file(name: str | os.PathLike[str]) -> Path:
    """Return the path of a file to write, or refuse a name that cannot be one."""
    path = Path(name)
    if path.is_dir() or os.fspath(name).endswith(("/", os.sep)):
        raise QGError(f"{name}: it is a folder; name a file")
    if path.suffix.lower() in _OTHER_PACKERS:
        raise QGError(f"{name}: {path.suffix} files cannot be written; .gz ones can")
    if not is_stream(path):
        refuse_read_only(path)
    return path


def _scratch_near(folder: Path) -> TemporaryDirectory[str]:
    """Make a scratch folder on the same file system, so that moving out of it is one step."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise QGError(f"{nearest}: not a folder")
    return TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=nearest)


def _put_in_place(new: Path, path: Path) -> None:
    """Move a file or folder. A folder that was there is left beside `new`, to be deleted."""
    # Without this sync, a power cut could leave the finished name on half a file.
    for file in filter(Path.is_file, [new, *new.rglob("*")]):
        with open(file, "r+b") as opened:
            os.fsync(opened.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file():  # A private file stays private.
        shutil.copymode(path, new)
    elif new.is_dir() and path.exists():
        path.rename(new.with_name(f"{new.name}.old"))
    new.replace(path)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` if the block ends without an error."""
    with _scratch_near(folder) as scratch:
        yield Path(scratch)
        made = list(Path(scratch).iterdir())
        for path in made:
            refuse_read_only(folder / path.name)
        for path in made:
            _put_in_place(path, folder / path.name)


@contextmanager
def draft_of(path: Path, scratch_in: Path | None = None) -> Iterator[Path]:
    """Yield a path to write, which replaces `path` if the block ends without an error."""
    target = path.resolve()
    with _scratch_near(scratch_in or target.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        refuse_read_only(target)
        _put_in_place(draft, target)


def clear_scratch(folder: Path) -> None:
    """Delete what a killed process left. The caller must be the folder's only writer."""
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def appending(path: Path) -> Iterator[TextIO]:
    """Yield a UTF-8 stream to the end of the path, gzipped if its name says so."""
    if path == STDOUT:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
        return
    with ExitStack() as stack:
        file: Any = stack.enter_context(open(path, "ab"))
        # The header gets no name or time, so that the same text gives the same bytes.
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(file, "utf-8", "replace", "\n"))


@contextmanager
def text_output(path: Path = STDOUT) -> Iterator[TextIO]:
    """Yield a UTF-8 stream. A file appears only when it is complete."""
    with ExitStack() as stack:
        target = path if is_stream(path) else stack.enter_context(draft_of(output_file(path)))
        yield stack.enter_context(appending(target))
