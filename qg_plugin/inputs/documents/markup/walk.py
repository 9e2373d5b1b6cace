"""Walks an HTML tree once, without recursion, and gathers its text into runs."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborNode

from ....records import Omission
from ..blocks import FORMULA, SUPERSCRIPTS, tidy
from .grid import Cell, Row, read_table
from .maths import TEX, found_tex, read_formula, tex_text
from .roles import Page, Role
from .runs import BOLD, CODE, HEADING, ITEM, LABEL, LINK, STYLES, Run

_HEADINGS = [f"h{level}" for level in range(1, 7)]
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li listing main menu nav ol p pre "
    "section summary table td th tr ul xmp".split()
    + _HEADINGS
)
_TAG_STYLES = {
    **dict.fromkeys(_HEADINGS, HEADING),
    **dict.fromkeys(("li", "td", "th"), ITEM),
    **dict.fromkeys(("code", "samp"), CODE),
}
_NEARLY_ALL = 0.85
_LONGEST_TERM, _DEEPEST_TABLE = 80, 8
_TEX = re.compile(rf"{TEX}|\\[a-zA-Z]+\{{")
_NOTE_MARK = re.compile(r"\[.*|[*†‡§]+")
_EXPONENT = re.compile(r"[a-zα-ω]|.*\w ?[-+−/.] ?\w.*|[-−][a-z]")
# A picture is a hole in a sentence only if the sentence goes on after it.
_PICTURE = "\ufffb"
_PICTURE_AS_A_WORD = re.compile(rf"(?<=\w ){_PICTURE}(?= [a-z]|[.,])")

Leave = Callable[[], None]


def _span(node: LexborNode, name: str) -> int:
    value = node.attrs.sget(name).strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1


class Walker:
    """Gathers the runs of one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._runs: list[Run] = []
        self._tables: list[list[Row] | None] = []  # A table for layout has no rows.
        # These describe the run that is being gathered.
        self._parts: list[str] = []
        self._sizes: dict[int, int] = {}
        self._terms: list[str] = []
        self._omitted: list[Run] = []

    def walk(self, body: LexborNode) -> list[Run]:
        page = self._page
        node, style, is_outside = body.first_child, 0, page.wraps_main(body)
        stack: list[tuple[LexborNode, int, bool, Leave | None]] = []
        while node is not None or stack:
            if node is None:
                node, style, is_outside, leave = stack.pop()
                if leave:
                    leave()
            elif (tag := node.tag or "-") == "-text":
                if is_outside:
                    self._omit(node, "div", Omission.FURNITURE)
                else:
                    self._add_text(node.text_content or "", style)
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
        return self._runs

    def _read_whole(
        self, node: LexborNode, tag: str, role: Role | Omission | None, style: int
    ) -> bool:
        """Read an element that is not walked into, and tell whether this one is such."""
        if role is Role.FORMULA:
            self._add_formula(*read_formula(node), style)
        elif isinstance(role, Omission):
            self._omit(node, tag, role)
        elif role is Role.MARK:
            pass
        elif tag == "br":
            self._parts.append("\n")
        elif tag == "img":
            alt = node.attrs.get("alt")
            if alt and "\\" in alt:
                self._add(tex_text(alt.strip("$")), style)
            elif alt != "" and not style & LINK:
                self._parts.append(_PICTURE)
        elif tag == "sup":
            text = node.text().strip()
            if not _NOTE_MARK.match(text) and not node.css_first("a"):
                is_formula = len(text) < _LONGEST_TERM and _EXPONENT.fullmatch(text)
                self._add(FORMULA if is_formula else node.text().translate(SUPERSCRIPTS), style)
        else:
            return False
        return True

    def _enter(
        self, node: LexborNode, tag: str, role: Role | Omission | None, style: int
    ) -> tuple[int, Leave | None]:
        """Return the style inside an element, and what to do at its end."""
        inner = style | _TAG_STYLES.get(tag, 0)
        if role is Role.LABEL:
            self._flush()
            return inner | LABEL, partial(self._leave_label, tag == "dt")
        if tag in _BLOCK_TAGS:
            self._flush()
            return inner | BOLD * (role is Role.TERM), self._enter_block(node, tag)
        if tag == "a" and "href" in node.attrs:
            inner |= LINK
        if role is Role.TERM and not style & BOLD:
            return inner | BOLD, partial(self._leave_term, self._parts, len(self._parts))
        return inner, None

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
            rows[-1].append(cell := Cell(is_th, _span(node, "colspan"), _span(node, "rowspan")))
            outer, self._runs = self._runs, cell.runs
            return partial(self._leave_cell, outer)
        return self._flush

    def _leave_cell(self, outer: list[Run]) -> None:
        self._flush()
        self._runs = outer

    def _leave_table(self) -> None:
        self._flush()
        self._runs += read_table(self._tables.pop() or [])

    def _leave_label(self, is_term: bool) -> None:
        if is_term:
            self._leave_term(self._parts, 0)
        self._flush()

    def _leave_term(self, parts: list[str], start: int) -> None:
        if parts is self._parts:
            term = tidy("".join(parts[start:])).strip(" .,:;")
            if len(term) <= _LONGEST_TERM and FORMULA not in term and any(map(str.isalnum, term)):
                self._terms.append(term)

    def _omit(self, node: LexborNode, tag: str, reason: Omission) -> None:
        if node.is_element_node and tag != "pre":
            node.strip_tags(["script", "style"])
        text = node.text(separator="" if reason is Omission.CODE else " ")
        if tag in _BLOCK_TAGS:
            self._flush()
        if text.strip():
            self._omitted.append(Run(text, left_out=reason))
        if tag in _BLOCK_TAGS:
            self._flush()
        elif tag in ("button", "object") or (reason is Omission.HIDDEN and node.css_first("math")):
            self._parts.append(_PICTURE)

    def _add(self, text: str, style: int) -> None:
        self._parts.append(text.replace("\n", " "))
        if size := len(text.strip()):
            self._sizes[style] = self._sizes.get(style, 0) + size

    def _add_text(self, text: str, style: int) -> None:
        """Add a text node, whose formulas a script would have typeset."""
        end = 0
        if ("$" in text or "\\" in text) and not style & CODE:
            for match in _TEX.finditer(text):
                self._add(text[end : match.start()], style)
                tex, is_displayed = found_tex(match)
                self._add_formula(tex_text(tex) if tex else FORMULA, tex, is_displayed, style)
                end = match.end()
        self._add(text[end:], style)

    def _add_formula(self, text: str, source: str, is_displayed: bool, style: int) -> None:
        if is_displayed:
            self._flush()
            self._runs.append(Run(source.strip() or FORMULA, left_out=Omission.FORMULA))
        else:
            self._add(text, style)

    def _flush(self) -> None:
        """End the run. What was left out of its middle follows it."""
        if sizes := self._sizes:
            text = "".join(self._parts)
            if _PICTURE in text:
                text = _PICTURE_AS_A_WORD.sub(FORMULA, text).replace(_PICTURE, "")
            if len(sizes) == 1:
                (style,) = sizes
            else:
                most = _NEARLY_ALL * sum(sizes.values())
                style = sum(
                    bit for bit in STYLES if sum(n for one, n in sizes.items() if one & bit) > most
                )
            left_out = Omission.FORMULA if not style and text.strip(" \n.,") == FORMULA else None
            terms = tuple(dict.fromkeys(self._terms))
            has_links = any(one & LINK for one in sizes)
            self._runs.append(Run(text, style, terms, left_out, has_links))
            self._sizes, self._terms = {}, []
        self._parts = []
        if self._omitted:
            self._runs += self._omitted
            self._omitted = []
