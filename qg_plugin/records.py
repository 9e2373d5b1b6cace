"""The data that passes between the parts, from a document's blocks to finished questions."""

from collections.abc import Callable, Sequence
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
    is_whole_record: bool = False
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


@dataclass(frozen=True)
class Record:
    """A context from a user's file, with its question and answer where it has them."""

    place: str
    """Names the file and the line or question in messages."""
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
        """Where the answer stands. Without an offset, the given sentence is searched first."""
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
        """Return the given sentence, else those that hold the answer, else the whole context."""
        if self.given_sentence_span:
            return self.given_sentence_span
        if self.answer_span:
            return sentences_around(self.context, self.answer_span)
        return 0, len(self.context.rstrip())

    def mismatch(self) -> str | None:
        """Say what the record points at that its context does not hold, if anything."""
        if self.answer.strip() and not self.answer_span:
            return "the answer is not in the context"
        if self.sentence.strip() and not self.given_sentence_span:
            return "the sentence is not in the context"
        return None


class Skipped(NamedTuple):
    """Stands for a record or a file that could not be read."""

    reason: str
    is_file: bool = False
    holds_place: bool = False
    """Whether it was to get exactly one question, so that the rest must not move up."""


class Passage(NamedTuple):
    """A sentence to ask about, as a span of its paragraph."""

    paragraph: str
    start: int
    end: int

    @property
    def sentence(self) -> str:
        return self.paragraph[self.start : self.end]


class Statement(NamedTuple):
    """A passage, with its place in its document."""

    passage: Passage
    """Its paragraph is the block's text, after a lead if it has one."""
    block: Block
    heading: str
    left_out: Omission | None = None

    @property
    def lead(self) -> str:
        """What a short block stands under. The models read it, but it is no part of a context."""
        return self.passage.paragraph[: len(self.passage.paragraph) - len(self.block.text)]

    def source(self, name: str, offset: int) -> str:
        """Name the file, the page of this offset in the paragraph, and the heading."""
        page = self.block.page_at(offset - len(self.lead))
        return ", ".join(filter(None, (name, page, self.heading)))


class Request(NamedTuple):
    """Asks a backend about one statement."""

    place: str
    """Names the document in messages."""
    statement: Statement
    answer: Span | None = None
    """The span of the paragraph to ask for, if one is given."""
    is_required: bool = False
    """Whether it gets exactly one question, however that fares in the checks."""
    neighbours: Sequence[Statement] = ()
    """All of the document's statements, among which this one is at `position`."""
    position: int = 0
    seed: int = 0
    kind: str = "short"
    variant: int = 0
    """Which form of its kind it is to be, such as true or false."""
    term: str = ""
    """The key term that the statement introduces, if it has one."""
    level: str | None = None
    title: str = ""
    """What the whole document is about."""
    is_taken: Callable[[str], bool] = lambda _: False
    """Tells whether a term is already the key of one of the document's items."""

    @property
    def passage(self) -> Passage:
        return self.statement.passage


class Item(NamedTuple):
    """A question as a backend wrote it, before it is finished. Its spans are of the paragraph."""

    passage: Passage
    question: str
    answer: Span | None = None
    merit: float = 0.0
    """Ranks it among the same backend's items."""
    context: Span | None = None
    """What is shown with it. By default that is the passage's sentence."""
    score: float | None = None
    choices: tuple[str, ...] | None = None
    reworded_answer: str | None = None
    """An answer that is no slice of the paragraph."""
    flaw: str | None = None
    """Why it is not worth asking, if its backend or a check has found a reason."""

    @property
    def answer_text(self) -> str | None:
        return self.passage.paragraph[slice(*self.answer)] if self.answer else self.reworded_answer

    @property
    def context_span(self) -> Span:
        return self.context or self.passage[1:]


@dataclass(frozen=True)
class Evidence:
    """An exact slice of a passage that supports a question's answer."""

    source: str | None
    text: str


@dataclass(frozen=True)
class Question:
    """One finished question. The answer and score are None where the model gives none."""

    id: str | int
    source: str | None
    question: str
    answer: str | None
    answer_start: int | None
    """This is None if the answer is no slice of the context."""
    context: str
    score: float | None
    choices: tuple[str, ...] | None = None
    """The choices of a multiple-choice item, one of which is the answer."""
    title: str = ""
    """The title of its record in a corpus. Only BEIR's format has a place for it."""
    kind: str = ""
    evidence: tuple[Evidence, ...] = ()
    uid: str = ""
    """A lasting id. It is made from the question as first written, and survives edits."""

    def __post_init__(self) -> None:
        """Take a saved record's lists, and fill in the fields that format 1 lacks."""
        kind = "choice" if self.choices else "cloze" if BLANK in self.question else "short"
        evidence = (Evidence(**one) if isinstance(one, dict) else one for one in self.evidence)
        vars(self).update(
            choices=self.choices and tuple(self.choices),
            kind=self.kind or kind,
            evidence=tuple(evidence),
            uid=self.uid or self.digest(),
        )

    def digest(self) -> str:
        """Return an id for the question as it now stands, whatever the order of its choices."""
        parts = self.source, self.context, self.question, self.answer, *sorted(self.choices or ())
        text = "\0".join(part or "" for part in parts)
        return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

    def numbered(self, number: int) -> "Question":
        return replace(self, id=number) if self.id == NO_ID else self

    def as_json(self) -> dict[str, Any]:
        """Return the record as JSONL holds it. `Question(**record)` opens it again."""
        fields = vars(self) | {
            "choices": list(self.choices or ()),
            "evidence": [dict(vars(one)) for one in self.evidence],
        }
        unsaved = ("title",) if self.choices else ("title", "choices")
        return {name: value for name, value in fields.items() if name not in unsaved}
