"""The distractors that are still in the running for one multiple-choice item."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import compress
from random import Random
from typing import NamedTuple

from ...records import Item, Request
from ...text.keys import content_words, fold
from . import phrases
from .amounts import Amount

WRONG_CHOICES = 3
# In sentences, on either side, so that the work on an item does not grow with the document.
_REACH = 150
_LONGEST_SENTENCE, _MOST_WORDS = 500, 3
_CATEGORY = re.compile(
    r"\bname of (?:the|an?) (?:[A-Z]\S* )*([a-z]+)|\b[Ww]h(?:at|ich) (?!is the name)([a-z]+)"
)


class Distractor(NamedTuple):
    text: str
    sentence: str | None
    """The sentence that it is from, or None if it is made up."""


@lru_cache(maxsize=4 * _REACH)  # A document's items search the same sentences.
def _content_words(sentence: str) -> frozenset[str]:
    return frozenset(content_words(sentence))


def _unwrapped(text: str) -> str:
    return re.sub(r"\s+", " ", text)


class DistractorPool:
    def __init__(self, request: Request, item: Item) -> None:
        assert item.answer is not None
        (text, first, last), (start, end) = item.passage, item.answer
        self._statements, self._index, self._exact = (
            request.neighbours,
            request.position,
            text[start:end],
        )
        self.question, self.answer = item.question, _unwrapped(self._exact)
        self.before = _unwrapped(text[first:start][-_LONGEST_SENTENCE:])
        self.after = _unwrapped(text[end:last][:_LONGEST_SENTENCE])
        self.amount = Amount(self.answer, self.before, self.after)
        self.name_type: str | None = None
        """The answer's type of name, if it is a name."""
        self.candidates: list[Distractor] = []
        self.random = Random(f"{request.seed} {item.question}")

    @property
    def is_suitable(self) -> bool:
        """False for a clause, which has no fair rivals, and for the whole text's subject."""
        if self.amount:
            return True
        core = phrases.core_of(self.answer)
        is_short = len(core.split()) <= _MOST_WORDS + phrases.is_name(self.answer)
        mentions = sum(core in sentence for sentence in self.others)
        return is_short and mentions <= max(3, len(self.others) / 7)

    @property
    def category(self) -> str | None:
        """The sort of thing that the question asks for, if it names one."""
        found = _CATEGORY.search(self.question)
        word = (found[1] or found[2]) if found else ""
        is_noun = content_words(word) and not word.endswith(("ed", "s"))
        return word if is_noun and word not in ("type", "kind") else None

    def sentence_with(self, text: str) -> str:
        return self.before + text + self.after

    @cached_property
    def others(self) -> list[str]:
        """The sentences around, those with most of its words first and then the nearest."""
        words, here = set(content_words(self.sentence_with(f" {self.question} "))), self._index
        near = range(max(0, here - _REACH), min(len(self._statements), here + _REACH))
        texts = {
            n: _unwrapped(self._statements[n].passage.sentence[:_LONGEST_SENTENCE])
            for n in near
            if n != here
        }
        order = sorted(
            texts,
            key=lambda n: abs(n - here) ** 0.5 - len(words & _content_words(texts[n])),
        )
        return [texts[n] for n in order]

    def sentence_of(self, text: str) -> str | None:
        """Return the first of the other sentences that has this text."""
        words = re.compile(rf"(?i)(?<![\w-]){re.escape(phrases.core_of(text))}(?![\w-])")
        return next(filter(words.search, self.others), None)

    def _is_new(self, text: str) -> bool:
        """Refuse what the question or the answer's sentence has, as it may be right too."""
        given = fold(f"{self.question} {self.sentence_with(self.answer)}")
        if self.amount:
            return not re.search(rf"(?<![\w.,]){re.escape(fold(text))}(?!\w)", given)
        own = set(content_words(text)) - set(content_words(self.answer))
        is_given = own <= set(content_words(given)) or own & set(content_words(self.question))
        return not is_given and not phrases.overlaps(text, self.answer)

    def add(self, found: Iterable[tuple[str | None, str | None]], most: int) -> None:
        """Add up to `most` of these texts, each with its sentence. None is passed over."""
        goal = len(self.candidates) + most
        for text, sentence in found:
            if (
                text
                and self._is_new(text)
                and all(fold(text) != fold(one.text) for one in self.candidates)
            ):
                self.candidates.append(Distractor(text, sentence))
            if len(self.candidates) == goal:
                return

    def keep(self, verdicts: Iterable[bool]) -> None:
        self.candidates = list(compress(self.candidates, verdicts))

    def choices(self) -> tuple[str, ...] | None:
        if len(self.candidates) < WRONG_CHOICES:
            return None
        wrong = [one.text for one in self.candidates[:WRONG_CHOICES]]
        if self._exact[0].isupper():
            wrong = [text[0].upper() + text[1:] for text in wrong]
        return tuple(self.random.sample([self._exact, *wrong], WRONG_CHOICES + 1))
