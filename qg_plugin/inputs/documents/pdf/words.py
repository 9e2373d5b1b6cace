"""Takes a page's words from PDFium, with their places and fonts."""

import re
from collections.abc import Iterator
from ctypes import byref, c_double, c_int, c_ushort, create_string_buffer
from functools import lru_cache
from itertools import pairwise
from math import cos, hypot, sin
from typing import Any, NamedTuple
from unicodedata import normalize

import pypdfium2.raw as pdfium

from ..blocks import FORMULA, MONOSPACED

# PDFium writes a hyphen at the end of a line as \x02, with no line break after it.
_WORD = re.compile(r"[^ \t\r\n\x02\xa0\u2000-\u200b\u3000]+\x02?|\x02")
_UNMAPPED = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
# TeX's bitmap fonts have no map to Unicode, so these arrive as their places in the font.
_TEX_CODES = str.maketrans(
    dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ“”–", strict=True))
)
# The Advent fonts of many journals map their operators to these letters.
_ADVENT_CODES = str.maketrans("¼þðÞ", "=+()")
# PDFium repeats each mathematical letter of Office's equations.
_MATH_LETTER = re.compile("([\U0001d400-\U0001d7ff])\\1?")
_LOWER_CASE_PAIR = re.compile("[a-z]{2}")
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|medi\b|cm\w*bx|sfbx)|\.BI?\b|[a-z]TB$|-Bd")
_MATH = re.compile(
    r"(?i)math|symbol|cm(?:mi|sy|ex)|ms[ab]m|mt(?:mi|sy|ex)|[tp]x(?:mi|sy|ex)|stmary"
)
_DINGBATS = re.compile(r"(?i)dings|dingbat|msam|wasy|awesome|icons")
_FIXED_PITCH, _ITALIC = 1, 64


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_italic: bool
    is_code: bool
    is_math: bool
    is_dingbats: bool
    is_ocr: bool


class Word(NamedTuple):
    """A word, or its part on one baseline. Lengths are in points, and `y` grows downwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: Font
    is_spaced: bool
    """Whether white space comes before it."""
    is_unmapped: bool
    """Whether its font does not say which letters it draws, so that the text is a guess."""


@lru_cache(maxsize=1024)
def _font(encoded_name: bytes, flags: int) -> Font:
    name = encoded_name.decode("latin-1").rpartition("+")[2]
    # Tesseract lays its text over a scan in an invisible font of fixed pitch.
    is_ocr, is_math = "GlyphLess" in name, bool(_MATH.search(name))
    is_code = bool(flags & _FIXED_PITCH or MONOSPACED.search(name)) and not (is_ocr or is_math)
    is_bold, is_dingbats = bool(_BOLD.search(name)), bool(_DINGBATS.search(name))
    return Font(name, is_bold, bool(flags & _ITALIC), is_code, is_math, is_dingbats, is_ocr)


def _characters(text_page: Any, count: int) -> str:
    """Return one character for each of PDFium's, so that their indices agree."""
    units = (c_ushort * (count + 1))()
    if pdfium.FPDFText_GetText(text_page, 0, count, units) == count + 1:
        text = bytes(units)[:-2].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text.replace("\ufffe", "\x02")
    codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(count))
    return "".join(chr(code) if code < 0x110000 else " " for code in codes)


class PageText:
    """A page's text. Places are measured along it, as in landscape it may run upwards."""

    def __init__(self, page: Any) -> None:
        self._page, self._text_page = page, page.get_textpage()
        self._raw = self._text_page.raw
        count = self._text_page.count_chars()
        self.text = _characters(self._raw, count)
        probes = [n for n in range(0, count, 1 + count // 50) if self.text[n] > " "]
        angles = sorted(pdfium.FPDFText_GetCharAngle(self._raw, index) for index in probes)
        angle = -angles[len(angles) // 2] if angles else 0
        self._cos, self._sin = cos(angle), sin(angle)
        self._x, self._y = c_double(), c_double()
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._name, self._flags = create_string_buffer(256), c_int()
        self._corner = 0.0, 0.0
        left, top, right, bottom = self._place_box(*page.get_bbox())
        self._corner, self.width, self.height = (left, top), right - left, bottom - top
        self.turned: list[str] = []
        """The words that `words` passed over as they run in another direction."""

    def _place(self, x: float, y: float) -> tuple[float, float]:
        left, top = self._corner
        return x * self._cos + y * self._sin - left, x * self._sin - y * self._cos - top

    def _place_box(self, *box: float) -> tuple[float, float, float, float]:
        (x1, y1), (x2, y2) = self._place(*box[:2]), self._place(*box[2:])
        return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)

    def _origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        return self._place(self._x.value, self._y.value)

    def links(self) -> Iterator[tuple[float, float, float, float]]:
        """Yield the left, top, right and bottom of each link."""
        position, link, box = c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
        while pdfium.FPDFLink_Enumerate(self._page.raw, position, byref(link)):
            if pdfium.FPDFLink_GetAnnotRect(link, box):
                yield self._place_box(box.left, box.top, box.right, box.bottom)

    def _readable(self, text: str, end: int) -> str:
        if text[-1] == "\x02" and pdfium.FPDFText_IsHyphen(self._raw, end - 1):
            text = text[:-1] + "-"
        if _LOWER_CASE_PAIR.search(text):
            text = text.translate(_TEX_CODES)
        # This joins the two halves of each character past U+FFFF.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _MATH_LETTER.sub(lambda letter: normalize("NFKC", letter[1]), text)
        return _UNMAPPED.sub(FORMULA, text)

    def _word(self, start: int, end: int, is_spaced: bool = True) -> Word | None:
        """Measure some characters. Return None if they run in another direction than the page."""
        raw, matrix, box, text = self._raw, self._matrix, self._box, self.text[start:end]
        along_x, along_y = self._cos, self._sin
        if not (text.isascii() and text.isprintable()):
            text = self._readable(text, end)
        pdfium.FPDFText_GetMatrix(raw, start, matrix)
        a, b = matrix.a, matrix.b
        if abs(b * along_x - a * along_y) > 0.3 * abs(a * along_x + b * along_y):
            self.turned.append(text)
            return None
        size = abs(pdfium.FPDFText_GetFontSize(raw, start)) * hypot(matrix.c, matrix.d)
        pdfium.FPDFText_GetFontInfo(raw, start, self._name, 256, self._flags)
        font = _font(self._name.value, self._flags.value)
        left, y = self._origin(start)
        pdfium.FPDFText_GetLooseCharBox(raw, end - 1, box)
        if along_x > 0.999:
            right = box.right - self._corner[0]
        else:
            right = self._place_box(box.left, box.top, box.right, box.bottom)[2]
        if font.is_dingbats and len(text) == 1 and text.isascii():
            text = FORMULA
        elif not text.isascii() and font.name.startswith("Adv"):
            text = text.translate(_ADVENT_CODES)
        is_unmapped = pdfium.FPDFText_HasUnicodeMapError(raw, start) == 1
        return Word(text, left, right, y, size, font, is_spaced, is_unmapped) if size else None

    def _cuts(self, word: Word, start: int, end: int) -> list[int]:
        """Return where a script starts or ends inside a word, or where its bullet ends."""
        text = self.text[start:end]
        if text[1:] and (word.font.is_dingbats or (word.text[0] == FORMULA and text[1:3].istitle())):
            return [start + 1]
        last = start + len(text.rstrip(".,;:)")) - 1
        if last <= start or abs(self._origin(last)[1] - word.y) < word.size / 12:
            return []
        heights = pairwise(self._origin(index)[1] for index in range(start, end))
        return [n for n, (a, b) in enumerate(heights, start + 1) if abs(a - b) > word.size / 12]

    def words(self) -> Iterator[Word]:
        """Yield the words in the order in which they are drawn."""
        for found in _WORD.finditer(self.text):
            start, end = found.span()
            if not (word := self._word(start, end)):
                continue
            text, font = word.text, word.font
            is_plain = text.isalpha() and text.islower() and not (font.is_italic or font.is_math)
            if is_plain or not (cuts := self._cuts(word, start, end)):
                yield word
            else:
                parts = pairwise([start, *cuts, end])
                yield from filter(None, (self._word(a, b, a == start) for a, b in parts))
