"""Has a chat model mark answers and statements against their passage, one at a time.

Each check returns a margin in log-odds, which is positive if it is passed.
"""

from math import exp

from ..chat.conversation import Conversation

_RIGHT_FROM, _WRONG_BELOW = 2.0, -2.0


def answer_task(question: str, answer: str) -> str:
    """The answer comes last, so that an engine can cache all the rest for the next one."""
    return f"Reply Yes or No: is this answer correct?\nQuestion: {question}\nAnswer: {answer}"


def statement_task(statement: str) -> str:
    return f"Reply Yes or No: does the passage show that this statement is true?\n{statement}"


def _is_correct(chat: Conversation, question: str, answer: str) -> float:
    return chat.log_odds(answer_task(question, answer))


def right_answer(chat: Conversation, question: str, answer: str) -> float:
    return _is_correct(chat, question, answer) - _RIGHT_FROM


def wrong_answer(chat: Conversation, question: str, answer: str) -> float:
    return _WRONG_BELOW - _is_correct(chat, question, answer)


def _is_true(chat: Conversation, statement: str) -> float:
    return chat.log_odds(statement_task(statement))


def true_statement(chat: Conversation, statement: str) -> float:
    return _is_true(chat, statement) - _RIGHT_FROM


def false_statement(chat: Conversation, statement: str) -> float:
    return _WRONG_BELOW - _is_true(chat, statement)


def score_of(margin: float) -> float:
    """Map an item's smallest margin to a score from 0 to 1. An item that passes has 0.5 or more."""
    return round(1 / (1 + exp(min(50, -margin))), 4)
