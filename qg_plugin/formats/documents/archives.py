"""The formats that are ZIP archives: Word, PowerPoint and EPUB."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ...errors import QGError
from ..files import decode
from .blocks import FORMULA, MONOSPACED, SUPERSCRIPTS, Block, ends_sentence, tidy
from .markup import read_html
from .pages import Pages
from .plain import unwrapped

# Office keeps a file with a password in the container of its old formats.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MEDIA = tuple(".png .jpg .jpeg .gif .tif .tiff .bmp .emf .wmf .mp3 .mp4 .m4a .mov .wav".split())
# Parsed markup takes over ten times its own size.
_MARKUP_SHARE = 0.2
_WORD_FORMULA = re.compile(rb"<m:oMath[ >]")
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:fresh
p[style-name='Code'] => pre:fresh
p[style-name='HTML Preformatted'] => pre:fresh
p[style-name='Preformatted Text'] => pre:fresh
p[style-name='Bibliography'] => !
p[style-name^='toc'] => !
p[style-name^='Contents'] => !
p[style-name^='List'] => ul > li:fresh
"""


def open_archive(data: bytes, most_unpacked: int) -> ZipFile:
    """zipfile never unpacks more than an entry declares."""
    if data.startswith(_OLD_OFFICE):
        raise QGError("it is locked with a password, or in Office's old format; save a plain copy")
    archive = ZipFile(BytesIO(data))
    entries = archive.infolist()
    markup = [entry for entry in entries if not entry.filename.lower().endswith(_MEDIA)]
    for part, listed, limit in (
        ("it", entries, most_unpacked),
        ("its text", markup, most_unpacked * _MARKUP_SHARE),
    ):
        if sum(entry.file_size for entry in listed) > limit:
            raise QGError(f"{part} unpacks to more than the limit of {limit / 1e6:.0f} MB")
    return archive


def _is_code(fonts: Iterable[str | None]) -> bool:
    return {bool(MONOSPACED.search(font or "")) for font in fonts} == {True}


def _with_formulas_marked(archive: ZipFile) -> BytesIO:
    """mammoth drops them without a trace, which would leave holes in sentences."""
    with ZipFile(copy := BytesIO(), "w") as marked:
        for name in archive.namelist():
            content = b"" if name.lower().endswith(_MEDIA) else archive.read(name)
            marked.writestr(
                name, _WORD_FORMULA.sub(rf"<w:r><w:t>{FORMULA}</w:t></w:r>\g<0>".encode(), content)
            )
    return copy


def read_docx(archive: ZipFile) -> list[Block]:
    import mammoth
    from mammoth import documents, transforms

    def mark_code(paragraph: Any) -> Any:
        runs = transforms.get_descendants_of_type(paragraph, documents.Run)
        texts = transforms.get_descendants_of_type(paragraph, documents.Text)
        is_prose = ends_sentence("".join(text.value for text in texts).rstrip())
        is_code = _is_code(run.font for run in runs) and not is_prose
        return paragraph.copy(style_name="Code") if is_code else paragraph

    converted = mammoth.convert_to_html(
        _with_formulas_marked(archive),
        style_map=_WORD_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [],
        transform_document=transforms.paragraph(mark_code),
    )
    return read_html(converted.value)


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
            if not _is_code(run.font.name for run in paragraph.runs):
                texts = map(tidy, unwrapped(_slide_text(paragraph)))
                blocks += [
                    Block(text, False, page, not ends_sentence(text)) for text in texts if text
                ]
    return blocks


def read_epub(archive: ZipFile) -> list[Block]:
    def parsed(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    package_name = parsed("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package, folder = parsed(package_name), posixpath.dirname(package_name)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href"))))
        for item in package.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (names.get(entry.get("idref")) for entry in package.iterfind("{*}spine/{*}itemref"))
    chapters = list(dict.fromkeys(filter(None, spine)))
    if (encryption := "META-INF/encryption.xml") in archive.namelist():  # Often only of fonts.
        ciphers = parsed(encryption).iterfind(".//{*}CipherReference")
        if any(unquote(cipher.get("URI", "")) in chapters for cipher in ciphers):
            raise QGError("it is locked by DRM, so its text cannot be read")
    return [block for name in chapters for block in read_html(decode(archive.read(name), name))]
