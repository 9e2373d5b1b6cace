"""Reads a PDF with PDFium.

Words become lines, lines become paragraphs, and each paragraph gets a role. Each step looks only at
nearby pages and at a fixed sample of the document, so any choice of pages reads as in the whole.
"""

from collections import Counter
from itertools import groupby
from threading import Lock
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from ....errors import QGError
from ....records import Block, Omission
from ..file import MAX_CHARACTERS, DocumentFile
from ..matter import mark_matter
from ..plain import with_headings
from .flow import join_paragraphs
from .furniture import find_furniture
from .layout import Layout
from .lines import Line, Page, read_page
from .paragraphs import Paragraph, paragraphs
from .roles import mark_content, mark_places
from .selection import page_number, select
from .tables import with_tables
from .text import as_block, as_blocks
from .words import page_text

MAX_PAGES = 5000
_PDFIUM = Lock()  # It is not safe in two threads, even on two files.
# The layout is learned from this many pages, and this many are read around each chosen one.
_SAMPLE, _CONTEXT = 32, 8
# A scan may have a stamp or a page number as text.
_STRAY_CHARACTERS = 60


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise QGError("it is locked with a password; save a copy without one") from None
        raise


def _load(pdf: Any, numbers: set[int], most_characters: int) -> tuple[dict[int, Page], set[int]]:
    """Return the pages by number, and the numbers of those that hold only a picture."""
    pages, scans = {}, set()
    for number in sorted(numbers):
        pdf_page = pdf.get_page(number - 1)
        with page_text(pdf_page) as text:
            pages[number] = read_page(text, number)
        characters = sum(len(line.text) for line in pages[number].lines)
        if characters < _STRAY_CHARACTERS and any(pdf_page.get_objects([FPDF_PAGEOBJ_IMAGE])):
            scans.add(number)
        pdf_page.close()
        if (most_characters := most_characters - characters) < 0:
            raise QGError("it unpacks to more text than the limit; choose some pages")
    return pages, scans


def _page_paragraphs(page: Page, furniture: set[Line], layout: Layout) -> list[Paragraph]:
    body = page._replace(lines=[line for line in page.lines if line not in furniture])
    found = paragraphs(body, layout)
    mark_content(found, layout)
    found = with_tables(found, lambda cell: as_block(cell, layout).text)
    mark_places(found, body, layout)
    if lines := [line for line in page.lines if line in furniture]:
        found.append(Paragraph(lines, Omission.FURNITURE))
    asides = [Paragraph([Line(text, page.number, 0, 0, 0, 1)], why) for text, why in page.asides]
    return found + asides


def _blocks(pages: list[Page], layout: Layout) -> list[Block]:
    """Return the blocks of consecutive pages."""
    furniture = find_furniture(pages, layout)
    found = [one for page in pages for one in _page_paragraphs(page, furniture, layout)]
    joined = found if layout.is_slides else join_paragraphs(found)
    return [block for one in joined for block in as_blocks(one, layout) if block.text]


def _garbled_notes(blocks: list[Block]) -> list[str]:
    """Return a note if some of the text is gibberish, and raise an error if nearly all is."""
    pages = {page_number(block) for block in blocks if block.left_out is Omission.GARBLED}
    if not pages:
        return []
    lengths: Counter[Omission | None] = Counter()
    for block in blocks:
        lengths[block.left_out] += block.text.count(" ") + 1
    cause = "its fonts do not say which letters they draw"
    if lengths[Omission.GARBLED] > 4 * lengths[None]:
        raise QGError(f"its text comes out as gibberish, as {cause}; run OCR on it first")
    return [
        f"text on {len(pages)} of its pages comes out as gibberish and was left out; the first is "
        f"page {min(pages)}, and OCR may recover it"
    ]


def read(file: DocumentFile) -> list[Block]:
    with _PDFIUM, _open(file.data) as pdf:
        count = len(pdf)
        chosen = set(file.pages.among(count))
        if len(chosen) > MAX_PAGES:
            raise QGError(f"it has more than the limit of {MAX_PAGES:,} pages; choose some")
        sample = {1 + n * count // _SAMPLE for n in range(_SAMPLE)}
        around = {n + step for n in chosen for step in range(-_CONTEXT, _CONTEXT + 1)}
        near = sample if count <= _SAMPLE else {n for n in around if 1 <= n <= count}
        pages, scans = _load(pdf, near | sample, min(MAX_CHARACTERS, file.most_unpacked // 10))
    scans &= chosen
    if scans == chosen or not any(pages[number].lines for number in chosen):
        raise QGError("it has no text, only pictures, as a scan does; run OCR on it first")
    if scans:
        file.notes.append(
            f"no text was read from {len(scans)} of {len(chosen)} pages, which hold only a scan or "
            f"a picture; the first is page {min(scans)}"
        )
    layout = Layout([pages[number] for number in sorted(sample)])
    blocks: list[Block] = []
    for _, run in groupby(enumerate(sorted(near)), lambda pair: pair[1] - pair[0]):
        found = _blocks([pages[number] for _, number in run], layout)
        # The heading of a reference list may be on a page that is not chosen.
        blocks += (
            found if len(chosen) == count else select(mark_matter(with_headings(found)), chosen)
        )
    file.notes += _garbled_notes(blocks)
    return blocks
