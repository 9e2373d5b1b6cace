"""Defines the word embeddings, which the encoder, the decoder and the output layer share."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..text.vocabulary import UNK, Vocabulary
from .softmax import OutputLayer

# Frozen vectors are kept as bytes: unit root mean square, in steps of 1/24, up to about 5.
_VECTOR_STEPS = 24


def table(rows: int, width: int, std: float) -> nn.Embedding:
    """Return a trainable embedding table, drawn from a normal distribution."""
    return nn.Embedding.from_pretrained(torch.randn(rows, width) * std, freeze=False)


def sinusoids(length: int, width: int) -> Tensor:
    """Return [length, width] position encodings, as in Vaswani et al. (2017)."""
    rates = torch.exp(torch.arange(0, width, 2) * (-math.log(10_000) / width))
    angles = torch.arange(length)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]


class WordEmbedding(nn.Module):
    """A learned embedding for frequent words, plus a projected frozen vector where there is one."""

    vectors: Tensor

    def __init__(self, vocabulary: Vocabulary, width: int, vector_width: int, tied: bool) -> None:
        super().__init__()
        self.output_size = vocabulary.output_size
        # An output layer needs small weights, so tied embeddings are scaled up on the way in.
        self.scale = math.sqrt(width) if tied else 1.0
        self.learned = table(vocabulary.learned_size, width, std=0.5 / self.scale if tied else 0.1)
        self.output_bias = nn.Parameter(torch.zeros(self.output_size))
        self.projection = nn.Linear(vector_width, width, bias=False) if vector_width else None
        self.fixed: Tensor | None = None
        self.register_buffer(
            "vectors", torch.zeros(len(vocabulary.words), vector_width, dtype=torch.int8)
        )

    def set_vectors(self, vectors: Tensor) -> None:
        """Centre, normalise and store [words, vector_width] vectors. A row of zeros means none."""
        known = vectors.any(dim=1)
        centred = (vectors - vectors[known].mean(dim=0)) * known[:, None]
        unit = F.normalize(centred, dim=1) * math.sqrt(vectors.size(1))
        self.vectors.copy_((unit * _VECTOR_STEPS).round().clamp(-127, 127))

    def fix(self) -> None:
        """Precompute every word's embedding, for weights that will change no more."""
        self.fixed = self(torch.arange(len(self.vectors), device=self.vectors.device))

    def forward(self, word_ids: Tensor) -> Tensor:
        if self.fixed is not None:
            return F.embedding(word_ids, self.fixed)
        learned_ids = word_ids.masked_fill(word_ids >= self.learned.num_embeddings, UNK)
        embedded = self.learned(learned_ids) * self.scale
        if self.projection is None:
            return embedded
        vectors = F.embedding(word_ids, self.vectors).to(embedded.dtype) / _VECTOR_STEPS
        return embedded + self.projection(vectors)

    def output_layer(self, frequent_words: int, weight: Tensor | None = None) -> OutputLayer:
        """Return the output layer, which is tied to the embeddings unless `weight` is given."""
        if weight is None:
            weight = self(torch.arange(self.output_size, device=self.vectors.device)) / self.scale
        return OutputLayer(weight, self.output_bias, frequent_words or self.output_size)
