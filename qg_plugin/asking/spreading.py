"""Chooses which sentences to try, so that N questions are spread over a whole document."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random

from ..records import Statement
from .salience import salience

# A part of the document has so many rounds to find a question of its own.
_ROUNDS = 3
_JITTER = 0.25


class Spreader:
    """Cuts a document into N parts of equal length, each of which offers its best sentences."""

    def __init__(self, statements: Sequence[Statement], n: int, seed: int) -> None:
        lengths = [one.passage.end - one.passage.start for one in statements]
        total, random = sum(lengths), Random(seed)
        self._part_of = [
            (end - size // 2 - 1) * n // total
            for end, size in zip(accumulate(lengths), lengths, strict=True)
        ]
        self._worth = [score + _JITTER * random.random() for score in salience(statements)]
        self._untried: dict[int, list[int]] = {part: [] for part in self._part_of}
        for index in sorted(range(len(statements)), key=self._worth.__getitem__):
            self._untried[self._part_of[index]].append(index)
        self._rounds = Counter[int]()

    def term(self, _index: int) -> str:
        """Only a chat model is told a sentence's key term."""
        return ""

    def next_round(self, answered: Iterable[int], count: int, breadth: int) -> list[list[int]]:
        """Return up to `count` groups of `breadth` statements, each group for one question.

        `answered` has the statements that gave a question. Parts that have none go first.
        """
        filled, untried = {self._part_of[index] for index in answered}, self._untried

        def claim(part: int) -> tuple[bool, int, float]:
            is_owed = part not in filled and self._rounds[part] < _ROUNDS
            return not is_owed, self._rounds[part], -self._worth[untried[part][-1]]

        parts = sorted(sorted(filter(untried.get, untried), key=claim)[:count])
        self._rounds.update(parts)
        return [[untried[p].pop() for _ in range(min(breadth, len(untried[p])))] for p in parts]
