"""Reads bytes as text."""

import codecs
import io
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import QGError

logger = logging.getLogger(__name__)

STDIN = STDOUT = Path("-")
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()


def display_name(path: Path | str) -> str:
    return "<stdin>" if path == STDIN else str(path)


def encoding_of(data: bytes) -> str:
    """Return the name of a UTF or of Windows-1252."""
    import chardet

    options: dict[str, Any] = {"compat_names": False, "no_match_encoding": "utf-8"}
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS, **options)
    return found["encoding"] or "utf-8"  # chardet names none for text with many control characters.


def decode(data: bytes, name: str = "the text", quietly: bool = False) -> str:
    """Return the text, without any character that the end of the data cuts short."""
    encoding = encoding_of(data)
    with suppress(UnicodeError):
        if "\0" not in (text := codecs.getincrementaldecoder(encoding)().decode(data)):
            # Damaged UTF-8 is detected as Windows-1252 too, hence the warning.
            if encoding == "cp1252" and not (quietly or text.isascii()):
                logger.warning("%s: not valid UTF-8, so it was read as Windows-1252", name)
            return text
    raise QGError(f"{name}: not a text file in UTF-8, UTF-16 or Windows-1252")


def read_text(path: Path) -> str:
    """Return the text of a file, or of standard input for "-", in its detected encoding."""
    data = sys.stdin.buffer.read() if path == STDIN else path.read_bytes()
    return decode(data, display_name(path))


def without_line_end(line: str) -> str:
    """Remove a final LF or CRLF. Unlike in `str.splitlines`, nothing else ends a line."""
    return line.removesuffix("\r\n").removesuffix("\n")


def read_lines(path: Path) -> list[str]:
    return list(map(without_line_end, io.StringIO(read_text(path), newline="\n")))
