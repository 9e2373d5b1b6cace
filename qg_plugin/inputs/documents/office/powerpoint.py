"""PowerPoint presentations and slide shows."""

from functools import cache

from ....records import Block, Omission
from ..file import DocumentFile
from ..runs import Style
from .drawingml import TRUE, A, graphic_paragraphs, text_paragraphs
from .package import Element, Package, R, children, unread_notes
from .slides import Role, Shape, Slide, in_reading_order, is_inset, slide_blocks

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_ROLES = {"title": Role.TITLE, "ctrTitle": Role.TITLE, "subTitle": Role.SUBTITLE}
_MARGINS = ("ftr", "hdr", "dt", "sldNum")
_DEFAULT_FONT_SIZE, _DEFAULT_HEIGHT = 1800, 6_858_000
Position = tuple[float, float]
"""The distances from the top and from the left."""


def _placeholder(shape: Element) -> Element | None:
    return next(shape[0].iter(f"{P}ph"), None) if len(shape) else None


def _position(shape: Element) -> Position | None:
    offset = next(shape.iter(f"{A}off"), None)
    return None if offset is None else (float(offset.get("y", 0)), float(offset.get("x", 0)))


class _Presentation:
    def __init__(self, package: Package, height: float) -> None:
        self.package, self.height = package, height
        self.positions = cache(self._positions)

    def _positions(self, part: str) -> dict[str, Position]:
        """Return where a layout or master puts its placeholders, by their index and type."""
        masters = self.package.related(part, "slideMaster")
        by_type = self.positions(masters[0]) if masters else {}
        found = {}
        for shape in self.package.parse(part).iter(f"{P}sp"):
            if (placeholder := _placeholder(shape)) is not None:
                kind = placeholder.get("type", "body")
                position = _position(shape) or by_type.get(kind, (0, 0))
                found[kind] = found[placeholder.get("idx", "0")] = position
        return found

    def _shapes(self, group: Element, part: str, style: Style) -> list[Shape]:
        members = []
        for name, element in children(group):
            if name not in ("sp", "grpSp", "graphicFrame") or not len(element):
                continue
            is_hidden = any(one.get("hidden") in TRUE for one in element[0])
            inner = style._replace(left_out=Omission.HIDDEN) if is_hidden else style
            if name == "grpSp":
                members.append(self._placed(self._shapes(element, part, inner), element))
            elif shape := self._shape(element, part, inner):
                members.append([shape])
        return in_reading_order(members)

    def _placed(self, shapes: list[Shape], group: Element) -> list[Shape]:
        """Move a group's shapes from its own coordinates to those of its parent."""
        frame = group.find(f"{P}grpSpPr/{A}xfrm") if shapes else None
        if frame is None or len(frame) < 4:
            return shapes
        offset, size, inner_offset, inner_size = frame[:4]
        scale = float(size.get("cy")) / (float(inner_size.get("cy")) or 1)
        top = (float(offset.get("y")) - scale * float(inner_offset.get("y"))) / self.height
        left = float(offset.get("x"))
        return [shape._replace(top=top + scale * shape.top, left=left) for shape in shapes]

    def _shape(self, element: Element, part: str, style: Style) -> Shape | None:
        body = next(element.iterchildren(f"{P}txBody"), None)
        placeholder = _placeholder(element)
        kind = None if placeholder is None else placeholder.get("type", "body")
        if kind in _MARGINS:
            style = style._replace(left_out=Omission.FURNITURE)
        role = _ROLES.get(kind or "", Role.BODY if kind or body is None else Role.BOX)
        paragraphs = text_paragraphs(body, style._replace(is_heading=role is Role.TITLE))
        for data in element.iter(f"{A}graphicData") if body is None else ():
            paragraphs += graphic_paragraphs(data, self.package, part, style)
        if not paragraphs:
            return None
        position = _position(element)
        if position is None and placeholder is not None and role is not Role.TITLE:
            for layout in self.package.related(part, "slideLayout"):
                position = self.positions(layout).get(placeholder.get("idx", "0"))
        top, left = position or (0, 0)
        sizes = (float(one.get("sz", _DEFAULT_FONT_SIZE)) for one in element.iter(f"{A}rPr"))
        size = max(sizes, default=_DEFAULT_FONT_SIZE)
        return Shape(paragraphs, role, top / self.height, left, size)

    def _has_insets(self, root: Element) -> bool:
        frames = [*root.iterfind(f".//{P}pic/{P}spPr/{A}xfrm"), *root.iter(f"{P}xfrm")]
        return any(
            is_inset(float(offset.get("y")) / self.height, float(size.get("cy")) / self.height)
            for offset, size in (frame for frame in frames if len(frame) == 2)
        )

    def slide(self, number: int, part: str) -> Slide:
        root = self.package.parse(part)
        style = Style(left_out=None if root.get("show", "1") in TRUE else Omission.HIDDEN)
        notes = [
            paragraph
            for page in self.package.related(part, "notesSlide")
            for shape in self.package.parse(page).iter(f"{P}sp")
            if (placeholder := _placeholder(shape)) is not None
            and placeholder.get("type") == "body"
            for paragraph in text_paragraphs(shape.find(f"{P}txBody"), style)
        ]
        style = style._replace(has_insets=self._has_insets(root))
        return Slide(number, self._shapes(root.find(f"{P}cSld/{P}spTree"), part, style), notes)


def read(file: DocumentFile) -> list[Block]:
    package = Package(file)
    main, root = package.main_part("presentation")
    height = next((float(size.get("cy")) for size in root.iter(f"{P}sldSz")), 0)
    presentation = _Presentation(package, height or _DEFAULT_HEIGHT)
    keys = [slide.get(f"{R}id") for slide in root.iterfind(f"{P}sldIdLst/{P}sldId")]
    parts = package.relationships(main)
    slides = [presentation.slide(n, parts[keys[n - 1]].part) for n in file.pages.among(len(keys))]
    file.notes += unread_notes(package.unread)
    return slide_blocks(slides)
