"""Defines the words of a generated question, and the origins that they can have."""

from enum import Enum
from typing import NamedTuple


class Origin(Enum):
    """How a word was written. A placeholder, such as PERSON_1, stands for a named entity."""

    GENERATED = "generated"
    COPIED = "copied"
    PLACEHOLDER = "placeholder"
    COPIED_PLACEHOLDER = "copied placeholder"


class Word(NamedTuple):
    """One word of a generated question."""

    text: str
    origin: Origin
