"""Word documents."""

from dataclasses import dataclass, field
from functools import cache

from ....records import Block, Omission
from ..blocks import FORMULA
from ..file import DocumentFile
from ..paragraphs import Paragraph, to_blocks
from ..runs import PICTURE, Properties, Run, Style
from ..tables import Cell, Row, read_table
from .drawingml import graphic_paragraphs
from .equations import equation_text
from .package import Element, Package, children, local_name, unread_notes
from .paragraphs import drawn, text_box
from .styles import FORMULA_FIELD, field_style, inherited, named_style

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_VALUE, _OFF = f"{W}val", ("0", "false", "off")
_SWITCHES = {"b": "is_bold", "vanish": "is_hidden", "strike": "is_struck", "dstrike": "is_struck"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DELETED: Properties = {"left_out": Omission.DELETED}
_WRAPPERS: dict[str, Properties] = {
    "del": _DELETED,
    "moveFrom": _DELETED,
    "hyperlink": {"is_link": True},
}
# The kinds of content control, by the gallery that they come from.
_GALLERIES = {
    "Table of Contents": Omission.CONTENTS,
    "Bibliographies": Omission.REFERENCE,
    "Cover Pages": Omission.FRONT_MATTER,
}


def _properties(element: Element | None) -> Properties:
    """Read the properties of a run or paragraph. The key "style" names its style."""
    found: Properties = {}
    for child in () if element is None else element:
        name = local_name(child.tag)
        if name in _SWITCHES:
            key = _SWITCHES[name]
            found[key] = found.get(key) or child.get(_VALUE) not in _OFF
        elif name == "rFonts" and (font := child.get(f"{W}ascii") or child.get(f"{W}asciiTheme")):
            found["font"] = font
        elif name in ("rStyle", "pStyle"):
            found["style"] = child.get(_VALUE)
        elif name == "vertAlign":
            found["is_raised"] = child.get(_VALUE) == "superscript"
            found["is_lowered"] = child.get(_VALUE) == "subscript"
        elif name == "outlineLvl":
            found["is_heading"] = child.get(_VALUE) != "9"
        elif name == "numPr":
            found["is_item"] = _value(child, "numId") != "0"
    return found


def _value(element: Element | None, name: str) -> str | None:
    """Return a child's value, which is "" if it has none, or None if there is no such child."""
    for child in () if element is None else element.iterchildren(W + name):
        return child.get(_VALUE, "")
    return None


def _child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren(W + name), None)


def _control_style(control: Element, style: Style) -> Style:
    """Return the style of what a content control holds."""
    settings = _child(control, "sdtPr")
    if _value(settings, "showingPlcHdr") not in (None, *_OFF):
        return style._replace(left_out=Omission.FURNITURE)
    gallery = None if settings is None else _value(_child(settings, "docPartObj"), "docPartGallery")
    return style._replace(left_out=_GALLERIES.get(gallery or "", style.left_out))


def _content(
    element: Element, wanted: tuple[str, ...], style: Style
) -> list[tuple[str, Element, Style]]:
    """Return the wanted children with their styles, from inside any controls and revisions."""
    found = []
    for name, child in children(element):
        if name in wanted:
            found.append((name, child, style))
        elif len(child) and not name.endswith("Pr"):
            inner = _control_style(child, style) if name == "sdt" else style
            found += _content(child, wanted, inner.updated(_WRAPPERS.get(name, {})))
    return found


def _is_body(runs: list[Run], style: Style) -> bool:
    """Tell a list item or a sentence whose outline level was only pasted along with it."""
    is_bold = all(run.style.is_bold for run in runs if run.text.strip())
    is_sentence = "".join(run.text for run in runs).rstrip().endswith(".")
    return not is_bold and (style.is_item or is_sentence)


@dataclass
class _Field:
    """A field that has begun. It may run through many paragraphs."""

    outer: Properties | None
    instruction: list[str] = field(default_factory=list)


class _Story:
    """Reads one flow of text: the body, a text box, a note, a header or a footer."""

    def __init__(self, document: "_Document", part: str) -> None:
        self.document, self.part = document, part
        self.runs: list[Run] = []
        self.anchored: list[Paragraph] = []
        """The text boxes and notes that follow the current paragraph."""
        self.fields: list[_Field] = []
        self.in_field: Properties | None = {}
        """What the open fields say of the current text; None inside an instruction."""

    def paragraphs(self, element: Element, style: Style) -> list[Paragraph]:
        paragraphs: list[Paragraph] = []
        for name, child, inner in _content(element, ("p", "tbl", "altChunk", "oMathPara"), style):
            if name == "p":
                paragraphs += self._paragraph(child, inner)
            elif name == "tbl":
                paragraphs += self._flush(style) + self._table(child, inner)
            elif name == "altChunk":
                self.document.package.unread["embedded document"] += 1
            else:
                paragraphs += drawn([Run(FORMULA, inner)], inner)
        return paragraphs + self._flush(style)

    def _flush(self, style: Style) -> list[Paragraph]:
        paragraphs = drawn(self.runs, style) + self.anchored
        self.runs, self.anchored = [], []
        return paragraphs

    def _paragraph(self, element: Element, style: Style) -> list[Paragraph]:
        settings = _child(element, "pPr")
        direct = _properties(settings)
        named = self.document.style(direct.pop("style", self.document.default_style))
        style = style.updated(named | direct)
        self._inline(element, style)
        if style.is_heading and not named.get("is_heading") and _is_body(self.runs, style):
            style = style._replace(is_heading=False)
        mark = None if settings is None else _child(settings, "rPr")
        # With its mark deleted, a paragraph runs on into the next.
        is_joined = any(_value(mark, name) is not None for name in ("del", "moveFrom"))
        return [] if is_joined else self._flush(style)

    def _inline(self, element: Element, style: Style) -> None:
        for name, child in children(element):
            if name == "r":
                self._run(child, style)
            elif name in ("oMath", "oMathPara"):
                self._add(equation_text(child), style)
            elif name == "fldSimple":
                instruction = child.get(f"{W}instr", "")
                self._add(FORMULA * bool(FORMULA_FIELD.match(instruction)), style)
                self._inline(child, style.updated(field_style(instruction)))
            elif name == "sdt":
                inner = _control_style(child, style)
                self._add(FORMULA * (inner != style), style)  # It has yet to be filled in.
                self._inline(child, inner)
            elif len(child) and not name.endswith("Pr"):
                self._inline(child, style.updated(_WRAPPERS.get(name, {})))

    def _add(self, text: str | None, style: Style) -> None:
        if text and self.in_field is not None:
            self.runs.append(Run(text, style.updated(self.in_field)))

    def _run(self, element: Element, style: Style) -> None:
        for name, child in children(element):
            if name == "rPr":
                direct = _properties(child)
                named = self.document.style(direct.pop("style")) if "style" in direct else {}
                # In a character style, these reverse what the paragraph's style has set.
                toggled = {
                    k: named[k] != getattr(style, k) for k in _SWITCHES.values() if k in named
                }
                style = style.updated(named | toggled | direct)
            elif name in ("t", "delText"):
                self._add(child.text, style)
            elif name in _CHARACTERS:
                self._add(_CHARACTERS[name], style)
            elif name == "sym":
                symbol = chr(int(child.get(f"{W}char", "FFFC"), 16))
                self._add(symbol, style._replace(font=child.get(f"{W}font", "")))
            elif name == "fldChar":
                self._field_mark(child.get(f"{W}fldCharType"), style)
            elif name == "instrText" and self.fields:
                self.fields[-1].instruction.append(child.text or "")
            elif name in ("footnoteReference", "endnoteReference"):
                self.anchored += self.document.note(name, child.get(f"{W}id"))
            elif name in ("drawing", "pict", "object"):
                self._drawing(name, child, style)
            elif name == "ruby":
                self._inline(_child(child, "rubyBase"), style)

    def _field_mark(self, kind: str, style: Style) -> None:
        if kind == "begin":
            self.fields.append(_Field(self.in_field))
            self.in_field = None
        elif self.fields:
            opened = self.fields.pop() if kind == "end" else self.fields[-1]
            instruction, self.in_field = "".join(opened.instruction[:20]), opened.outer
            if kind == "end":
                self._add(FORMULA * bool(FORMULA_FIELD.match(instruction)), style)
            elif opened.outer is not None:
                self.in_field = opened.outer | field_style(instruction)

    def _drawing(self, name: str, element: Element, style: Style) -> None:
        before = len(self.anchored)
        self._boxes(element, Style(left_out=style.omission))
        floats = any(
            kind == "anchor" or "position:absolute" in child.get("style", "")
            for kind, child in children(element)
        )
        is_object = name == "object" and before == len(self.anchored)
        if is_object:
            self.document.package.unread["embedded object"] += not style.omission
        if not floats:
            self._add(FORMULA if is_object else PICTURE, style)

    def _boxes(self, element: Element, style: Style) -> None:
        """Read the text boxes and SmartArt of a drawing."""
        for name, child in children(element):
            if name == "txbxContent":
                self.anchored += text_box(_Story(self.document, self.part).paragraphs(child, style))
                continue
            if name == "graphicData":
                self.anchored += graphic_paragraphs(child, self.document.package, self.part, style)
            self._boxes(child, style)

    def _table(self, table: Element, style: Style) -> list[Paragraph]:
        rows: list[Row] = []
        for _, element, outer in _content(table, ("tr",), style):
            settings = _child(element, "trPr")
            outer = outer if _value(settings, "del") is None else outer.updated(_DELETED)
            is_header = _value(settings, "tblHeader") not in (None, *_OFF)
            skipped = int(_value(settings, "gridBefore") or 0)
            rows.append([Cell(columns=skipped)] * bool(skipped))
            for _, cell, inner in _content(element, ("tc",), outer):
                settings, content = _child(cell, "tcPr"), self.paragraphs(cell, inner)
                columns = int(_value(settings, "gridSpan") or 1)
                continues = _value(settings, "vMerge") in ("", "continue")
                rows[-1].append(Cell(content, columns, 1, is_header, continues))
        return read_table(rows)


class _Document:
    """Holds the styles and notes that the text refers to."""

    def __init__(self, package: Package, main: str) -> None:
        self.package, self.default_style = package, None
        styles = {}
        for part in package.related(main, "styles"):
            for one in package.parse(part).iterchildren(f"{W}style"):
                key, kind = one.get(f"{W}styleId"), one.get(f"{W}type")
                own = _properties(_child(one, "rPr")) | _properties(_child(one, "pPr"))
                own.pop("style", None)
                if kind == "paragraph":
                    own |= named_style(_value(one, "name") or "")
                    if one.get(f"{W}default") not in (None, *_OFF):
                        self.default_style = key
                styles[key] = _value(one, "basedOn"), own
        self.style = cache(
            lambda key: inherited(key, styles) if key in styles else named_style(key or "")
        )
        self._notes = {
            (f"{local_name(note.tag)}Reference", note.get(f"{W}id")): (part, note)
            for part in package.related(main, "footnotes", "endnotes")
            for note in package.parse(part)
        }

    def aside(self, part: str, element: Element, reason: Omission) -> list[Paragraph]:
        return _Story(self, part).paragraphs(element, Style(left_out=reason))

    def note(self, kind: str, key: str) -> list[Paragraph]:
        found = self._notes.pop((kind, key), None)
        return self.aside(*found, Omission.FOOTNOTE) if found else []


def read(file: DocumentFile) -> list[Block]:
    package = Package(file)
    main, root = package.main_part("document")
    document = _Document(package, main)
    body = _Story(document, main).paragraphs(root, Style())
    margins = dict.fromkeys(
        paragraph
        for part in package.related(main, "header", "footer")
        for paragraph in document.aside(part, package.parse(part), Omission.FURNITURE)
    )
    file.notes += unread_notes(package.unread)
    return to_blocks([*body, *margins])
