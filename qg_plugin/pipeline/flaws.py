"""What makes a question not worth asking, even if its answer is right."""

import re
from collections import defaultdict
from itertools import chain

from ..pretrained.spelling import is_spelled
from ..text.answers import overlap_f1
from ..text.keys import content_words, fold

_WORD = re.compile(r"[^\W_]+")
_PERSON = frozenset("he she him his her".split())
_ANYTHING = frozenset("they them their it its".split())
_POINTERS = frozenset("this these those here i me my we us our".split())
_ABOUT_THE_TEXT = re.compile(
    r"(?i)\b(?:the|that) (?:passage|paragraph|sentence|text|article|excerpt|following|above)\b"
    r"(?! of\b)|\bmentioned\b|\[\[|\]\]|\*\*"
)
# They are in many questions, and say nothing of what one is about.
_STOCK_WORDS = frozenset(
    "year years type kind called happen happened thing things term example like long".split()
)
# Two pairs are the same if their questions have this share in common, and their answers too.
_SIMILAR = 0.5


def _content(text: str) -> set[str]:
    return set(content_words(text)) - _STOCK_WORDS


def gives_away(question: str, answer: str) -> bool:
    """Whether it has most of what its answer says."""
    told = _content(answer) or set(_WORD.findall(fold(answer)))
    return len(told & set(_WORD.findall(fold(question)))) > len(told) / 2 or not told


def stands_alone(question: str) -> bool:
    """Whether someone who does not have the passage in view knows what is asked."""
    if _ABOUT_THE_TEXT.search(question) or len(_content(question)) < 2:
        return False
    words = _WORD.findall(question)
    return not any(_dangles(word, words[:place]) for place, word in enumerate(words))


def _dangles(word: str, before: list[str]) -> bool:
    """Whether it refers to something that the question has not named."""
    has_name = any(earlier[0].isupper() for earlier in before[1:])
    if word == "US" or (word == "I" and has_name):  # As in "World War I".
        return False
    word = word.lower()
    if word in _PERSON:
        return not has_name and before[:1] != ["Who"]
    if word in _ANYTHING:  # As in "What do plants keep in their roots?"
        return not _content(" ".join(before))
    return word in _POINTERS


def flaw(question: str, answer: str) -> str | None:
    if not question.endswith("?") or not is_spelled(question):
        return "is not a finished question"
    if gives_away(question, answer):
        return "gives its answer away"
    return None if stands_alone(question) else "cannot stand alone"


class Distinct:
    """Takes pairs one by one, and tells those that only repeat an earlier one in other words."""

    def __init__(self) -> None:
        self._questions: set[str] = set()
        self._by_answer_word: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)

    def admit(self, question: str, answer: str | None) -> bool:
        if question.casefold() in self._questions:
            return False
        if answer:
            about = _content(question)
            lists = [self._by_answer_word[word] for word in _content(answer) or [answer]]
            if any(
                len(about & other) >= _SIMILAR * len(about | other)
                and overlap_f1(answer, other_answer) >= _SIMILAR
                for other_answer, other in chain(*lists)
            ):
                return False
            for listed in lists:
                listed.append((answer, about))
        self._questions.add(question.casefold())
        return True
