"""Sorts questions by their question word."""

from ..languages import ENGLISH

QUESTION_TYPES = ("what", "who", "when", "where", "how many", "how", "why", "other")


def question_type(question: str) -> str:
    """Return one of `QUESTION_TYPES`, by the first question word."""
    found = ENGLISH.question_word.search(question.lower())
    return str(found.lastgroup).replace("_", " ") if found else "other"
