"""Gathers candidates, ranks them by how well they fit, and checks that none is right too."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import exp
from typing import TypeVar

from ...checks.reader import Reader
from ...pretrained.names import Name, NameFinder
from ...pretrained.spelling import is_spelled
from ...pretrained.writer import Writer
from ...records import Item, Request
from ...text.keys import content_words
from . import phrases
from .pool import WRONG_CHOICES, Distractor, DistractorPool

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
    values: Iterable[Value], pools: Sequence[DistractorPool]
) -> Iterator[tuple[DistractorPool, list[Value]]]:
    """Yield each pool with its share of the values, which is one for each candidate."""
    rest = iter(values)
    return ((pool, list(islice(rest, len(pool.candidates)))) for pool in pools)


def _hopeful(pools: Iterable[DistractorPool]) -> list[DistractorPool]:
    return [pool for pool in pools if len(pool.candidates) >= WRONG_CHOICES]


def _name_type_at(names: list[Name], pool: DistractorPool, text: str) -> str | None:
    """Return the type of the name that covers most of `text`, put in the answer's place."""
    start, end = len(pool.before), len(pool.before) + len(text)
    shared = {
        name.type: min(end, name.end) - max(start, name.start)
        for name in names
        if name.start < end and start < name.end
    }
    return next((kind for kind, size in shared.items() if size > len(text) / 2), None)


def _fits(pool: DistractorPool, candidate: Distractor, alike: float, asked: float) -> bool:
    # The model knows too little of most people and places to tell what is like them.
    if pool.name_type in ("PER", "LOC"):
        return asked >= (_LEAST_ASKED if candidate.sentence else _LEAST_BOTH)
    return alike >= _LEAST_ALIKE and asked >= _LEAST_ASKED and alike + asked >= _LEAST_BOTH


class DistractorFinder:
    def __init__(self, writer: Writer, reader: Reader, finder: NameFinder) -> None:
        self._writer, self._reader, self._finder = writer, reader, finder

    def choices(self, pairs: Sequence[tuple[Request, Item]]) -> list[tuple[str, ...] | None]:
        """Return each item's answer shuffled among distractors, or None if too few are fair."""
        pools = [DistractorPool(*pair) for pair in pairs]
        short = [pool for pool in pools if pool.is_suitable]
        counted, worded = [s for s in short if s.amount], [s for s in short if not s.amount]
        for pool in counted:
            pool.add(((text, s) for s in pool.others for text in pool.amount.alike_in(s)), _CHECKED)
        self._tell_name_types([pool for pool in worded if phrases.is_name(pool.answer)])
        for pool in worded:
            if not pool.name_type and not any(
                map(str.isalnum, pool.before)
            ):  # Its capital is only that of the sentence.
                pool.answer = phrases.uncapitalised(pool.answer)
        self._find_names([pool for pool in worded if pool.name_type])
        self._find_phrases([pool for pool in worded if not pool.name_type])
        self._guess(
            [pool for pool in worded if not pool.name_type or len(pool.candidates) <= WRONG_CHOICES]
        )
        self._rank(_hopeful(worded))
        self._drop_other_categories([pool for pool in _hopeful(worded) if pool.category])
        self._drop_entailed(_hopeful(pool for pool in worded if pool.name_type != "PER"))
        self._drop_answers_elsewhere(counted + _hopeful(worded))
        for pool in counted:
            pool.add(((text, None) for text in pool.amount.varied(pool.random)), WRONG_CHOICES)
        return [pool.choices() for pool in pools]

    def _tell_name_types(self, pools: Sequence[DistractorPool]) -> None:
        found = self._finder.find([pool.sentence_with(pool.answer) for pool in pools])
        for pool in pools:
            pool.name_type = _name_type_at(
                found[pool.sentence_with(pool.answer)], pool, pool.answer
            )

    def _find_names(self, pools: Sequence[DistractorPool]) -> None:
        """Gather names of the answer's type from the sentences around it."""
        searched = [
            list(islice(filter(phrases.may_have_name, pool.others), _SENTENCES_TAGGED))
            for pool in pools
        ]
        found = self._finder.find(list(chain(*searched)))
        for pool, sentences in zip(pools, searched, strict=True):
            named = (
                (phrases.with_article(s, name.start, name.end), s)
                for s in sentences
                for name in found[s]
                if name.type == pool.name_type
            )
            pool.add(
                ((phrases.in_form_of(pool.answer, text, False), s) for text, s in named), _NAMES
            )

    def _find_phrases(self, pools: Sequence[DistractorPool]) -> None:
        """Made to answer from other sentences, the reader picks what is of the kind asked for."""
        asked = [(pool, sentence) for pool in pools for sentence in pool.others[:_SENTENCES_READ]]
        readings = self._reader.read([(pool.question, sentence) for pool, sentence in asked])
        for (pool, sentence), reading in zip(asked, readings, strict=True):
            spans = (sentence[slice(*span)] for span, _ in reading.spans[:3])
            pool.add(
                ((phrases.in_form_of(pool.answer, text, False), sentence) for text in spans), 1
            )

    def _guess(self, pools: Sequence[DistractorPool]) -> None:
        """Asked without the passage, the model gives answers that are likely but mostly wrong."""
        prompts = [
            [pool.question, _BLANK.format(pool.sentence_with("_"))]
            + [_ALIKE.format(pool.answer), _WRONG.format(pool.question, pool.answer)]
            * (not pool.name_type)
            for pool in pools
        ]
        guessed = iter(self._writer.guesses(list(chain(*prompts)), _GUESSES))
        for pool, listed in zip(pools, prompts, strict=True):
            best_first = chain(*zip_longest(*islice(guessed, len(listed)), fillvalue=""))
            formed = (
                phrases.in_form_of(pool.answer, text, True)
                for text in best_first
                if self._is_word(text)
            )
            votes = Counter(filter(None, formed))
            # Unless the document has it, a phrase that is guessed once is too often nonsense,
            # and one with a word of the answer too often means the same.
            words = set(content_words(pool.answer))
            trusted = {
                t
                for t, n in votes.items()
                if pool.name_type or (n > 1 and words.isdisjoint(content_words(t)))
            }
            placed = ((text, pool.sentence_of(text)) for text, _ in votes.most_common())
            pool.add(((text, s) for text, s in placed if s or text in trusted), _GUESSES)
        named = [pool for pool in pools if pool.name_type]
        found = self._finder.find([s.sentence_with(c.text) for s in named for c in s.candidates])
        for pool in named:
            texts = [one.text for one in pool.candidates]
            pool.keep(
                _name_type_at(found[pool.sentence_with(t)], pool, t) == pool.name_type
                for t in texts
            )

    def _is_word(self, guess: str) -> bool:
        """Refuse a guess that the model made up letter by letter, as it is often no word."""
        sizes = (len(self._writer.codec.ids(word)) for word in guess.split())
        return is_spelled(guess) and max(sizes, default=0) <= _LONGEST_GUESSED_WORD

    def _rank(self, pools: Sequence[DistractorPool]) -> None:
        pairs = [
            (prompt, one.text)
            for pool in pools
            for one in pool.candidates
            for prompt in (_ALIKE.format(pool.answer), pool.question, _ANYTHING)
        ]
        scores = self._writer.log_probs(pairs)
        gains = (
            (alike - anyway, asked - anyway)
            for alike, asked, anyway in zip(scores[::3], scores[1::3], scores[2::3], strict=True)
        )
        for pool, listed in _regrouped(gains, pools):
            fits = {
                one: alike + asked + _DOCUMENT_BONUS * bool(one.sentence)
                for one, (alike, asked) in zip(pool.candidates, listed, strict=True)
                if _fits(pool, one, alike, asked)
            }
            pool.candidates = []
            for one in sorted(fits, key=fits.__getitem__, reverse=True):
                if not any(phrases.overlaps(one.text, kept.text) for kept in pool.candidates):
                    pool.candidates.append(one)
            del pool.candidates[_CHECKED:]

    def _drop_other_categories(self, pools: Sequence[DistractorPool]) -> None:
        """Keep only lakes if the question asks for a lake, and so on."""
        own = self._writer.log_probs([(_IS_A.format(s.answer, s.category), "yes") for s in pools])
        pairs = [(_IS_A.format(c.text, s.category), "yes") for s in pools for c in s.candidates]
        for (pool, listed), bar in zip(
            _regrouped(self._writer.log_probs(pairs), pools), own, strict=True
        ):
            pool.keep(exp(yes) >= exp(bar) - _CATEGORY_SLACK for yes in listed)

    def _drop_entailed(self, pools: Sequence[DistractorPool]) -> None:
        """Drop synonyms and wider terms, with which the sentence would stay true."""
        pairs = [
            (_ENTAILS.format(pool.sentence_with(pool.answer), pool.sentence_with(one.text)), "yes")
            for pool in pools
            for one in pool.candidates
        ]
        for pool, listed in _regrouped(self._writer.log_probs(pairs), pools):
            pool.keep(exp(yes) < _MOST_ENTAILED for yes in listed)

    def _drop_answers_elsewhere(self, pools: Sequence[DistractorPool]) -> None:
        """Drop those that the reader gives as the answer from their own sentences."""
        asked = list(
            dict.fromkeys(
                (s.question, one.sentence) for s in pools for one in s.candidates if one.sentence
            )
        )
        readings = dict(zip(asked, self._reader.read(asked), strict=True))
        for pool in pools:
            pool.keep(
                not sentence or readings[pool.question, sentence].agreement(text) < _MOST_AGREEMENT
                for text, sentence in pool.candidates
            )
