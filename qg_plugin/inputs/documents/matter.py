"""Finds the front and back matter of a document in any format: references, addresses, licences."""

import re
from itertools import groupby

from ...records import Block, Omission
from .blocks import ends_sentence, tidy

_LIST_HEADING = re.compile(
    r"(?i)(?:appendix \w+\W+|[\d.]+\s+)?(?:references|bibliography|works cited|literature cited"
    r"|sources|citations|further reading"
    r"|(?P<pointers>see also|external links|(?:table of )?contents|index)):?"
)


_CITATION = re.compile(
    r"[(,.;] ?(?:[A-Z][a-z]+\.? )?(?:1[5-9]|20)\d\d[a-z]?[).,;:]|https?://|\bdoi\b|\bpp\. "
)


def _without_entries(heading: str, blocks: list[Block]) -> list[Block]:
    """Of a reference list or an index. "Sources" or "Index" may also head prose or notes."""
    if not (kind := _LIST_HEADING.fullmatch(heading)):
        return blocks
    if kind["pointers"]:
        return [block for block in blocks if ends_sentence(block.text)]
    cited = [n for n, block in enumerate(blocks) if _CITATION.search(block.text)]
    # A list may run into the next section, if nothing showed that one's heading.
    return blocks[cited[-1] + 1 :] if cited and len(cited) > cited[-1] / 3 else blocks


def _is_heading(block: Block) -> bool:
    return block.is_heading or (bool(_LIST_HEADING.fullmatch(block.text)) and not block.is_item)


def mark_matter(blocks: list[Block]) -> list[Block]:
    """Return the blocks in order, with `left_out` set on those that are not the text proper."""
    marked, heading = [], ""
    for is_heading, run in groupby(blocks, _is_heading):
        listed = list(run)
        if is_heading:
            heading = tidy(listed[-1].text)
            marked += [block._replace(is_heading=True) for block in listed]
            continue
        kept = set(_without_entries(heading, listed))
        marked += [b if b in kept else b._replace(left_out=Omission.REFERENCE) for b in listed]
    return marked
