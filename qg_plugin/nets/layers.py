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


class _Layer(nn.Module):
    """Self-attention and the feed-forward block, which both kinds of layer have."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        width = config.embed_dim
        self.heads = config.attention_heads
        self.dropout = config.dropout
        self.self_norm = nn.LayerNorm(width)
        self.self_in = nn.Linear(width, 3 * width, bias=False)
        self.self_out = nn.Linear(width, width, bias=False)
        self.feed_norm = nn.LayerNorm(width)
        self.feed_in = nn.Linear(width, config.ffn_embed_dim, bias=False)
        self.feed_out = nn.Linear(config.ffn_embed_dim, width, bias=False)

    def split_heads(self, projected: Tensor, parts: int) -> list[Tensor]:
        """[rows, length, parts * D] to `parts` tensors of [rows, heads, length, D / heads]."""
        return [
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (projected.chunk(parts, dim=-1) if parts > 1 else [projected])
        ]

    def add(self, states: Tensor, update: Tensor) -> Tensor:
        return dropout(update, self.dropout if self.training else 0, add_to=states)

    def add_attended(self, states: Tensor, attended: Tensor, projection: nn.Linear) -> Tensor:
        return self.add(states, projection(attended.transpose(1, 2).reshape(states.shape)))

    def feed_forward(self, states: Tensor) -> Tensor:
        return self.add(states, self.feed_out(F.relu(self.feed_in(self.feed_norm(states)))))


class EncoderLayer(_Layer):
    def forward(self, states: Tensor, is_word: Tensor) -> Tensor:
        """[B, S, D], and [B, S] that is false on padding."""
        queries, keys, values = self.split_heads(self.self_in(self.self_norm(states)), 3)
        attended = F.scaled_dot_product_attention(queries, keys, values, is_word[:, None, None])
        return self.feed_forward(self.add_attended(states, attended, self.self_out))


class DecoderLayer(_Layer):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        width = config.embed_dim
        self.cross_norm = nn.LayerNorm(width)
        self.cross_query = nn.Linear(width, width, bias=False)
        self.cross_in = nn.Linear(width, 2 * width, bias=False)
        self.cross_out = nn.Linear(width, width, bias=False)

    def read_source(self, source_states: Tensor) -> list[Tensor]:
        """The keys and values, made once per source and shared by its K questions."""
        return self.split_heads(self.cross_in(source_states), 2)

    def forward(
        self,
        states: Tensor,
        source_keys: Tensor,
        source_values: Tensor,
        is_word: Tensor,
        past: PastKeys | None,
    ) -> tuple[Tensor, Tensor]:
        """Takes [B * K, T, D]; with `past`, T is 1. Also gives its [B, heads, K * T, _] queries."""
        queries, keys, values = self.split_heads(self.self_in(self.self_norm(states)), 3)
        if past is not None:
            keys, values = past.extend(keys, values)
        attended = F.scaled_dot_product_attention(queries, keys, values, is_causal=past is None)
        states = self.add_attended(states, attended, self.self_out)

        by_source = self.cross_norm(states).view(len(is_word), -1, states.size(-1))
        (queries,) = self.split_heads(self.cross_query(by_source), 1)
        attended = F.scaled_dot_product_attention(
            queries, source_keys, source_values, is_word[:, None, None]
        )
        return self.feed_forward(self.add_attended(states, attended, self.cross_out)), queries
