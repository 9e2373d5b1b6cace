"""Parses HTML as browsers do, and reads the tree into blocks."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from ....errors import QGError
from ....records import Block
from ..paragraphs import to_blocks
from .roles import Page
from .walk import Walker

MAX_DEPTH = 10_000
"""The time that HTML's parsing rules take grows with the square of the depth."""
_VOID_TAGS = frozenset("area base br col embed hr img input link meta source track wbr".split())
# These are closed by what follows them, or are left open by many old pages.
_UNPAIRED = _VOID_TAGS | set("a dd dt font li option p td th tr".split())
_NESTING_TAG = re.compile(
    r"(?i)<(?:script[\s>][^<]*(?:<(?!/script)[^<]*)*(?:</script)?"
    rf"|(/?)(?!(?:{'|'.join(sorted(_UNPAIRED))})\b)([a-z]))"
)
_SELF_CLOSED = re.compile(r"""<([a-zA-Z][\w:-]*)(?:\s[^>]*["'\s]|\s)?""")
_MATHML_PREFIX = re.compile(r"<(/?)m(?:ml)?:(?=m|semantics|annotation)")


def _with_end_tags(text: str) -> str:
    """Give XHTML's self-closed tags an end. In HTML, <title/> would hold the rest of the page."""
    *parts, last = text.split("/>")
    for number, part in enumerate(parts):
        tag = _SELF_CLOSED.fullmatch(part, max(0, part.rfind("<")))
        parts[number] += f"></{tag[1]}>" if tag and tag[1].lower() not in _VOID_TAGS else "/>"
    return "".join([*parts, last])


def parse(text: str) -> LexborHTMLParser:
    text = _with_end_tags(_MATHML_PREFIX.sub(r"<\1", text) if ":math" in text else text)
    tags = _NESTING_TAG.findall(text) if text.count("<") > MAX_DEPTH else []
    steps = (-1 if slash else 1 for slash, name in tags if name)
    if max(accumulate(steps), default=0) > MAX_DEPTH:
        raise QGError(f"its lists, quotations or other parts nest more than {MAX_DEPTH:,} deep")
    return LexborHTMLParser(text.encode(errors="replace"), options=LexborDocumentOptions.WO_EVENTS)


def tree_blocks(tree: LexborHTMLParser, is_web_page: bool = False) -> list[Block]:
    return to_blocks(Walker(Page(tree, is_web_page)).walk(tree.body)) if tree.body else []


def read_html(text: str) -> list[Block]:
    """Read HTML that another format was converted to."""
    return tree_blocks(parse(text))
