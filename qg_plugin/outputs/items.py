"""The parts of a quiz item, as every format for people shows them."""

from collections.abc import Iterable, Iterator
from string import ascii_uppercase

from ..errors import QGError
from ..records import Question
from ..text.sentences import sentences_around
from ..text.spans import one_line


def asked(questions: Iterable[Question]) -> Iterator[tuple[int, Question]]:
    """Yield the questions with their numbers, without the empty ones of blank lines."""
    for number, one in enumerate((one for one in questions if one.question.strip()), 1):
        choices = list(map(one_line, one.choices or ()))
        if choices and (not all(choices) or choices.count(one_line(one.answer)) != 1):
            raise QGError(f"question {number}: a choice is empty, or not just one is the answer")
        yield number, one


def lettered(question: Question) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, map(one_line, question.choices or ()), strict=False))


def key(question: Question) -> str:
    """Return the answer, with its letter if it has one."""
    answer = one_line(question.answer)
    return next(
        (f"{letter}. {text}" for letter, text in lettered(question) if text == answer), answer
    )


def evidence(question: Question) -> str:
    """Return the sentence that has the answer, which the user may have edited."""
    start, answer = question.answer_start, question.answer or ""
    if start is None or not answer.strip() or not question.context.startswith(answer, start):
        cited = " ".join(one.text for one in question.evidence) if answer.strip() else ""
        return one_line(cited or question.context)
    first, last = sentences_around(question.context, (start, start + len(answer)))
    return one_line(question.context[first:last])
