"""Markdown, by way of HTML."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from ...records import Block
from .file import DocumentFile
from .html import read_html

# In Markdown, any other tag in a line is more likely to be spoken of than used.
_INLINE_TAG = re.compile(r"(?i)<(?:!--|/?(?:a|b|br|code|em|i|img|kbd|span|strong|su[bp]|u)\b)")


_FRONT_MATTER = re.compile(r"\A---\r?\n(?=\w+:)(?:.*\n){1,100}?---\r?\n")


_NOTE_MARK = re.compile(r"(?m)^\[\^\w+\]:.*|\[\^\w+\]")


def _inline_html(_renderer: object, tokens: Sequence[Any], index: int, *_rest: object) -> str:
    tag = tokens[index].content
    return tag if _INLINE_TAG.match(tag) else escape(tag)


def read_markdown(text: str) -> list[Block]:
    from markdown_it import MarkdownIt

    # Line breaks are kept, as notes often have one fact to a line.
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _inline_html)
    return read_html(parser.render(_NOTE_MARK.sub("", _FRONT_MATTER.sub("", text))))


def read(file: DocumentFile) -> list[Block]:
    return read_markdown(file.text())
