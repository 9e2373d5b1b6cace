"""Markdown, in the dialects of GitHub, MkDocs, MyST, Docusaurus, Obsidian and remark.js."""

import re

import cmarkgfm
from cmarkgfm.cmark import Options

from ....records import Block, Omission
from ..file import DocumentFile
from .elements import omitted, with_line_feeds
from .markdown_blocks import pieces
from .markdown_inlines import InlineRewriter
from .parsing import read_html

# Line breaks are kept, as notes often have one fact to a line. The HTML is never shown.
_OPTIONS = (
    Options.CMARK_OPT_HARDBREAKS
    | Options.CMARK_OPT_UNSAFE
    | Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE
)
_EXTENSIONS = ["table", "strikethrough", "tasklist"]
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(?=(?:#.*\n|\n)*[\w-]+ ?[:=])((?:.*\n){1,300}?)\1 *$", re.M
)
_IMPORTED_COMPONENT = re.compile(r"""\nimport \w+ from ["']@(?:theme|site)/""")
_TITLE = re.compile(r"""(?m)^title ?[:=] *["']?(\w.*?)["']?$""")
_SLIDE_BREAK = re.compile(r"(?m)(?:\A\s*|^(?:---?|\?\?\?) *$)(?:\n*^[a-z-]+:.*$)*")
_CONTENT_CLASS = re.compile(r"(?<![\w.)\]])(?:\.[a-zA-Z][\w-]*){1,9}\[|[\[\]]")


def markdown_html(text: str, notes: list[str], is_mdx: bool = False) -> str:
    """Convert Markdown to HTML."""
    text = with_line_feeds(text).replace("\xa0", " ")
    if front := _FRONT_MATTER.match(text):
        title = _TITLE.search(front[2])
        heading = f"# {title[1]}" if title else ""
        text = f"{omitted(Omission.FRONT_MATTER, front[2])}\n\n{heading}\n{text[front.end() :]}"
    is_mdx = is_mdx or bool(_IMPORTED_COMPONENT.search(text))  # Docusaurus has these in .md too.
    stretches = list(pieces(text, is_mdx, notes))
    inlines = InlineRewriter("".join(one for is_prose, one in stretches if is_prose), is_mdx)
    text = "\n".join(inlines.rewrite(one) if is_prose else one for is_prose, one in stretches)
    return str(cmarkgfm.markdown_to_html_with_extensions(text, _OPTIONS, _EXTENSIONS))


def read_slides(text: str, notes: list[str]) -> list[Block]:
    """Read remark.js slides and their speaker notes, without properties and `.class[...]`."""
    opens_class: list[bool] = []

    def unwrapped(bracket: re.Match[str]) -> str:
        if bracket[0] == "]":
            return "" if opens_class and opens_class.pop() else "]"
        opens_class.append(bracket[0] != "[")
        return "" if opens_class[-1] else "["

    text = _CONTENT_CLASS.sub(unwrapped, _SLIDE_BREAK.sub("\n", text))
    # remark.js has authors put formulas in code spans, which keeps Markdown off them.
    text = re.sub(r"`(\$[^`]+\$|\\[(\[][^`]+\\[)\]])`", r"\1", text)
    return read_html(markdown_html(re.sub(r"(?m)^#+(?=\w)", r"\g<0> ", text), notes))


def read(file: DocumentFile) -> list[Block]:
    return read_html(markdown_html(file.text(), file.notes))
