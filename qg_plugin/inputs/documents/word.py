"""Word documents."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from ...records import Block
from .archives import MEDIA, open_archive
from .blocks import FORMULA, ends_sentence, is_code_font
from .file import DocumentFile
from .html import read_html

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


def _with_formulas_marked(archive: ZipFile) -> BytesIO:
    """mammoth drops them without a trace, which would leave holes in sentences."""
    with ZipFile(copy := BytesIO(), "w") as marked:
        for name in archive.namelist():
            content = b"" if name.lower().endswith(MEDIA) else archive.read(name)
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
        is_code = is_code_font(run.font for run in runs) and not is_prose
        return paragraph.copy(style_name="Code") if is_code else paragraph

    converted = mammoth.convert_to_html(
        _with_formulas_marked(archive),
        style_map=_WORD_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [],
        transform_document=transforms.paragraph(mark_code),
    )
    return read_html(converted.value)


def read(file: DocumentFile) -> list[Block]:
    archive = open_archive(file.data, file.most_unpacked)
    return read_docx(archive)
