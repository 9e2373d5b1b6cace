"""What a run is to do. It is all that a worker on another machine needs."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import NamedTuple

import safetensors.torch

from .. import __version__
from ..asking.chunks import Chunk, Outcome, chunks
from ..asking.generator import QuestionGenerator, asker_type
from ..asking.job import Wish
from ..inputs.sources import Inputs
from ..nets.storage import Stored


class Done(NamedTuple):
    digest: bytes
    outcomes: list[Outcome]


class Task(NamedTuple):
    digest: bytes
    """Of the chunk."""
    chunk: Chunk

    def done_by(self, generator: QuestionGenerator, wish: Wish) -> Done:
        return Done(self.digest, generator.ask_chunk(self.chunk, wish))


@dataclass(frozen=True)
class Order:
    model: Stored
    wish: Wish
    beam: int | None
    device: str
    int8: bool

    def generator(self) -> QuestionGenerator:
        return QuestionGenerator.load(
            self.model, beam=self.beam, device=self.device, int8=self.int8
        )

    def tasks(self, inputs: Inputs) -> Iterator[Task]:
        for chunk in chunks(inputs, self.wish, asker_type(self.model).at_once):
            yield Task(sha256(repr(chunk).encode()).digest(), chunk)

    def fingerprint(self, inputs: Inputs) -> str:
        """Of all that decides the questions, but for what the files hold. Not of where it runs."""
        settings = [
            __version__,
            self.model.description,
            asdict(self.wish),
            [self.beam, self.device.partition(":")[0], self.int8],
            repr(inputs.options),
            list(map(str, inputs.named)),
        ]
        digest = sha256(json.dumps(settings, sort_keys=True).encode())
        for name, weight in sorted(self.model.weights.items()):
            digest.update(safetensors.torch.save({name: weight.contiguous()}))
        return digest.hexdigest()[:16]
