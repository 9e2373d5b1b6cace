"""What every kind of document is read into."""

import re
from dataclasses import dataclass
from typing import NamedTuple

MONOSPACED = re.compile(
    r"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|cm\w?tt|sftt|code\b"
)
"""Matches the name of a font that code is set in."""
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\ud800-\udfff]")
_NOTE_MARK = re.compile(r"(?<=[.,;!?”])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_CODE = re.compile(
    r"^(?:\$ |>>> |#include|//|/\*)|^[\w.]+\(.*\)(?:;|\s*#.*)?$"
    r"|^[\w.\[\]]+ ?[:+]?= ?[^ ]+$|[{}]$|\);$"
)
FORMULA = "\ufffc"
"""Stands for a formula whose text could not be read. Its sentence is not asked about."""
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
"""As plain digits, 10⁶ would be 106."""
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*(?:\[[^\[\]]*\])*$")


class Block(NamedTuple):
    """A heading, a paragraph, a list item or a table cell."""

    text: str
    is_heading: bool = False
    pages: tuple[tuple[int, str], ...] = ()
    """Where in the text each page starts, and its name, such as "slide 3"."""
    is_item: bool = False
    """Whether it is marked as part of a list or table, and so no heading, however short."""

    def page_at(self, offset: int) -> str | None:
        return next((name for start, name in reversed(self.pages) if start <= offset), None)


@dataclass(frozen=True)
class Document:
    place: str
    """For messages."""
    blocks: list[Block]
    source: str | None = None
    id: str | int | None = None
    is_chunk: bool = False
    """Whether its one passage is a record as the user cut it, which stays whole."""
    notes: tuple[str, ...] = ()
    """What could not be read."""
    title: str = ""


def tidy(text: str) -> str:
    """On one line, and without what only a typesetter needs."""
    return " ".join(_NOTE_MARK.sub("", _INVISIBLE.sub("", text)).translate(_LIGATURES).split())


def is_code(line: str) -> bool:
    """For where no font or markup shows it."""
    return len(line) < 200 and bool(_CODE.search(line))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-80:]))
