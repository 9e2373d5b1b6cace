"""Takes a page's words from PDFium, with their places and fonts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import (
    PYFUNCTYPE,
    byref,
    c_double,
    c_float,
    c_int,
    c_uint,
    c_ulong,
    c_ushort,
    c_void_p,
    cast,
    create_string_buffer,
)
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, repeat
from math import cos, hypot, sin
from typing import Any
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
# A page with more drawn objects than this is not searched for bullets.
_MOST_OBJECTS = 3000
_LARGEST_DOT = 14  # In points.
_FEWEST_SEGMENTS = 30  # The outline of a word has more, and a rounded box has fewer.
_FIXED_PITCH, _NAME_LENGTH, _TEXT_OBJECT = 1, c_ulong(256), pdfium.FPDF_PAGEOBJ_TEXT

Box = tuple[float, float, float, float]
"""A left, top, right and bottom."""


@dataclass(frozen=True, eq=False, slots=True)
class Font:
    name: str
    is_bold: bool
    is_code: bool
    is_math: bool
    is_dingbats: bool
    is_ocr: bool


@dataclass(slots=True)
class Word:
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
    return Font(name, is_bold, is_code, is_math, is_dingbats, is_ocr)


def _readable(text: str, font: Font) -> str:
    """Return a word with the codes of its font mended, and holes for those that are unknown."""
    if _LOWER_CASE_PAIR.search(text):
        text = text.translate(_TEX_CODES)
    if font.name.startswith("Adv"):
        text = text.translate(_ADVENT_CODES)
    if max(text) >= "\ud800":
        # This joins the two halves of each character past U+FFFF.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _MATH_LETTER.sub(lambda letter: normalize("NFKC", letter[1]), text)
    return _UNMAPPED.sub(FORMULA, text)


def _characters(text_page: Any, count: int) -> str:
    """Return one character for each of PDFium's, so that their indices agree."""
    units = bytearray(2 * count + 2)
    if _get_text(text_page, 0, count, byref(c_ushort.from_buffer(units))) == count + 1:
        text = units[:-2].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text.replace("\ufffe", "\x02")
    codes = map(_get_code, repeat(text_page), range(count))
    return "".join([chr(code) if code < 0x110000 else " " for code in codes])


class _Pointer(c_void_p):
    """As a result, a subclass stays a pointer that the next call can take."""


def _unchecked(function: Any, result: Any = c_int) -> Any:
    """Return a quick PDFium function. Checking arguments and freeing the GIL double its cost."""
    return PYFUNCTYPE(result)(cast(function, c_void_p).value or 0)


_load_text = _unchecked(pdfium.FPDFText_LoadPage, _Pointer)
_close_text = _unchecked(pdfium.FPDFText_ClosePage, None)
_count_characters = _unchecked(pdfium.FPDFText_CountChars)
_get_code = _unchecked(pdfium.FPDFText_GetUnicode, c_uint)
_is_hyphen = _unchecked(pdfium.FPDFText_IsHyphen)
_get_text = _unchecked(pdfium.FPDFText_GetText)
_get_angle = _unchecked(pdfium.FPDFText_GetCharAngle, c_float)
_get_object = _unchecked(pdfium.FPDFText_GetTextObject, c_void_p)
_get_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
_get_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
_get_size = _unchecked(pdfium.FPDFText_GetFontSize, c_double)
_get_font = _unchecked(pdfium.FPDFText_GetFontInfo)
_has_map_error = _unchecked(pdfium.FPDFText_HasUnicodeMapError)
_get_page_object = _unchecked(pdfium.FPDFPage_GetObject, _Pointer)
_next_link = _unchecked(pdfium.FPDFLink_Enumerate)
_get_link_box = _unchecked(pdfium.FPDFLink_GetAnnotRect)
_get_type = _unchecked(pdfium.FPDFPageObj_GetType)
_count_segments = _unchecked(pdfium.FPDFPath_CountSegments)
_get_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)


class PageText:
    """A page's text. Places are measured along it, as in landscape it may run upwards."""

    def __init__(self, page: Any, text_page: Any) -> None:
        self._page, self._handle = page, text_page
        self._text = _characters(text_page, count := _count_characters(text_page))
        probes = [n for n in range(0, count, 1 + count // 25) if self._text[n] > " "]
        angles = sorted([_get_angle(self._handle, index) for index in probes])
        angle = -angles[len(angles) // 2] if angles else 0
        self._cos, self._sin = cos(angle), sin(angle)
        self._matrix, self._flags = pdfium.FS_MATRIX(), c_int()
        self._name = create_string_buffer(_NAME_LENGTH.value)
        self._to_matrix, self._to_flags = byref(self._matrix), byref(self._flags)
        self._corner = 0.0, 0.0
        left, top, right, bottom = self._place_box(*page.get_bbox())
        self._corner, self.width, self.height = (left, top), right - left, bottom - top
        self.turned: list[str] = []
        """The words that `words` passed over as they run in another direction."""

    def _place(self, x: float, y: float) -> tuple[float, float]:
        left, top = self._corner
        return x * self._cos + y * self._sin - left, x * self._sin - y * self._cos - top

    def _place_box(self, *box: float) -> Box:
        (x1, y1), (x2, y2) = self._place(box[0], box[1]), self._place(box[2], box[3])
        return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)

    def links(self) -> Iterator[Box]:
        """Yield the box of each link that is more than an icon."""
        page, link, box = byref(self._page.raw.contents), c_void_p(), pdfium.FS_RECTF()
        to_position, to_link, to_box = byref(c_int()), byref(link), byref(box)
        while _next_link(page, to_position, to_link):
            if _get_link_box(link, to_box) and abs(box.right - box.left) > _LARGEST_DOT:
                yield self._place_box(box.left, box.top, box.right, box.bottom)

    def drawings(self) -> tuple[list[tuple[float, float]], list[Box]]:
        """Return the centres of what may be bullets, and the boxes of words drawn as outlines."""
        dots, outlines = [], []
        page, count = byref(self._page.raw.contents), pdfium.FPDFPage_CountObjects(self._page.raw)
        left, bottom, right, top = edges = [c_float() for _ in range(4)]
        to_edges = tuple(map(byref, edges))
        for index in range(count if count < _MOST_OBJECTS else 0):
            drawn = _get_page_object(page, index)
            if _get_type(drawn) != _TEXT_OBJECT and _get_bounds(drawn, *to_edges):
                width, height = right.value - left.value, top.value - bottom.value
                if 2 < width < _LARGEST_DOT and 0.7 < height / width < 1.4:
                    dots.append(self._place(left.value + width / 2, bottom.value + height / 2))
                elif 3 < height < width and _count_segments(drawn) > _FEWEST_SEGMENTS:
                    outlines.append(self._place_box(*(edge.value for edge in edges)))
        return dots, outlines

    def _style(self, index: int) -> tuple[float, Font, bool]:
        """Return a character's size (0 if sideways), its font, and whether it lacks a map."""
        handle, matrix = self._handle, self._matrix
        _get_matrix(handle, index, self._to_matrix)
        _get_font(handle, index, self._name, _NAME_LENGTH, self._to_flags)
        a, b = matrix.a, matrix.b
        is_level = abs(b * self._cos - a * self._sin) <= 0.3 * abs(a * self._cos + b * self._sin)
        size = abs(_get_size(handle, index)) * hypot(matrix.c, matrix.d) * is_level
        return size, _font(self._name.value, self._flags.value), _has_map_error(handle, index) == 1

    def _cuts(self, word: Word, start: int, end: int) -> list[int]:
        """Return where a script starts or ends inside a word, or where its bullet ends."""
        if word.font.is_dingbats or (word.text[0] == FORMULA and word.text[1:3].istitle()):
            return [start + 1]
        x, y, heights = c_double(), c_double(), []
        for index in range(start, end):
            _get_origin(self._handle, index, byref(x), byref(y))
            heights.append(x.value * self._sin - y.value * self._cos)
        steps = enumerate(pairwise(heights), start + 1)
        return [index for index, (a, b) in steps if abs(a - b) > word.size / 12]

    def _measure(self, spans: list[tuple[int, int]], are_parts: bool) -> Iterator[Word]:
        """Yield a word for each span. This loop takes most of the time, so it uses local names."""
        handle, characters, along_x, along_y = self._handle, self._text, self._cos, self._sin
        x, y, box, (page_left, page_top) = c_double(), c_double(), pdfium.FS_RECTF(), self._corner
        to_x, to_y, to_box, styled, is_spaced = byref(x), byref(y), byref(box), -1, True
        objects = [_get_object(handle, start) for start, _ in spans]
        for (start, end), drawn, following in zip(spans, objects, [*objects[1:], -1], strict=False):
            # The characters of one drawn object share their style and their baseline.
            if drawn != styled:
                styled, (size, font, is_unmapped) = drawn, self._style(start)
            text = characters[start:end]
            if not (text.isascii() and text.isprintable()):
                has_hyphen = text[-1] == "\x02" and _is_hyphen(handle, end - 1)
                text = _readable(text[:-1] + "-" if has_hyphen else text, font)
            elif font.is_dingbats and len(text) == 1:
                text = FORMULA
            if not size:
                self.turned.append(text)
                continue
            _get_origin(handle, start, to_x, to_y)
            _get_box(handle, end - 1, to_box)
            if along_x == 1:
                left, right, height = (
                    x.value - page_left,
                    box.right - page_left,
                    -y.value - page_top,
                )
            else:
                left, height = self._place(x.value, y.value)
                right = self._place_box(box.left, box.top, box.right, box.bottom)[2]
            word = Word(text, left, right, height, size, font, is_spaced, is_unmapped)
            # A word may hold a script only if another object starts inside it.
            may_change = drawn != following and not are_parts
            last = start + len(characters[start:end].rstrip(".,;:)")) - 1 if may_change else start
            if last > start and _get_object(handle, last) != drawn:
                _get_origin(handle, last, to_x, to_y)
                rise = height + page_top - x.value * along_y + y.value * along_x
                may_be_cut = abs(rise) > size / 12 or font.is_dingbats or text[0] == FORMULA
                if may_be_cut and (cuts := self._cuts(word, start, end)):
                    yield from self._measure(list(pairwise([start, *cuts, end])), True)
                    continue
            yield word
            is_spaced = not are_parts

    def words(self) -> list[Word]:
        """Return the words in the order in which they are drawn."""
        return list(self._measure([word.span() for word in _WORD.finditer(self._text)], False))


@contextmanager
def page_text(page: Any) -> Iterator[PageText]:
    """Open the text of a pypdfium2 page."""
    if not (text_page := _load_text(page.raw)):
        raise ValueError("the text of a page failed to load")
    try:
        yield PageText(page, text_page)
    finally:
        _close_text(text_page)
