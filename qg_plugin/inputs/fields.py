"""A user's JSON object or table row, checked and made a `Record`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import isnan
from typing import Any

from ..errors import QGError
from ..records import Record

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


def corpus_record(place: str, fields: object) -> Record:
    """It also takes the names that retrieval tools use."""
    values = _by_name(place, fields, ("context",))
    if "context" in values:  # Its title is then a SQuAD article's, and heads no one passage.
        if type(values.get("_id")) in (str, int):  # MongoDB's is an object.
            values.setdefault("id", values["_id"])
        return parse_record(place, values, ())
    for name, others in _OTHER_NAMES.items():
        for other in filter(values.__contains__, others):
            values[name] = values[other] if values.get(name) is None else values[name]
    record, title = parse_record(place, values, ("context",)), values.get("title")
    return replace(record, title=title) if isinstance(title, str) and is_text(title) else record


def text_record(place: str, text: str) -> Record:
    return parse_record(place, {"context": text}, ())


def parse_record(place: str, fields: object, required: tuple[str, ...]) -> Record:
    """Checks one JSON object or table row. Field names may be in any letter case."""
    values = _by_name(place, fields, required)
    for name in required:
        if name not in values:
            raise QGError(f'{place}: no "{name}" field')
    if "answer" not in values:
        listed = values.get("answers") or values.get("plausible_answers")
        values["answer"], values["answer_start"] = _first_answer(place, listed)
    return Record(
        place,
        context=_text(place, values, "context"),
        question=_text(place, values, "question"),
        answer=_text(place, values, "answer"),
        answer_start=_offset(place, values.get("answer_start")),
        sentence=_text(place, values, "sentence"),
        id=values["id"] if type(values.get("id")) is int else _text(place, values, "id") or None,
        answerable=not _is_unanswerable(values),
    )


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
