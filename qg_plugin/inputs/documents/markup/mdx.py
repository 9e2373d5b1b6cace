"""MDX, which is Markdown with JavaScript's imports, components and expressions."""

from ....records import Block
from ..file import DocumentFile
from .markdown import markdown_html
from .parsing import read_html


def read(file: DocumentFile) -> list[Block]:
    return read_html(markdown_html(file.text(), file.notes, is_mdx=True))
