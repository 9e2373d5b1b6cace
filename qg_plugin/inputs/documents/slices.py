"""Takes a part of a block."""

from ...records import Block


def slice_block(block: Block, start: int, end: int) -> Block:
    """Return the block's text from `start` to `end`, with the pages and terms that it has."""
    text, page = block.text[start:end], block.page_at(start)
    later = tuple((offset - start, name) for offset, name in block.pages if start < offset < end)
    terms = tuple(term for term in block.terms if term in text)
    return block._replace(text=text, pages=((0, page), *later) if page else later, terms=terms)
