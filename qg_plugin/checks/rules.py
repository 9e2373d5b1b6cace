"""What makes a question not worth asking, even if its answer is right."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from ..pretrained.spelling import is_spelled
from ..text.answers import overlap_f1
from ..text.keys import content_words, fold

_WORD = re.compile(r"[^\W_]+")
_PERSON = frozenset("he she him his her".split())
_ANYTHING = frozenset("they them their it its".split())
_POINTERS = frozenset("this these those here i me my we us our your today".split())
_ABOUT_THE_TEXT = re.compile(
    r"(?i)\b(?:the|that) (?:passage|paragraph|sentence|text|article|excerpt|following|above)\b"
    r"(?! of\b)|\bmentioned\b|\[\[|\]\]|\*\*"
)
_EMPTY_IT = re.compile(r"\bit (?=take\b|cost to\b|\w+ (?:to|that)\b(?!\?))")
# They are in many questions, and say nothing of what one is about.
_STOCK_WORDS = frozenset(
    "year years type kind called happen happened thing things term example like long".split()
)
_VAGUE_ANSWER = re.compile(
    r"(?i:an? |the )?(?:(?i:other|some|various|certain|several|many|most|same|such)"
    r"(?: (?!\w*(?:hour|day|week|month|year|centur))[a-z]+)?"
    r"|(?:(?:first|second|third|fourth|last|former|latter)(?: and )?){2,}"
    r"|(?i:section|chapter|figure|table|appendix|page) [\dA-Z][\d.]*)$"
)
_ASKS_FOR_YEAR, _YEAR = re.compile(r"(?i)\bwh(?:at|ich) year\b"), re.compile(r"\d\b")
_SPEAKER = re.compile(r"^I\b|\b(?:me|my|[Yy]our?|[Ww]e|[Oo]ur)\b")
# As in "What was securely sewed?", which names nothing.
_ONLY_A_VERB = re.compile(
    r"(?:What|Who) (?:(?:is|are|was|were|will|can) (?:\w+ly )?\w+(?:ed|ing)|\w+ed)\b[^A-Z\d]*$"
)
# Two pairs are the same if their questions have this share in common, and their answers too.
_SIMILAR = 0.5
# Of the pairs with one word in their answer, so that a long book does not take quadratic time.
_RECALL = 200


def _content(text: str) -> set[str]:
    return set(content_words(text)) - _STOCK_WORDS


def _mostly_in(words: set[str], others: set[str]) -> bool:
    return len(words & others) > len(words) / 2


def gives_away(question: str, answer: str) -> bool:
    """Whether it has most of what its answer says."""
    told = _content(answer) or set(_WORD.findall(fold(answer)))
    return _mostly_in(told, set(_WORD.findall(fold(question)))) or not told


def stands_alone(question: str) -> bool:
    """Whether someone who does not have the passage in view knows what is asked."""
    if _ABOUT_THE_TEXT.search(question) or len(_content(question)) < 2:
        return False
    if _ONLY_A_VERB.match(question) and len(_content(question)) < 3:
        return False
    words = _WORD.findall(_EMPTY_IT.sub("", question))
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
    if max(Counter(content_words(question)).values(), default=0) > 1:
        return "is garbled"
    if _ASKS_FOR_YEAR.search(question) and not _YEAR.search(answer):
        return "is garbled"
    if _VAGUE_ANSWER.match(answer) or _SPEAKER.search(answer):
        return "has a vague answer"
    return None if stands_alone(question) else "cannot stand alone"


class Distinct:
    """Takes pairs one by one, and tells those that ask for a fact that an earlier one has."""

    def __init__(self) -> None:
        self._questions: set[str] = set()
        self._by_answer_word: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)

    def _earlier(self, words: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        """The answers that have one of these words, each with what its question is about."""
        return chain.from_iterable(self._by_answer_word.get(word, [])[-_RECALL:] for word in words)

    def _repeats(self, about: set[str], answer: str) -> bool:
        told = _content(answer) or {answer}
        in_other_words = (
            len(about & other) >= _SIMILAR * len(about | other)
            and overlap_f1(answer, other_answer) >= _SIMILAR
            for other_answer, other in self._earlier(told)
        )
        # "Who was born in Warsaw?" after "Where was Curie born?" Each gives the other away.
        turned_round = (
            _mostly_in(told, other) and _mostly_in(_content(other_answer), about)
            for other_answer, other in self._earlier(about)
        )
        return any(in_other_words) or any(turned_round)

    def admit(self, question: str, answer: str | None) -> bool:
        about = _content(question)
        if question.casefold() in self._questions or (answer and self._repeats(about, answer)):
            return False
        for word in _content(answer) or [answer] if answer else []:
            self._by_answer_word[word].append((answer or "", about))
        self._questions.add(question.casefold())
        return True
