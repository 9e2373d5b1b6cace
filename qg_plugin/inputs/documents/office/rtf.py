"""Rich Text Format.

striprtf gives the grammar, the special characters and the groups that hold no text. Its own
converter is not used, as it gives hidden and deleted text as if it were shown.
"""

import codecs
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from striprtf.striprtf import PATTERN, charset_map, destinations, specialchars

from ....errors import QGError
from ....records import Block, Omission
from ..archives import MARKUP_SHARE
from ..blocks import FORMULA
from ..file import DocumentFile
from .grids import MOST_COLUMNS, Cell, table_blocks
from .package import unread_notes
from .paragraphs import PICTURE, Run, finished, paragraph_blocks, text_box
from .styles import FORMULA_FIELD, Properties, Style, field_style, named_style

# The first alternative takes a whole stretch of text, where striprtf takes each character.
_TOKEN = re.compile(rf"([^\\{{}}\r\n]+)|{PATTERN.pattern}", PATTERN.flags)
_NESTING = re.compile(r"\\bin(\d{1,10}) ?|\\[\\{}]|[{}]")
_SWITCHES = {
    "b": "is_bold",
    "v": "is_hidden",
    "super": "is_raised",
    "sub": "is_lowered",
    **dict.fromkeys(("strike", "striked", "deleted", "mvf"), "is_struck"),
}
_STORIES = {
    "footnote": Omission.FOOTNOTE,
    **{f"{m}{side}": Omission.FURNITURE for m in ("header", "footer") for side in ("", *"lrf")},
    **dict.fromkeys(("shptxt", "dptxbxtext")),
}
"""The groups with paragraphs of their own, and why each is set aside."""
_OBJECTS = {"object": FORMULA, "mmath": FORMULA, "pict": PICTURE}
_ENTERED = frozenset("shp shpgrp shpinst shppict do upr".split())
_SKIPPED = (destinations | {"nonshppict", "listtext"}) - _ENTERED
_PARAGRAPH_ENDS = frozenset(["par", "sect", "nestcell", "\n", "\r"])
_DEEPEST = 256
_CODE_PAGES = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}


class _Column(NamedTuple):
    right: int
    merge: str
    """The control word that joins its cell to the one above or beside it, if there is one."""


@dataclass
class _Story:
    """Collects one flow of text: the body, a text box, a note, a header or a footer."""

    blocks: list[Block] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    anchored: list[Block] = field(default_factory=list)
    paragraph: Properties = field(default_factory=dict)
    in_table: bool = False
    cell: Cell = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    columns: list[_Column] = field(default_factory=list)
    merge: str = ""
    rows: list[list[tuple[_Column, Cell]]] = field(default_factory=list)
    header_rows: int = 0

    def end_paragraph(self, in_table: bool) -> None:
        style = Style().updated(self.paragraph)
        if style.left_out:
            self.runs = [
                Run(text, one._replace(left_out=style.left_out)) for text, one in self.runs
            ]
        blocks = paragraph_blocks(self.runs, style) + self.anchored
        self.runs, self.anchored = [], []
        if in_table:
            self.cell += blocks
        else:
            self.blocks += self._end_table() + blocks

    def _end_table(self) -> list[Block]:
        """A cell covers the columns of the fullest row up to its own right edge."""
        edges = sorted(column.right for column, _ in max(self.rows, key=len, default=[]))
        grid: list[list[Cell]] = []
        for cells in self.rows:
            row: list[Cell] = []
            for column, cell in cells:
                if not cell and column.merge == "clvmrg" and grid and len(row) < len(grid[-1]):
                    cell = grid[-1][len(row)]
                elif not cell and column.merge == "clmrg" and row:
                    cell = row[-1]
                span = bisect_right(edges, column.right) - len(row)
                row += [cell] * max(1, min(span, MOST_COLUMNS))
            grid.append(row)
        blocks = table_blocks(grid, self.header_rows) if grid else []
        blocks += [block for cell in (*self.cells, self.cell) for block in cell]
        self.rows, self.cells, self.cell, self.header_rows = [], [], [], 0
        return blocks

    def control(self, word: str, number: int) -> None:
        """Follow a control word that shapes paragraphs or tables."""
        if word in _PARAGRAPH_ENDS:
            self.end_paragraph(self.in_table)
        elif word == "pard":
            self.paragraph, self.in_table = {}, False
        elif word == "intbl":
            self.in_table = True
        elif word == "outlinelevel":
            self.paragraph["is_heading"] = number < 9
        elif word == "ls":
            self.paragraph["is_item"] = True
        elif word == "trowd":
            self.columns = []
        elif word == "trhdr" and self.header_rows == len(self.rows):
            self.header_rows += 1
        elif word in ("clvmrg", "clmrg"):
            self.merge = word
        elif word == "cellx":
            self.columns.append(_Column(number, self.merge))
            self.merge = ""
        elif word == "cell":
            self.end_paragraph(in_table=True)
            self.cells.append(self.cell)
            self.cell = []
        elif word == "row":
            columns = self.columns[: len(self.cells)]
            columns += [_Column(0, "")] * (len(self.cells) - len(columns))
            self.rows.append(list(zip(columns, self.cells, strict=True)))
            self.cells = []


_LAYOUT = _PARAGRAPH_ENDS | frozenset(
    "pard intbl outlinelevel ls trowd trhdr clvmrg clmrg cellx cell row".split()
)


class _Group(NamedTuple):
    """The state that a closing brace restores."""

    story: _Story
    style: Style = Style()
    encoding: str = ""
    fallback: int = 1
    """How many characters follow a Unicode one, for readers that do not know it."""
    destination: str = ""
    """Is "fonttbl", "stylesheet" or "fldinst" where the text is a name or an instruction."""


class _Reader:
    def __init__(self, source: str) -> None:
        self.source, self.position = source, 0
        self.group, self.outer = _Group(_Story()), list[_Group]()
        self.encoding, self.pending = "cp1252", bytearray()
        self.to_skip = 0
        self.names: dict[tuple[str, int], list[str]] = {}
        """The text of each font's and style's name, and of the last field's instruction."""
        self.entry, self.default_font = 0, 0
        self.encodings: dict[int, str] = {}
        self.objects = 0

    def read(self) -> list[Block]:
        body, is_optional = self.group.story, False
        while token := _TOKEN.search(self.source, self.position):
            self.position = token.end()
            text, word, number, byte, symbol, brace, _ = token.groups()
            if text or byte:
                data = text.encode("latin-1") if text else bytes.fromhex(byte)
                self.pending += data[self.to_skip :]
                self.to_skip = max(0, self.to_skip - len(data))
            elif word or symbol or brace:
                self._decode()
                if brace == "{":
                    self._open()
                elif brace:
                    self._close()
                    if not self.outer:
                        break
                elif symbol != "*":
                    self._control(word or symbol, number, is_optional)
                is_optional = symbol == "*"
        self._decode()
        while self.outer:
            self._close()
        body.end_paragraph(in_table=False)
        return finished(body.blocks)

    def _decode(self) -> None:
        self.to_skip = 0
        if self.pending:
            self._add(self.pending.decode(self.group.encoding or self.encoding, "replace"))
            self.pending.clear()

    def _add(self, text: str) -> None:
        runs = self.group.story.runs
        if self.group.destination:
            self.names.setdefault((self.group.destination, self.entry), []).append(text[:100])
        elif "\udc00" <= text <= "\udfff" and runs and "\ud800" <= runs[-1].text <= "\udbff":
            # A character beyond 16 bits comes as a pair of surrogates.
            pair = (runs.pop().text + text).encode("utf-16", "surrogatepass")
            runs.append(Run(pair.decode("utf-16", "replace"), self.group.style))
        else:
            runs.append(Run(text, self.group.style))

    def _name(self, table: str, entry: int) -> str:
        return "".join(self.names.get((table, entry), ())[:20]).partition(";")[0].strip()

    def _open(self) -> None:
        if len(self.outer) >= _DEEPEST:
            raise QGError(f"its groups are nested more than {_DEEPEST} deep")
        self.outer.append(self.group)

    def _close(self) -> None:
        story, self.group = self.group.story, self.outer.pop()
        if story is not self.group.story:
            story.end_paragraph(in_table=False)
            self.group.story.anchored += text_box(story.blocks)

    def _skip_group(self) -> None:
        """Move to the brace that closes the current group."""
        depth = 1
        while found := _NESTING.search(self.source, self.position):
            if not (depth := depth + (found[0] == "{") - (found[0] == "}")):
                self.position = found.start()
                return
            self.position = found.end() + int(found[1] or 0)
        self.position = len(self.source)

    def _restyle(self, **properties: object) -> None:
        self.group = self.group._replace(style=self.group.style.updated(properties))

    def _set_font(self, font: int) -> None:
        self.group = self.group._replace(encoding=self.encodings.get(font, ""))
        self._restyle(font=self._name("fonttbl", font))

    def _control(self, word: str, argument: str | None, is_optional: bool) -> None:
        group, number = self.group, int(argument or 0)
        if word == "u":
            self._add(chr(number % 0x10000))
            self.to_skip = group.fallback
        elif word == "uc":
            self.group = group._replace(fallback=max(0, number))
        elif word in ("fonttbl", "stylesheet", "fldinst"):
            self.group, self.entry = group._replace(destination=word), 0
            self.names.pop((word, 0), None)
        elif word in _STORIES:
            style = Style(left_out=_STORIES[word] or group.style.omission)
            self.group = group._replace(story=_Story(), style=style)
        elif word in _OBJECTS:
            self._add(_OBJECTS[word])
            self.objects += word == "object"
            self._skip_group()
        elif word in _SKIPPED or (is_optional and word not in _ENTERED):
            group.story.paragraph |= {"is_item": True} if word in ("pntext", "listtext") else {}
            self._skip_group()
        elif group.destination:
            if word in ("f", "s") and (word == "f") == (group.destination == "fonttbl"):
                self.entry = 0 if group.destination == "fldinst" else number
            elif word == "fcharset" and number > 2:
                self.encodings[self.entry] = _known(charset_map.get(number, ""))
        elif word in _LAYOUT:
            group.story.control(word, number)
        elif word in specialchars:
            self._add(specialchars[word])
        else:
            self._format(word, number, argument != "0")

    def _format(self, word: str, number: int, is_on: bool) -> None:
        if word in _SWITCHES:
            self._restyle(**{_SWITCHES[word]: is_on})
        elif word == "nosupersub":
            self._restyle(is_raised=False, is_lowered=False)
        elif word == "plain":
            self._restyle(**dict.fromkeys(_SWITCHES.values(), False))
            self._set_font(self.default_font)
        elif word == "f":
            self._set_font(number)
        elif word == "s":
            self.group.story.paragraph |= named_style(self._name("stylesheet", number))
        elif word == "fldrslt":
            instruction = self._name("fldinst", 0)
            self._add(FORMULA * bool(FORMULA_FIELD.match(instruction)))
            self._restyle(**field_style(instruction))
        elif word == "deff":
            self.default_font = number
        elif word == "ansicpg" or word in _CODE_PAGES:
            self.encoding = _CODE_PAGES.get(word) or _known(f"cp{number}") or self.encoding


def _known(encoding: str) -> str:
    """Return the encoding's name if Python has it, and otherwise nothing."""
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return ""


def read(file: DocumentFile) -> list[Block]:
    # The format is made of bytes, and names its own code pages.
    data = file.data.removeprefix(codecs.BOM_UTF8).lstrip()
    if not data.startswith(rb"{\rtf"):
        raise ValueError(r"it does not begin with {\rtf")
    if len(data) > (limit := file.most_unpacked * MARKUP_SHARE):
        raise QGError(f"it is larger than the limit of {limit / 1e6:.0f} MB")
    reader = _Reader(data.decode("latin-1"))
    blocks = reader.read()
    file.notes += unread_notes({"embedded object": reader.objects})
    return blocks
