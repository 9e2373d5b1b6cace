"""What a pretrained model reads and writes for each of its three jobs.

An adapter is trained on exactly these strings, so a change here is a new model format.
"""

import re

from .reading import Passage
from .sentences import Span

# In characters. A question's subject is more often named before its sentence than after it.
_BEFORE, _AFTER = 500, 200
MAX_SENTENCE, MAX_ANSWER = 1500, 300
_QUESTION_WORD = re.compile(
    r"\b(?:how (?:many|much|long|old|far|big|large|tall|high|often)|how|why|who[ms]?e?|when|where"
    r"|what|which)\b"
)
_SAME_KIND = {"whom": "who", "whose": "who", "which": "what"}
KINDS = ("what", "who", "when", "where", "how many", "how", "why", "other")


def question_kind(question: str) -> str:
    """By its first question word."""
    if not (found := _QUESTION_WORD.search(question.lower())):
        return "other"
    kind = "how many" if " " in found[0] else _SAME_KIND.get(found[0], found[0])
    return kind if kind in KINDS else "other"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def asked_span(passage: Passage, answer: Span | None) -> Span:
    """The sentence, widened to hold the answer, and cut around it if it is too long."""
    first, last = answer or (passage.start, passage.start)
    start, end = min(passage.start, first), max(passage.end, last)
    if end - start > MAX_SENTENCE:
        start = max(start, first - MAX_SENTENCE // 2)
    return start, min(end, start + MAX_SENTENCE)


def seen_span(passage: Passage, answer: Span | None) -> Span:
    """All of the paragraph that `question_prompt` shows, in whole words."""
    text, (start, end) = passage.paragraph, asked_span(passage, answer)
    first, last = max(0, start - _BEFORE), min(len(text), end + _AFTER)
    while 0 < first < start and not text[first - 1].isspace():
        first += 1
    while end < last < len(text) and not text[last].isspace():
        last -= 1
    return first, last


def question_prompt(passage: Passage, answer: Span | None) -> str:
    """`answer` is a span of the paragraph."""
    text = passage.paragraph
    (start, end), (first, last) = asked_span(passage, answer), seen_span(passage, answer)
    task, sentence = "Write a question about the marked sentence", text[start:end]
    if answer:
        opens, closes = answer[0], min(answer[1], end)
        task = f'Write a question whose answer is "{text[opens:closes][:MAX_ANSWER]}"'
        sentence = f"{text[start:opens]} ** {text[opens:closes]} ** {text[closes:end]}"
    return _one_line(f"{task}: {text[first:start]} [[ {sentence} ]] {text[end:last]}")


def answer_prompt(passage: Passage) -> str:
    return _one_line(f"Pick an answer to ask for: {passage.sentence[:MAX_SENTENCE]}")


def answer_target(kind: str, answer: str) -> str:
    """The kind of question comes first, so that search can be told which kind to find."""
    return _one_line(f"{kind}: {answer[:MAX_ANSWER]}")


def read_answer_target(written: str) -> tuple[str, str]:
    kind, _, answer = written.partition(":")
    return kind.strip(), answer.strip()
