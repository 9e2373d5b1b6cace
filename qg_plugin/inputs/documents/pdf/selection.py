"""Cuts a document's blocks down to the chosen pages, at the ends of sentences."""

from collections.abc import Container, Iterator
from itertools import groupby

from ....records import Block, Omission
from ....text.sentences import sentence_spans
from ..slices import slice_block


def page_number(block: Block, offset: int = 0) -> int:
    return int(str(block.page_at(offset)).removeprefix("page "))


def _parts(block: Block, chosen: Container[int]) -> Iterator[Block]:
    """Yield the sentences that start on a chosen page, and as cut those that only end on one."""

    def place(span: tuple[int, int]) -> tuple[bool, bool]:
        starts = page_number(block, span[0]) in chosen
        return starts, starts or page_number(block, span[1] - 1) in chosen

    for (starts, touches), run in groupby(sentence_spans(block.text), place):
        if touches:
            spans = list(run)
            part = slice_block(block, spans[0][0], spans[-1][1])
            yield part if starts else part._replace(left_out=block.left_out or Omission.CUT)


def select(blocks: list[Block], chosen: Container[int]) -> Iterator[Block]:
    """Yield what consecutive pages have on the chosen ones, with the heading that it is under."""
    heading: list[Block] = []
    for block in blocks:
        are_chosen = {page_number(block, offset) in chosen for offset, _ in block.pages}
        if block.is_heading and not block.left_out:
            heading = [] if True in are_chosen else [block]
        if True in are_chosen:
            yield from heading
            heading = []
            yield from _parts(block, chosen) if False in are_chosen else [block]
