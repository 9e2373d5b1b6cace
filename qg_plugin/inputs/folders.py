"""Finds the files to read in a folder, and says why each of the others is passed over."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import QGError
from ..outputs import is_our_output
from .documents import SAVE_AS
from .reading import ENDINGS

_QUERIES = re.compile(r"queries(?:$|[.-]\d|\.jsonl|\.parquet)")


class Listing(NamedTuple):
    files: list[Path]
    passed_over: dict[Path, str]
    """The reason for each file or folder that is not read."""


def _is_standard_output(path: Path) -> bool:
    """Tell whether the shell sends our output there, as in `qg ask notes > notes/quiz.txt`."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False


def _reason(path: Path, is_beir_set: bool) -> str | None:
    if path.name.startswith((".", "~$")):  # Office marks an open file with "~$".
        return "hidden"
    if is_beir_set and (_QUERIES.match(path.name) or path.name in ("qrels", "README.md")):
        return "not part of the BEIR corpus"
    if path.is_dir() and path.is_symlink():
        return "a linked folder"
    if not path.is_dir() and not (
        path.is_file() and path.name.lower().endswith((*ENDINGS, *SAVE_AS))
    ):
        return "not a format that is read" if path.exists() else "a broken link"
    return "an output of qg" if _is_standard_output(path) or is_our_output(path) else None


def _walk(folder: Path) -> Iterator[tuple[Path, str | None]]:
    entries = sorted(folder.iterdir())
    has_queries = any(_QUERIES.match(path.name) for path in entries)
    is_beir_set = has_queries and any(path.name.startswith("corpus") for path in entries)
    for path in entries:
        if (reason := _reason(path, is_beir_set)) or not path.is_dir():
            yield path, reason
            continue
        try:
            yield from _walk(path)
        except PermissionError:
            yield path, "a folder that may not be read"


def list_folder(folder: Path) -> Listing:
    """List all that is below the folder, in name order."""
    found = dict(_walk(folder))
    listing = Listing(
        [path for path, reason in found.items() if not reason],
        {path: reason for path, reason in found.items() if reason},
    )
    if not listing.files:
        others = f" but {summary(listing.passed_over)}" if listing.passed_over else ""
        raise QGError(f"{folder}: the folder has no {', '.join(ENDINGS)} files{others}")
    return listing


def summary(passed_over: dict[Path, str]) -> str:
    """Name, in one line, the first path for each reason and how many others share it."""
    by_reason: dict[str, list[Path]] = {}
    for path, reason in passed_over.items():
        by_reason.setdefault(reason, []).append(path)
    return "; ".join(
        f"{first}{f' and {len(rest):,} more' * bool(rest)} ({reason})"
        for reason, (first, *rest) in by_reason.items()
    )
