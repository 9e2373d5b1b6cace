"""Chooses a document's main ideas for a chat model: its key terms first, spread over all of it."""

import re
from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from itertools import accumulate
from random import Random

from ..languages import ENGLISH
from ..records import Statement
from ..text.keys import content_words, fold, is_function_word, stem
from .salience import salience

# These are added to a sentence's salience, which is from about 0 to 1.
_MARKED, _DEFINED, _RECURRING, _JITTER = 2.0, 0.8, 0.1, 0.15
# These are taken off for an earlier choice nearby, in the same block, or with the same words.
_NEARBY, _SAME_BLOCK, _SAME_WORDS = 0.4, 0.2, 0.8
_LONGEST_TERM = 60
_LETTER = re.compile(r"[^\W\d_]")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, content_words(text)))


def _defined_terms(sentence: str) -> list[str]:
    found = (match[1] for one in ENGLISH.definitions for match in one.finditer(sentence[:600]))
    ends = ((term, term.split()[0], term.split()[-1]) for term in found)
    return [term for term, *words in ends if not any(is_function_word(fold(w)) for w in words)]


def key_terms(
    statements: Sequence[Statement], wanted: Sequence[str] = ()
) -> list[tuple[str, float]]:
    """Return the term that each sentence introduces, if any, and what that adds to its worth."""
    stems = [_stems(one.passage.sentence) for one in statements]
    uses = Counter(
        words[start : start + size]
        for words in [*stems, *map(_stems, {one.heading for one in statements})]
        for size in (1, 2)
        for start in range(len(words) - size + 1)
    )
    seen, terms = set[tuple[bool, str]](), []
    for one in statements:
        sentence = one.passage.sentence
        marked = [term for term in one.block.terms if term in sentence and _LETTER.search(term)]
        weighted = [
            *((term, 2 * _MARKED) for term in wanted if fold(term) in fold(sentence)),
            *((term, _MARKED) for term in marked if len(term) <= _LONGEST_TERM),
            *(
                (term, _DEFINED + _RECURRING * min(3, uses[_stems(term)[-2:]] - 1))
                for term in _defined_terms(sentence)
            ),
        ]
        # A marked term counts where it is marked, though a looser pattern saw it earlier.
        new = [(t, w) for t, w in weighted if (w >= _MARKED, fold(t)) not in seen]
        seen.update((is_sure, fold(t)) for t, w in new for is_sure in {False, w >= _MARKED})
        term, weight = max(new, key=lambda pair: pair[1], default=("", 0.0))
        # A pattern finds a definition more surely than its term's ends, which a model finds better.
        terms.append((term if weight >= _MARKED else "", weight))
    return terms


class IdeaRanker:
    """Offers sentences in order of worth, each time less for what is near those already offered."""

    def __init__(
        self, statements: Sequence[Statement], n: int, seed: int, wanted: Sequence[str] = ()
    ) -> None:
        random, weighted = Random(seed), key_terms(statements, wanted)
        self._terms = [term for term, _ in weighted]
        self._statements = statements
        self._worth = [
            score + weight + _JITTER * random.random()
            for score, (_, weight) in zip(salience(statements), weighted, strict=True)
        ]
        self._places = list(accumulate(len(one.passage.sentence) for one in statements))
        self._reach = max(self._places, default=1) / max(1, n)
        self._offered: list[int] = []
        self._queue = [(-worth, index) for index, worth in enumerate(self._worth)]
        heapify(self._queue)

    def term(self, index: int) -> str:
        return self._terms[index]

    def _worth_now(self, index: int) -> float:
        own, place = self._statements[index], bisect(self._offered, index)
        words, penalty = set(_stems(own.passage.sentence)), 0.0
        for other in self._offered[max(0, place - 2) : place + 2]:
            near = max(0, 1 - abs(self._places[other] - self._places[index]) / self._reach)
            shared = words.intersection(_stems(self._statements[other].passage.sentence))
            penalty = max(
                penalty,
                _NEARBY * near
                + _SAME_BLOCK * (self._statements[other].block is own.block)
                + _SAME_WORDS * len(shared) / max(1, len(words)),
            )
        return self._worth[index] - penalty

    def next_round(self, _answered: Iterable[int], count: int, _breadth: int) -> list[list[int]]:
        """Return the next `count` sentences in the document's order, each as a group of its own."""
        chosen: list[int] = []
        while self._queue and len(chosen) < count:
            earlier, index = heappop(self._queue)
            if (worth := self._worth_now(index)) < -earlier:  # It must wait for its turn again.
                heappush(self._queue, (-worth, index))
            else:
                insort(self._offered, index)
                chosen.append(index)
        return [[index] for index in sorted(chosen)]


def idea_count(statements: Sequence[Statement]) -> int:
    """Estimate how many ideas a text has: its marked terms, or else about one to a paragraph."""
    marked = sum(weight >= _MARKED for _, weight in key_terms(statements))
    return max(marked, -(-sum(len(one.passage.sentence) for one in statements) // 500))
