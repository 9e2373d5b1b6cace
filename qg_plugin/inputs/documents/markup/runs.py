"""Turns the runs of text between an HTML page's block boundaries into blocks."""

from collections.abc import Iterator
from typing import NamedTuple

from ....records import Block, Omission
from ....text.keys import fold, is_function_word
from ..blocks import FORMULA, ends_sentence, is_code, tidy
from ..plain import is_labelled, is_title_case, unwrapped

# Styles are bits of an int, which is several times faster than an enum.Flag.
LINK, BOLD, CODE, HEADING, ITEM, LABEL = STYLES = tuple(1 << bit for bit in range(6))
_LONGEST_LABEL, _MOST_WORDS_IN_A_LABEL = 80, 6
_SHORTEST_WRAPPED_LINE = 60


class Run(NamedTuple):
    """The text between two block boundaries, with a line feed for each `<br>`."""

    text: str
    style: int = 0
    """The styles that nearly all of the text has."""
    terms: tuple[str, ...] = ()
    left_out: Omission | None = None
    has_links: bool = False


def _is_label(line: str) -> bool:
    if len(line) >= _LONGEST_LABEL or ends_sentence(line):
        return False
    return len(line.split()) <= _MOST_WORDS_IN_A_LABEL or is_title_case(line)


def _goes_on(line: str, following: str, run: Run) -> bool:
    """Tell whether a line of wrapped prose stops in the middle of a sentence."""
    if ends_sentence(line) or line.endswith(":") or line in run.terms or is_labelled(line):
        return False
    first = following.partition(" ")[0]
    opens_sentence = first.istitle() and first != "I" and is_function_word(fold(first))
    return not opens_sentence or is_function_word(fold(line.rpartition(" ")[2]))


def _paragraphs(run: Run, line: str) -> list[str]:
    """Split a run at the line breaks that were meant, and take the bullets off."""
    if "\n" not in run.text and line[0].isupper():
        return [line]
    lines = list(filter(None, map(tidy, unwrapped(run.text))))
    # A line that ends early may have been filled by a link's address.
    is_wrapped = run.has_links or max(map(len, run.text.split("\n"))) >= _SHORTEST_WRAPPED_LINE
    if not (is_wrapped and (ends_sentence(line) or line.endswith(":"))) or "\n\n" in run.text:
        return lines
    paragraphs = [lines[:1]]
    for following in lines[1:]:
        if _goes_on(paragraphs[-1][-1], following, run):
            paragraphs[-1].append(following)
        else:
            paragraphs.append([following])
    return list(filter(None, map(" ".join, paragraphs)))


def _blocks(run: Run) -> Iterator[Block]:
    if not (line := tidy(run.text)):
        return
    style = run.style
    if run.left_out:
        yield Block(line, left_out=run.left_out)
    elif style & HEADING or (style == BOLD and _is_label(line)):
        yield Block(" ".join(line.replace(FORMULA, "…").split()), True)
    elif style & LABEL and not style & LINK and len(line) < _LONGEST_LABEL:
        lead_in = line if ends_sentence(line) else line.rstrip(":") + ":"
        yield Block(lead_in, terms=tuple(term for term in run.terms if term in lead_in))
    elif style & LINK:  # A link on its own is part of a menu.
        yield Block(line, left_out=Omission.FURNITURE)
    elif style & CODE and (is_code(line) or not ends_sentence(line)):
        yield Block(line, left_out=Omission.CODE)
    else:
        paragraphs = _paragraphs(run, line)
        terms = () if style & BOLD else run.terms
        if len(paragraphs) * len(terms) > len(line):  # Matching them all would be quadratic.
            terms = ()
        for text in paragraphs:
            inside = tuple(term for term in terms if term in text and term != text.rstrip(".:"))
            yield Block(text, is_item=bool(style & ITEM), terms=inside)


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
        if block.left_out is Omission.CODE:  # Notes lack full stops, and names lack capitals.
            is_open = goes_on = is_open and goes_on
        if is_open:
            blocks[n - 1] = blocks[n - 1]._replace(text=f"{before} {FORMULA}")
        if goes_on:
            blocks[n + 1] = blocks[n + 1]._replace(text=f"{FORMULA} {after}")


def to_blocks(runs: list[Run]) -> list[Block]:
    blocks = [block for run in runs for block in _blocks(run)]
    _mark_holes(blocks)
    return blocks
