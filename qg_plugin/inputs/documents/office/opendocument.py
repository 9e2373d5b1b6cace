"""OpenDocument texts and presentations, as LibreOffice saves them."""

import re
from functools import cache

from ....errors import QGError
from ....records import Block, Omission
from ..blocks import FORMULA
from ..file import DocumentFile
from ..paragraphs import Paragraph, to_blocks
from ..runs import PICTURE, Properties, Run, Style
from ..tables import MOST_COLUMNS, Cell, Row, read_table
from .package import Element, Package, children, local_name, unread_notes
from .paragraphs import drawn, text_box
from .slides import Role, Shape, Slide, in_reading_order, is_inset, slide_blocks
from .styles import inherited, named_style

_OFFICE, _STYLE, _TEXT, _TABLE, _DRAW, _SHOW, _FO, _SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in "office style text table drawing presentation xsl-fo-compatible "
    "svg-compatible".split()
)
_CONTAINERS: dict[str, Properties] = {
    "list": {"is_item": True},
    "numbered-paragraph": {"is_item": True},
    "h": {"is_heading": True},
    "a": {"is_link": True},
    "bibliography-mark": {"is_citation": True},
    "note-ref": {"is_citation": True},
    "bibliography": {"left_out": Omission.REFERENCE},
    "note-body": {"left_out": Omission.FOOTNOTE},
    **{
        name: {"left_out": Omission.CONTENTS}
        for name in "table-of-content alphabetical-index illustration-index table-index "
        "object-index user-index".split()
    },
}
_NOT_SHOWN = frozenset("annotation tracked-changes forms number ruby-text script notes".split())
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_MOST_SPACES = 8
_ROLES = {"title": Role.TITLE, "subtitle": Role.SUBTITLE, None: Role.BOX}
_MARGINS = ("header", "footer", "date-time", "page-number")
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
_DEFAULT_FONT_SIZE, _DEFAULT_HEIGHT = 18, 446


def _points(length: str | None) -> float:
    found = _LENGTH.match(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0


def _properties(style: Element) -> Properties:
    found: Properties = {}
    for settings in style.iterchildren(
        f"{_STYLE}text-properties", f"{_STYLE}drawing-page-properties"
    ):
        if weight := settings.get(f"{_FO}font-weight"):
            found["is_bold"] = weight in ("bold", "600", "700", "800", "900")
        if line := settings.get(f"{_STYLE}text-line-through-style"):
            found["is_struck"] = line != "none"
        if shown := settings.get(f"{_TEXT}display") or settings.get(f"{_SHOW}visibility"):
            found["is_hidden"] = shown in ("none", "hidden")
        if position := settings.get(f"{_STYLE}text-position"):
            found["is_raised"] = bool(re.match("super|[1-9]", position))
            found["is_lowered"] = position.startswith(("sub", "-"))
        if font := settings.get(f"{_FO}font-family") or settings.get(f"{_STYLE}font-name"):
            found["font"] = font.strip("'").rstrip("0123456789")
    if style.get(f"{_STYLE}family") == "paragraph":
        found |= named_style(style.get(f"{_STYLE}name", "").replace("_20_", " "))
    return found


def _stand_in(drawing: Element) -> str:
    """Return what takes a drawing's place in its line, which is nothing if it floats."""
    if not any(one.get(f"{_TEXT}anchor-type") == "as-char" for one in (drawing, *drawing)):
        return ""
    objects = drawing.iter(f"{_DRAW}object", f"{_DRAW}object-ole")
    return PICTURE if next(objects, None) is None else FORMULA


class _Document:
    def __init__(self, file: DocumentFile) -> None:
        self.package = package = Package(file)
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.archive.read(manifest):
            raise QGError("it is locked with a password; save a plain copy")
        self.content = package.parse("content.xml")
        self.common = package.parse("styles.xml") if "styles.xml" in package else self.content
        styles, self.font_sizes = {}, {}
        for root in self.common, self.content:
            for one in root.iterfind(f"*/{_STYLE}style"):
                family, name = one.get(f"{_STYLE}family"), one.get(f"{_STYLE}name")
                parent = family, one.get(f"{_STYLE}parent-style-name")
                styles[family, name] = parent, _properties(one)
                for settings in one.iterchildren(f"{_STYLE}text-properties"):
                    self.font_sizes[name] = _points(settings.get(f"{_FO}font-size"))
        self.style = cache(lambda *key: inherited(key, styles))
        self.deletions = {
            one.getparent().get(f"{_TEXT}id"): one for one in self.content.iter(f"{_TEXT}deletion")
        }
        self.open_deletions: set[str] = set()

    def _styled(self, name: str, element: Element, style: Style) -> Style:
        """Return the style of an element's content."""
        style = style.updated(_CONTAINERS.get(name, {}))
        if key := element.get(f"{_TEXT}style-name"):
            style = style.updated(self.style("paragraph" if name in ("p", "h") else "text", key))
        elif key := element.get(f"{_DRAW}style-name"):
            style = style.updated(self.style("drawing-page" if name == "page" else "graphic", key))
        elif key := element.get(f"{_SHOW}style-name"):
            style = style.updated(self.style("presentation", key))
        shown = (
            element.get(f"{_TEXT}display") if name == "section" else element.get(f"{_DRAW}display")
        )
        if shown == "none" or element.get(f"{_TEXT}is-hidden") == "true":
            return style._replace(left_out=Omission.HIDDEN)
        return style

    def paragraphs(self, element: Element, style: Style) -> list[Paragraph]:
        """Read the paragraphs and tables at any depth below an element."""
        paragraphs: list[Paragraph] = []
        for name, child in children(element):
            if name in ("p", "h"):
                paragraphs += self._paragraph(child, self._styled(name, child, style))
            elif name == "table":
                paragraphs += self._table(child, style)
            elif name in ("object", "object-ole"):
                self.package.unread["embedded object"] += 1
            elif name in ("change", "change-start", "change-end"):
                paragraphs += self._change(name, child)
            elif name not in _NOT_SHOWN and len(child):
                paragraphs += self.paragraphs(child, self._styled(name, child, style))
        return paragraphs

    def _change(self, name: str, element: Element) -> list[Paragraph]:
        """Deleted text is kept in the list of changes, or in its place between two marks."""
        key = element.get(f"{_TEXT}change-id")
        if name == "change-start" and key in self.deletions:
            self.open_deletions.add(key)
        elif name == "change-end":
            self.open_deletions.discard(key)
        elif name == "change" and key in self.deletions:
            return self.paragraphs(self.deletions.pop(key), Style(left_out=Omission.DELETED))
        return []

    def _paragraph(self, element: Element, style: Style) -> list[Paragraph]:
        if any(
            one.get(f"{_TEXT}is-hidden") == "true"
            for one in element.iterchildren(f"{_TEXT}hidden-paragraph")
        ):
            style = style._replace(left_out=Omission.HIDDEN)
        runs: list[Run] = []
        anchored = self._inline(element, style, runs)
        return drawn(runs, style) + anchored

    def _inline(self, element: Element, style: Style, runs: list[Run]) -> list[Paragraph]:
        """Add the element's text to `runs`, and return the frames and notes anchored in it."""

        def add(text: str | None) -> None:
            if text:
                is_deleted = bool(self.open_deletions)
                runs.append(Run(text, style._replace(is_struck=True) if is_deleted else style))

        anchored: list[Paragraph] = []
        add(element.text and element.text.replace("\n", " "))
        for name, child in children(element):
            if name in _SPACES:
                add(_SPACES[name] * min(int(child.get(f"{_TEXT}c", 1)), _MOST_SPACES))
            elif name in ("change", "change-start", "change-end"):
                anchored += self._change(name, child)
            elif name == "placeholder":
                add(FORMULA)
            elif name == "note":
                anchored += self.paragraphs(child, Style(left_out=style.omission))
            elif child.tag.startswith(_DRAW):
                anchored += self._boxes(child, Style(left_out=style.omission))
                add(_stand_in(child))
            elif name == "math":
                add(FORMULA)
            elif name not in _NOT_SHOWN:
                anchored += self._inline(child, self._styled(name, child, style), runs)
            add(child.tail and child.tail.replace("\n", " "))
        return anchored

    def _boxes(self, drawing: Element, style: Style) -> list[Paragraph]:
        if local_name(drawing.tag) == "g":
            return [paragraph for shape in drawing for paragraph in self._boxes(shape, style)]
        return text_box(self.paragraphs(drawing, style))

    def _table(self, table: Element, style: Style) -> list[Paragraph]:
        rows: list[Row] = []
        has_header = table.get(f"{_TABLE}use-first-row-styles") == "true"
        for element in table.iter(f"{_TABLE}table-row"):
            if next(element.iterancestors(table.tag)) is not table:
                continue
            is_header = local_name(element.getparent().tag) == "table-header-rows"
            is_header, row = is_header or (has_header and not rows), []
            for cell in element.iterchildren(f"{_TABLE}table-cell"):
                wide, high, repeated = (
                    int(cell.get(f"{_TABLE}number-{what}", 1))
                    for what in ("columns-spanned", "rows-spanned", "columns-repeated")
                )
                content = self.paragraphs(cell, style._replace(is_item=False))
                row.append(first := Cell(content, wide, high, is_header))
                copy = first.kept if first.is_label else []
                row += [
                    Cell(copy, wide, high, is_header) for _ in range(1, min(repeated, MOST_COLUMNS))
                ]
            rows.append(row)
        return read_table(rows)

    def _shapes(self, group: Element, style: Style, height: float) -> list[Shape]:
        members = []
        for name, element in children(group):
            if not element.tag.startswith(_DRAW):
                continue
            inner, kind = self._styled(name, element, style), element.get(f"{_SHOW}class")
            if name in ("g", "a"):
                members.append(self._shapes(element, inner, height))
                continue
            if kind in _MARGINS or element.get(f"{_SHOW}placeholder") == "true":
                inner = inner._replace(left_out=Omission.FURNITURE)
            if paragraphs := self.paragraphs(element, inner._replace(is_heading=kind == "title")):
                is_table = element.find(f"{_TABLE}table") is not None
                role = Role.BODY if is_table else _ROLES.get(kind, Role.BODY)
                top, left = (_points(element.get(_SVG + axis)) for axis in "yx")
                keys = (
                    one.get(f"{_TEXT}style-name")
                    for one in element.iter(f"{_TEXT}span", f"{_TEXT}p")
                )
                size = max((self.font_sizes.get(key, 0) for key in keys), default=0)
                members.append(
                    [Shape(paragraphs, role, top / height, left, size or _DEFAULT_FONT_SIZE)]
                )
        return in_reading_order(members)

    def slide(self, number: int, page: Element, height: float) -> Slide:
        style = Style(left_out=self._styled("page", page, Style()).omission)
        notes = [
            paragraph
            for frame in page.iterfind(f"{_SHOW}notes/{_DRAW}frame")
            if frame.get(f"{_SHOW}class") not in _MARGINS
            for paragraph in self.paragraphs(frame, style)
        ]
        has_insets = any(
            is_inset(
                *(_points(one.getparent().get(_SVG + key)) / height for key in ("y", "height"))
            )
            for one in page.iter(f"{_DRAW}image")
        )
        return Slide(
            number, self._shapes(page, style._replace(has_insets=has_insets), height), notes
        )

    def slide_height(self) -> float:
        """The first master page gives it. Other page layouts are for notes and handouts."""
        masters = self.common.iter(f"{_STYLE}master-page")
        wanted = next((master.get(f"{_STYLE}page-layout-name") for master in masters), None)
        heights = (
            _points(settings.get(f"{_FO}page-height"))
            for settings in self.common.iter(f"{_STYLE}page-layout-properties")
            if settings.getparent().get(f"{_STYLE}name") == wanted
        )
        return next(heights, 0) or _DEFAULT_HEIGHT


def read(file: DocumentFile) -> list[Block]:
    document = _Document(file)
    if (show := document.content.find(f"{_OFFICE}body/{_OFFICE}presentation")) is not None:
        pages, height = show.findall(f"{_DRAW}page"), document.slide_height()
        numbers = file.pages.among(len(pages))
        blocks = slide_blocks([document.slide(n, pages[n - 1], height) for n in numbers])
    elif (text := document.content.find(f"{_OFFICE}body/{_OFFICE}text")) is not None:
        body = document.paragraphs(text, Style())
        for masters in document.common.iterchildren(f"{_OFFICE}master-styles"):
            body += dict.fromkeys(document.paragraphs(masters, Style(left_out=Omission.FURNITURE)))
        blocks = to_blocks(body)
    else:
        raise ValueError("it holds neither text nor slides")
    file.notes += unread_notes(document.package.unread)
    return blocks
