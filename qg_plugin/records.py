"""What the readers give and the writers take."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

from .text.sentences import Span, sentences_around
from .text.spans import locate

BLANK = "_____"
"""Stands for the answer in a fill-in-the-blank question."""
NO_ID = ""
"""The id of a question that has yet to get its running number."""


class Omission(Enum):
    """Why a part of a document is not asked about. `qg read` prints the value."""

    FURNITURE = "page furniture"
    """Menus, banners, running heads, page numbers and the like."""
    FRONT_MATTER = "front matter or small print"
    """Authors, addresses, licences, acknowledgements and metadata."""
    CONTENTS = "contents or index"
    REFERENCE = "reference list"
    FOOTNOTE = "footnote"
    CODE = "code"
    HIDDEN = "hidden"
    DELETED = "deleted or struck out"
    FORMULA = "has a formula or object that is not text"
    FIGURE = "labels of a figure"
    GARBLED = "garbled"
    CUT = "cut by the choice of pages"
    LANGUAGE = "not English"
    QUESTION = "question"
    SPEECH = "speech"
    LEAD_IN = "opens a list"
    FRAGMENT = "fragment"
    REPEAT = "repeat"


class Block(NamedTuple):
    """A heading, a paragraph, a list item or a table's row."""

    text: str
    is_heading: bool = False
    pages: tuple[tuple[int, str], ...] = ()
    """Each page's offset in the text, and its name, such as "slide 3"."""
    is_item: bool = False
    """Whether it is part of a list or table, and so not a heading, however short it is."""
    terms: tuple[str, ...] = ()
    """The slices of the text that the document marks as important: bold and defined terms."""
    left_out: Omission | None = None
    """Why the reader sets this block aside, if it does."""
    header_row: str = ""
    """The column headers of a row in plain text, which stays as it was typed."""

    def page_at(self, offset: int) -> str | None:
        return next((name for start, name in reversed(self.pages) if start <= offset), None)


@dataclass(frozen=True)
class Document:
    """A text from which several questions are chosen."""

    place: str
    """Names the document in messages."""
    blocks: list[Block]
    source: str | None = None
    id: str | int | None = None
    is_chunk: bool = False
    """Whether its one passage is a record as the user cut it, which stays whole."""
    notes: tuple[str, ...] = ()
    """Messages about what could not be read."""
    title: str = ""
    given: "Record | None" = None
    """The record that it was made from, if that has an answer to ask for."""

    @property
    def body(self) -> list[Block]:
        """The blocks that the reader did not set aside."""
        return [block for block in self.blocks if not block.left_out]


class Skipped(NamedTuple):
    """Stands for a record or a file that is passed over."""

    reason: str
    is_file: bool = False
    holds_place: bool = False
    """Whether it was to get exactly one question, so that the rest must not move up."""


@dataclass(frozen=True)
class Question:
    """One generated question. The answer and score are None where the model gives none."""

    id: str | int
    source: str | None
    question: str
    answer: str | None
    answer_start: int | None
    context: str
    score: float | None
    choices: tuple[str, ...] | None = None
    """For multiple choice; one of them is the answer."""
    title: str = ""
    """The title of its record in a corpus. Only BEIR's format has a place for it."""
    uid: str = ""
    """A lasting id. It is made from the question as first written, and survives edits."""

    def __post_init__(self) -> None:
        if self.choices is not None:  # Saved records have lists.
            object.__setattr__(self, "choices", tuple(self.choices))
        if not self.uid:
            object.__setattr__(self, "uid", self.digest())

    def digest(self) -> str:
        """Return an id for the question as it now stands, whatever the order of its choices."""
        parts = self.source, self.context, self.question, self.answer, *sorted(self.choices or ())
        text = "\0".join(part or "" for part in parts)
        return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

    def numbered(self, number: int) -> "Question":
        return replace(self, id=number) if self.id == NO_ID else self

    def as_json(self) -> dict[str, Any]:
        fields = vars(self).copy()
        del fields["title"]
        fields["choices"] = list(self.choices or ())
        return {name: value for name, value in fields.items() if name != "choices" or value}


@dataclass(frozen=True)
class Record:
    """A context from a user's file, with its question and answer where it has them."""

    place: str
    """The file and the line or question, for messages."""
    context: str
    question: str = ""
    answer: str = ""
    answer_start: int | None = None
    sentence: str = ""
    """The part of the context to ask about, where the answer is not to decide that."""
    id: str | int | None = None
    answerable: bool = True
    source: str | None = None
    title: str = ""

    @cached_property
    def answer_span(self) -> Span | None:
        """Without an offset, the answer is looked for in the given sentence first."""
        if self.answer_start is None and (sentence := locate(self.sentence, self.context, None)):
            start, end = sentence
            if inside := locate(self.answer, self.context[start:end], None):
                return start + inside[0], start + inside[1]
        return locate(self.answer, self.context, self.answer_start)

    @cached_property
    def given_sentence_span(self) -> Span | None:
        near = self.answer_span[0] if self.answer_span else None
        return locate(self.sentence, self.context, near)

    def sentence_span(self) -> Span:
        """The given sentence, else the sentences that hold the answer, else the whole context."""
        if self.given_sentence_span:
            return self.given_sentence_span
        if self.answer_span:
            return sentences_around(self.context, self.answer_span)
        return 0, len(self.context.rstrip())

    def mismatch(self) -> str | None:
        """What the record points at that its context does not hold."""
        if self.answer.strip() and not self.answer_span:
            return "the answer is not in the context"
        if self.sentence.strip() and not self.given_sentence_span:
            return "the sentence is not in the context"
        return None
