"""The text of Office's drawings (DrawingML): shapes, tables and SmartArt."""

from collections import defaultdict

from ..paragraphs import Paragraph
from ..runs import Properties, Run, Style
from ..tables import Cell, read_table
from .equations import equation_text
from .package import Element, Package, R, children
from .paragraphs import drawn

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
TRUE = ("1", "true")


def _properties(element: Element | None, text: str = "") -> Properties:
    found: Properties = {}
    if element is None:
        return found
    if bold := element.get("b"):
        found["is_bold"] = bold in TRUE
    if strike := element.get("strike"):
        found["is_struck"] = strike != "noStrike"
    if baseline := element.get("baseline"):
        found["is_raised"] = float(baseline.rstrip("%")) > 0
    for name, child in children(element):
        # The symbol font draws only the characters that Unicode leaves for private use.
        if name == "latin" or (name == "sym" and "\uf000" <= text.lstrip()[:1] <= "\uf0ff"):
            found["font"] = child.get("typeface", "")
        elif name == "hlinkClick":
            found["is_link"] = True
    return found


def _runs(paragraph: Element, style: Style) -> list[Run]:
    runs = []
    for name, child in children(paragraph):
        if name in ("r", "fld"):
            parts = dict(children(child))
            text = parts["t"].text or "" if "t" in parts else ""
            # A symbol shares its run with the words that follow it.
            cut = len(text) - len(text.lstrip()) + 1 if not text.isascii() else 0
            for part in filter(None, (text[:cut], text[cut:])):
                runs.append(Run(part, style.updated(_properties(parts.get("rPr"), part))))
        elif name == "br":
            runs.append(Run("\n", style))
        elif name == "m":
            runs.append(Run(equation_text(child), style))
    return runs


def text_paragraphs(body: Element | None, style: Style) -> list[Paragraph]:
    """Read the paragraphs of a shape, a cell or a SmartArt node."""
    if body is None:
        return []
    defaults = {
        name: _properties(level.find(f"{A}defRPr"))
        for listed in body.iterchildren(f"{A}lstStyle")
        for name, level in children(listed)
    }
    paragraphs: list[Paragraph] = []
    for paragraph in body.iterchildren(f"{A}p"):
        level = int(paragraph[0].get("lvl", 0)) + 1 if defaults and len(paragraph) else 1
        runs = _runs(paragraph, style.updated(defaults.get(f"lvl{level}pPr", {})))
        paragraphs += drawn(runs, style)
    return paragraphs


def _table(table: Element, style: Style) -> list[Paragraph]:
    has_header = any(one.get("firstRow") in TRUE for one in table.iterchildren(f"{A}tblPr"))
    rows = [
        [
            Cell(
                text_paragraphs(cell.find(f"{A}txBody"), style),
                int(cell.get("gridSpan", 1)),
                is_header=has_header and not number,
                continues=cell.get("vMerge") in TRUE,
            )
            for cell in row.iterchildren(f"{A}tc")
            if cell.get("hMerge") not in TRUE
        ]
        for number, row in enumerate(table.iterchildren(f"{A}tr"))
    ]
    return read_table(rows)


def _smart_art(model: Element, style: Style) -> list[Paragraph]:
    """Read the nodes in the order of their outline. A label is joined to the items below it."""
    points = {point.get("modelId"): point for point in model.iter(f"{_DIAGRAM}pt")}
    below = defaultdict(list)
    for link in sorted(model.iter(f"{_DIAGRAM}cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))
    roots = [key for key, point in points.items() if point.get("type") == "doc"]
    waiting = [(key, "") for key in reversed([*roots, *points])]
    paragraphs: list[Paragraph] = []
    while waiting:
        key, label = waiting.pop()
        if key not in points:
            continue
        own = text_paragraphs(points.pop(key).find(f"{_DIAGRAM}t"), style)
        paragraphs += [one._replace(text=label + one.text, is_item=True) for one in own]
        is_label = len(own) == 1 and not own[0].left_out and len(own[0].text.split()) < 6
        label = f"{own[0].text.rstrip(':.')}: " if is_label else ""
        waiting += [(child, label) for child in reversed(below[key])]
    return paragraphs


def graphic_paragraphs(data: Element, package: Package, part: str, style: Style) -> list[Paragraph]:
    """Read a table or SmartArt from its `graphicData`, and count a chart as unread."""
    for name, child in children(data):
        if name == "tbl":
            return _table(child, style)
        if name == "relIds" and (model := package.relationships(part).get(child.get(f"{R}dm"))):
            return _smart_art(package.parse(model.part), style)
        kinds = {"chart": "chart", "relIds": "diagram", "oleObj": "embedded object"}
        if name in kinds:
            package.unread[kinds[name]] += 1
    return []
