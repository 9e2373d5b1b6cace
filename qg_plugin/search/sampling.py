"""Implements top-k sampling, in which each source has random numbers of its own."""

from collections.abc import Sequence

import numpy as np

from ..text.vocabulary import EOS
from .beam import Hypothesis, compact
from .engine import NetworkStepper
from .rules import Ids
from .settings import SearchSettings

TEMPERATURE = 0.5
"""At 1, a small model's questions are mostly garbled."""


def sample(
    stepper: NetworkStepper, seeds: Sequence[Sequence[int]], settings: SearchSettings
) -> list[Hypothesis]:
    """Sample a question for each seed. Each step draws one of the `beam` best words, or EOS."""
    beam, steps = settings.beam, settings.max_length + 1
    noise = np.stack([np.random.default_rng(seed).gumbel(size=(steps, beam + 1)) for seed in seeds])
    found: dict[int, Hypothesis] = {}
    sources = np.arange(len(seeds))
    prefixes: Ids = np.full((len(seeds), 1, 1), EOS, np.int64)
    scores = np.zeros((len(seeds), 1), np.float32)
    for step in range(steps):
        endings, following, _, words = stepper.step(prefixes, scores)
        rows = np.arange(len(sources))
        ways = np.concatenate([following, endings], axis=1) / TEMPERATURE
        ways = ways + noise[sources, step]
        if step < settings.min_length:
            ways[:, beam] = -np.inf
        drawn = ways.argmax(axis=1) if step < settings.max_length else np.full_like(rows, beam)
        for row in np.flatnonzero(drawn == beam):
            found[sources[row]] = Hypothesis(
                float(endings[row, 0]), prefixes[row, 0, 1:].tolist(), []
            )
        if not (going := np.flatnonzero(drawn < beam).tolist()):
            break
        drawn = drawn.clip(max=beam - 1)
        prefixes = np.concatenate([prefixes, words[rows, drawn, None, None]], axis=2)
        scores = following[rows, drawn, None]
        stepper.keep_first_beam()  # All beams share one parent, and have yet to read their word.
        if len(going) < len(sources):
            _, take = compact(going)
            sources, prefixes, scores = map(take, (sources, prefixes, scores))
            stepper.select(take)
    return [found[source] for source in range(len(seeds))]
