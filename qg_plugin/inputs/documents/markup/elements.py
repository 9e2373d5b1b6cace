"""What the markup readers share, most of it for writing other formats as HTML."""

from html import escape
from typing import TypeVar

from ....records import Omission

OMISSION_ATTRIBUTE = "data-qg-omission"
INCLUDED = "it includes other files, which are not read through it"


T = TypeVar("T")


def by_name(names: dict[T, str]) -> dict[str, T]:
    """Invert a table that lists the names for each value, with spaces between them."""
    return {name: value for value, listed in names.items() for name in listed.split()}


def open_omitted(reason: Omission, tag: str = "div") -> str:
    """Return the start tag of an element whose text is set aside."""
    return f'<{tag} {OMISSION_ATTRIBUTE}="{reason.name}">'


def omitted(reason: Omission, text: str, tag: str = "div") -> str:
    """Write text that is set aside, on one line."""
    return f"{open_omitted(reason, tag)}{escape(' '.join(text.split()))}</{tag}>"


def label(html: str) -> str:
    """Write the title of a note or a tab."""
    return f'<span class="admonition-title">{html}</span>'


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def note_once(notes: list[str], message: str) -> None:
    if message not in notes:
        notes.append(message)
