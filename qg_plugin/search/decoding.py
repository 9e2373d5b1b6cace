"""Runs a network through search, from encoded sources to finished questions."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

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
from .sampling import sample
from .settings import SHARDS, SearchSettings

Result = TypeVar("Result")

_NO_QUESTION = Hypothesis(-torch.inf, [], [0.0])


class Draft(NamedTuple):
    """A decoded question, as text and as extended ids."""

    text: str
    log_prob: float
    """This is normalised for length, as search ranks it."""
    ids: Sequence[int]


class Searcher:
    """Searches with a network's weights as they are now."""

    def __init__(self, network: Network, settings: SearchSettings) -> None:
        self.engine = Engine(network, settings)
        self.network, self.settings = self.engine.network, settings
        self.workers = worker_count(network.device)

    @classmethod
    def load(
        cls,
        model: Stored,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "Searcher":
        """Build a searcher for a stored model. The beam defaults to the network's own."""
        network = load_network(model).to(choose_device(device))
        return cls(
            network, SearchSettings(network.default_beam if beam is None else beam, int8=int8)
        )

    def _in_batches(
        self,
        sources: Sequence[Source],
        work: Callable[[Inputs, list[int]], list[Result]],
        beams: int,
        batch_size: int | None = None,
    ) -> dict[int, Result]:
        """Run `work` on each batch and its indices. Return non-empty sources' results by index."""
        network, workers = self.network, self.workers
        shards = workers if self.engine.int8 or not self.engine.on_cpu else SHARDS
        waiting = list(batches(sources, network, beams, shards, batch_size))
        found: dict[int, Result] = {}
        # A contextual encoder runs on this thread, and its vectors are too large to keep many.
        batch_size = workers if network.contextual else len(waiting)
        while waiting:
            chosen, waiting = waiting[:batch_size], waiting[batch_size:]
            jobs = [(network.inputs([sources[i] for i in rows]), rows) for rows in chosen]
            results = in_workers(torch.inference_mode()(lambda job: work(*job)), jobs, workers)
            found.update(zip(chain(*chosen), chain(*results), strict=True))
        return found

    def search(
        self, sources: Sequence[Source], batch_size: int | None = None
    ) -> list[list[Hypothesis]]:
        """Return each source's hypotheses, best first. A source with no words gets empty ones."""

        def work(inputs: Inputs, rows: list[int]) -> list[list[Hypothesis]]:
            return beam_search(self.engine.start(inputs), len(rows), self.settings)

        places = {source: place for place, source in enumerate(dict.fromkeys(sources))}
        found = self._in_batches(list(places), work, self.settings.beam, batch_size)
        return [found.get(places[one]) or [_NO_QUESTION] * self.settings.beam for one in sources]

    def write_questions(self, sources: Sequence[Source]) -> list[Draft]:
        """Return the best question for each source, in order."""
        return list(map(self._draft, sources, (best for best, *_ in self.search(sources))))

    def sample_questions(
        self, sources: Sequence[Source], seeds: Sequence[Sequence[int]]
    ) -> list[Draft]:
        """Draw a question for each source, by its seed."""

        def work(inputs: Inputs, rows: list[int]) -> list[Hypothesis]:
            return sample(self.engine.start(inputs), [seeds[row] for row in rows], self.settings)

        found = self._in_batches(sources, work, beams=1)
        return [self._draft(one, found.get(row, _NO_QUESTION)) for row, one in enumerate(sources)]

    def _draft(self, source: Source, found: Hypothesis) -> Draft:
        tokens = restore(self.network.vocabulary, source, found.ids)
        return Draft(join_line(tokens), found.score, found.ids)
