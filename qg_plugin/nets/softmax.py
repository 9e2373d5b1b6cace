"""Computes the generator's distribution over the output words, as a softmax in two levels.

The first level has the most frequent words and one class for all the rest, which the second level
divides up. Most targets are frequent words, so training seldom runs the wide second level.
"""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..text.vocabulary import BOS, EOS

# No question holds BOS, so its column is free to stand for the second level.
RARE = BOS


@dataclass(frozen=True)
class OutputLayer:
    """The weights of the two-level softmax, and the ways to score words with them."""

    weight: Tensor
    """This is [V, D]."""
    bias: Tensor
    frequent: int
    """This many words are on the first level. With all V there, the softmax is a plain one."""

    @property
    def levels(self) -> list[slice]:
        """The range of word ids on each level."""
        first = min(self.frequent, len(self.bias))
        return [slice(0, first), slice(first, len(self.bias))]

    def level_probs(self, level: int, states: Tensor) -> Tensor:
        """Return the softmax of one level alone, in fp32."""
        words = self.levels[level]
        return F.linear(states, self.weight[words], self.bias[words]).float().softmax(dim=-1)

    def log_probs(self, states: Tensor) -> Tensor:
        """Return the [..., V] log probabilities of all words, in fp32."""
        logits = F.linear(states, self.weight, self.bias)
        first = logits[..., : self.frequent].log_softmax(dim=-1, dtype=torch.float32)
        if self.frequent >= len(self.bias):
            return first
        second = logits[..., self.frequent :].log_softmax(dim=-1, dtype=torch.float32)
        log_probs = torch.cat([first, second + first[..., RARE, None]], dim=-1)
        log_probs[..., RARE] = -torch.inf
        return log_probs

    def score(self, states: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return one word's log probability for each of [N, D] states, and a sum for smoothing.

        That sum is of the cross entropy with a uniform choice, on each level that a word uses.
        """
        is_rare = words >= self.frequent
        # The weights are split, as each slice would have a gradient as large as the whole layer.
        sizes = [level.stop - level.start for level in self.levels]
        weights, biases = self.weight.split(sizes), self.bias.split(sizes)
        classes = words.masked_fill(is_rare, RARE)
        log_probs, smoothing = _score_level(states, weights[0], biases[0], classes, skip=EOS)
        if self.frequent >= len(self.bias):
            return log_probs, smoothing
        rows = is_rare.nonzero().squeeze(1)
        within, more_smoothing = _score_level(
            states.index_select(0, rows), weights[1], biases[1], words[rows] - self.frequent, skip=0
        )
        return log_probs.index_add(0, rows, within), smoothing + more_smoothing


def _score_level(
    states: Tensor, weight: Tensor, bias: Tensor, classes: Tensor, skip: int
) -> tuple[Tensor, Tensor]:
    """Score one level as `score` does. Smoothing omits the first `skip` classes, the specials."""
    log_probs, normalisers = _PickLogProbs.apply(F.linear(states, weight, bias), classes)
    with torch.autocast(states.device.type, enabled=False):
        # A mean of logits is the logit of the mean weight, so it needs no pass over them all.
        words = weight[skip:] if skip else weight
        mean_logits = states.float() @ (words.sum(dim=0, dtype=torch.float32) / len(words))
    return log_probs, (normalisers - mean_logits - bias[skip:].float().mean()).sum()


class _PickLogProbs(torch.autograd.Function):
    """Gives one word's log probability and the normaliser per row, in half autograd's passes."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        log_probs = logits.log_softmax(dim=1, dtype=torch.float32)
        ctx.save_for_backward(log_probs, words)
        picked = log_probs.gather(1, words[:, None]).squeeze(1)
        return picked, logits.gather(1, words[:, None]).squeeze(1) - picked

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        log_probs, words = ctx.saved_tensors
        of_picked, of_normaliser = (grad[:, None] for grad in grads)
        of_logits = log_probs.exp().mul_(of_normaliser - of_picked)
        return of_logits.scatter_add_(1, words[:, None], of_picked), None
