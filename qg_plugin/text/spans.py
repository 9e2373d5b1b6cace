"""Finds a piece of text in the text that it was taken from, and puts text on one line."""

import re
from collections.abc import Iterator

from .sentences import Span

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str | None) -> str:
    """Return the text on one line, without the codes that would drive a terminal."""
    return " ".join(_CONTROL.sub(" ", text or "").split())


def locate(part: str, text: str, near: int | None) -> Span | None:
    """Return the span of `part` in `text`, or None. Edits shift offsets, so `near` is a hint."""
    part = part.strip()
    if not part:
        return None
    if near is not None and near >= 0 and text.startswith(part, near):
        return near, near + len(part)
    spans = [(start, start + len(part)) for start in _occurrences(part, text)]
    whole_words = [span for span in spans if _is_whole_words(text, span)]
    if not whole_words:  # Compiling a pattern is slow, so retyped text is looked for last.
        retyped = r"\s+".join(map(re.escape, part.split()))
        whole_words = [match.span() for match in re.finditer(rf"(?i)(?<!\w){retyped}(?!\w)", text)]
    return min(whole_words or spans, key=lambda span: abs(span[0] - (near or 0)), default=None)


def _occurrences(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


def _is_whole_words(text: str, span: Span) -> bool:
    start, end = span
    return not (text[max(0, start - 1) : start].isalnum() or text[end : end + 1].isalnum())
