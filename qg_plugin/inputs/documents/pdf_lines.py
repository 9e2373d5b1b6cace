"""The lines of a PDF's page, with their places and type, from PDFium."""

import re
from collections.abc import Iterator
from ctypes import c_double, c_int, create_string_buffer
from itertools import pairwise
from math import cos, hypot, sin
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from .blocks import MONOSPACED, SUPERSCRIPTS

# PDFium writes a hyphen at the end of a line as \x02, with no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?")
_TAKES_NOTE = re.compile(r"(?:[.,;:!?”’\"]|[a-z]{4}\)?)$")
_RAISED = re.compile(r"([-−]?\d{1,3})([.,;:)]*)")
_LABEL = re.compile(r"[^\w\s]|o|\(?(?:\d{1,2}|[A-Za-z])(?:\.\d+)*[.)]|[A-Z\d]\d?(?:\.\d+)+|\d\d?")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|medi\b|cmbx|sfbx")
_FIXED_PITCH = 1
# In ems. A gap between cells is wider than the first, and one wider than the second always is.
_NARROWEST_GUTTER, _WIDEST_SPACE = 0.9, 3.0


class Line(NamedTuple):
    """A row of a table is one for each cell. Lengths are in points, and `y` grows downwards."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    first_word_width: float
    is_bold: bool
    is_code: bool


class _Word(NamedTuple):
    text: str
    start: int
    """Among the page's characters."""
    left: float
    right: float
    y: float
    size: float


def _with_raised(word: str, raised: str) -> str:
    """After a word or a stop, raised digits mark a footnote; after a number or unit, a power."""
    return word if _TAKES_NOTE.search(word) else word + raised.translate(SUPERSCRIPTS)


class _Page:
    def __init__(self, text_page: Any) -> None:
        self.raw, count = text_page.raw, text_page.count_chars()
        codes = [pdfium.FPDFText_GetUnicode(self.raw, index) for index in range(count)]
        self.text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        # Places are measured along the text, which on a page in landscape may run upwards.
        starts = [word.start() for word in _WORD.finditer(self.text)][::10]
        angles = sorted(pdfium.FPDFText_GetCharAngle(self.raw, index) for index in starts)
        angle = -angles[len(angles) // 2] if angles else 0
        self.cos, self.sin = cos(angle), sin(angle)
        self._x, self._y = c_double(), c_double()
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()

    def _along(self, x: float, y: float) -> float:
        return x * self.cos + y * self.sin

    def _origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self.raw, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return self._along(x, y), x * self.sin - y * self.cos

    def words(self) -> Iterator[_Word]:
        box, matrix = self._box, self._matrix
        for word in _WORD.finditer(self.text):
            (start, end), text = word.span(), word[0]
            left, y = self._origin(start)
            pdfium.FPDFText_GetLooseCharBox(self.raw, end - 1, box)
            right = max(self._along(box.left, box.bottom), self._along(box.right, box.top))
            pdfium.FPDFText_GetMatrix(self.raw, start, matrix)
            size = pdfium.FPDFText_GetFontSize(self.raw, start) * hypot(matrix.c, matrix.d)
            bare, top = text.rstrip(".,;:)"), y - size / 5
            if bare[-1:].isdigit() and self._origin(start + len(bare) - 1)[1] < top:
                level = next(n for n in range(len(bare)) if self._origin(start + n)[1] < top)
                text = _with_raised(bare[:level], bare[level:]) + text[len(bare) :]
            yield _Word(text.replace("\x02", "-"), start, left, right, y, abs(size))

    def _style(self, word: _Word) -> tuple[bool, bool]:
        name, flags = create_string_buffer(256), c_int()
        pdfium.FPDFText_GetFontInfo(self.raw, word.start, name, len(name), flags)
        font = name.value.decode("latin-1")
        return bool(_BOLD.search(font)), bool(flags.value & _FIXED_PITCH or MONOSPACED.search(font))

    def line(self, words: list[_Word], number: int) -> Line:
        first, longest = words[0], max(words, key=lambda word: len(word.text))
        bold, code = zip(
            *map(self._style, {first, longest, words[len(words) // 2], words[-1]}), strict=True
        )
        text = " ".join(word.text for word in words)
        # Joins the halves of each character past U+FFFF.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        size, width = round(longest.size, 1), first.right - first.left
        return Line(
            text, number, first.left, words[-1].right, longest.y, size, width, all(bold), all(code)
        )


def _rows(words: Iterator[_Word]) -> Iterator[list[_Word]]:
    row: list[_Word] = []
    for word in words:
        if row:
            last, em = row[-1], max(word.size, row[-1].size)
            if abs(word.y - last.y) > 0.6 * em or word.left < last.left - em:
                yield row
                row = []
            elif word.y < last.y - em / 5 and (raised := _RAISED.fullmatch(word.text)):
                text = _with_raised(last.text, raised[1]) + raised[2]
                row[-1] = last._replace(text=text, right=word.right)
                continue
            elif word.left - last.right < em / 20 and not word.text[0].isalnum():
                row[-1] = last._replace(text=last.text + word.text, right=word.right)
                continue
        row.append(word)
    yield from [row] if row else []


def _cells(row: list[_Word]) -> Iterator[list[_Word]]:
    """Justified text has wide spaces too, but all of one width."""
    gaps, em = [after.left - word.right for word, after in pairwise(row)], row[0].size
    widest = min(
        _WIDEST_SPACE * em,
        max(_NARROWEST_GUTTER * em, 3 * sorted([*gaps, *gaps, em])[len(gaps) // 2]),
    )
    start = 0
    for index, gap in enumerate(gaps, 1):
        if gap > widest and not (
            index == 1 and _LABEL.fullmatch(row[0].text) and gap < _WIDEST_SPACE * em
        ):
            yield row[start:index]
            start = index
    yield row[start:]


def page_lines(pdf_page: Any, number: int) -> list[Line]:
    """In the order of the file, which is nearly always the order of reading."""
    text_page = pdf_page.get_textpage()
    page = _Page(text_page)
    return [page.line(cell, number) for row in _rows(page.words()) for cell in _cells(row)]
