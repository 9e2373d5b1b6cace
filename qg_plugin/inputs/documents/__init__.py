"""Reads documents into blocks. Each format's library is imported when its format turns up."""

from importlib import import_module
from pathlib import PurePath

from ...errors import QGError, first_line
from ...records import Block, Document, Record
from .file import MAX_UNPACKED, DocumentFile, check_length
from .matter import mark_matter
from .pages import Pages
from .plain import read_plain, with_headings

# So many characters are about the 1,024 pieces that a pretrained model takes.
MAX_WHOLE_RECORD = 4000
READERS = {
    ".txt": "plain",
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".md": "markup.markdown",
    ".markdown": "markup.markdown",
    ".mdx": "markup.mdx",
    ".ipynb": "markup.notebook",
    ".rst": "markup.rst",
    ".tex": "markup.latex",
    ".html": "markup.html",
    ".htm": "markup.html",
    ".xhtml": "markup.html",
    ".epub": "markup.epub",
    ".pdf": "pdf",
    ".docx": "office.word",
    ".pptx": "office.powerpoint",
    ".ppsx": "office.powerpoint",
    ".odt": "office.opendocument",
    ".odp": "office.opendocument",
    ".rtf": "office.rtf",
}
"""The module for each file ending. Its `read` takes a `DocumentFile` and returns blocks."""
PAGED = (".pdf", ".pptx", ".ppsx", ".odp")
# Some of these decode as text, and would give questions about their markup.
SAVE_AS = {
    **dict.fromkeys((".doc", ".pages"), ".docx"),
    **dict.fromkeys((".ppt", ".pps"), ".pptx"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), ".csv"),
    ".xml": ".html",
}
HAVE_LINES = ".txt .md .markdown .mdx .rst .tex .srt .vtt".split()
"""The formats that `--lines` can take as plain text."""


def suffix_of(name: str | PurePath) -> str:
    return PurePath(name).suffix.lower()


def check_pages(name: str, suffix: str, pages: Pages) -> None:
    if pages.ranges and suffix not in PAGED:
        raise QGError(f"{name}: only {', '.join(PAGED)} files have pages to choose from")


def read_document(
    data: bytes, name: str, pages: Pages, most_unpacked: int = MAX_UNPACKED
) -> Document:
    """Read a file whose name gives its format. One with no known ending is plain text."""
    suffix = ".pdf" if data.startswith(b"%PDF-") else suffix_of(name)
    if suffix in SAVE_AS:
        raise QGError(f"{name}: {suffix} files cannot be read; save it as {SAVE_AS[suffix]}")
    check_pages(name, suffix, pages)
    file = DocumentFile(data, pages, most_unpacked, name=name)
    try:
        blocks = import_module(f".{READERS.get(suffix, 'plain')}", __name__).read(file)
    except QGError as error:
        raise QGError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # A damaged file can fail anywhere in its library, with anything.
        raise QGError(f"{name}: damaged, or not a {suffix} file ({first_line(error)})") from error
    return Document(name, mark_matter(with_headings(blocks)), name, notes=tuple(file.notes))


def from_text(record: Record) -> Document:
    blocks = mark_matter(with_headings(read_plain(check_length(record.context))))
    return Document(record.place, blocks, record.source, record.id)


def from_record(record: Record, stays_whole: bool = False) -> Document:
    """A record that the user has cut to size stays whole, if a model can take it."""
    is_whole_record = stays_whole or len(record.context) <= MAX_WHOLE_RECORD
    blocks = [Block(record.context)] if is_whole_record else from_text(record).blocks
    heading = [Block(record.title, is_heading=True)] * bool(record.title.strip())
    return Document(
        record.place,
        heading + blocks,
        record.source,
        record.id,
        is_whole_record,
        title=record.title,
        given=record if record.answer.strip() else None,
    )
