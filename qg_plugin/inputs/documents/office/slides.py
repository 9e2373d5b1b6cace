"""Puts the text of slides in reading order, each under its title."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from ....languages import ENGLISH
from ....records import Block, Omission
from ....text.sentences import ends_sentence
from ..blocks import FORMULA, tidy
from ..paragraphs import Paragraph, to_blocks

_LONGEST_TITLE = 120
# As shares of the slide's height.
_TITLE_ZONE, _FOOTER_ZONE, _TALLEST_INSET = 0.25, 0.88, 0.15
_RUNNING_FOOTER = 3
"""On this many slides, the same text at the foot is a footer."""


class Role(Enum):
    TITLE = auto()
    SUBTITLE = auto()
    BODY = auto()
    """A placeholder for the slide's content, or a table or diagram."""
    BOX = auto()
    """A text box or shape that the author placed freely."""


class Shape(NamedTuple):
    paragraphs: list[Paragraph]
    role: Role
    top: float
    """As a share of the slide's height."""
    left: float
    font_size: float = 0


class Slide(NamedTuple):
    number: int
    shapes: list[Shape]
    """In reading order."""
    notes: list[Paragraph]


def in_reading_order(groups: list[list[Shape]]) -> list[Shape]:
    """Sort from the top down, and then from the left. The shapes of a group stay together."""
    ordered = sorted(
        filter(None, groups), key=lambda group: (round(group[0].top, 2), group[0].left)
    )
    return [shape for group in ordered for shape in group]


def is_inset(top: float, height: float) -> bool:
    """Whether a picture or object could stand for a word, by its shares of the slide's height."""
    return 0 < height < _TALLEST_INSET < top < _FOOTER_ZONE


def _text(shape: Shape) -> str:
    return " ".join(one.text for one in shape.paragraphs if not one.left_out)


def _title(shapes: list[Shape]) -> Shape | None:
    """Without a title placeholder, the title is a short box that is largest or stands on top."""
    if not (shapes := [shape for shape in shapes if _text(shape)]):
        return None
    if placed := [shape for shape in shapes if shape.role is Role.TITLE]:
        return placed[0]
    largest = max(shapes, key=lambda shape: shape.font_size)
    stands_out = sum(shape.font_size == largest.font_size for shape in shapes) == 1
    for shape in shapes[0], largest:
        text = _text(shape)
        is_short = len(text) <= _LONGEST_TITLE and len(shape.paragraphs) < 3 and text[-1] != "."
        is_on_top = shape is shapes[0] and shape.top < _TITLE_ZONE
        is_large = shape.font_size >= 0.9 * largest.font_size
        is_alone = len(shapes) == 1 and len(text.split()) > 6
        is_titled = is_short and any(map(str.isalpha, text)) and not is_alone
        if is_titled and shape.role is Role.BOX and is_large and (is_on_top or stands_out):
            return shape
    return None


def _footers(slides: list[Slide]) -> set[str]:
    counts = Counter(
        text
        for slide in slides
        for text in {_text(shape) for shape in slide.shapes if shape.top > _FOOTER_ZONE}
    )
    return {text for text, count in counts.items() if count >= _RUNNING_FOOTER}


def slide_blocks(slides: list[Slide]) -> list[Block]:
    """Give each slide one heading, which is empty if it has no title."""
    blocks, footers = [], _footers(slides)
    for number, shapes, notes in slides:
        page, title = ((0, f"slide {number}"),), _title(shapes)
        heading = tidy(_text(title).replace(FORMULA, "")) if title else ""
        blocks.append(Block(heading, is_heading=True, pages=page))
        for shape in [*shapes, Shape(notes, Role.BODY, 0, 0)]:
            is_footer = shape.top > _FOOTER_ZONE and _text(shape) in footers
            is_session = shape.role is Role.BOX and ENGLISH.program_prompt.match(_text(shape))
            body = []
            for one in shape.paragraphs:
                is_note = not ends_sentence(one.text)
                left_out = one.left_out or (Omission.FURNITURE if is_footer else None)
                if is_session and is_note:
                    left_out = left_out or Omission.CODE
                if number == 1 and shape.role is Role.SUBTITLE and is_note:
                    left_out = left_out or Omission.FRONT_MATTER
                if shape is not title or one.left_out:
                    is_item = one.is_item or is_note
                    body.append(one._replace(is_heading=False, is_item=is_item, left_out=left_out))
            blocks += [block._replace(pages=page) for block in to_blocks(body)]
    return blocks
