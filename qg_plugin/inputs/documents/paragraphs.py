"""Decides from a paragraph's look whether it is a heading, prose, a menu, code or a formula."""

from typing import NamedTuple

from ...records import Block, Omission
from ...text.keys import fold, is_function_word
from ...text.sentences import ends_sentence
from .blocks import FORMULA, is_code
from .plain import is_title_case

_LONGEST_LABEL, _MOST_WORDS_IN_A_LABEL = 80, 6


class Paragraph(NamedTuple):
    """A line of text, with the look that nearly all of it has.

    Tables are read from these, as a link or a word of code is a name in a cell and clutter outside.
    """

    text: str
    terms: tuple[str, ...] = ()
    left_out: Omission | None = None
    is_heading: bool = False
    is_item: bool = False
    is_lead_in: bool = False
    """Whether it is the title of a note, a tab or a definition."""
    is_bold: bool = False
    is_link: bool = False
    is_code: bool = False


def hangs(text: str) -> bool:
    """Whether the text stops at a word, such as "is" or "the", that calls for more."""
    last = text[-30:].split()[-1:]
    return bool(last) and last[0].isalpha() and is_function_word(fold(last[0]))


def _is_title(text: str) -> bool:
    is_short = len(text) < _LONGEST_LABEL and not ends_sentence(text)
    return is_short and (len(text.split()) <= _MOST_WORDS_IN_A_LABEL or is_title_case(text))


def _block(paragraph: Paragraph) -> Block:
    text, terms, left_out, is_heading, is_item, is_lead_in, is_bold, is_link, in_code = paragraph
    if left_out:
        return Block(text, left_out=left_out)
    if FORMULA in text and not is_heading and not any(map(str.isalpha, text)):
        return Block(text, left_out=Omission.FORMULA)
    if is_heading:
        return Block(text.replace(FORMULA, "…"), is_heading=True)
    if is_link:  # A link on its own is part of a menu.
        return Block(text, left_out=Omission.FURNITURE)
    if is_lead_in and len(text) < _LONGEST_LABEL:
        return Block(text if ends_sentence(text) else text.rstrip(":") + ":", terms=terms)
    if in_code and (is_code(text) or not ends_sentence(text)):
        return Block(text, left_out=Omission.CODE)
    if is_bold and not is_item and _is_title(text):
        return Block(text.replace(FORMULA, "…"), is_heading=True)
    return Block(text, is_item=is_item, terms=() if is_bold else terms)


def _mark_holes(blocks: list[Block]) -> None:
    """Put `FORMULA` in each sentence that runs through a displayed formula or a listing."""
    for n, block in enumerate(blocks):
        if block.left_out not in (Omission.FORMULA, Omission.CODE):
            continue
        before, after = (
            blocks[at].text
            if 0 <= at < len(blocks) and not (blocks[at].left_out or blocks[at].is_heading)
            else ""
            for at in (n - 1, n + 1)
        )
        is_open = bool(before) and not ends_sentence(before) and not before.endswith(":")
        goes_on = after[:1].islower() or after.startswith(",")
        # Items and notes lack full stops, and the names in code lack capitals.
        if block.left_out is Omission.CODE:
            is_open = goes_on = is_open and goes_on
        elif is_open and blocks[n - 1].is_item:
            is_open = goes_on or hangs(before)
        if is_open:
            blocks[n - 1] = blocks[n - 1]._replace(text=f"{before} {FORMULA}")
        if goes_on:
            blocks[n + 1] = blocks[n + 1]._replace(text=f"{FORMULA} {after}")


def to_blocks(paragraphs: list[Paragraph]) -> list[Block]:
    blocks = list(map(_block, paragraphs))
    _mark_holes(blocks)
    return blocks
