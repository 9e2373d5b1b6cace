"""Where each word of a generated question came from."""

from enum import Enum
from typing import NamedTuple


class Origin(Enum):
    GENERATED = "generated"
    COPIED = "copied"
    PLACEHOLDER = "placeholder"
    COPIED_PLACEHOLDER = "copied placeholder"


class Word(NamedTuple):
    """One word of a generated question."""

    text: str
    origin: Origin
