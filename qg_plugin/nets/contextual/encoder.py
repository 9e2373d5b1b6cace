"""Wraps a frozen encoder for the networks. A saved model names it, and it loads on first use."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...errors import QGError
from ...text.tokens import Token
from .cache import VectorCache, Words
from .elmo import Elmo, is_elmo
from .hugging_face import HuggingFaceEncoder

_WORDS_PER_BATCH = 2048


@dataclass(frozen=True)
class ContextualSpec:
    """What a saved model records about its contextual encoder."""

    name: str
    """This is a folder, or a name on the Hugging Face hub."""
    layers: int
    width: int
    fingerprint: str
    """This is a hash of the weights, so that the encoder may move but not change."""


def _load(name: str) -> tuple[Elmo | HuggingFaceEncoder, ContextualSpec]:
    # Whether or not the vectors are cached, training must draw the same random numbers.
    with torch.random.fork_rng(devices=[]):
        model = Elmo(Path(name)) if is_elmo(Path(name)) else HuggingFaceEncoder(name)
    digest = hashlib.sha256()
    for weight in model.own_weights():
        digest.update(weight.detach().contiguous().numpy().data)
    name = str(Path(name).absolute()) if Path(name).exists() else name
    return model.eval(), ContextualSpec(name, model.layers, model.width, digest.hexdigest()[:16])


class ContextualEncoder:
    """Gives sentences their contextual vectors, from a cache where it can."""

    def __init__(self, spec: ContextualSpec) -> None:
        self.spec = spec
        self.cache: VectorCache | None = None

    @classmethod
    def open(cls, name: str) -> "ContextualEncoder":
        """Load an encoder now, from its folder or its name on the hub."""
        model, spec = _load(name)
        encoder = cls(spec)
        encoder.model = model
        return encoder

    @cached_property
    def model(self) -> Elmo | HuggingFaceEncoder:
        """The encoder itself, which is refused if its weights are not the recorded ones."""
        advice = (
            "if it has moved, give its place in an exported model's model.json, under contextual"
        )
        try:
            model, found = _load(self.spec.name)
        except QGError as error:
            raise QGError(
                f"the model's contextual encoder did not load ({error}); {advice}"
            ) from None
        if found.fingerprint != self.spec.fingerprint:
            raise QGError(
                f"{self.spec.name} is not the model's contextual encoder: it has other weights, "
                f"{found.width} wide against {self.spec.width}; {advice}"
            )
        return model

    def cache_in(self, folder: Path) -> None:
        """Keep the vectors in a file in this folder, unless a cache is open already."""
        self.cache = self.cache or VectorCache(
            folder / f"contextual-{self.spec.fingerprint}.sqlite", self.spec.layers, self.spec.width
        )

    def __call__(
        self, sentences: Sequence[Sequence[Token]], device: torch.device, length: int = 1
    ) -> Tensor:
        """Return normalised [B, S, layer, width] vectors in fp16, zero-padded to `length`."""
        texts = [tuple(token.text for token in tokens) for tokens in sentences]
        known = self.cache.get(texts) if self.cache else {}
        new = self._compute([text for text in dict.fromkeys(texts) if text not in known], device)
        if self.cache and new:
            self.cache.put(new)
        known |= new
        shape = len(texts), max(length, *map(len, texts)), self.spec.layers, self.spec.width
        padded = torch.zeros(shape, dtype=torch.float16)
        for row, text in zip(padded, texts, strict=True):
            if text:
                row[: len(text)] = known[text]
        return padded.to(device)

    def _compute(self, texts: list[Words], device: torch.device) -> dict[Words, Tensor]:
        """Run the encoder on the texts, in batches of similar length."""
        vectors = {}
        waiting = sorted(filter(None, texts), key=len, reverse=True)
        while waiting:
            size = max(1, _WORDS_PER_BATCH // len(waiting[0]))
            batch, waiting = waiting[:size], waiting[size:]
            # The model loads outside inference mode, as its weights may serve a training step
            # later.
            with (
                torch.inference_mode(False),
                torch.no_grad(),
                torch.autocast(device.type, enabled=False),
            ):
                for text, layers in zip(batch, self.model.to(device)(batch), strict=True):
                    vectors[text] = F.layer_norm(layers, layers.shape[-1:]).half().cpu()
        return vectors


class LayerMix(nn.Module):
    """Peters et al.'s learned, softmax-weighted sum of the layers, projected."""

    def __init__(self, spec: ContextualSpec, width: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(spec.layers))
        self.projection = nn.Linear(spec.width, width, bias=False)

    def forward(self, layers: Tensor) -> Tensor:
        """Mix [B, S, layer, width] vectors into [B, S, D]."""
        shares = self.shares.softmax(dim=0)
        return self.projection(torch.einsum("bslw,l->bsw", layers.to(shares.dtype), shares))
