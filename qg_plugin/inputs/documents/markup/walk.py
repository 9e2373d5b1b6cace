"""Walks an HTML tree once, without recursion, and gathers its text into paragraphs."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborNode

from ....records import Omission
from ..blocks import FORMULA
from ..paragraphs import Paragraph
from ..runs import PICTURE, Properties, Run, Style, gathered
from ..tables import Cell, Row, read_table
from .maths import TEX, found_tex, read_formula, tex_text
from .roles import Page, Role

_HEADINGS = [f"h{level}" for level in range(1, 7)]
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li listing main menu nav ol p pre "
    "section summary table td th tr ul xmp".split()
    + _HEADINGS
)
_STYLES: dict[str | Role | Omission | None, Properties] = {
    **{tag: {"is_heading": True} for tag in _HEADINGS},
    **{tag: {"is_item": True} for tag in ("li", "td", "th")},
    **{tag: {"is_code": True} for tag in ("code", "samp")},
    "sup": {"is_raised": True},
    "dt": {"is_bold": True},
    Role.TERM: {"is_bold": True},
    Role.LABEL: {"is_lead_in": True},
}
"""What a tag or a role says of the text inside it."""
_DEEPEST_TABLE = 8
_TEX = re.compile(rf"{TEX}|\\[a-zA-Z]+\{{")

Leave = Callable[[], None]


def _span(node: LexborNode, name: str) -> int:
    value = node.attrs.sget(name).strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1


class Walker:
    """Gathers the paragraphs of one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._paragraphs: list[Paragraph] = []
        self._runs: list[Run] = []
        self._tables: list[list[Row] | None] = []  # A table for layout has no rows.

    def walk(self, body: LexborNode) -> list[Paragraph]:
        page = self._page
        node, style, is_outside = body.first_child, Style(), page.wraps_main(body)
        stack: list[tuple[LexborNode, Style, bool, Leave | None]] = []
        while node is not None or stack:
            if node is None:
                node, style, is_outside, leave = stack.pop()
                if leave:
                    leave()
            elif (tag := node.tag or "-") == "-text":
                if is_outside:
                    self._omit(node, "div", Omission.FURNITURE, style)
                elif (text := node.text_content) and (self._runs or not text.isspace()):
                    self._add_text(text, style)
            elif tag[0] != "-":
                if not is_outside or not (page.wraps_main(node) or page.is_main(node)):
                    role = page.role(node, tag, len(stack))
                    role = Omission.FURNITURE if is_outside and role is not Role.MARK else role
                else:
                    role = None
                if not self._read_whole(node, tag, role, style):
                    inner, leave = self._enter(node, tag, role, style)
                    stack.append((node, style, is_outside, leave))
                    is_outside = is_outside and page.wraps_main(node)
                    node, style = node.first_child, inner
                    continue
            node = node.next
        self._flush()
        return self._paragraphs

    def _read_whole(
        self, node: LexborNode, tag: str, role: Role | Omission | None, style: Style
    ) -> bool:
        """Read an element that is not walked into, and tell whether this one is such."""
        if role is Role.FORMULA:
            self._add_formula(*read_formula(node), style)
        elif isinstance(role, Omission):
            self._omit(node, tag, role, style)
        elif role is Role.MARK:
            pass
        elif tag == "br":
            self._runs.append(Run("\n", style))
        elif tag == "img":
            alt = node.attrs.get("alt")
            if alt and "\\" in alt:
                self._add(tex_text(alt.strip("$")), style)
            elif alt != "" and not style.is_link:
                self._add(PICTURE, style)
        else:
            return False
        return True

    def _enter(
        self, node: LexborNode, tag: str, role: Role | Omission | None, style: Style
    ) -> tuple[Style, Leave | None]:
        """Return the style inside an element, and what to do at its end."""
        if role or tag in _STYLES:
            style = style.updated(_STYLES.get(tag, {})).updated(_STYLES.get(role, {}))
        if tag in _BLOCK_TAGS or role is Role.LABEL:
            self._flush()
            return style, self._enter_block(node, tag)
        is_link = tag == "a" and "href" in node.attrs
        return style.updated({"is_link": True}) if is_link else style, None

    def _enter_block(self, node: LexborNode, tag: str) -> Leave:
        if tag == "table":
            is_layout = node.attrs.get("role") == "presentation"
            self._tables.append(None if is_layout or len(self._tables) > _DEEPEST_TABLE else [])
            return self._leave_table
        rows = self._tables[-1] if self._tables else None
        if tag == "tr" and rows is not None:
            rows.append([])
        elif tag in ("td", "th") and rows:
            section = node.parent and node.parent.parent
            is_th = tag == "th" or (section is not None and section.tag == "thead")
            rows[-1].append(cell := Cell([], _span(node, "colspan"), _span(node, "rowspan"), is_th))
            outer, self._paragraphs = self._paragraphs, cell.paragraphs
            return partial(self._leave_cell, outer)
        return self._flush

    def _leave_cell(self, outer: list[Paragraph]) -> None:
        self._flush()
        self._paragraphs = outer

    def _leave_table(self) -> None:
        self._flush()
        self._paragraphs += read_table(self._tables.pop() or [])

    def _omit(self, node: LexborNode, tag: str, reason: Omission, style: Style) -> None:
        if node.is_element_node and tag != "pre":
            node.strip_tags(["script", "style"])
        text = node.text(separator="" if reason is Omission.CODE else " ")
        if tag in _BLOCK_TAGS:
            self._flush()
        self._add(f"{text} ", style.updated({"left_out": reason}))
        if tag in _BLOCK_TAGS:
            self._flush()
        elif tag in ("button", "object") or (reason is Omission.HIDDEN and node.css_first("math")):
            self._add(PICTURE, style)

    def _add(self, text: str, style: Style) -> None:
        if self._runs or text.strip():
            self._runs.append(Run(text.replace("\n", " "), style))

    def _add_text(self, text: str, style: Style) -> None:
        """Add a text node, whose formulas a script would have typeset."""
        end = 0
        if ("$" in text or "\\" in text) and not style.is_code:
            for match in _TEX.finditer(text):
                self._add(text[end : match.start()], style)
                tex, is_displayed = found_tex(match)
                self._add_formula(tex_text(tex) if tex else FORMULA, tex, is_displayed, style)
                end = match.end()
        self._add(text[end:], style)

    def _add_formula(self, text: str, source: str, is_displayed: bool, style: Style) -> None:
        if is_displayed:
            self._flush()
            self._add(source.strip() or FORMULA, Style(left_out=Omission.FORMULA))
            self._flush()
        else:
            self._add(text, style)

    def _flush(self) -> None:
        """End the paragraph."""
        if self._runs:
            self._paragraphs += gathered(self._runs, self._runs[-1].style)
            self._runs = []
