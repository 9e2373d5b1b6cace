"""What the readers give and the writers take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from ..text.sentences import Span, sentences_around
from ..text.spans import locate

BLANK = "_____"
"""Stands for the answer in a fill-in-the-blank question."""
NO_ID = ""
"""The id of a question that has yet to get its running number."""


class Unread(NamedTuple):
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
    """Of its record in a corpus. Only BEIR's format has a place for it."""

    def numbered(self, number: int) -> "Question":
        return replace(self, id=number) if self.id == NO_ID else self

    def as_json(self) -> dict[str, Any]:
        fields = vars(self).copy()
        choices, _ = fields.pop("choices"), fields.pop("title")
        return fields | {"choices": list(choices)} if choices else fields


class Origin(Enum):
    GENERATED = "generated"
    COPIED = "copied"
    PLACEHOLDER = "placeholder"
    COPIED_PLACEHOLDER = "copied placeholder"


class Word(NamedTuple):
    """One word of a generated question."""

    text: str
    origin: Origin


class Run(NamedTuple):
    """One system's questions for a test set, line by line."""

    name: str
    sources: Sequence[str]
    references: Sequence[str]
    hypotheses: Sequence[str]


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
