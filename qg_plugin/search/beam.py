"""Beam search. It finds what fairseq's does, and shares each source between its beams."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..text.vocabulary import EOS
from .rules import Ids
from .settings import SearchSettings

Scores = NDArray[np.float32]
Take = Callable[[Any], Any]
"""Keeps some sources of a [B, ...] array or tensor, which it overwrites."""


class Candidates(NamedTuple):
    """Ways on from a step's beams, as arrays or tensors. Scores are whole log probabilities."""

    endings: Any
    """[B, K]: each beam's score if it ends now."""
    scores: Any
    """[B, beam]: of the best ways to go on, best first. These are the next step's beams."""
    parents: Any
    words: Any


class Stepper(Protocol):
    """A decoder part-way through a batch."""

    def step(self, prefixes: Ids, scores: Scores) -> Candidates:
        """From [B, K, T] prefixes and their [B, K] scores."""

    def select(self, take: Take) -> None: ...


class Hypothesis(NamedTuple):
    score: float
    ids: list[int]
    """Extended ids, without EOS."""
    running_scores: list[float]
    """The score before the first id, after each, and after EOS; not normalised for length."""


def beam_search(
    stepper: Stepper, batch_size: int, settings: SearchSettings
) -> list[list[Hypothesis]]:
    """Each source's finished hypotheses, best first."""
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


def _ending(endings: Scores, rivals: Scores, beam: int) -> Iterable[tuple[int, int]]:
    """The source and beam of each ending that is among its source's `beam` best, best first."""
    places = (-np.concatenate([endings, rivals], axis=1)).argsort(axis=1, kind="stable")[:, :beam]
    rows, ranks = (places < endings.shape[1]).nonzero()
    pairs = zip(rows.tolist(), places[rows, ranks].tolist(), strict=True)
    return (pair for pair in pairs if endings[pair] > -np.inf)


def compact(going: list[int]) -> tuple[list[int], Take]:
    """Moves the last sources into the finished ones' rows, so that the rest are not copied."""
    size, kept = len(going), set(going)
    holes = [row for row in range(size) if row not in kept]
    moved = dict(zip(holes, going[size - len(holes) :], strict=True))
    into, out_of = np.array([holes, list(moved.values())], np.int64)

    def take(rows: Any) -> Any:
        rows[into] = rows[out_of]
        return rows[:size]

    return [moved.get(row, row) for row in range(size)], take
