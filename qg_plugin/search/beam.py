"""Implements beam search. It finds what fairseq's does, and shares a source among its beams."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..text.vocabulary import EOS
from .rules import Ids
from .settings import SearchSettings

LogProbs = NDArray[np.float32]
Take = Callable[[Any], Any]
"""Such a function keeps some sources of a [B, ...] array or tensor, which it overwrites."""


class Candidates(NamedTuple):
    """The continuations of a step's beams, as arrays or tensors, with total log probabilities."""

    endings: Any
    """This is the [B, K] score of each beam if it ends now."""
    scores: Any
    """These [B, beam] scores are of the best continuations, best first: the next step's beams."""
    parents: Any
    words: Any


class Stepper(Protocol):
    """A decoder part-way through a batch."""

    def step(self, prefixes: Ids, scores: LogProbs) -> Candidates:
        """Extend the [B, K, T] prefixes, which have these [B, K] scores, by one word."""

    def select(self, take: Take) -> None: ...


class Hypothesis(NamedTuple):
    """A finished question, with the score by which search ranks it."""

    score: float
    ids: list[int]
    """These are extended ids, without EOS."""
    running_scores: list[float]
    """These are the scores before the first id, after each and after EOS, not length-normalised."""


def beam_search(
    stepper: Stepper, batch_size: int, settings: SearchSettings
) -> list[list[Hypothesis]]:
    """Return each source's finished hypotheses, best first."""
    beam = settings.beam
    finished: list[list[Hypothesis]] = [[] for _ in range(batch_size)]
    active = list(finished)
    # All beams would start alike, so the first step has only one.
    prefixes = np.full((batch_size, 1, 1), EOS, np.int64)
    scores = np.zeros((batch_size, 1), np.float32)
    running = scores[..., None]
    for step in range(settings.max_length + 1):
        endings, scores, parents, words = stepper.step(prefixes, scores)
        is_last = step == settings.max_length
        if is_last or step >= settings.min_length:
            length = (step + 1) ** settings.length_penalty
            for row, ended in _ending(endings, scores[:, :0] if is_last else scores, beam):
                if len(active[row]) < beam:
                    so_far = [*running[row, ended].tolist(), float(endings[row, ended])]
                    ids = prefixes[row, ended, 1:].tolist()
                    active[row].append(Hypothesis(so_far[-1] / length, ids, so_far))
        going = [row for row, hypotheses in enumerate(active) if len(hypotheses) < beam]
        if is_last or not going:
            break

        inherited = np.arange(len(active))[:, None], parents
        prefixes = np.concatenate([prefixes[inherited], words[..., None]], axis=2)
        running = np.concatenate([running[inherited], scores[..., None]], axis=2)
        if len(going) < len(active):
            order, take = compact(going)
            active = [active[row] for row in order]
            prefixes, running, scores = take(prefixes), take(running), take(scores)
            stepper.select(take)
    return [sorted(found, key=lambda hypothesis: -hypothesis.score) for found in finished]


def _ending(endings: LogProbs, rivals: LogProbs, beam: int) -> Iterable[tuple[int, int]]:
    """Yield the source and beam of each ending among its source's `beam` best, best first."""
    places = (-np.concatenate([endings, rivals], axis=1)).argsort(axis=1, kind="stable")[:, :beam]
    rows, ranks = (places < endings.shape[1]).nonzero()
    pairs = zip(rows.tolist(), places[rows, ranks].tolist(), strict=True)
    return (pair for pair in pairs if endings[pair] > -np.inf)


def compact(going: list[int]) -> tuple[list[int], Take]:
    """Return the new order of the unfinished rows, and a function that puts an array in it.

    The last sources move into the finished ones' rows, so that the rest are not copied.
    """
    size, kept = len(going), set(going)
    holes = [row for row in range(size) if row not in kept]
    moved = dict(zip(holes, going[size - len(holes) :], strict=True))
    into, out_of = np.array([holes, list(moved.values())], np.int64)

    def take(rows: Any) -> Any:
        rows[into] = rows[out_of]
        return rows[:size]

    return [moved.get(row, row) for row in range(size)], take
