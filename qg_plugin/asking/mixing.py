"""Shares a document's questions out among the kinds that were asked for, and their variants."""

from collections.abc import Sequence
from random import Random

from ..kinds import KINDS

# A try that gave no item counts for this much, so a kind that keeps failing yields to the others.
_FAILED_TRY = 0.25


class KindMix:
    def __init__(self, kinds: Sequence[str], seed: int) -> None:
        self._seed = seed
        self._dealt = {name: [0.0] * len(KINDS[name].variants) for name in kinds}

    def deal(self, terms: Sequence[str]) -> list[tuple[str, int]]:
        """Return a kind and a variant for each sentence, given its key term or an empty text."""
        hand = []
        for _ in terms:
            name = min(self._dealt, key=lambda name: sum(self._dealt[name]))
            variant = self._dealt[name].index(min(self._dealt[name]))
            self._dealt[name][variant] += 1
            hand.append((name, variant))
        if len(set(hand)) < 2:
            return hand
        Random(f"{self._seed} {terms}").shuffle(hand)  # True and false must not take turns.
        hand.sort(key=lambda dealt: not KINDS[dealt[0]].wants_term)
        with_terms_first = sorted(range(len(terms)), key=lambda index: not terms[index])
        return [dealt for _, dealt in sorted(zip(with_terms_first, hand, strict=True))]

    def give_back(self, kind: str, variant: int) -> None:
        """Record that a try gave no item."""
        self._dealt[kind][variant] -= 1 - _FAILED_TRY
