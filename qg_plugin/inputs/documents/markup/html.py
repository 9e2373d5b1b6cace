"""HTML, parsed as browsers parse it. Most other formats are read by way of it."""

import re
from itertools import accumulate

import chardet
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from ....errors import QGError
from ....files.text import decode
from ....records import Block
from ..blocks import tidy
from ..file import DocumentFile, check_length
from ..plain import read_plain
from .roles import Page
from .runs import to_blocks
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
# `decode` tells the UTFs from Windows-1252 by itself, and pages often declare those wrongly.
_OTHER_ENCODING = re.compile(
    rb"""(?i)<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=[\s"']*"""
    rb"(?!utf|unicode|(?:us-)?ascii|iso-8859-1\b|latin-?1\b|windows-1252)\w"
)
_SLIDES = "textarea#source, [data-markdown] > textarea, [data-markdown] > script"
_NEARLY_ALL = 0.9


def decode_html(data: bytes) -> str:
    """Decode a page, in the encoding that it declares if that is a regional one."""
    # Lexbor would read <meta charset>, but only chardet reads an XML declaration too.
    declared = _OTHER_ENCODING.search(data, 0, 1024) and chardet.detect(data)["encoding"]
    return check_length(data.decode(declared, "replace") if declared else decode(data))


def _with_end_tags(text: str) -> str:
    """Give XHTML's self-closed tags an end. In HTML, <title/> would hold the rest of the page."""
    *parts, last = text.split("/>")
    for number, part in enumerate(parts):
        tag = _SELF_CLOSED.fullmatch(part, max(0, part.rfind("<")))
        parts[number] += f"></{tag[1]}>" if tag and tag[1].lower() not in _VOID_TAGS else "/>"
    return "".join([*parts, last])


def _parse(text: str) -> LexborHTMLParser:
    text = _with_end_tags(_MATHML_PREFIX.sub(r"<\1", text) if ":math" in text else text)
    tags = _NESTING_TAG.findall(text) if text.count("<") > MAX_DEPTH else []
    steps = (-1 if slash else 1 for slash, name in tags if name)
    if max(accumulate(steps), default=0) > MAX_DEPTH:
        raise QGError(f"its lists, quotations or other parts nest more than {MAX_DEPTH:,} deep")
    return LexborHTMLParser(text.encode(errors="replace"), options=LexborDocumentOptions.WO_EVENTS)


def _blocks(tree: LexborHTMLParser, is_web_page: bool = False) -> list[Block]:
    return to_blocks(Walker(Page(tree, is_web_page)).walk(tree.body)) if tree.body else []


def read_html(text: str) -> list[Block]:
    """Read HTML that another format was converted to."""
    return _blocks(_parse(text))


def read_page(text: str, notes: list[str]) -> list[Block]:
    """Read a page that may be a wrapper around Markdown slides or plain text."""
    tree = _parse(text)
    if slides := tree.css(_SLIDES):
        from .markdown import read_slides

        return read_slides("\n---\n".join(one.text() for one in slides), notes)
    typed = "\n\n".join(pre.text() for pre in tree.css("pre:not(pre pre)"))
    if typed and tree.body and len(typed) > _NEARLY_ALL * len(tree.body.text().strip()):
        return [block._replace(text=tidy(block.text)) for block in read_plain(typed)]
    if tree.css_first("frameset"):
        notes.append("its text is in frames, which are other files")
    return _blocks(tree, is_web_page=True)


def read(file: DocumentFile) -> list[Block]:
    return read_page(decode_html(file.data), file.notes)
