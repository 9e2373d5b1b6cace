"""Puts a page's words together as lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from string import ascii_lowercase
from typing import NamedTuple

from ....languages import ENGLISH
from ....records import Omission
from ..blocks import FORMULA, SUPERSCRIPTS
from .fonts import blank_gibberish, mend_sizes
from .words import Box, PageText, Word

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TAKES_NOTE = re.compile(r"(?:[.,;:!?”’\"]|[A-Za-z][a-z]{3}\)?|[A-Z]{3}\)?)$")
_NOTE_MARKS = re.compile(r"[\d,–−\-*∗†‡§\[\]()]+|[a-z]")
_POWER = re.compile(r"[-−+]?\d+[-−+]?|[-−+]")
_BULLET = re.compile(
    rf"[•‣⁃·∙⋆★♦\u25a0-\u25ff\u2700-\u27bf]\s*|(?:[-–—*∗o»Ø¨{FORMULA}]|§(?! \d))(?:\s+(?![=<>])|$)"
)
_LOOSE_STOP = re.compile(r" [^\w(\[“]")
_END_OF_PROOF = re.compile(rf"(?<=\.) [✷□■∎{FORMULA}]$")
_LABEL = re.compile(r"[^\w\s]|o|\(?(?:\d{1,3}|[A-Za-z]|[ivxIVX]+)(?:\.\d+)*[.)]?|\[\w+\]")
# In ems. A gap between cells is wider than the first, and one wider than the second always is one.
_NARROWEST_GUTTER, _WIDEST_SPACE = 0.9, 3.0
_NEARBY_GAPS, _MOST_OUTLINES = 12, 200
_BAND, _MOST_IN_A_BAND = 10, 50  # A band is so many points high.
_STRAY_ACCENTS = frozenset("´`¨ˇ˘˚¸")
_MID_SENTENCE = ascii_lowercase + ",."


@dataclass(eq=False, slots=True)
class Line:
    """A line of text, or of one cell. Lengths are in points, and `y` grows downwards."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    first_word_width: float = 0
    bullet: str = ""
    """The bullet that stands before the text. `left` is the edge of the text itself."""
    has_note_mark: bool = False
    """Whether it starts with a raised mark, as a footnote does."""
    font: str = ""
    is_bold: bool = False
    is_code: bool = False
    has_math_font: bool = False
    is_link: bool = False
    terms: tuple[str, ...] = ()
    edge_sizes: tuple[float, float] = 0, 0
    """The sizes of its first and last word."""
    is_full: bool = False
    """Whether the next word would not have fitted on it. Grouping into paragraphs sets this."""

    def overlaps(self, other: "Line") -> bool:
        """Tell whether one of the two lines is over the other."""
        return self.left < other.right and other.left < self.right

    def has_size(self, size: float, tolerance: float = 0.06) -> bool:
        return abs(self.size - size) <= tolerance * size


class Page(NamedTuple):
    number: int
    width: float
    height: float
    lines: list[Line]
    asides: list[tuple[str, Omission]]
    """Text that belongs to no line: line numbers, and words that are set sideways."""


def _rows(words: Iterable[Word]) -> list[list[Word]]:
    """Group the words that follow each other on one baseline, with their scripts."""
    rows: list[list[Word]] = []
    base = None
    for word in words:
        if base is None:
            rows.append([])
        elif word.y == base.y and word.left > base.left and word.size == base.size:
            pass
        elif len(base.text) == 1 and base.size > 2 * word.size and _is_initial(rows[-1], word):
            word.text = rows[-1].pop().text + word.text
        elif word.text in _STRAY_ACCENTS and word.right < rows[-1][-1].left:
            continue  # It was drawn long after its letter, and would cut the paragraph.
        elif (
            abs(word.y - base.y) > 0.6 * max(word.size, base.size)
            or word.left < rows[-1][-1].left - base.size
        ):
            rows.append([])
        if base is None or not rows[-1] or word.size > 0.85 * base.size:
            base = word
        rows[-1].append(word)
    return rows


def _is_initial(row: list[Word], word: Word) -> bool:
    """Tell whether the row is only the drop capital of `word`."""
    first = row[0]
    is_beside = abs(word.left - first.right) < word.size and 0 <= first.y - word.y < first.size
    return len(row) == 1 and first.text.isupper() and is_beside


def _add_holes(rows: list[list[Word]], outlines: list[Box]) -> None:
    """Put a hole in a row for each drawing that stands in it as a word would."""
    for left, top, right, bottom in outlines[:_MOST_OUTLINES]:
        for row in rows:
            em = row[0].size
            if top < row[0].y < bottom + em / 4 and em / 2 < bottom - top < 1.4 * em:
                gap = min(max(word.left - right, left - word.right) for word in row)
                if -em / 4 < gap < 0.7 * em:
                    hole = replace(row[0], text=FORMULA, left=left, right=right, is_spaced=True)
                    row.insert(sum(word.left < left for word in row), hole)


def _is_wrapped_prose(row: list[Word]) -> bool:
    """The row of a table or a list neither starts in mid-sentence nor starts a second one."""
    if len(row) < 6 or _wide_gaps(row):
        return False
    stops = (a.text[-1] == "." and b.text[0].isupper() for a, b in pairwise(row))
    return row[0].text.islower() or any(stops)


def _take_line_numbers(rows: list[list[Word]]) -> list[str]:
    """Remove the numbers that count the lines of prose in a margin, and return them."""
    taken: list[str] = []
    for edge, inner in ((0, 1), (-1, -2)):
        columns = defaultdict(list)
        for row in rows:
            if row and row[edge].text.isdecimal() and len(row[edge].text) < 5:
                number, others = row[edge], row[inner:][:1]
                gaps = (max(w.left - number.right, number.left - w.right) for w in others)
                if len(row) == 1 or min(gaps) > 0.4 * number.size:
                    columns[round(number.right / 30)].append(row)
        for column in (column for column in columns.values() if len(column) > 3):
            steps = [int(b[edge].text) - int(a[edge].text) for a, b in pairwise(column)]
            counts = max(steps.count(1), steps.count(5)) >= max(3, 0.7 * len(steps))
            texts = (row[:-1] if edge else row[1:] for row in column)
            if counts and sum(map(_is_wrapped_prose, texts)) >= len(column) / 4:
                taken += [row.pop(edge).text for row in column]
    return taken


def _gaps(row: list[Word]) -> list[float]:
    return [after.left - word.right for word, after in pairwise(row)]


def _wide_gaps(row: list[Word]) -> list[int]:
    """Return the index of each word after a wide gap. Justified text has only even ones."""
    if len(row) == 1:
        return []
    gaps, em = _gaps(row), row[-1].size
    if max(gaps) <= _NARROWEST_GUTTER * em:
        return []
    usual = sorted(gaps)[len(gaps) // 4]
    is_prose = sum(word.text[0].islower() for word in row) > len(row) / 2
    widest = min(_WIDEST_SPACE * em, max(_NARROWEST_GUTTER * em, 2 * usual * is_prose))
    is_labelled = _LABEL.fullmatch(row[0].text) and gaps[0] < _WIDEST_SPACE * em
    return [n for n, gap in enumerate(gaps, 1) if gap > widest and not (n == 1 and is_labelled)]


def _is_stretched(row: list[Word], above: list[Word]) -> bool:
    """Tell whether a row's gaps only spread it to the width of the plain line above it."""
    gaps = _gaps(row)
    is_flush = abs(row[0].left - above[0].left) + abs(row[-1].right - above[-1].right) < 2
    return is_flush and max(gaps) - min(gaps) < 1 and not _wide_gaps(above)


def _cells(rows: list[list[Word]]) -> Iterator[list[Word]]:
    """Cut the rows at the gaps that are very wide, or that line up with a gap in another row."""
    gaps = [
        (row, n)
        for above, row in zip(rows[:1] + rows, rows, strict=False)
        if (wide := _wide_gaps(row)) and not _is_stretched(row, above)
        for n in wide
    ]
    cuts = defaultdict(list)
    for index, (row, n) in enumerate(gaps):
        left, word = row[n - 1].right, row[n]
        if word.left - left > _WIDEST_SPACE * word.size or any(
            other is not row
            and abs(other[m].y - word.y) < 5 * word.size
            and min(word.left, other[m].left) - max(left, other[m - 1].right) > word.size / 2
            for other, m in gaps[max(0, index - _NEARBY_GAPS) : index + _NEARBY_GAPS]
        ):
            cuts[id(row)].append(n)
        elif len(row) > 6 and row[n - 1].text.isalpha() and word.text[0] in _MID_SENTENCE:
            word.text = f"{FORMULA} {word.text}"  # A picture fills the gap.
    for row in rows:
        if id(row) in cuts:
            yield from (row[start:end] for start, end in pairwise([0, *cuts[id(row)], len(row)]))
        else:
            yield row


def _with_script(text: str, script: str, is_raised: bool) -> str:
    """After a word or a stop, raised digits cite a note; after a number or unit, a power."""
    if not is_raised:
        return text + (script.translate(_SUBSCRIPTS) if script.isdecimal() else f"_{script}")
    if _NOTE_MARKS.fullmatch(script) and (not text or _TAKES_NOTE.search(text[-5:])):
        return text
    if _POWER.fullmatch(script):
        return text + script.translate(SUPERSCRIPTS)
    if script in ENGLISH.ordinal_endings or not any(map(str.isalnum, script)):
        return text + script
    return text + (f"^{script}" if script.isalnum() or script[0] == "(" else f"^({script})")


def _text(words: list[Word], base: Word) -> str:
    """Join the words of a line. Maths that is stacked, such as a fraction, becomes a hole."""
    if len(words) == 1 and base.is_spaced and " " not in base.text:
        return base.text
    plain = [word.text for word in words if word.y == base.y and word.is_spaced]
    if len(plain) == len(words) and not _LOOSE_STOP.search(text := " ".join(plain)):
        return text
    em, parts, last, has_base = base.size, [""], None, False

    def level(word: Word) -> int:
        rise = (base.y - word.y) / em
        return 0 if word.size > 0.9 * em else (rise > 0.2) - (rise < -0.08)

    for a, b in pairwise(words):  # A script may itself hold a fraction.
        if max(a.size, b.size) < 0.6 * em and b.y - a.y > a.size / 2 and b.left < a.right - 1:
            b.text = FORMULA
    for height, run in groupby(words, level):
        listed = list(run)
        if height and len(script := "".join(word.text for word in listed)) < 30:
            bare = script.rstrip(".,;:")
            if last and not level(last):
                has_base = last.text[-1].isalpha() and listed[0].left - last.right < em / 6
            if last and level(last) == -height and listed[0].left < last.right - 1 and not has_base:
                parts[-1] += FORMULA
            elif not (last is None and _BULLET.fullmatch(script)):
                parts[-1] = _with_script(parts[-1], bare, height > 0) + script[len(bare) :]
            else:
                parts[-1] = script
            last = listed[-1]
            continue
        for word in listed:
            # A browser pads inline code.
            is_padded = (
                last and last.font.is_code and not word.font.is_code and word.text[0] in ".,;’)"
            )
            touches = last is not None and word.left - last.right < em / (2 if is_padded else 12)
            if (
                touches
                and last
                and (level(last) or not (word.is_spaced and word.text[0].isalnum()))
            ):
                parts[-1] += word.text
            else:
                parts.append(word.text)
            if word.font.is_math and abs(word.y - base.y) > 0.3 * em:
                parts[-1] += FORMULA
            last = word
    return _END_OF_PROOF.sub("", " ".join(parts).strip())


def _base(words: list[Word]) -> Word:
    """Return a word in the size that most of the line has, or that its scripts hang on."""
    if len(words) == 1 or len({word.size for word in words}) == 1:
        return words[len(words) // 2]
    lengths: dict[float, float] = defaultdict(float)
    for word in words:
        lengths[word.size] += min(len(word.text), 6) * word.size**2
    size = max(lengths, key=lengths.__getitem__)
    return max((word for word in words if word.size == size), key=lambda word: len(word.text))


def _is_bullet(first: Word, following: Word) -> bool:
    """Tell a bullet by its font, or an item's number by the small type that Beamer gives it."""
    if first.font.is_dingbats and len(first.text) == 1:
        return True
    is_apart = following.left - first.right > 0.45 * following.size
    is_level = following.y - first.y < following.size / 4
    return first.text.isdecimal() and first.size < 0.8 * following.size and is_apart and is_level


def _line(words: list[Word], page: int) -> Line:
    bullet = ""
    if len(words) > 1 and _is_bullet(words[0], words[1]):
        bullet, words = "•", words[1:]
    base, first = _base(words), words[0]
    text = _text(words, base)
    is_outline = first.text == FORMULA and first.right - first.left > 1.5 * first.size
    if not is_outline and (found := _BULLET.match(text)):
        bullet, text = found[0].strip(), text[found.end() :]
        words = words[first.text == bullet :] or words
    left, size = words[0].left, round(base.size, 1) or 0.1
    line = Line(text, page, left, words[-1].right, base.y, size, words[0].right - left, bullet)
    line.has_note_mark = first.size < base.size and first.y < base.y - base.size / 5 and not bullet
    line.font, line.edge_sizes = base.font.name, (words[0].size, words[-1].size)
    fonts = {word.font for word in words}
    if len(fonts) == 1 and not base.font.is_bold:
        line.is_code, line.has_math_font = base.font.is_code, base.font.is_math
        return line
    text_fonts = [font for font in fonts if not font.is_math] or [base.font]
    line.is_bold = all(font.is_bold for font in text_fonts)
    line.is_code = all(font.is_code for font in text_fonts)
    line.has_math_font = any(font.is_math for font in fonts)
    if any(font.is_bold for font in text_fonts):
        runs = groupby(words, lambda word: word.font.is_bold)
        line.terms = tuple(" ".join(word.text for word in run) for bold, run in runs if bold)
    return line


def _by_height(lines: list[Line]) -> dict[int, list[Line]]:
    """Return the lines in or next to each band of the page, so that no search covers them all."""
    bands: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        band = round((line.y - line.size / 3) / _BAND)
        for near in (band - 1, band, band + 1):
            if len(listed := bands[near]) < _MOST_IN_A_BAND:
                listed.append(line)
    return bands


def _attach_bullets(lines: list[Line], dots: Iterable[tuple[float, float]]) -> None:
    """Give each bullet that is a drawing, or is drawn apart, to the line on its right."""
    spots = [*((x.left, x.y - x.size / 3) for x in lines if x.bullet and not x.text), *dots]
    bands = _by_height(lines) if spots else {}
    for x, y in spots:
        for line in bands.get(round(y / _BAND), ()):
            em = line.size
            if 0.3 * em < line.left - x < 2.5 * em and abs(line.y - em / 3 - y) < em / 3:
                line.bullet = line.bullet or "•"


def _mark_links(lines: list[Line], links: list[Box]) -> None:
    """Mark the lines that links nearly cover."""
    bands = _by_height(lines) if links else {}
    covered: dict[Line, float] = defaultdict(float)
    for left, top, right, bottom in links:
        for line in bands.get(round((top + bottom) / 2 / _BAND), ()):
            if top < line.y - line.size / 3 < bottom and left < line.right and line.left < right:
                covered[line] += min(right, line.right) - max(left, line.left)
    for line, width in covered.items():
        line.is_link = width > 0.8 * (line.right - line.left)


def read_page(text: PageText, number: int) -> Page:
    """Return the page's lines in the order of drawing, which is nearly always that of reading."""
    words = text.words()
    mend_sizes(words)
    blank_gibberish(words)
    rows = _rows(words)
    dots, outlines = text.drawings()
    _add_holes(rows, outlines)
    numbers = _take_line_numbers(rows)
    lines = [_line(cell, number) for cell in _cells([row for row in rows if row])]
    _attach_bullets(lines, dots)
    _mark_links(lines, list(text.links()))
    asides = (" ".join(numbers), Omission.FURNITURE), (" ".join(text.turned), Omission.FIGURE)
    lines = [line for line in lines if line.text.strip("\xad\ufeff")]
    return Page(number, text.width, text.height, lines, [aside for aside in asides if aside[0]])
