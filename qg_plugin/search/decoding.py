"""Runs a network through beam search: tokenised sources in, finished questions out."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import torch

from ..nets.network import Network
from ..nets.storage import Stored, load_network
from ..text.encoding import Source
from ..text.restore import restore
from ..text.tokens import join_line
from .batching import batches, in_workers, worker_count
from .beam import Hypothesis, beam_search
from .devices import choose_device
from .engine import Engine, Inputs
from .settings import SearchSettings

_NO_QUESTION = Hypothesis(-torch.inf, [], [0.0])


class Draft(NamedTuple):
    text: str
    log_prob: float
    """Normalised for length, as search ranks it."""
    ids: Sequence[int] = ()


class Searcher:
    """Searches with a network's weights as they are now."""

    def __init__(self, network: Network, settings: SearchSettings) -> None:
        self.engine = Engine(network, settings)
        self.network, self.settings = self.engine.network, settings
        self.workers = worker_count(network.device)

    @classmethod
    def load(
        cls,
        model: str | Path | Stored,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "Searcher":
        network = load_network(model).to(choose_device(device))
        return cls(
            network, SearchSettings(network.default_beam if beam is None else beam, int8=int8)
        )

    def search(
        self, sources: Sequence[Source], batch_size: int | None = None
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. One with no words gets empty ones."""
        network, workers = self.network, self.workers
        distinct = list(dict.fromkeys(sources))
        found: dict[Source, list[Hypothesis]] = {}
        waiting = [
            [distinct[index] for index in batch]
            for batch in batches(distinct, network, self.settings.beam, workers, batch_size)
        ]
        # A contextual encoder runs on this thread, and its vectors are too large to keep many.
        at_once = workers if network.contextual else len(waiting)
        while waiting:
            chosen, waiting = waiting[:at_once], waiting[at_once:]
            results = in_workers(self._search_batch, list(map(network.inputs, chosen)), workers)
            found.update(zip(chain(*chosen), chain(*results), strict=True))
        return [found.get(source) or [_NO_QUESTION] * self.settings.beam for source in sources]

    @torch.inference_mode()
    def _search_batch(self, inputs: Inputs) -> list[list[Hypothesis]]:
        return beam_search(self.engine.start(inputs), len(inputs[0]), self.settings)

    def write_questions(self, sources: Sequence[Source]) -> list[Draft]:
        """The best question for each source, in order."""
        vocabulary = self.network.vocabulary
        return [
            Draft(join_line(restore(vocabulary, source, best.ids)), best.score, best.ids)
            for source, (best, *_) in zip(sources, self.search(sources), strict=True)
        ]
