"""Documents as people have them. Each library is imported when its format turns up."""

from pathlib import PurePath

from ...errors import QGError, first_line
from ..files import decode
from ..records import Record
from .blocks import Block, Document
from .pages import Pages
from .plain import read_plain, with_headings

MAX_UNPACKED = 1_000_000_000
MAX_CHARACTERS = 50_000_000
# In characters; about the 1,024 pieces that a pretrained model takes.
MAX_CHUNK = 4000
MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm", ".xhtml")
_ARCHIVES, _PAGED = (".docx", ".pptx", ".epub"), (".pdf", ".pptx")
STRUCTURED = (*MARKDOWN, *_HTML, *_ARCHIVES, ".pdf")
# Some of these decode as text, and would give questions about their markup.
SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), ".docx"),
    **dict.fromkeys((".ppt", ".odp"), ".pptx"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), ".csv"),
    ".xml": ".html",
}


def suffix_of(name: str | PurePath) -> str:
    return PurePath(name).suffix.lower()


def _read_text(text: str, suffix: str) -> list[Block]:
    if len(text) > MAX_CHARACTERS:
        raise QGError(f"a document is limited to {MAX_CHARACTERS:,} characters; split it")
    if suffix not in (*MARKDOWN, *_HTML):
        return read_plain(text)
    from .markup import read_html, read_markdown

    return read_html(text) if suffix in _HTML else read_markdown(text)


def _read_archive(data: bytes, suffix: str, pages: Pages, most_unpacked: int) -> list[Block]:
    from . import archives

    archive = archives.open_archive(data, most_unpacked)
    if suffix == ".pptx":
        return archives.read_pptx(archive, pages)
    return archives.read_docx(archive) if suffix == ".docx" else archives.read_epub(archive)


def check_pages(name: str, suffix: str, pages: Pages) -> None:
    if pages.ranges and suffix not in _PAGED:
        raise QGError(f"{name}: only {' and '.join(_PAGED)} files have pages to choose from")


def read_document(
    data: bytes, name: str, pages: Pages, most_unpacked: int = MAX_UNPACKED
) -> Document:
    """`name` gives the format, and is never opened. One with no known ending is plain text."""
    suffix = ".pdf" if data.startswith(b"%PDF-") else suffix_of(name)
    if suffix in SAVE_AS:
        raise QGError(f"{name}: {suffix} files cannot be read; save it as {SAVE_AS[suffix]}")
    check_pages(name, suffix, pages)
    text = None if suffix in (*_ARCHIVES, ".pdf") else decode(data, name)
    notes: list[str] = []
    try:
        if text is not None:
            blocks = _read_text(text, suffix)
        elif suffix == ".pdf":
            from .pdf import read_pdf

            blocks, notes = read_pdf(data, pages, min(MAX_CHARACTERS, most_unpacked // 10))
        else:
            blocks = _read_archive(data, suffix, pages, most_unpacked)
    except QGError as error:
        raise QGError(f"{name}: {error}") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # A damaged file can fail anywhere in its library, with anything.
        raise QGError(f"{name}: damaged, or not a {suffix} file ({first_line(error)})") from error
    return Document(name, with_headings(blocks), name, notes=tuple(notes))


def from_text(record: Record) -> Document:
    blocks = with_headings(_read_text(record.context, ""))
    return Document(record.place, blocks, record.source, record.id)


def from_chunk(record: Record, stays_whole: bool = False) -> Document:
    """A record that the user has cut to size stays whole, if a model can take it."""
    is_chunk = stays_whole or len(record.context) <= MAX_CHUNK
    blocks = [Block(record.context)] if is_chunk else from_text(record).blocks
    heading = [Block(record.title, is_heading=True)] * bool(record.title.strip())
    return Document(
        record.place, heading + blocks, record.source, record.id, is_chunk, title=record.title
    )
