"""Top-k sampling, in which each source has random numbers of its own."""

from collections.abc import Sequence

import numpy as np

from ..text.vocabulary import EOS
from .beam import Hypothesis, Stepper, compact
from .rules import Ids
from .settings import SearchSettings

TEMPERATURE = 0.5
"""At 1, a small model's questions are mostly garbled."""


def sample(
    stepper: Stepper, seeds: Sequence[Sequence[int]], settings: SearchSettings
) -> list[Hypothesis]:
    """Each word is drawn from the beam's worth of likeliest, or the question ends.

    Only the stepper's first beam has a score, so all its candidates go on from that one.
    """
    beam, steps = settings.beam, settings.max_length + 1
    noise = np.stack([np.random.default_rng(seed).gumbel(size=(steps, beam + 1)) for seed in seeds])
    found: dict[int, Hypothesis] = {}
    sources = np.arange(len(seeds))
    prefixes: Ids = np.full((len(seeds), 1, 1), EOS, np.int64)
    scores = np.zeros((len(seeds), 1), np.float32)
    for step in range(steps):
        endings, following, _, words = stepper.step(prefixes, scores)
        rows = np.arange(len(sources))
        prefix, ending = prefixes[:, 0], endings[:, 0]
        ways = np.concatenate([following, ending[:, None]], axis=1) / TEMPERATURE
        ways = ways + noise[sources, step]
        if step < settings.min_length:
            ways[:, beam] = -np.inf
        drawn = ways.argmax(axis=1) if step < settings.max_length else np.full_like(rows, beam)
        for row in np.flatnonzero(drawn == beam):
            found[sources[row]] = Hypothesis(float(ending[row]), prefix[row, 1:].tolist(), [])
        if not (going := np.flatnonzero(drawn < beam).tolist()):
            break
        drawn = drawn.clip(max=beam - 1)
        prefix = np.concatenate([prefix, words[rows, drawn, None]], axis=1)
        prefixes = prefix[:, None].repeat(beam, axis=1)
        scores = np.full(following.shape, -np.inf, np.float32)
        scores[:, 0] = following[rows, drawn]
        if len(going) < len(sources):
            _, take = compact(going)
            sources, prefixes, scores = map(take, (sources, prefixes, scores))
            stepper.select(take)
    return [found[source] for source in range(len(seeds))]
