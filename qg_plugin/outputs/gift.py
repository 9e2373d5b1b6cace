"""GIFT, for Moodle's question bank."""

import re
from collections.abc import Iterable
from typing import TextIO

from ..kinds import KINDS
from ..languages import ENGLISH
from ..records import Question
from ..text.spans import one_line
from .items import asked, evidence

_GIFT_CONTROL = re.compile(r"[\\~=#{}:]")


def _gift(text: str | None) -> str:
    return _GIFT_CONTROL.sub(r"\\\g<0>", one_line(text))


def _gift_answer(text: str | None) -> str:
    """Escape an answer. At its start, "%50%" would be a weight and "[html]" a format."""
    escaped = _gift(text)
    return "[plain]" * escaped.startswith(("%", "[")) + escaped


def _is_essay(question: Question) -> bool:
    return question.kind in KINDS and KINDS[question.kind].is_marked_by_hand


def _gift_answers(question: Question) -> list[str]:
    answer = one_line(question.answer)
    if question.kind == "truefalse" and answer in ("True", "False"):
        return [answer.upper()]
    if question.choices:
        return ["~="[one_line(one) == answer] + _gift_answer(one) for one in question.choices]
    if not answer or _is_essay(question):
        return []  # An essay question, which the teacher marks.
    article = ENGLISH.article.match(answer)
    typed = dict.fromkeys([answer, answer[article.end() :] if article else answer])
    # Here "*" matches anything. "->" has no escape, and would make it a matching question.
    return ["=" + _gift_answer(one.replace("*", r"\*")).replace("->", "-*>") for one in typed]


def write_gift(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for number, one in asked(questions):
        model_answer = f"{one.answer} " if one.answer and _is_essay(one) else ""
        feedback = f"####[plain]{_gift(model_answer + evidence(one))}"
        body = "".join(f"\t{line}\n" for line in [*_gift_answers(one), feedback])
        output.write(f"// {one_line(one.source)}\n" * bool(one.source))
        output.write(f"::Question {number}::[plain]{_gift(one.question)} {{\n{body}}}\n\n")
