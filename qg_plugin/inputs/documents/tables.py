"""Reads a table's row as one fact, with its column headers."""

from collections.abc import Sequence
from itertools import zip_longest

from ...records import Block


def row_block(headers: Sequence[str], cells: Sequence[str]) -> Block:
    """Join a row as "Planet: Mars; Moons: 2". A cell with no header stands alone."""
    labelled = (
        f"{header.rstrip(':')}: {cell}" if header else cell
        for header, cell in zip_longest(headers, cells, fillvalue="")
        if cell
    )
    *leading, last = list(labelled) or [""]
    # A full stop inside the row would part the later cells from the first.
    return Block("; ".join([*(part.removesuffix(".") for part in leading), last]), is_item=True)
