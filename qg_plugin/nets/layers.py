"""Defines the pre-norm Transformer layers."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..text.vocabulary import EOS, PAD
from .config import TransformerConfig
from .dropout import dropout
from .past import Past


class Packing:
    """Packs question words into one flat [N, D] tensor, so that only attention pays for padding."""

    def __init__(self, prefixes: Tensor) -> None:
        self.sources, _, self.length = prefixes.shape
        self.size = prefixes.numel()
        # No word follows a question's own EOS.
        live = (prefixes != PAD) & (prefixes != EOS)
        live[..., 0] = True
        self.places = live.flatten().nonzero().squeeze(1)

    def pack(self, padded: Tensor) -> Tensor:
        """Return the [N, D] states of the real words, without the padding."""
        return padded.reshape(self.size, -1).index_select(0, self.places)

    def by_question(self, packed: Tensor) -> Tensor:
        """Unpack the states to [B * K, T, D]."""
        zeros = packed.new_zeros(self.size, packed.size(1))
        return zeros.index_copy_(0, self.places, packed).view(-1, self.length, packed.size(1))

    def by_source(self, packed: Tensor) -> Tensor:
        """Unpack the states to [B, K * T, D]."""
        return self.by_question(packed).view(self.sources, -1, packed.size(1))


class OneStep:
    """A step's [B, K, D] states, which need no packing, and the keys and values before them.

    A source's beams share one run of keys and each sees only its own, so that no keys are moved
    when the beams branch.
    """

    def __init__(self, prefixes: Tensor, past: Past) -> None:
        self.past = past
        own = torch.eye(prefixes.size(1), dtype=torch.bool, device=prefixes.device)
        own = own.expand(prefixes.size(0), -1, -1)
        self.lineage = past.by_beam["lineage"] = torch.cat([past.by_beam["lineage"], own], dim=2)

    def pack(self, states: Tensor) -> Tensor:
        return states

    by_question = by_source = pack

    def extend(self, name: str, latest: Tensor) -> Tensor:
        """Append this step's keys or values to the cached ones, and return them all."""
        kept = self.past.by_source
        kept[name] = torch.cat([kept[name], latest], dim=2)
        return kept[name]


class Attention(nn.Module):
    """The layer norm and the four projections of one multi-head attention block."""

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
        """Split [rows, length, D] into [rows, heads, length, D / heads]."""
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)


def _merge(attended: Tensor) -> Tensor:
    return attended.transpose(1, 2).flatten(2)


class _Layer(nn.Module):
    """The self-attention and feed-forward blocks that encoder and decoder layers share."""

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
        """Add a block's output to the residual stream, with dropout."""
        return dropout(update, self.dropout if self.training else 0, add_to=states)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the queries, keys and values for self-attention."""
        normed = self.own.norm(states)
        return self.own.query(normed), self.own.key(normed), self.own.value(normed)


class EncoderLayer(_Layer):
    """Self-attention over the source, then a feed-forward block."""

    def forward(self, states: Tensor, is_word: Tensor) -> Tensor:
        """Transform [B, S, D] states. The [B, S] mask `is_word` is false on padding."""
        queries, keys, values = map(self.own.split, self.project(states))
        attended = F.scaled_dot_product_attention(queries, keys, values, is_word[:, None, None])
        states = self.add(states, self.own.out(_merge(attended)))
        return self.add(states, self.feed_forward(states))


class DecoderLayer(_Layer):
    """Causal self-attention, attention to the source, then a feed-forward block."""

    def __init__(self, config: TransformerConfig, index: int) -> None:
        super().__init__(config)
        self.past_names = f"keys{index}", f"values{index}"
        self.cross = Attention(config)

    def read_source(self, source_states: Tensor) -> tuple[Tensor, Tensor]:
        """Return the source's keys and values, made once and shared by its K questions."""
        cross = self.cross
        return cross.split(cross.key(source_states)), cross.split(cross.value(source_states))

    def forward(
        self,
        states: Tensor,
        layout: Packing | OneStep,
        source: tuple[Tensor, Tensor],
        is_word: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return the new packed states, and the [B, heads, K * T, _] queries of the source."""
        queries, keys, values = (
            self.own.split(layout.by_question(p)) for p in self.project(states)
        )
        if isinstance(layout, OneStep):
            keys, values = map(layout.extend, self.past_names, (keys, values))
            attended = F.scaled_dot_product_attention(
                queries, keys, values, layout.lineage[:, None]
            )
        else:
            attended = F.scaled_dot_product_attention(queries, keys, values, is_causal=True)
        states = self.add(states, self.own.out(layout.pack(_merge(attended))))

        queries = self.cross.split(layout.by_source(self.cross.query(self.cross.norm(states))))
        attended = F.scaled_dot_product_attention(queries, *source, is_word[:, None, None])
        states = self.add(states, self.cross.out(layout.pack(_merge(attended))))
        return self.add(states, self.feed_forward(states)), queries
