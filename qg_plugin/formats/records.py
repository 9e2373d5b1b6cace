"""What the readers give and the writers take."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

from ..errors import QGError
from ..text.sentences import Span, sentences_around
from ..text.spans import locate

BLANK = "_____"
"""Stands for the answer in a fill-in-the-blank question."""
NO_ID = ""
"""The id of a question that has yet to get its running number."""
_SURROGATE = re.compile("[\ud800-\udfff]")
# BEIR's names and Pyserini's.
_OTHER_NAMES = {"context": ("text", "contents"), "id": ("_id", "docid")}
FIELDS = frozenset(
    "context text contents id _id docid title sentence answer answer_start answers "
    "plausible_answers".split()
)
"""All that asking about a record can use."""


def is_text(text: str) -> bool:
    """Half a surrogate pair is not, and it stands for a byte that could not be decoded."""
    return text.isascii() or not _SURROGATE.search(text)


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

    def numbered(self, number: int) -> "Question":
        return replace(self, id=number) if self.id == NO_ID else self

    def as_json(self) -> dict[str, Any]:
        fields = vars(self).copy()
        return (
            fields | {"choices": list(self.choices)}
            if fields.pop("choices") and self.choices
            else fields
        )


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

    @classmethod
    def from_corpus(cls, place: str, fields: object) -> "Record":
        """It also takes the names that retrieval tools use."""
        values = _by_name(place, fields, ("context",))
        if "context" in values:  # Its title is then a SQuAD article's, and heads no one passage.
            return cls.from_fields(place, values, ())
        for name, others in _OTHER_NAMES.items():
            for other in filter(values.__contains__, others):
                values.setdefault(name, values[other])
        record, title = cls.from_fields(place, values, ("context",)), values.get("title")
        return replace(record, title=title) if isinstance(title, str) and is_text(title) else record

    @classmethod
    def from_text(cls, place: str, text: str) -> "Record":
        return cls.from_fields(place, {"context": text}, ())

    @classmethod
    def from_fields(cls, place: str, fields: object, required: tuple[str, ...]) -> "Record":
        """Checks one JSON object or table row. Field names may be in any letter case."""
        values = _by_name(place, fields, required)
        for name in required:
            if name not in values:
                raise QGError(f'{place}: no "{name}" field')
        if "answer" not in values:
            listed = values.get("answers") or values.get("plausible_answers")
            values["answer"], values["answer_start"] = _first_answer(place, listed)
        return cls(
            place,
            context=_text(place, values, "context"),
            question=_text(place, values, "question"),
            answer=_text(place, values, "answer"),
            answer_start=_offset(place, values.get("answer_start")),
            sentence=_text(place, values, "sentence"),
            id=values["id"]
            if type(values.get("id")) is int
            else _text(place, values, "id") or None,
            answerable=not _is_unanswerable(values),
        )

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


def _by_name(place: str, fields: object, required: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(fields, Mapping):
        raise QGError(f"{place}: expected an object with {' and '.join(required)}")
    return {
        # Data frames write an empty cell as NaN.
        name.strip().lower(): None if isinstance(value, float) and isnan(value) else value
        for name, value in fields.items()
    }


def _is_unanswerable(values: Mapping[str, Any]) -> bool:
    """Hugging Face's SQuAD 2.0 has no `is_impossible`, only empty lists of answers."""
    marked = str(values.get("is_impossible")).strip().lower() in ("true", "1", "yes")
    answers = values.get("answers")
    return marked or (isinstance(answers, Mapping) and not answers.get("text"))


def _first_answer(place: str, answers: Any) -> tuple[object, object]:
    """From a list of texts or of SQuAD's objects, or from Hugging Face's object of lists."""
    try:
        if isinstance(answers, Mapping):
            starts = answers.get("answer_start") or [None]
            return next(iter(answers["text"][:1]), None), starts[0]
        if isinstance(answers, list) and answers and isinstance(answers[0], str):
            return answers[0], None
        return (answers[0]["text"], answers[0].get("answer_start")) if answers else (None, None)
    except (KeyError, TypeError):
        raise QGError(f'{place}: "answers" must be a list of objects with a "text"') from None


def _text(place: str, values: Mapping[str, object], name: str) -> str:
    value = values.get(name)
    if value is None:
        return ""
    if type(value) not in (str, int, float):
        raise QGError(f'{place}: "{name}" must be text, not {type(value).__name__}')
    if not is_text(str(value)):
        raise QGError(f'{place}: "{name}" holds half of a Unicode surrogate pair, or bad UTF-8')
    return str(value)


def _offset(place: str, value: object) -> int | None:
    if value is None or not str(value).strip():
        return None
    # Data frames write whole numbers as 12.0 when the column has gaps.
    whole = re.fullmatch(r"(-?\d{1,12})(?:[.,]0+)?", str(value).strip())
    if not whole:
        raise QGError(f'{place}: "answer_start" must be a whole number, not {value!r}')
    return int(whole[1])
