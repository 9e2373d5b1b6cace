"""Gathers candidates, ranks them by how well they fit, and checks that none is right too."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import exp
from typing import TypeVar

from ...pretrained.names import Name, NameFinder
from ...pretrained.reader import Reader
from ...pretrained.spelling import is_spelled
from ...pretrained.writer import Writer
from ...text.keys import content_words
from . import phrases
from .stem import WRONG_CHOICES, Candidate, Stem

_SENTENCES_TAGGED, _SENTENCES_READ, _NAMES, _GUESSES, _CHECKED = 14, 8, 7, 6, 5
# In nats: how much likelier the answer, and the question, must each make a candidate.
_LEAST_ALIKE, _LEAST_ASKED, _LEAST_BOTH, _DOCUMENT_BONUS = 3.0, 1.5, 7.0, 4.0
_MOST_ENTAILED, _MOST_AGREEMENT = 0.15, 0.25
# How much less sure the model may be that a candidate is a lake than that the answer is.
_CATEGORY_SLACK = 0.07
_LONGEST_GUESSED_WORD = 4

# The base model answers these from its own training; an adapter is too small to undo that.
_ALIKE, _ANYTHING = "Name another thing like {}.", "Name something."
_WRONG = "Question: {} Correct answer: {}. Write an incorrect answer:"
_IS_A = "Is {} a {}? OPTIONS: - yes - no"
_BLANK = "Fill in the blank: {}"
_ENTAILS = (
    "Premise: {}\nHypothesis: {}\nDoes the premise entail the hypothesis? OPTIONS: - yes - no"
)

Value = TypeVar("Value")


def _regrouped(
    values: Iterable[Value], stems: Sequence[Stem]
) -> Iterator[tuple[Stem, list[Value]]]:
    """`values` has one for each candidate of each stem."""
    rest = iter(values)
    return ((stem, list(islice(rest, len(stem.candidates)))) for stem in stems)


def _hopeful(stems: Iterable[Stem]) -> list[Stem]:
    return [stem for stem in stems if len(stem.candidates) >= WRONG_CHOICES]


def _kind_at(names: list[Name], stem: Stem, text: str) -> str | None:
    """Of the name that most of `text` is, in the answer's place."""
    start, end = len(stem.before), len(stem.before) + len(text)
    shared = {
        name.kind: min(end, name.end) - max(start, name.start)
        for name in names
        if name.start < end and start < name.end
    }
    return next((kind for kind, size in shared.items() if size > len(text) / 2), None)


def _fits(stem: Stem, candidate: Candidate, alike: float, asked: float) -> bool:
    # The model knows too little of most people and places to tell what is like them.
    if stem.kind in ("PER", "LOC"):
        return asked >= (_LEAST_ASKED if candidate.sentence else _LEAST_BOTH)
    return alike >= _LEAST_ALIKE and asked >= _LEAST_ASKED and alike + asked >= _LEAST_BOTH


class Chooser:
    def __init__(self, writer: Writer, reader: Reader, finder: NameFinder) -> None:
        self._writer, self._reader, self._finder = writer, reader, finder

    def choices(self, stems: Sequence[Stem]) -> list[tuple[str, ...] | None]:
        """Shuffled, with the answer among them. None where too few wrong ones are fair."""
        short = [stem for stem in stems if stem.is_suitable]
        counted, worded = [s for s in short if s.amount], [s for s in short if not s.amount]
        for stem in counted:
            stem.add(((text, s) for s in stem.others for text in stem.amount.alike_in(s)), _CHECKED)
        self._tell_kinds([stem for stem in worded if phrases.is_name(stem.answer)])
        for stem in worded:
            if not stem.kind and not any(
                map(str.isalnum, stem.before)
            ):  # Its capital is only that of the sentence.
                stem.answer = phrases.uncapitalised(stem.answer)
        self._find_names([stem for stem in worded if stem.kind])
        self._find_phrases([stem for stem in worded if not stem.kind])
        self._guess(
            [stem for stem in worded if not stem.kind or len(stem.candidates) <= WRONG_CHOICES]
        )
        self._rank(_hopeful(worded))
        self._drop_other_categories([stem for stem in _hopeful(worded) if stem.category])
        self._drop_entailed(_hopeful(stem for stem in worded if stem.kind != "PER"))
        self._drop_answers_elsewhere(counted + _hopeful(worded))
        for stem in counted:
            stem.add(((text, None) for text in stem.amount.varied(stem.random)), WRONG_CHOICES)
        return [stem.choices() for stem in stems]

    def _tell_kinds(self, stems: Sequence[Stem]) -> None:
        found = self._finder.find([stem.sentence_with(stem.answer) for stem in stems])
        for stem in stems:
            stem.kind = _kind_at(found[stem.sentence_with(stem.answer)], stem, stem.answer)

    def _find_names(self, stems: Sequence[Stem]) -> None:
        searched = [
            list(islice(filter(phrases.may_have_name, stem.others), _SENTENCES_TAGGED))
            for stem in stems
        ]
        found = self._finder.find(list(chain(*searched)))
        for stem, sentences in zip(stems, searched, strict=True):
            named = (
                (phrases.with_article(s, name.start, name.end), s)
                for s in sentences
                for name in found[s]
                if name.kind == stem.kind
            )
            stem.add(
                ((phrases.in_form_of(stem.answer, text, False), s) for text, s in named), _NAMES
            )

    def _find_phrases(self, stems: Sequence[Stem]) -> None:
        """Made to answer from other sentences, the reader picks what is of the kind asked for."""
        asked = [(stem, sentence) for stem in stems for sentence in stem.others[:_SENTENCES_READ]]
        readings = self._reader.read([(stem.question, sentence) for stem, sentence in asked])
        for (stem, sentence), reading in zip(asked, readings, strict=True):
            spans = (sentence[slice(*span)] for span, _ in reading.spans[:3])
            stem.add(
                ((phrases.in_form_of(stem.answer, text, False), sentence) for text in spans), 1
            )

    def _guess(self, stems: Sequence[Stem]) -> None:
        """Asked without the passage, the model gives answers that are likely but mostly wrong."""
        prompts = [
            [stem.question, _BLANK.format(stem.sentence_with("_"))]
            + [_ALIKE.format(stem.answer), _WRONG.format(stem.question, stem.answer)]
            * (not stem.kind)
            for stem in stems
        ]
        guessed = iter(self._writer.guesses(list(chain(*prompts)), _GUESSES))
        for stem, listed in zip(stems, prompts, strict=True):
            best_first = chain(*zip_longest(*islice(guessed, len(listed)), fillvalue=""))
            formed = (
                phrases.in_form_of(stem.answer, text, True)
                for text in best_first
                if self._is_word(text)
            )
            votes = Counter(filter(None, formed))
            # Unless the document has it, a phrase that is guessed once is too often nonsense,
            # and one with a word of the answer too often means the same.
            words = set(content_words(stem.answer))
            trusted = {
                t
                for t, n in votes.items()
                if stem.kind or (n > 1 and words.isdisjoint(content_words(t)))
            }
            placed = ((text, stem.sentence_of(text)) for text, _ in votes.most_common())
            stem.add(((text, s) for text, s in placed if s or text in trusted), _GUESSES)
        named = [stem for stem in stems if stem.kind]
        found = self._finder.find([s.sentence_with(c.text) for s in named for c in s.candidates])
        for stem in named:
            texts = [one.text for one in stem.candidates]
            stem.keep(_kind_at(found[stem.sentence_with(t)], stem, t) == stem.kind for t in texts)

    def _is_word(self, guess: str) -> bool:
        """What the model makes up letter by letter is often no word at all."""
        sizes = (len(self._writer.speller.ids(word)) for word in guess.split())
        return is_spelled(guess) and max(sizes, default=0) <= _LONGEST_GUESSED_WORD

    def _rank(self, stems: Sequence[Stem]) -> None:
        pairs = [
            (prompt, one.text)
            for stem in stems
            for one in stem.candidates
            for prompt in (_ALIKE.format(stem.answer), stem.question, _ANYTHING)
        ]
        scores = self._writer.log_probs(pairs)
        gains = (
            (alike - anyway, asked - anyway)
            for alike, asked, anyway in zip(scores[::3], scores[1::3], scores[2::3], strict=True)
        )
        for stem, listed in _regrouped(gains, stems):
            fits = {
                one: alike + asked + _DOCUMENT_BONUS * bool(one.sentence)
                for one, (alike, asked) in zip(stem.candidates, listed, strict=True)
                if _fits(stem, one, alike, asked)
            }
            stem.candidates = []
            for one in sorted(fits, key=fits.__getitem__, reverse=True):
                if not any(phrases.overlaps(one.text, kept.text) for kept in stem.candidates):
                    stem.candidates.append(one)
            del stem.candidates[_CHECKED:]

    def _drop_other_categories(self, stems: Sequence[Stem]) -> None:
        """A question that asks for a lake needs lakes."""
        own = self._writer.log_probs([(_IS_A.format(s.answer, s.category), "yes") for s in stems])
        pairs = [(_IS_A.format(c.text, s.category), "yes") for s in stems for c in s.candidates]
        for (stem, listed), bar in zip(
            _regrouped(self._writer.log_probs(pairs), stems), own, strict=True
        ):
            stem.keep(exp(yes) >= exp(bar) - _CATEGORY_SLACK for yes in listed)

    def _drop_entailed(self, stems: Sequence[Stem]) -> None:
        """Synonyms and wider terms: with one in the answer's place, the sentence stays true."""
        pairs = [
            (_ENTAILS.format(stem.sentence_with(stem.answer), stem.sentence_with(one.text)), "yes")
            for stem in stems
            for one in stem.candidates
        ]
        for stem, listed in _regrouped(self._writer.log_probs(pairs), stems):
            stem.keep(exp(yes) < _MOST_ENTAILED for yes in listed)

    def _drop_answers_elsewhere(self, stems: Sequence[Stem]) -> None:
        """Those that the reader gives for the question, from their own sentences."""
        asked = list(
            dict.fromkeys(
                (s.question, one.sentence) for s in stems for one in s.candidates if one.sentence
            )
        )
        readings = dict(zip(asked, self._reader.read(asked), strict=True))
        for stem in stems:
            stem.keep(
                not sentence or readings[stem.question, sentence].agreement(text) < _MOST_AGREEMENT
                for text, sentence in stem.candidates
            )
