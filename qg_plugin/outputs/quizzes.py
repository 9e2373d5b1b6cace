"""Formats for people: readable text, a page to print, and Moodle's GIFT."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import TextIO

from ..errors import QGError
from ..records import BLANK, Question
from ..text.sentences import sentences_around

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_GIFT_CONTROL = re.compile(r"[\\~=#{}:]")


def one_line(text: str | None) -> str:
    """Without the codes that would drive a terminal, too."""
    return " ".join(_CONTROL.sub(" ", text or "").split())


def asked(questions: Iterable[Question]) -> Iterator[tuple[int, Question]]:
    """Numbered, and without the empty ones of blank lines."""
    for number, one in enumerate((one for one in questions if one.question.strip()), 1):
        choices = list(map(one_line, one.choices or ()))
        if choices and (not all(choices) or choices.count(one_line(one.answer)) != 1):
            raise QGError(f"question {number}: a choice is empty, or not just one is the answer")
        yield number, one


def lettered(question: Question) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, map(one_line, question.choices or ()), strict=False))


def key(question: Question) -> str:
    """The answer, with its letter if it has one."""
    answer = one_line(question.answer)
    return next(
        (f"{letter}. {text}" for letter, text in lettered(question) if text == answer), answer
    )


def evidence(question: Question) -> str:
    """The sentence that has the answer."""
    start, answer = question.answer_start, question.answer or ""
    if start is None or not answer.strip() or not question.context.startswith(answer, start):
        return one_line(question.context)
    first, last = sentences_around(question.context, (start, start + len(answer)))
    return one_line(question.context[first:last])


def write_questions_only(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for question in questions:
        output.write(one_line(question.question) + "\n")


def write_text(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    """A question with no answer is one bare line."""
    for number, one in enumerate(questions, 1):
        if one.answer is None:
            output.write(one_line(one.question) + "\n")
            continue
        lines = [f"{letter}. {text}" for letter, text in lettered(one)] + [f"Answer: {key(one)}"]
        about = [one_line(one.source), "" if one.score is None else f"score {one.score:.2f}"]
        lines += [f"({'; '.join(filter(None, about))})"] * any(about)
        label = f"{number}. "
        output.write("\n" * (number > 1) + label + one_line(one.question) + "\n")
        output.writelines(f"{' ' * len(label)}{line}\n" for line in lines)


def write_html(questions: Iterable[Question], output: TextIO, title: str) -> None:
    from jinja2 import Environment, FileSystemLoader

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = templates.get_template("quiz.html").render(
        title=title,
        questions=[one for _, one in asked(questions)],
        blank=BLANK,
        lettered=lettered,
        key=key,
        evidence=evidence,
    )
    output.write(page + "\n")


def _gift(text: str | None) -> str:
    return _GIFT_CONTROL.sub(r"\\\g<0>", one_line(text))


def _gift_answer(text: str | None) -> str:
    """At its start, "%50%" would be a weight and "[html]" a format."""
    escaped = _gift(text)
    return "[plain]" * escaped.startswith(("%", "[")) + escaped


def _gift_answers(question: Question) -> list[str]:
    answer = one_line(question.answer)
    if question.choices:
        return ["~="[one_line(one) == answer] + _gift_answer(one) for one in question.choices]
    if not answer:
        return []  # An essay question, which the teacher marks.
    typed = dict.fromkeys([answer, re.sub(r"(?i)^(?:an?|the) ", "", answer)])
    # Here "*" matches anything. "->" has no escape, and would make it a matching question.
    return ["=" + _gift_answer(one.replace("*", r"\*")).replace("->", "-*>") for one in typed]


def write_gift(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for number, one in asked(questions):
        feedback = f"####[plain]{_gift(evidence(one))}"
        body = "".join(f"\t{line}\n" for line in [*_gift_answers(one), feedback])
        output.write(f"// {one_line(one.source)}\n" * bool(one.source))
        output.write(f"::Question {number}::[plain]{_gift(one.question)} {{\n{body}}}\n\n")
