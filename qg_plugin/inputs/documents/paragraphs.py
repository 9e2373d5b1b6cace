"""Decides from a paragraph's look whether it is a heading, prose, a menu, code or a formula."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...languages import ENGLISH
from ...records import Block, Omission
from ...text.keys import fold, is_function_word
from ...text.sentences import ends_sentence
from .blocks import FORMULA, is_code
from .plain import is_title_case

_LONGEST_LABEL, _MOST_WORDS_IN_A_LABEL = 80, 6
_SHORTEST_LINE, _LONGEST_COMMAND = 40, 60
# A word in lower case, which is neither a name in code nor a label.
_MID_SENTENCE = re.compile(r"[a-z][a-z/'’-]*(?:[,.)]?$|[,.)]? (?![-–—=] ))")
_PROMPT = re.compile(r"^\w*\$ ")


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


def ends_open(text: str) -> bool:
    """Whether the text cannot be whole, as it stops at a word such as "the" or "includes"."""
    return bool(ENGLISH.open_ending.search(text, max(0, len(text) - 12)))


def _is_prose(one: Paragraph) -> bool:
    return not (one.left_out or one.is_heading or one.is_lead_in or one.is_link or one.is_code)


def _runs_into(one: Paragraph, rest: Paragraph, following: Paragraph) -> bool:
    """Whether the break between two paragraphs was typed in mid-sentence."""
    text = one.text
    if not (text[-1:].isalpha() and _MID_SENTENCE.match(rest.text)):
        return False
    if not (_is_prose(one) and _is_prose(rest)) or (rest.is_item and not one.is_item):
        return False
    if text.rfind("(") > text.rfind(")") and ")" in rest.text.partition("(")[0]:
        return True
    # Several paragraphs in lower case are a list, unless the first of them is cut too.
    if _MID_SENTENCE.match(following.text) and _is_prose(following):
        is_cut = ends_open(rest.text) or (len(rest.text) > _SHORTEST_LINE and not following.is_item)
        return ends_open(text) and is_cut
    is_line = len(text) > _SHORTEST_LINE and not text[0].islower() and one.is_bold == rest.is_bold
    may_be_sibling = rest.is_item and len(rest.text) > _SHORTEST_LINE
    return ends_open(text) or (is_line and not may_be_sibling and ends_sentence(rest.text))


def _joined(parts: list[Paragraph]) -> Paragraph:
    terms = tuple(term for one in parts for term in one.terms)
    return parts[0]._replace(text=" ".join(one.text for one in parts), terms=terms)


def join_broken(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Join the paragraphs that are parts of one sentence."""
    groups = [paragraphs[:1]] if paragraphs else []
    for rest, following in pairwise([*paragraphs[1:], Paragraph("")]):
        if not _runs_into(groups[-1][-1], rest, following):
            groups.append([])
        groups[-1].append(rest)
    return [_joined(group) if len(group) > 1 else group[0] for group in groups]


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


def _command(one: Paragraph) -> str:
    """Return the paragraph without its prompt if it is one short shell command, or else ""."""
    is_short = len(one.text) < _LONGEST_COMMAND and one.text.count("$") == 1
    prompt = one.left_out is Omission.CODE and is_short and _PROMPT.match(one.text)
    return one.text[prompt.end() :] if prompt else ""


def _with_commands(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Put a shell command that is set on a line of its own back in its sentence."""
    joined: list[Paragraph] = []
    is_taken = False
    for one, following in pairwise([*paragraphs, Paragraph("")]):
        if is_taken or not (command := _command(one)):
            joined += [one] * (not is_taken)
            is_taken = False
            continue
        last = joined[-1] if joined else Paragraph("")
        is_open = last.text[-1:].islower() or last.text.endswith(",")
        before = [joined.pop()] if is_open and _is_prose(last) and not last.is_item else []
        is_taken = _is_prose(following) and bool(_MID_SENTENCE.match(following.text))
        if not before:  # The word in lower case must then be a verb, and not a program's name.
            is_taken &= bool(ENGLISH.predicate.match(following.text))
        parts = [*before, Paragraph(command), *[following] * is_taken]
        joined.append(_joined(parts) if len(parts) > 1 else one)
    return joined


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
            goes_on = is_open and goes_on
            is_open = goes_on or ends_open(before)
        elif is_open and blocks[n - 1].is_item:
            is_open = goes_on or hangs(before)
        if is_open:
            blocks[n - 1] = blocks[n - 1]._replace(text=f"{before} {FORMULA}")
        if goes_on:
            blocks[n + 1] = blocks[n + 1]._replace(text=f"{FORMULA} {after}")


def to_blocks(paragraphs: list[Paragraph]) -> list[Block]:
    blocks = list(map(_block, _with_commands(join_broken(paragraphs))))
    _mark_holes(blocks)
    return blocks
