"""Defines what a pretrained model reads and writes.

It has three jobs: to ask about a sentence, to ask for a given answer, and to pick an answer. An
adapter is trained on exactly these strings, so a change here is a new model format.
"""

from ..records import Passage
from ..text.sentences import Span

# These count characters. A question's subject is more often named before its sentence than after
# it.
_BEFORE, _AFTER = 500, 200
MAX_SENTENCE, MAX_ANSWER = 1500, 300


def _spaced(text: str) -> str:
    return " ".join(text.split())


def asked_span(passage: Passage, answer: Span | None) -> Span:
    """Return the sentence, widened to hold the answer, and cut around it if it is too long."""
    first, last = answer or (passage.start, passage.start)
    start, end = min(passage.start, first), max(passage.end, last)
    if end - start > MAX_SENTENCE:
        start = max(start, first - MAX_SENTENCE // 2)
    return start, min(end, start + MAX_SENTENCE)


def seen_span(passage: Passage, answer: Span | None) -> Span:
    """Return all of the paragraph that `question_prompt` shows, in whole words."""
    text, (start, end) = passage.paragraph, asked_span(passage, answer)
    first, last = max(0, start - _BEFORE), min(len(text), end + _AFTER)
    while 0 < first < start and not text[first - 1].isspace():
        first += 1
    while end < last < len(text) and not text[last].isspace():
        last -= 1
    return first, last


def question_prompt(passage: Passage, answer: Span | None) -> str:
    """Ask for a question about the sentence, or for this span of the paragraph."""
    text = passage.paragraph
    (start, end), (first, last) = asked_span(passage, answer), seen_span(passage, answer)
    task, sentence = "Write a question about the marked sentence", text[start:end]
    if answer:
        opens, closes = answer[0], min(answer[1], end)
        task = f'Write a question whose answer is "{text[opens:closes][:MAX_ANSWER]}"'
        sentence = f"{text[start:opens]} ** {text[opens:closes]} ** {text[closes:end]}"
    return _spaced(f"{task}: {text[first:start]} [[ {sentence} ]] {text[end:last]}")


def answer_prompt(passage: Passage) -> str:
    """Ask for a span of the sentence that is worth a question."""
    return _spaced(f"Pick an answer to ask for: {passage.sentence[:MAX_SENTENCE]}")


def answer_target(question_type: str, answer: str) -> str:
    """Return the reply to `answer_prompt`. The type comes first, so that search can force it."""
    return _spaced(f"{question_type}: {answer[:MAX_ANSWER]}")


def read_answer_target(written: str) -> tuple[str, str]:
    """Split a reply to `answer_prompt` into its question type and its answer."""
    question_type, _, answer = written.partition(":")
    return question_type.strip(), answer.strip()
