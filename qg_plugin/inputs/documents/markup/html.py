"""Web pages."""

import re

import chardet

from ....files.text import decode
from ....records import Block
from ..blocks import tidy
from ..file import DocumentFile, check_length
from ..plain import read_plain
from .parsing import parse, tree_blocks

# `decode` tells the UTFs from Windows-1252 by itself, and pages often declare those wrongly.
_OTHER_ENCODING = re.compile(
    rb"""(?i)<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=[\s"']*"""
    rb"(?!utf|unicode|(?:us-)?ascii|iso-8859-1\b|latin-?1\b|windows-1252)\w"
)
_SLIDES = "textarea#source, [data-markdown] > textarea, [data-markdown] > script"
_NEARLY_ALL = 0.9


def decode_html(data: bytes, name: str) -> str:
    """Decode a page, in the encoding that it declares if that is a regional one."""
    # Lexbor would read <meta charset>, but only chardet reads an XML declaration too.
    declared = _OTHER_ENCODING.search(data, 0, 1024) and chardet.detect(data)["encoding"]
    return check_length(data.decode(declared, "replace") if declared else decode(data, name))


def read(file: DocumentFile) -> list[Block]:
    """Read a page, which may be a wrapper around Markdown slides or plain text."""
    tree = parse(decode_html(file.data, file.name))
    if slides := tree.css(_SLIDES):
        from .markdown import read_slides

        return read_slides("\n---\n".join(one.text() for one in slides), file.notes)
    typed = "\n\n".join(pre.text() for pre in tree.css("pre:not(pre pre)"))
    if typed and tree.body and len(typed) > _NEARLY_ALL * len(tree.body.text().strip()):
        return [block._replace(text=tidy(block.text)) for block in read_plain(typed)]
    if tree.css_first("frameset"):
        file.notes.append("its text is in frames, which are other files")
    return tree_blocks(tree, is_web_page=True)
