"""Cuts a plain-text document into the sentences that are worth asking about."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..text.keys import fold, is_function_word
from ..text.reading import Passage
from ..text.sentences import Span, sentence_spans

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_ITEM_MARKER = re.compile(r"(?:[-*•–·>]|\d{1,2}[.)])[^\S\r\n]+")
_HEADING_MARKER = re.compile(r"#{1,6}\s")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
_ENDS_AS_STATEMENT = re.compile(r"[.!…][\"'”’)\]]*(?:\[[^\[\]]*\])*$")
_ENDS_AS_QUESTION = re.compile(r"\?[\"'”’)\]]*$")
# Text is seldom wrapped narrower than this, so a shorter line was ended on purpose.
_NARROWEST_WRAP = 50
_LOWER_CASE_IN_TITLES = frozenset("a an and as at by for from in of on or the to with".split())
_MIN_WORDS = 4
_MIN_CONTENT_WORDS = 2


def _blocks(text: str) -> Iterator[Span]:
    """Runs of wrapped lines: a heading, a list item or a paragraph, without its marker."""
    lines = list(_LINE.finditer(text))
    if not lines:
        return
    start = lines[0].start()
    for line, following in pairwise(lines):
        first_word = following[0].split(maxsplit=1)[0]
        width = max(_NARROWEST_WRAP, len(following[0]))
        # Had the line been wrapped, the next word would not have fitted on it.
        ended = len(line[0]) + len(first_word) + 10 < width and not first_word[0].islower()
        marked = _ITEM_MARKER.match(following[0]) or _HEADING_MARKER.match(following[0])
        if ended or marked or _HEADING_MARKER.match(line[0]):
            yield start, line.end()
            start = following.start()
    yield start, lines[-1].end()


def _states_something(sentence: str) -> bool:
    if _HEADING_MARKER.match(sentence) or _ENDS_AS_QUESTION.search(sentence[-10:]):
        return False
    words = _WORD.findall(sentence)
    content = [word for word in words if not is_function_word(fold(word))]
    spelled = [word for word in content if not word.isdigit()]
    if len(words) < _MIN_WORDS or len(content) < _MIN_CONTENT_WORDS or not spelled:
        return False
    is_title = not any(word.islower() and word not in _LOWER_CASE_IN_TITLES for word in words)
    return not is_title or bool(_ENDS_AS_STATEMENT.search(sentence[-80:]))


def askable_passages(text: str) -> list[Passage]:
    """Each is a slice of `text`. Headings, questions, fragments and repeats are left out."""
    passages: dict[str, Passage] = {}
    for start, end in _blocks(text):
        marker = _ITEM_MARKER.match(text, start, end)
        block = text[marker.end() if marker else start : end]
        for paragraph in _BLANK_LINE.split(block):
            for first, last in sentence_spans(paragraph):
                passages.setdefault(paragraph[first:last], Passage(paragraph, first, last))
    return [passage for sentence, passage in passages.items() if _states_something(sentence)]
