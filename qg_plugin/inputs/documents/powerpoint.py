"""PowerPoint slides."""

from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from ...records import Block
from .archives import open_archive
from .blocks import SUPERSCRIPTS, ends_sentence, is_code_font, tidy
from .file import DocumentFile
from .pages import Pages
from .plain import unwrapped


def _frames(shapes: Any) -> Iterator[Any]:
    """The text frames of a slide, from the top down."""
    from pptx.enum.shapes import PP_PLACEHOLDER

    margins = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type in margins:
            continue
        if hasattr(shape, "shapes"):
            yield from _frames(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from (cell.text_frame for cell in shape.table.iter_cells())
        elif shape.has_text_frame:
            yield shape.text_frame


def _slide_text(paragraph: Any) -> str:
    for run in paragraph.runs:
        if int(run.font._element.get("baseline", "0").rstrip("%")) > 0:
            run.text = run.text.translate(SUPERSCRIPTS)
    return paragraph.text.replace("\v", "\n")


def read_pptx(archive: ZipFile, pages: Pages) -> list[Block]:
    from pptx import Presentation

    slides, blocks = Presentation(archive.fp).slides, []
    for number in pages.among(len(slides)):
        slide, page = slides[number - 1], ((0, f"slide {number}"),)
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        blocks.append(Block(tidy(getattr(title, "text", "")), True, page))
        frames = list(_frames(shape for shape in slide.shapes if shape != title))
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            frames.append(slide.notes_slide.notes_text_frame)
        for paragraph in (paragraph for frame in frames for paragraph in frame.paragraphs):
            if not is_code_font(run.font.name for run in paragraph.runs):
                texts = map(tidy, unwrapped(_slide_text(paragraph)))
                blocks += [
                    Block(text, False, page, not ends_sentence(text)) for text in texts if text
                ]
    return blocks


def read(file: DocumentFile) -> list[Block]:
    archive = open_archive(file.data, file.most_unpacked)
    return read_pptx(archive, file.pages)
