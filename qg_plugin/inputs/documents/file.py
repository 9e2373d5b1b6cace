"""What each format's reader is given."""

from dataclasses import dataclass, field

from ...errors import QGError
from ...files.text import decode
from .pages import Pages

MAX_UNPACKED = 1_000_000_000
MAX_CHARACTERS = 50_000_000


def check_length(text: str) -> str:
    """Return the text, unless it is over the limit for one document."""
    if len(text) > MAX_CHARACTERS:
        raise QGError(f"a document is limited to {MAX_CHARACTERS:,} characters; split it")
    return text


@dataclass
class DocumentFile:
    """A file's bytes, and how to read them. A reader opens no other file and no address."""

    data: bytes
    pages: Pages = field(default_factory=Pages)
    most_unpacked: int = MAX_UNPACKED
    """The most bytes that an archive may unpack to."""
    notes: list[str] = field(default_factory=list)
    """The reader adds a message here for anything that it could not read."""
    name: str = "the text"
    """Names the file in messages."""

    def text(self) -> str:
        """Decode the bytes."""
        return check_length(decode(self.data, self.name))
