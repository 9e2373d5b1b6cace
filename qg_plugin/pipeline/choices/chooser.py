"""Gathers candidates, ranks them by how well they fit, and checks that none is right too."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from math import exp
from random import Random
from typing import NamedTuple, TypeVar

from ...pretrained.reader import Reader
from ...pretrained.spelling import is_spelled
from ...pretrained.writer import Writer
from ...text.keys import content_words, fold
from ..askers import Item
from ..passages import Statement
from . import phrases
from .amounts import Amount

WRONG_CHOICES = 3
# In sentences, on either side, so that the work on an item does not grow with the document.
_REACH = 150
_NAMES, _SENTENCES_READ, _GUESSES, _CHECKED = 8, 8, 6, 5
# In nats: how much likelier the answer and the question together must make a candidate.
_LEAST_FIT, _DOCUMENT_BONUS = 7.0, 3.0
_MOST_ENTAILED, _MOST_AGREEMENT = 0.25, 0.4
_LONGEST_ANSWER, _LONGEST_SENTENCE = 60, 500

# The base model answers these from its own training; an adapter is too small to undo that.
_ALIKE, _ANYTHING = "Name another thing like {}.", "Name something."
_ENTAILS = (
    "Premise: {}\nHypothesis: {}\nDoes the premise entail the hypothesis? OPTIONS: - yes - no"
)

Value = TypeVar("Value")


class Candidate(NamedTuple):
    text: str
    sentence: str | None
    """The one that it is from, unless it is made up."""


@dataclass
class Stem:
    """A checked pair, and the candidates that are still in the running."""

    statements: Sequence[Statement]
    index: int
    item: Item
    seed: int
    candidates: list[Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        (text, first, last), (start, end) = (
            self.statements[self.index].passage,
            self.item.answer or (0, 0),
        )
        self.exact = text[start:end]
        self.answer = " ".join(self.exact.split())
        self.before, self.after = (
            text[first:start][-_LONGEST_SENTENCE:],
            text[end:last][:_LONGEST_SENTENCE],
        )
        self.amount = Amount(self.answer, self.before, self.after)
        self.random = Random(f"{self.seed} {self.item.question}")

    @cached_property
    def others(self) -> list[str]:
        """The sentences around, those with most of its words first and then the nearest."""
        words = set(content_words(self.item.question + self.before + self.after))
        near = range(max(0, self.index - _REACH), min(len(self.statements), self.index + _REACH))
        texts = {
            n: " ".join(self.statements[n].passage.sentence[:_LONGEST_SENTENCE].split())
            for n in near
            if n != self.index
        }
        order = sorted(
            texts,
            key=lambda n: (
                abs(n - self.index) ** 0.5 - len(words.intersection(content_words(texts[n])))
            ),
        )
        return [texts[n] for n in order]

    def add(self, found: Iterable[tuple[str | None, str | None]], most: int) -> None:
        """Leaves out what the question or its sentence already has."""
        given = fold(f"{self.item.question} {self.before} {self.answer} {self.after}")
        words, goal = set(content_words(given)), len(self.candidates) + most
        for text, sentence in found:
            if len(self.candidates) == goal:
                return
            if not text or any(fold(text) == fold(one.text) for one in self.candidates):
                continue
            if self.amount:
                is_new = not re.search(rf"(?<![\w.,]){re.escape(fold(text))}(?!\w)", given)
            else:
                is_new = not (
                    words.issuperset(content_words(text)) or phrases.overlaps(text, self.answer)
                )
            self.candidates += [Candidate(text, sentence)] * is_new


def _regrouped(
    values: Iterable[Value], stems: Sequence[Stem]
) -> Iterator[tuple[Stem, list[Value]]]:
    """`values` has one for each candidate of each stem."""
    rest = iter(values)
    return ((stem, list(islice(rest, len(stem.candidates)))) for stem in stems)


class Chooser:
    def __init__(self, writer: Writer, reader: Reader) -> None:
        self._writer, self._reader = writer, reader

    def choices(self, stems: Sequence[Stem]) -> list[tuple[str, ...] | None]:
        """Shuffled, with the answer among them. None where too few wrong ones are fair."""
        fit = [stem for stem in stems if len(stem.answer) <= _LONGEST_ANSWER]
        worded = [stem for stem in fit if not stem.amount]
        counted = [stem for stem in fit if stem.amount]
        for stem in counted:
            alike = ((text, s) for s in stem.others for text in stem.amount.alike_in(s))
            stem.add(alike, _CHECKED)
        self._gather(worded)
        self._rank(worded)
        self._drop_entailed(worded)
        self._drop_answers_elsewhere(fit)
        for stem in counted:
            stem.add(
                ((text, None) for text in stem.amount.varied(stem.random)),
                WRONG_CHOICES,
            )
        return list(map(_shuffled, stems))

    def _gather(self, stems: Sequence[Stem]) -> None:
        for stem in stems:
            if phrases.is_name(stem.answer):
                named = ((name, s) for s in stem.others for name in phrases.names(s))
                stem.add(
                    ((phrases.in_form_of(stem.answer, name, False), s) for name, s in named), _NAMES
                )
        # Made to answer from other sentences, the reader picks what is of the kind asked for.
        asked = [
            (stem, s)
            for stem in stems
            if not phrases.is_name(stem.answer)
            for s in stem.others[:_SENTENCES_READ]
        ]
        for (stem, sentence), reading in zip(
            asked, self._reader.read([(stem.item.question, s) for stem, s in asked]), strict=True
        ):
            spans = (sentence[slice(*span)] for span, _ in reading.spans[:3])
            stem.add(
                ((phrases.in_form_of(stem.answer, text, False), sentence) for text in spans), 1
            )
        prompts = [
            prompt for stem in stems for prompt in (stem.item.question, _ALIKE.format(stem.answer))
        ]
        guessed = self._writer.guesses(prompts, _GUESSES)
        for stem, *lists in zip(stems, guessed[::2], guessed[1::2], strict=True):
            guesses = filter(self._is_word, chain.from_iterable(zip(*lists, strict=False)))
            stem.add(
                ((phrases.in_form_of(stem.answer, text, True), None) for text in guesses), _GUESSES
            )

    def _is_word(self, guess: str) -> bool:
        """What the model makes up letter by letter is often no word at all."""
        return is_spelled(guess) and all(
            len(self._writer.speller.ids(word)) <= 4 for word in guess.split()
        )

    def _rank(self, stems: Sequence[Stem]) -> None:
        for stem in stems:
            stem.candidates *= len(stem.candidates) >= WRONG_CHOICES
        pairs = [
            (prompt, one.text)
            for stem in stems
            for one in stem.candidates
            for prompt in (_ALIKE.format(stem.answer), stem.item.question, _ANYTHING)
        ]
        scores = self._writer.log_probs(pairs)
        fits = [
            alike + asked - 2 * anyway
            for alike, asked, anyway in zip(scores[::3], scores[1::3], scores[2::3], strict=True)
        ]
        for stem, listed in _regrouped(fits, stems):
            ranked = sorted(
                (-fit - _DOCUMENT_BONUS * bool(one.sentence), one.text, one)
                for fit, one in zip(listed, stem.candidates, strict=True)
                if fit >= _LEAST_FIT
            )
            stem.candidates = []
            for *_, one in ranked:
                if len(stem.candidates) < _CHECKED and not any(
                    phrases.overlaps(one.text, kept.text) for kept in stem.candidates
                ):
                    stem.candidates.append(one)
            stem.candidates *= len(stem.candidates) >= WRONG_CHOICES

    def _drop_entailed(self, stems: Sequence[Stem]) -> None:
        """Synonyms and wider terms: with one in the answer's place, the sentence stays true."""
        pairs = [
            (_ENTAILS.format(s.before + s.answer + s.after, s.before + one.text + s.after), "yes")
            for s in stems
            for one in s.candidates
        ]
        for stem, listed in _regrouped(self._writer.log_probs(pairs), stems):
            stem.candidates = [
                one
                for one, yes in zip(stem.candidates, listed, strict=True)
                if exp(yes) < _MOST_ENTAILED
            ]

    def _drop_answers_elsewhere(self, stems: Sequence[Stem]) -> None:
        """Those that the reader gives for the question, from their own sentences."""
        asked = list(
            dict.fromkeys(
                (s.item.question, one.sentence)
                for s in stems
                for one in s.candidates
                if one.sentence
            )
        )
        readings = dict(zip(asked, self._reader.read(asked), strict=True))
        for stem in stems:
            stem.candidates = [
                one
                for one in stem.candidates
                if not one.sentence
                or readings[stem.item.question, one.sentence].agreement(one.text) < _MOST_AGREEMENT
            ]


def _shuffled(stem: Stem) -> tuple[str, ...] | None:
    if len(stem.candidates) < WRONG_CHOICES:
        return None
    choices = [stem.exact, *(one.text for one in stem.candidates[:WRONG_CHOICES])]
    return tuple(stem.random.sample(choices, len(choices)))
