"""What a run is to do. It is all that a worker on another machine needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from .. import __version__
from ..asking.chunks import Chunk, chunks
from ..asking.options import AskOptions
from ..backends.base import Backend
from ..inputs.sources import Inputs


def chunk_digest(chunk: Chunk) -> bytes:
    """Return the key under which a chunk's outcomes are saved."""
    return sha256(repr(chunk).encode()).digest()


@dataclass(frozen=True)
class RunSpec:
    backend: Backend
    options: AskOptions

    @cached_property
    def loaded(self) -> Backend:
        """The backend is loaded on first use, and only in a process that does the work."""
        self.backend.load()
        return self.backend

    def chunks(self, inputs: Inputs) -> Iterator[Chunk]:
        return chunks(inputs, self.options, self.backend.batch_size)

    def fingerprint(self, inputs: Inputs) -> str:
        """Digest all that decides the questions, but not the files' content or where it runs."""
        named = list(map(str, inputs.named))
        settings = __version__, self.backend.fingerprint(), self.options, inputs.options, named
        return sha256(repr(settings).encode()).hexdigest()[:16]
