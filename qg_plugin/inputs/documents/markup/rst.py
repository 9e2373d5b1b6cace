"""reStructuredText, with Sphinx's roles and directives but without Sphinx."""

import re
from collections.abc import Iterator
from html import escape
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner
from docutils.utils import new_document, unescape

from ....errors import QGError
from ....records import Block, Omission
from ..blocks import FORMULA
from ..file import DocumentFile
from . import sphinx
from .elements import INCLUDED, by_name, note_once, omitted
from .maths import math_element
from .parsing import read_html

MAX_PARAGRAPH = 20_000
"""In characters. The time that docutils takes grows with the square of a paragraph's length."""
_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "syntax_highlight": "none",
    "trim_footnote_reference_space": True,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "line_length_limit": float("inf"),
}
_TAGS = {name: name for name in ("table", "thead", "tbody", "strong")} | by_name(
    {
        "h2": "title subtitle rubric",
        "p": "paragraph caption attribution line",
        "dt": "term field_name option_group",
        "ul": "bullet_list enumerated_list",
        "li": "list_item",
        "code": "literal",
        "tr": "row",
    }
)
_LEFT_OUT = {
    "literal_block": Omission.CODE,
    "doctest_block": Omission.CODE,
    "comment": Omission.HIDDEN,
    "footnote": Omission.FOOTNOTE,
    "citation": Omission.REFERENCE,
    "decoration": Omission.FURNITURE,
}
_NO_TEXT = ("footnote_reference", "citation_reference", "substitution_definition", "classifier")
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?!\S)(.*)")
_OPTIONS = re.compile(r"(?m)^:[\w-]+:(?: .*)?(?:\n +.*)*$")
_LONGEST_SUBSTITUTION = 500


def _role(rawsource: str, text: str, role: str, _line: int) -> tuple[list[nodes.Node], list[Any]]:
    # A project may make maths its default role. docutils writes a backslash as a null character.
    role = "math" if not role and re.search("\0[a-zA-Z]", text) else role
    return [nodes.raw(rawsource, sphinx.role_html(role, unescape(text, role == "math")))], []


def _inliner() -> Any:
    """Return an inline parser that knows every role. Registering them would affect the process."""
    inliner: Any = Inliner()
    parse = inliner.parse

    def parse_within_limit(text: str, *rest: Any) -> Any:
        if len(text) > MAX_PARAGRAPH:
            raise QGError(f"a paragraph is limited to {MAX_PARAGRAPH:,} characters")
        return parse(text, *rest)

    inliner.interpreted, inliner.parse = _role, parse_within_limit
    return inliner


class _Converter:
    """Writes one file as HTML."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._settings = get_default_settings(Parser)
        vars(self._settings).update(_SETTINGS)
        self._parser = Parser(inliner=_inliner())
        self._substitutions: dict[str, str] = {}

    def convert(self, text: str) -> str:
        document = new_document("", self._settings)
        self._parser.parse(text, document)
        for name, definition in document.substitution_defs.items():
            html = "".join(map(self._html, definition.children))
            self._substitutions[name] = html if len(html) < _LONGEST_SUBSTITUTION else FORMULA
        return self._html(document)

    def _html(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return escape(node.astext())
        name = node.tagname
        if name in _NO_TEXT:
            return ""
        if name in _LEFT_OUT:
            return omitted(_LEFT_OUT[name], node.astext())
        match name:
            case "raw":
                return str(node.astext())
            case "math_block":
                return math_element(node.astext(), is_displayed=True)
            case "image":
                return "<img>"
            case "substitution_reference":  # Sphinx's configuration defines some.
                return self._substitutions.get(node["refname"], FORMULA)
            case "system_message":
                return "".join(self._unparsed(node))
        inner = "".join(map(self._html, node.children))
        if name == "entry":
            columns, rows = (node.get(more, 0) + 1 for more in ("morecols", "morerows"))
            return f"<td colspan={columns} rowspan={rows}>{inner}</td>"
        if name == "reference":
            return f'<a href="">{inner}</a>'
        if name == "title" and not isinstance(node.parent, nodes.section):
            tag = "caption" if isinstance(node.parent, nodes.table) else "summary"
            return f"<{tag}>{inner}</{tag}>"
        return f"<{_TAGS[name]}>{inner}</{_TAGS[name]}>" if name in _TAGS else inner

    def _unparsed(self, message: nodes.Element) -> Iterator[str]:
        """Read the source that an error quotes, which is mostly a directive of Sphinx's."""
        for quoted in message.findall(nodes.literal_block):
            first, _, rest = quoted.astext().lstrip().partition("\n")
            if directive := _DIRECTIVE.match(first):
                yield self._directive(directive[1].lower(), directive[2].strip(), dedent(rest))
            elif message["level"] > 2:  # A mere warning's source is in the document as well.
                yield omitted(Omission.GARBLED, quoted.astext())

    def _directive(self, full_name: str, argument: str, rest: str) -> str:
        name = full_name.rpartition(":")[2]
        if sphinx.includes_a_file(name) or (name == "csv-table" and ":file:" in rest):
            note_once(self._notes, INCLUDED)
        head, _, content = f"\n{rest}".partition("\n\n")
        head = _OPTIONS.sub("", head).strip()
        if name in sphinx.LEFT_OUT:
            return omitted(sphinx.LEFT_OUT[name], f"{head} {content}".strip() or argument)
        if name in sphinx.NOTES:
            return self.convert(f"{argument}\n{head}\n\n{content}")
        if name.startswith(("version", "deprecated")):
            return self.convert(f"{argument.partition(' ')[2]}\n{head}\n\n{content}")
        if name in sphinx.TITLED:
            opening = f"<summary>{self.convert(argument)}</summary>"
        else:  # The argument is a signature, a path or the like.
            opening = omitted(Omission.CODE, f"{argument} {head}")
        return opening + self.convert(content) if content else opening


def read(file: DocumentFile) -> list[Block]:
    try:
        return read_html(_Converter(file.notes).convert(file.text()))
    except RecursionError:
        raise QGError("its lists, quotations or directives nest too deeply") from None
