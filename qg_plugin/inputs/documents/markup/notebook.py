"""Jupyter notebooks. Their Markdown cells are read, and their code and output are set aside."""

import json
from typing import Any

from ....errors import QGError
from ....files.text import decode
from ....records import Block, Omission
from ..file import DocumentFile, check_length
from .elements import omitted
from .markdown import markdown_html
from .parsing import read_html


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source") or cell.get("input") or "")  # Version 3 says "input".


def _output(output: dict[str, Any]) -> str:
    text = output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue")
    return "".join(text or output.get("output_type", ""))


def _cell_html(cell: dict[str, Any], notes: list[str]) -> str:
    if cell["cell_type"] not in ("markdown", "heading"):
        texts = _source(cell), *map(_output, cell.get("outputs", ()))
        return "".join(omitted(Omission.CODE, text) for text in texts)
    return markdown_html("# " * (cell["cell_type"] == "heading") + _source(cell), notes)


def read(file: DocumentFile) -> list[Block]:
    notebook = json.loads(decode(file.data, file.name))  # Pictures do not count as its length.
    if not isinstance(notebook, dict) or not {"cells", "worksheets"} & notebook.keys():
        raise QGError("not a Jupyter notebook, as it has no cells")
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    check_length("".join(map(_source, cells)))
    # A cell's end closes whatever tags it left open, as it does in Jupyter.
    return read_html(
        "".join(f"<section>{_cell_html(cell, file.notes)}</section>" for cell in cells)
    )
