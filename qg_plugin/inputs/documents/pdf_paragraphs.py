"""Puts a PDF's lines together again as headings, paragraphs and list items."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ...records import Block
from ...text.keys import is_function_word
from .blocks import ends_sentence, tidy
from .pdf_lines import Line
from .plain import are_notes

_BULLET = re.compile(r"(?:[•◦▪‣●○■□➢➤✓·∙\ue000-\uf8ff]\s*|[-–*o]\s+)")
_NUMBERED = re.compile(r"(?:\d{1,2}[.)]|\(?[a-z]\)|\[\d+\])\s+")
_CUT_ADDRESS = re.compile(r"://\S*(?<=[./=_])\n\S*[./=]\w")
_FOOTNOTE = re.compile(r"[\d⁰¹²³⁴-⁹]{1,2} ?[A-Za-z]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([\w-]*\w)[-‐\xad]$")
# These keep their hyphen far more often than not.
_FIRST_HALVES = frozenset(
    "all anti best cross east full half high large left long low non north old open right second "
    "self short small so south third three twenty two well west".split()
)
_LONGEST_HEADING = 150
LARGE = 1.12
"""Times the size of the body, from which type stands out."""


def body_size(lines: list[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0]


class _Layout:
    """What is usual in this document."""

    def __init__(self, lines: list[Line]) -> None:
        self._reach: dict[tuple[int, int], float] = defaultdict(float)
        for line in lines:
            key = line.page, round(line.left / 20)
            self._reach[key] = max(self._reach[key], line.right)
        self.size = body_size(lines)
        steps = [
            (below.y - line.y) / line.size
            for line, below in pairwise(lines)
            if line.size == below.size > 0 and not ends_sentence(line.text) and len(line.text) > 30
        ]
        steps = sorted(step for step in steps if 0.9 < step < 2.7)
        self.leading = steps[len(steps) // 3] if steps else 1.2
        self.words = {
            word
            for line in lines
            for word in _WORD.findall(line.text.lower().rpartition(" ")[0].partition(" ")[2])
        }

    def is_full(self, line: Line, following: Line) -> bool:
        """Whether the next word would not have fitted on it."""
        column = round(line.left / 20)
        margin = max(self._reach.get((line.page, column + step), 0) for step in (-1, 0, 1))
        return line.right + following.first_word_width + 2 * line.size > margin

    def keeps_hyphen(self, first: str, second: str) -> bool:
        if "-" in first + second or first[-1].isdigit() or not second.islower():
            return True
        first = first.lower()
        if first + second in self.words:
            return False
        both_are_words = all(len(half) > 2 and half in self.words for half in (first, second))
        return f"{first}-{second}" in self.words or first in _FIRST_HALVES or both_are_words


def _runs_on(line: Line, following: Line) -> bool:
    """Whether the words alone show that a sentence goes on."""
    if ends_sentence(line.text) or line.text.endswith(":"):
        return False
    last = line.text.rpartition(" ")[2]
    return (
        following.text[0].islower()
        or last[-1] in ",-"
        or (last.islower() and is_function_word(last))
    )


def _same_type(line: Line, other: Line) -> bool:
    return abs(line.size - other.size) < 0.06 * line.size


def _continues(layout: _Layout, paragraph: list[Line], line: Line) -> bool:
    last, em = paragraph[-1], line.size
    runs_on, is_full = _runs_on(last, line), layout.is_full(last, line)
    bullet = _BULLET.match(line.text)
    # A dash or a number may also happen to start a line in mid-sentence.
    in_mid_sentence = (
        is_full
        and not ends_sentence(last.text)
        and last.text[-1] not in ":;"
        and len(paragraph[0].text) > 50
    )
    in_list = _BULLET.match(paragraph[0].text) or _NUMBERED.match(paragraph[0].text)
    if (bullet or _NUMBERED.match(line.text)) and (in_list or not in_mid_sentence):
        return False
    if not _same_type(last, line) or (last.is_bold != line.is_bold and not (runs_on and is_full)):
        return False
    if last.is_code != line.is_code and not (is_full and not ends_sentence(last.text)):
        return False
    if line.page != last.page or line.y < last.y + em / 2:  # In a new column, or the next cell.
        is_column = line.page != last.page or line.y < paragraph[0].y - 2 * em or len(paragraph) > 8
        return is_column and in_mid_sentence and len(last.text) > 25
    if (
        line.y - last.y > (layout.leading + 0.2) * em
        or line.left > last.right
        or line.right < last.left
    ):
        return False
    if line.text.isdigit() and ends_sentence(last.text):  # The first cell of a table.
        return False
    is_indented = line.left > last.left + 0.7 * em and not (in_list and len(paragraph) == 1)
    return runs_on or (is_full and not (is_indented and ends_sentence(last.text)))


def _interrupted(layout: _Layout, groups: list[list[Line]], line: Line) -> list[Line] | None:
    """The paragraph that `line` takes up again after footnotes or a caption."""
    for group in groups[:-12:-1]:
        last = group[-1]
        if _same_type(last, line) and not last.is_code:
            elsewhere = last.page == line.page - 1 or line.y < last.y - 5 * line.size
            is_cut = line.text[0].islower() and _runs_on(last, line) and layout.is_full(last, line)
            return group if elsewhere and is_cut and len(last.text) > 25 else None
    return None


def _block(layout: _Layout, lines: list[Line]) -> Block:
    first = lines[0]
    marker = _BULLET.match(first.text) or _NUMBERED.match(first.text)
    is_large = first.size > LARGE * layout.size
    text, pages = "", dict[str, int]()
    for line in lines:
        part = tidy(
            line.text[marker.end() :] if marker and line is first and not is_large else line.text
        )
        broken, rest = _BROKEN_WORD.search(text[-60:]), _WORD.match(part)
        if broken and rest and not layout.keeps_hyphen(broken[1], rest[0]):
            text = text[:-1]
        elif (
            text
            and not broken
            and text[-1] != "—"
            and not _CUT_ADDRESS.search(f"{text[-200:]}\n{part}")
        ):
            text += " "
        pages.setdefault(f"page {line.page}", len(text))
        text += part + "-" * line.text.endswith("\xad")
    stands_out = is_large or (all(line.is_bold for line in lines) and first.size >= layout.size)
    is_heading = stands_out and len(text) < _LONGEST_HEADING and not text.endswith(".")
    return Block(
        text, is_heading, tuple((start, name) for name, start in pages.items()), bool(marker)
    )


def _are_notes(lines: list[Line]) -> bool:
    texts = [line.text for line in lines]
    return are_notes(texts) and all(text[0].isupper() for text in texts)


def paragraphs(lines: list[Line]) -> list[Block]:
    if not (lines := [line for line in lines if tidy(line.text)]):
        return []
    layout = _Layout(lines)
    groups: list[list[Line]] = []
    current: list[Line] = []
    for line in lines:
        if not (current and _continues(layout, current, line)):
            current = _interrupted(layout, groups, line) or []
            groups += [] if current else [current]
        current.append(line)
    # A typescript has no other font, and so no way to set code apart.
    is_typescript = sum(line.is_code for line in lines) > 0.9 * len(lines)
    prose = (
        group
        for group in groups
        if (is_typescript or not all(line.is_code for line in group))
        and not (group[0].size < 0.95 * layout.size and _FOOTNOTE.match(group[0].text))
    )
    apart = (
        part
        for group in prose
        for part in ([[line] for line in group] if _are_notes(group) else [group])
    )
    return [block for group in apart if (block := _block(layout, group)).text]
