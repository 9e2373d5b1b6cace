"""Pre-norm Transformer layers."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .config import TransformerConfig
from .dropout import dropout


@dataclass
class PastKeys:
    """One layer's self-attention keys and values so far, each [B * K, heads, T, D / heads]."""

    keys: Tensor | None = None
    values: Tensor | None = None

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if self.keys is not None and self.values is not None:
            keys = torch.cat([self.keys, keys], dim=2)
            values = torch.cat([self.values, values], dim=2)
        self.keys, self.values = keys, values
        return keys, values

    def reorder(self, rows: Tensor) -> None:
        if self.keys is not None and self.values is not None:
            self.keys = self.keys.index_select(0, rows)
            self.values = self.values.index_select(0, rows)


@dataclass(frozen=True)
class Packing:
    """Question words in one flat [N, D] run, so that only attention pays for padding."""

    rows: int
    length: int
    places: Tensor | None
    """Of the N words among the rows * length positions; None when those are all words."""

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.reshape(self.rows * self.length, -1)
        return flat if self.places is None else flat.index_select(0, self.places)

    def pad(self, packed: Tensor) -> Tensor:
        """[rows, length, D]"""
        if self.places is not None:
            zeros = packed.new_zeros(self.rows * self.length, packed.size(1))
            packed = zeros.index_copy_(0, self.places, packed)
        return packed.view(self.rows, self.length, -1)


class Attention(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        width = config.embed_dim
        self.heads = config.attention_heads
        self.norm = nn.LayerNorm(width)
        # One fused projection would need a slow concatenation of its three gradients.
        self.query, self.key, self.value, self.out = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )

    def split(self, projected: Tensor) -> Tensor:
        """[rows, length, D] to [rows, heads, length, D / heads]."""
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)


def _merge(attended: Tensor) -> Tensor:
    return attended.transpose(1, 2).flatten(2)


class _Layer(nn.Module):
    """What both kinds of layer have."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.dropout = config.dropout
        self.own = Attention(config)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(config.embed_dim),
            nn.Linear(config.embed_dim, config.ffn_embed_dim, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(config.ffn_embed_dim, config.embed_dim, bias=False),
        )

    def add(self, states: Tensor, update: Tensor) -> Tensor:
        return dropout(update, self.dropout if self.training else 0, add_to=states)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        normed = self.own.norm(states)
        return self.own.query(normed), self.own.key(normed), self.own.value(normed)


class EncoderLayer(_Layer):
    def forward(self, states: Tensor, is_word: Tensor) -> Tensor:
        """[B, S, D], and [B, S] that is false on padding."""
        queries, keys, values = map(self.own.split, self.project(states))
        attended = F.scaled_dot_product_attention(queries, keys, values, is_word[:, None, None])
        states = self.add(states, self.own.out(_merge(attended)))
        return self.add(states, self.feed_forward(states))


class DecoderLayer(_Layer):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.cross = Attention(config)

    def read_source(self, source_states: Tensor) -> tuple[Tensor, Tensor]:
        """The keys and values, made once per source and shared by its K questions."""
        cross = self.cross
        return cross.split(cross.key(source_states)), cross.split(cross.value(source_states))

    def forward(
        self,
        states: Tensor,
        packing: Packing,
        source: tuple[Tensor, Tensor],
        is_word: Tensor,
        past: PastKeys | None,
    ) -> tuple[Tensor, Tensor]:
        """Packed states in and out. Also gives its queries of the source, [B, heads, K * T, _]."""
        queries, keys, values = (self.own.split(packing.pad(part)) for part in self.project(states))
        if past is not None:
            keys, values = past.extend(keys, values)
        attended = F.scaled_dot_product_attention(queries, keys, values, is_causal=past is None)
        states = self.add(states, self.own.out(packing.pack(_merge(attended))))

        queries = packing.pad(self.cross.query(self.cross.norm(states)))
        queries = self.cross.split(queries.view(len(is_word), -1, queries.size(-1)))
        attended = F.scaled_dot_product_attention(queries, *source, is_word[:, None, None])
        states = self.add(states, self.cross.out(packing.pack(_merge(attended))))
        return self.add(states, self.feed_forward(states)), queries
