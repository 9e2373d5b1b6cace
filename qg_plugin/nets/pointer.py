"""Where in the source to copy from, and whether to copy at all."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .mixture import IMPOSSIBLE, Pointer


class PointerHead(nn.Module):
    """Scores a position by its state and the one before it, as copies tend to come in runs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, 2 * width)
        self.cue_weights = nn.Linear(width, 3)

    @staticmethod
    def keys(source_states: Tensor) -> Tensor:
        """[B, 1, S, 2 * D]"""
        previous = F.pad(source_states[:, :-1], (0, 0, 1, 0))
        return torch.cat([source_states, previous], dim=-1)[:, None]

    def forward(self, states: Tensor, is_last: Tensor, was_used: Tensor) -> tuple[Tensor, Tensor]:
        """The queries, and a [B, 1, N, S] bias from what has been written so far.

        `is_last` and `was_used`, [B, N, S], mark the places of the last word and of all words.
        """
        follows_last, follows_used = (F.pad(cue[..., :-1], (1, 0)) for cue in (is_last, was_used))
        weights = self.cue_weights(states).float().split(1, dim=-1)
        bias = weights[0] * follows_last + weights[1] * was_used + weights[2] * follows_used
        return self.query(states)[:, None], bias[:, None]


class Gate(nn.Module):
    """Scialom et al.'s p_gen: a linear function of the context, the state and the input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.context = nn.Linear(width, 1, bias=False)
        self.state = nn.Linear(width, 1)
        self.input = nn.Linear(width, 1, bias=False)

    def read_source(self, source_states: Tensor) -> Tensor:
        """[B, S]. The context is a weighted mean of these states, so they are projected first."""
        return self.context(source_states).squeeze(-1)

    def forward(
        self, log_attention: Tensor, source: Tensor, states: Tensor, inputs: Tensor
    ) -> Pointer:
        context = (log_attention.exp() * source[:, None]).sum(dim=-1)
        own = self.state(states).float() + self.input(inputs).float()
        return Pointer(log_attention, context + own.squeeze(-1))


def log_attention(queries: Tensor, keys: Tensor, is_word: Tensor, bias: Tensor | None) -> Tensor:
    """[B, N, S]: attention averaged over its heads, in fp32 whatever the network runs in."""
    with torch.autocast(queries.device.type, enabled=False):
        scores = queries.float() @ keys.float().transpose(-1, -2) / math.sqrt(keys.size(-1))
    if bias is not None:
        scores = scores + bias
    by_head = scores.masked_fill(~is_word[:, None, None], IMPOSSIBLE).log_softmax(dim=-1)
    return by_head.logsumexp(dim=1) - math.log(by_head.size(1))
