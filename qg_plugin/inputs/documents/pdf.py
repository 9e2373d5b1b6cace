"""Opens a PDF, and takes the running heads and page numbers off its pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from threading import Lock
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from ...errors import QGError
from ...records import Block
from .blocks import ends_sentence
from .file import MAX_CHARACTERS, DocumentFile
from .pdf_lines import Line, page_lines
from .pdf_paragraphs import LARGE, body_size, paragraphs

MAX_PAGES = 5000
_PDFIUM = Lock()  # It is not safe in two threads, even on two files.
# Pages on either side of the chosen ones, which show what repeats.
_NEIGHBOURS = 2
# A scan may have a stamp or a page number as text.
_STRAY_CHARACTERS = 60
_FOLIO = re.compile(r"(?i)\W*(?:page )?(?:\d+|[ivxl]+)(?: ?(?:of|/) ?\d+)?\W*")
_COUNTER = re.compile(r"(?i)^(\d{1,4})\b|\b(\d{1,4})$|\bpage (\d{1,4})\b")


def _margin_rows(lines: list[Line]) -> Iterator[list[Line]]:
    """The one or two rows at the top and at the bottom that stand apart from the rest."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if not rows or line.y - rows[-1][0].y > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    for inwards in (rows, rows[::-1]):
        for count, (row, inner) in enumerate(pairwise(inwards[:3]), 1):
            if abs(row[0].y - inner[0].y) > 1.7 * row[0].size:
                yield from inwards[:count]


def _marks(row: list[Line]) -> set[tuple[int, str | int]]:
    """What a running head has in common with those of other pages: its text, or its count."""
    height, page = round(row[0].y / 4), row[0].page
    counted = [line.text for line in row if not ends_sentence(line.text)]
    numbers = [
        int(found[found.lastindex or 0]) for text in counted for found in _COUNTER.finditer(text)
    ]
    return {(height, " ".join(line.text for line in row)), *((height, n - page) for n in numbers)}


def _without_margins(pages: dict[int, list[Line]]) -> dict[int, list[Line]]:
    # Large type at the top of each page is the title of a slide.
    large = LARGE * body_size([line for lines in pages.values() for line in lines])
    margins = (row for lines in pages.values() for row in _margin_rows(lines))
    rows = {tuple(row): _marks(row) for row in margins if row[0].size <= large}
    seen = Counter(mark for marks in rows.values() for mark in marks)
    enough = 2 if len(pages) < 7 else 3
    dropped = {
        line
        for row, marks in rows.items()
        if any(seen[mark] >= enough for mark in marks)
        or (len(row) == 1 and _FOLIO.fullmatch(row[0].text))
        for line in row
    }
    return {n: [line for line in lines if line not in dropped] for n, lines in pages.items()}


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise QGError("it is locked with a password; save a copy without one") from None
        raise


def read(file: DocumentFile) -> list[Block]:
    data, pages, most_characters = (
        file.data,
        file.pages,
        min(MAX_CHARACTERS, file.most_unpacked // 10),
    )
    read, pictured = {}, set()
    with _PDFIUM, _open(data) as pdf:
        chosen = pages.among(len(pdf))
        if len(chosen) > MAX_PAGES:
            raise QGError(f"it has more than the limit of {MAX_PAGES:,} pages; choose some")
        near = {n + step for n in chosen for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
        for number in sorted(n for n in near if 1 <= n <= len(pdf)):
            page = pdf[number - 1]
            read[number] = page_lines(page, number)
            characters = sum(len(line.text) for line in read[number])
            if characters < _STRAY_CHARACTERS and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                pictured.add(number)
            page.close()
            if (most_characters := most_characters - characters) < 0:
                raise QGError("it unpacks to more text than the limit; choose some pages")
    scans = sorted(pictured.intersection(chosen))
    if len(scans) == len(chosen) or not any(read[number] for number in chosen):
        raise QGError("it has no text, only pictures, as a scan does; run OCR on it first")
    file.notes += [
        f"no text was read from {len(scans)} of {len(chosen)} pages, which hold only a scan or a "
        f"picture; the first is page {first}"
        for first in scans[:1]
    ]
    read = _without_margins(read)
    return paragraphs([line for number in chosen for line in read[number]])
