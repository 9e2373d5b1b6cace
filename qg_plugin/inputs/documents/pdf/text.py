"""Joins a paragraph's lines into a block of text."""

import re
import unicodedata
from functools import partial
from itertools import pairwise

from ....languages import ENGLISH
from ....records import Block, Omission
from ....text.keys import is_function_word
from ..blocks import FORMULA, tidy
from ..plain import is_labelled
from ..slices import slice_block
from .layout import WORD, Layout, split_word
from .lines import Line
from .paragraphs import NUMBERED, Paragraph, Role, is_unfinished
from .roles import CAPTION

_HOLES = re.compile(f"{FORMULA}+")
_HOLED_WORD = re.compile(rf"(?<![\w{FORMULA}])([A-Za-z]*){FORMULA}([a-z]*)(?![\w{FORMULA}])")
_LIGATURES = "fi", "fl", "ff", "ffi", "ffl"
_STOP = re.compile(r"(?<=[.!?]) (?=[A-Z])|$")
_CUT_ADDRESS = re.compile(r"://\S*(?<=[./=_])\n\S*[./=]\w")
_BROKEN_WORD = re.compile(r"([\w-]*\w)[-‐\xad]$")
# TeX draws an accent as a character of its own, before its letter.
_ACCENTS = dict(zip("´¨˜ˆˇ˚˘", "\u0301\u0308\u0303\u0302\u030c\u030a\u0306", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")


def _with_accent(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])


def _keeps_hyphen(first: str, second: str, layout: Layout, is_soft: bool) -> bool:
    """Tell by the document's own words whether a hyphen that ends a line is part of the word."""
    if "-" in first + second or first[-1].isdigit() or not second.islower():
        return True
    first = first.lower()
    if first + second in layout.words:
        return False
    if not (layout.breaks_words or is_soft):
        return True
    both_are_words = all(len(half) > 2 and half in layout.words for half in (first, second))
    is_known = f"{first}-{second}" in layout.words or first in ENGLISH.hyphenated_prefixes
    return is_known or both_are_words


def _joint(line: str, following: str, right: float, layout: Layout) -> str:
    """Return what stands for the break after a line that shows no hyphen and ends at `right`."""
    if right > layout.clipped_edge and (halves := split_word(line, following)):
        first, second = (half in layout.words or is_function_word(half) for half in halves)
        if "".join(halves) in layout.words or not (first or second or min(map(len, halves)) > 5):
            return ""
        if not second and halves[0] in ENGLISH.prefixes_like_words:
            return f" {FORMULA} "
    is_cut_address = "://" in line and _CUT_ADDRESS.search(f"{line[-200:]}\n{following}")
    return "" if is_cut_address or line.endswith(("—", " ")) else " "


def _with_ligature(layout: Layout, found: re.Match[str]) -> str:
    """Fill the hole in a word, if just one ligature gives a known word or a common stem."""
    before, after = found.groups()
    fits = [
        word
        for letters in _LIGATURES
        if (word := before + letters + after).lower() in layout.words
        or any(
            stem.start() <= len(before) and stem.end() >= len(before + letters)
            for stem in ENGLISH.ligature_stems.finditer(word.lower())
            if not layout.lacks_other_ligatures
        )
    ]
    return fits[0] if len(fits) == 1 and len(before + after) > 1 else found[0]


def _label_length(paragraph: Paragraph) -> int:
    """Return the length of the item's number or the caption's label that starts a paragraph."""
    pattern = CAPTION if paragraph.role is Role.CAPTION else NUMBERED
    label = None if paragraph.role is Role.HEADING else pattern.match(paragraph.lines[0].text)
    return label.end() if label else 0


def _clean(text: str, layout: Layout) -> str:
    if text.isascii():
        return text
    if FORMULA in text:
        text = _HOLED_WORD.sub(partial(_with_ligature, layout), text)
    return tidy(_ACCENTED.sub(_with_accent, _HOLES.sub(FORMULA, text))) + "-" * text.endswith(
        "\xad"
    )


def _joined(
    lines: list[Line], start: int, layout: Layout
) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Return the text from `start` in the first line on, and where each page starts in it."""
    tail = _clean(lines[0].text[start:], layout)
    parts, length, pages = [tail], len(tail), [(0, f"page {lines[0].page}")]
    for last, line in pairwise(lines):
        part = _clean(f"{line.bullet} {line.text}".lstrip(), layout)
        broken = tail.endswith(("-", "‐")) and _BROKEN_WORD.search(tail.rpartition(" ")[2][-60:])
        if broken and ENGLISH.after_suspended_hyphen.match(part):
            broken = None
        rest = broken and WORD.match(part)
        is_soft = last.text.endswith("\xad")
        if broken and rest and not _keeps_hyphen(broken[1], rest[0], layout, is_soft):
            parts[-1], length = tail[:-1], length - 1
        elif tail and not broken:
            joint = _joint(tail, part, last.right, layout)
            parts[-1], length = tail + joint, length + len(joint)
        if line.page != last.page:
            pages.append((length, f"page {line.page}"))
        if part:
            parts.append(tail := part)
            length += len(part)
    return "".join(parts), tuple(pages)


def as_block(paragraph: Paragraph, layout: Layout) -> Block:
    """Return the whole paragraph as one block."""
    lines, role = paragraph.lines, paragraph.role
    if paragraph.row:
        return paragraph.row._replace(pages=((0, f"page {lines[0].page}"),))
    text, pages = _joined(lines, _label_length(paragraph), layout)
    return Block(
        text,
        is_heading=role is Role.HEADING,
        pages=pages,
        is_item=role is Role.PROSE and (paragraph.is_item or layout.is_slides or is_labelled(text)),
        terms=_terms(lines, text),
        left_out=role if isinstance(role, Omission) else None,
    )


def as_blocks(paragraph: Paragraph, layout: Layout) -> list[Block]:
    """Return the paragraph's block, with the half of a sentence at either end set aside."""
    block = as_block(paragraph, layout)
    if block.is_item or paragraph.role is not Role.PROSE:
        return [block]
    text, last = block.text, block.text.rpartition(" ")[2]
    hangs = last.endswith("-") or (last.isalpha() and last.islower() and is_function_word(last))
    end_line = paragraph.lines[-1]
    is_cut = (end_line.is_full and len(paragraph.lines) > 1) or ". " in text
    lacks_end = (hangs and is_cut) or (end_line.has_math_font and is_unfinished(end_line))
    lacks_end |= (
        end_line.is_full
        and len(paragraph.lines) > 2
        and ". " in text
        and last.isalpha()
        and last.islower()
    )
    lacks_end &= not text.endswith(FORMULA)
    if not (paragraph.lacks_start or lacks_end):
        return [block]
    stops = [stop.end() for stop in _STOP.finditer(text)]
    start = stops[0] if paragraph.lacks_start else 0
    end = max([start, *stops[:-1]]) if lacks_end else len(text)
    parts = (0, start, Omission.FRAGMENT), (start, end, None), (end, len(text), Omission.FRAGMENT)
    return [
        slice_block(block, a, b - text[a:b].endswith(" "))._replace(left_out=why)
        for a, b, why in parts
    ]


def _terms(lines: list[Line], text: str) -> tuple[str, ...]:
    """Return the bold runs of the text. One that the end of a line cuts is put together again."""
    if not any(line.terms for line in lines) or all(line.is_bold for line in lines):
        return ()
    runs: list[str] = []
    is_open = False
    for line in lines:
        for n, term in enumerate(line.terms):
            if is_open and n == 0 and line.text.startswith(term):
                start = runs.pop()
                forms = f"{start} {term}", start + term, start[:-1] + term
                term = next((form for form in forms if form in text), term)
            runs.append(tidy(term))
        is_open = bool(line.terms) and line.text.endswith(line.terms[-1])
    terms = (run.strip(".,;:()“”") for run in runs)
    return tuple(dict.fromkeys(t for t in terms if len(t) > 1 and WORD.search(t) and t in text))
