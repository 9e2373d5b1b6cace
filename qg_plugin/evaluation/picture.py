"""Draws questions as an SVG picture, with each word coloured by its origin."""

import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from .words import Origin, Word

# These are Okabe and Ito's colours, lightened. Colour-blind readers can tell them apart.
FILLS = {
    Origin.GENERATED: "#e6e6e6",
    Origin.COPIED: "#a9d8f4",
    Origin.PLACEHOLDER: "#f7cd74",
    Origin.COPIED_PLACEHOLDER: "#8fdcc0",
}
_COLUMNS, _LETTER, _LINE, _MARGIN = 92, 9, 26, 16
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

_Box = tuple[str, Origin | None]


def _wrap(boxes: Iterable[_Box]) -> Iterator[list[_Box]]:
    """Break a run of words into lines that fit the picture's width."""
    line: list[_Box] = []
    used = 0
    for text, origin in boxes:
        width = len(text) + (2 if origin else 1)
        if line and used + width > _COLUMNS:
            yield line
            line, used = [], 0
        line.append((text, origin))
        used += width
    yield line


def draw_origins(questions: Iterable[tuple[str, Sequence[Word]]]) -> str:
    """Return an SVG picture of each sentence above the coloured words of its question."""
    lines = list(_wrap((origin.value, origin) for origin in Origin))
    for sentence, words in questions:
        lines += [[], *_wrap((word, None) for word in sentence.split())]
        lines += _wrap((word.text, word.origin) for word in words)
    width, height = _COLUMNS * _LETTER + 2 * _MARGIN, len(lines) * _LINE + 2 * _MARGIN
    style = {"font-family": "monospace", "font-size": "15", "viewBox": f"0 0 {width} {height}"}
    svg = Element("svg", style, xmlns="http://www.w3.org/2000/svg", width=str(width))
    SubElement(svg, "rect", width="100%", height="100%", fill="white")
    for row, line in enumerate(lines):
        x, y = _MARGIN, _MARGIN + row * _LINE
        for text, origin in line:
            length = len(text) * _LETTER
            if origin:
                box = {"x": x - 5, "y": y, "width": length + 10, "height": _LINE - 3, "rx": 4}
                SubElement(svg, "rect", {k: str(v) for k, v in box.items()}, fill=FILLS[origin])
            # A set length keeps each word in its box, whatever the reader's font.
            label = SubElement(svg, "text", x=str(x), y=str(y + 17), textLength=str(length))
            label.text = _NOT_IN_XML.sub("\ufffd", text)
            if origin:
                SubElement(label, "title").text = origin.value
            x += length + _LETTER * (2 if origin else 1)
    return tostring(svg, encoding="unicode") + "\n"
