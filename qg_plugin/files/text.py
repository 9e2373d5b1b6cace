"""Reading bytes as text."""

import codecs
import sys
from pathlib import Path

from ..errors import QGError

STDIN = Path("-")
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()


def display_name(path: Path | str) -> str:
    return "<stdin>" if path == STDIN else str(path)


def decode(data: bytes, name: str = "") -> str:
    """Decode any UTF or Windows-1252. A character that the file's end cuts short is dropped."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise QGError(f"{name}: " * bool(name) + "not a text file in UTF-8, UTF-16 or Windows-1252")
    return codecs.getincrementaldecoder(found["encoding"])("replace").decode(data)


def read_text(path: Path) -> str:
    data = sys.stdin.buffer.read() if path == STDIN else path.read_bytes()
    return decode(data, display_name(path))


def split_lines(text: str) -> list[str]:
    """Only LF and CRLF end a line, unlike in `str.splitlines`."""
    *ended, rest = text.split("\n")
    return [line.removesuffix("\r") for line in ended] + ([rest] if rest else [])


def read_lines(path: Path) -> list[str]:
    return split_lines(read_text(path))
