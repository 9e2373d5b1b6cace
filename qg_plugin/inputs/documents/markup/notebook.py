"""Jupyter notebooks. Their Markdown cells are read, and their code and output are not."""

import json
from typing import Any

from ....errors import QGError
from ....files.text import decode
from ....records import Block, Omission
from ..file import DocumentFile, check_length
from .elements import omitted
from .html import read_html
from .markdown import markdown_html


def _source(cell: dict[str, Any]) -> str:
    # Version 3 of the format calls a code cell's source its input.
    return "".join(cell.get("source") or cell.get("input") or "")


def _cell_html(cell: dict[str, Any], notes: list[str]) -> str:
    if cell["cell_type"] not in ("markdown", "heading"):
        return omitted(Omission.CODE, _source(cell))
    return markdown_html("# " * (cell["cell_type"] == "heading") + _source(cell), notes)


def read(file: DocumentFile) -> list[Block]:
    notebook = json.loads(decode(file.data))  # Its pictures do not count towards its length.
    if not isinstance(notebook, dict) or not {"cells", "worksheets"} & notebook.keys():
        raise QGError("not a Jupyter notebook, as it has no cells")
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    check_length("".join(map(_source, cells)))
    # A cell's end closes whatever tags it left open, as it does in Jupyter.
    return read_html(
        "".join(f"<section>{_cell_html(cell, file.notes)}</section>" for cell in cells)
    )
