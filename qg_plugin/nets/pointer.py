"""Decides where in the source to copy from, and whether to copy at all."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .mixture import IMPOSSIBLE
from .past import Past


class PointerHead(nn.Module):
    """Scores a position by its state and the one before it, as copies tend to come in runs."""

    def __init__(self, width: int, source_width: int, scaled: bool) -> None:
        super().__init__()
        self.divisor = math.sqrt(2 * source_width) if scaled else 1.0
        self.query = nn.Linear(width, 2 * source_width)
        self.cue_weights = nn.Linear(width, 3)

    def forward(
        self,
        states: Tensor,
        prefixes: Tensor,
        source: Tensor,
        source_ids: Tensor,
        past: Past | None,
    ) -> Tensor:
        """Return [B, 1, N, S] scores, from the source's states and the words written so far.

        The [B, N, D] `states` follow each place of [B, K, T] `prefixes`; with `past`, the last.
        """
        if past is None:
            written = prefixes[..., None] == source_ids[:, None, None]
            is_last, was_used = written.flatten(1, 2), (written.cumsum(dim=2) > 0).flatten(1, 2)
        else:
            is_last = prefixes[..., -1][..., None] == source_ids[:, None]
            was_used = past.by_beam["used"] = past.by_beam["used"] | is_last
        queries = self.query(states).unflatten(2, (2, -1)).flatten(1, 2)
        matches = dot_products(queries, source).unflatten(1, (-1, 2)) / self.divisor
        by_own, by_previous = matches.unbind(dim=2)
        after_last, used, after_used = self.cue_weights(states).float().split(1, dim=-1)
        for_next = by_previous + after_last * is_last + after_used * was_used
        return (by_own + used * was_used + F.pad(for_next[..., :-1], (1, 0)))[:, None]


def distinct_words(states: Tensor, source_ids: Tensor, is_word: Tensor) -> tuple[Tensor, Tensor]:
    """Return [B, 1, S, D] keys that average a word's states, and a [B, S] mask of first uses."""
    same = (source_ids[:, :, None] == source_ids[:, None]).to(states.dtype)
    is_first = same.tril(-1).sum(dim=-1) == 0
    return (same / same.sum(dim=-1, keepdim=True) @ states)[:, None], is_first & is_word


class Gate(nn.Module):
    """Gives the logit of generating: as in both papers, linear in context, state and input."""

    def __init__(self, context_width: int, state_width: int, input_width: int) -> None:
        super().__init__()
        self.context = nn.Linear(context_width, 1, bias=False)
        self.state = nn.Linear(state_width, 1)
        self.input = nn.Linear(input_width, 1, bias=False)

    def read_source(self, source_states: Tensor) -> Tensor:
        """Project the states to [B, S] once, as every context is a weighted mean of them."""
        return self.context(source_states).squeeze(-1)

    def forward(
        self, log_attention: Tensor, source: Tensor, states: Tensor, inputs: Tensor
    ) -> Tensor:
        context = (log_attention.exp() * source[:, None]).sum(dim=-1)
        own = self.state(states).float() + self.input(inputs).float()
        return context + own.squeeze(-1)


def dot_products(queries: Tensor, keys: Tensor, scaled: bool = False) -> Tensor:
    """Return the dot products of queries and keys in fp32, whatever the network runs in."""
    with torch.autocast(queries.device.type, enabled=False):
        scores = queries.float() @ keys.float().transpose(-1, -2)
    return scores / math.sqrt(int(keys.size(-1))) if scaled else scores


def log_attention(scores: Tensor, is_word: Tensor) -> Tensor:
    """Return [B, N, S] log attention, averaged over the heads of [B, heads, N, S] scores."""
    by_head = scores.masked_fill(~is_word[:, None, None], IMPOSSIBLE).log_softmax(dim=-1)
    heads = int(by_head.size(1))
    return by_head.squeeze(1) if heads == 1 else by_head.logsumexp(dim=1) - math.log(heads)
