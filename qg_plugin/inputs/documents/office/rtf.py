"""Rich Text Format, by way of striprtf.

striprtf gives only plain text, with hidden and deleted words as if they were shown. So the control
words that matter are first turned into marks, which come through it as text.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from ....errors import QGError
from ....records import Block, Omission
from ..archives import MARKUP_SHARE
from ..blocks import FORMULA
from ..file import DocumentFile
from ..paragraphs import Paragraph, to_blocks
from ..runs import PICTURE, Properties, Run, Style
from ..tables import Cell, Row, read_table
from .package import unread_notes
from .paragraphs import drawn
from .styles import named_style

_SWITCHES = {
    **dict.fromkeys(("strike", "striked", "deleted", "mvf"), "is_struck"),
    **{"b": "is_bold", "v": "is_hidden", "super": "is_raised"},
}
_ASIDES = {
    "footnote": Omission.FOOTNOTE,
    "shptxt": Omission.FIGURE,
    **{f"{m}{side}": Omission.FURNITURE for m in ("header", "footer") for side in ("", *"lrf")},
}
_UNREAD = {"object": FORMULA, "mmath": FORMULA, "pict": PICTURE, "nonshppict": "", "listtext": ""}
"""The groups to skip, and what stands in their place."""
_BREAKS = ("par", "sect", "nestcell", "cell")
# The last four are marked only so that striprtf does not skip the groups that they open.
_OTHERS = "pard plain nosupersub s f outlinelevel ls intbl row shp shpgrp shpinst shppict".split()
_CONTROL = re.compile(
    rf"(?:\\\*\s*)?\\({'|'.join([*_SWITCHES, *_ASIDES, *_UNREAD, *_BREAKS, *_OTHERS])})"
    r"(?![a-zA-Z])(-?\d{1,10})? ?|\\[\\{}\r\n]|[{}]"
)
_FORMULA_FIELD = re.compile(r"\\fldinst(?=[^}]{0,200}?\bEQ )")
_MARK = re.compile("\1([a-z{}]+)(-?\\d*)\2")
_NAME = re.compile(r"\\([fs]\d+)(?:[^{};]|\{[^{}]*\}){1,600};")
_LONGEST_HEAD = 200_000
_BINARY = re.compile(r"\\bin(\d{1,10}) ?|(?<![\w'\\])[0-9a-fA-F]{64}[0-9a-fA-F\r\n]*")


def _without_binary(source: str) -> str:
    """Drop the data of pictures and objects, which striprtf would go through byte by byte."""
    parts, end = [], 0
    while found := _BINARY.search(source, end):
        parts.append(source[end : found.start()])
        end = found.end() + int(found[1] or 0)
    return "".join([*parts, source[end:]])


def _marked(found: re.Match[str]) -> str:
    word, number, whole = found[1], found[2] or "", found[0]
    if not word:  # A brace's mark stands outside its group, which striprtf may skip.
        marks = {"{": "\1\\{\2{", "}": "}\1\\}\2", "\\\n": "{}\1par\2", "\\\r": "{}\1par\2"}
        return marks.get(whole, whole)
    # An empty group ends the characters that striprtf skips after a Unicode one.
    return f"{{}}\1{word}{number}\2" + ("\\* " if word in _UNREAD else whole * (word == "f"))


def _names(source: str) -> dict[str, str]:
    """Return the names of the fonts and styles, by keys such as "f0" and "s1"."""
    entries = {one[1]: one[0] for one in reversed(list(_NAME.finditer(source, 0, _LONGEST_HEAD)))}
    return {key: rtf_to_text(one[:-1], errors="replace").strip() for key, one in entries.items()}


def _properties(word: str, number: str, names: dict[str, str]) -> Properties:
    """Return what a control word says of the text after it."""
    match word:
        case "pard":
            return {"is_heading": False, "is_item": False, "is_caption": False, "left_out": None}
        case "plain":
            return dict.fromkeys(_SWITCHES.values(), False) | {"font": ""}
        case "s":
            return named_style(names.get(word + number, ""))
        case "f":
            return {"font": names.get(word + number, "")}
        case "outlinelevel":
            return {"is_heading": number != "9"}
        case "ls":
            return {"is_item": True}
        case "nosupersub":
            return {"is_raised": False}
    return {_SWITCHES[word]: number != "0"} if word in _SWITCHES else {}


def _runs(text: str, names: dict[str, str]) -> Iterator[tuple[str, Run]]:
    """Yield each mark's word with the run after it. A closing brace restores the style."""
    style, is_aside, outer = Style(), False, []
    parts = _MARK.split(text)
    for word, number, following in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if word == "{":
            outer.append((style, is_aside))
        elif word == "}" and outer:
            style, is_aside = outer.pop()
        elif word in _ASIDES:
            style, is_aside = Style(left_out=_ASIDES[word]), True
        elif not is_aside:
            style = style.updated(_properties(word, number, names))
        if is_aside:  # Its paragraphs do not end the one that it stands in.
            yield "", Run(" " * (word in _BREAKS) + following, style)
        else:
            yield word, Run(_UNREAD.get(word, "") + following, style)
    yield "par", Run("", style)


def _paragraphs(marked: Iterator[tuple[str, Run]]) -> list[Paragraph]:
    body, cell = list[Paragraph](), list[Paragraph]()
    runs, rows, in_table = list[Run](), [Row()], False
    for word, run in marked:
        if word in ("pard", "intbl"):
            in_table = word == "intbl"
        elif word == "row":
            rows.append([])
        elif word in _BREAKS:
            ended, runs = drawn(runs, run.style), []
            if word == "cell":
                rows[-1].append(Cell(cell + ended))
                cell = []
            elif in_table:
                cell += ended
            else:
                body += _table(rows) + cell + ended
                rows, cell = [[]], []
        runs += [run] * bool(run.text)
    return body + _table(rows) + cell


def _table(rows: list[Row]) -> list[Paragraph]:
    """Read the rows in stretches of one width, so that no cell gets another column's header."""
    return [one for width, same in groupby(rows, len) if width for one in read_table(list(same))]


def read(file: DocumentFile) -> list[Block]:
    # The format is made of bytes, and names its own code pages.
    data = file.data.removeprefix(codecs.BOM_UTF8).lstrip()
    if not data.startswith(rb"{\rtf"):
        raise ValueError(r"it does not begin with {\rtf")
    if len(data) > (limit := file.most_unpacked * MARKUP_SHARE):
        raise QGError(f"it is larger than the limit of {limit / 1e6:.0f} MB")
    source = _FORMULA_FIELD.sub(r"\\mmath", _without_binary(data.decode("latin-1")))
    escaped = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", source)
    text = rtf_to_text(_CONTROL.sub(_marked, escaped), errors="replace")
    # A character beyond 16 bits comes as a pair of surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    file.notes += unread_notes({"embedded object": text.count("\1object\2")})
    return to_blocks(_paragraphs(_runs(text, _names(source))))
