"""Checks a user's JSON object or table row, and makes it a `Record`."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import isnan
from typing import Any

from ..errors import QGError, check_type
from ..files.tables import column_name
from ..records import Record

TEXT_FIELD_ADVICE = "name the text's field with --text-field"
# After our own name come those of BEIR, Pyserini, LangChain and lmqg.
_TEXT_FIELDS = ("context", "text", "contents", "page_content", "paragraph")
_OTHER_FIELDS = "id _id docid title sentence question answer answer_start answers "
_OTHER_FIELDS += "plausible_answers is_impossible"
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_text(text: str) -> bool:
    """Return False for half a surrogate pair, which stands for a byte that was not decoded."""
    return text.isascii() or not _SURROGATE.search(text)


@dataclass(frozen=True)
class Schema:
    """What a command needs of each record."""

    needs_text: bool = True
    needs_question: bool = False
    text_field: str | None = None
    """The user's name for the text's field, in place of the usual names."""

    def __post_init__(self) -> None:
        check_type("the text's field", self.text_field, str | None, "a name")

    @property
    def text_fields(self) -> tuple[str, ...]:
        return (column_name(self.text_field),) if self.text_field else _TEXT_FIELDS

    @property
    def headers(self) -> list[tuple[str, ...]]:
        """The sets of columns that will do for a table, best first."""
        question = ("question",) * self.needs_question
        return [(name, *question) for name in self.text_fields] if self.needs_text else [question]

    def uses(self, field: str) -> bool:
        return column_name(field) in (*self.text_fields, *_OTHER_FIELDS.split())

    def record(self, place: str, row: object, source: str | None = None) -> Record:
        """Check one row, whose field names may be in any letter case."""
        if not isinstance(row, Mapping):
            raise QGError(f"{place}: expected an object with {' and '.join(self.headers[0])}")
        values = {
            # Data frames write an empty cell as NaN.
            column_name(name): None if isinstance(value, float) and isnan(value) else value
            for name, value in row.items()
        }
        text_field = self._text_field(place, values)
        if self.needs_question and "question" not in values:
            raise QGError(f'{place}: no "question" field')
        answers = _parsed(values.get("answers") or values.get("plausible_answers"))
        if "answer" not in values:
            values["answer"], values["answer_start"] = _first_answer(place, answers)
        # Beside a context, a title is that of a SQuAD article, and heads no one passage.
        title = None if text_field == "context" else values.get("title")
        return Record(
            place,
            context=_text(place, values, text_field),
            question=_text(place, values, "question"),
            answer=_text(place, values, "answer"),
            answer_start=_offset(place, values.get("answer_start")),
            sentence=_text(place, values, "sentence"),
            id=_id(place, values, ("_id",) if text_field == "context" else ("_id", "docid")),
            answerable=not _is_unanswerable(values.get("is_impossible"), answers),
            source=source,
            title=title if isinstance(title, str) and is_text(title) else "",
        )

    def _text_field(self, place: str, values: Mapping[str, Any]) -> str:
        first, *_ = names = self.text_fields
        if first in values:
            return first
        # A "paragraph" may also be the number of one.
        present = [n for n in names if n in values and not str(values[n]).isdigit()]
        if self.needs_text and not present:
            fields = ", ".join(values)[:200]
            raise QGError(
                f'{place}: no "{first}" field; {TEXT_FIELD_ADVICE}' + f" ({fields})" * bool(fields)
            )
        return min(present, key=lambda name: values[name] is None, default=first)


def text_record(place: str, text: object, answer: object = None) -> Record:
    """Check a context that comes with no file around it."""
    return Schema().record(place, {"context": text, "answer": answer})


def _id(place: str, values: Mapping[str, Any], other_names: tuple[str, ...]) -> str | int | None:
    # MongoDB's _id is an object, which is not used.
    others = (name for name in other_names if type(values.get(name)) in (str, int))
    name = next(others, "id") if values.get("id") is None else "id"
    return values[name] if type(values.get(name)) is int else _text(place, values, name) or None


class _WithoutArrays(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        return node.args[0] if node.args else node


def _parsed(answers: Any) -> Any:
    """Read a table's cell of answers, which Python or NumPy printed. Nothing in it is run."""
    if isinstance(answers, str) and answers.lstrip().startswith(("[", "{")):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(_WithoutArrays().visit(ast.parse(answers.strip(), mode="eval")))
    return answers


def _is_unanswerable(is_impossible: object, answers: object) -> bool:
    """Hugging Face's SQuAD 2.0 has no `is_impossible`, only empty lists of answers."""
    marked = str(is_impossible).strip().lower() in ("true", "1", "yes")
    return marked or (isinstance(answers, Mapping) and not answers.get("text"))


def _first_answer(place: str, answers: Any) -> tuple[object, object]:
    """Take it from a list of texts or of SQuAD's objects, or from Hugging Face's lists."""
    try:
        if isinstance(answers, Mapping) and isinstance(answers["text"], str):
            answers = [answers]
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
    if type(value) not in (int, float) and not isinstance(value, str):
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
