"""The pointer-generator's mixture of generating and copying, in log space and in fp32."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..text.vocabulary import EOS, PAD

# Stands for log(0). With -inf, a sum over nothing would have NaN gradients.
IMPOSSIBLE = -1e30


@dataclass(frozen=True)
class Pointer:
    log_attention: Tensor
    """[B, N, S], in fp32."""
    gate: Tensor
    """[B, N], in fp32: the logit of generating rather than copying."""


@dataclass(frozen=True)
class Prediction:
    """What a decoder expects next, at N = K * T places per source."""

    states: Tensor
    """[B, N, D]"""
    output_weight: Tensor
    output_bias: Tensor
    source_ids: Tensor
    """[B, S] extended ids."""
    pointer: Pointer | None

    def log_probs(self) -> Tensor:
        """[B, N, W], for search."""
        logits = F.linear(self.states, self.output_weight, self.output_bias)
        generated = logits.log_softmax(dim=-1, dtype=torch.float32)
        generated = F.pad(generated, (0, self.source_ids.size(1)), value=-torch.inf)
        if self.pointer is None:
            return generated
        gate = self.pointer.gate[..., None]
        generated += F.logsigmoid(gate)
        # A repeated word's mass is gathered at its first position, then read back at all of them.
        first = (self.source_ids[:, :, None] == self.source_ids[:, None]).byte().argmax(dim=-1)
        attention = self.pointer.log_attention.exp()
        first = first[:, None].expand_as(attention)
        mass = torch.zeros_like(attention).scatter_add_(-1, first, attention).gather(-1, first)
        copied = mass.clamp_min(torch.finfo(mass.dtype).tiny).log() + F.logsigmoid(-gate)
        columns = self.source_ids[:, None].expand_as(attention)
        return generated.scatter(-1, columns, copied.logaddexp(generated.gather(-1, columns)))

    def losses(self, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Two sums over the [B, N] extended ids that are not padding. Nothing W wide is made.

        The first is the negative log likelihood. The second, for label smoothing, is the
        generator's cross entropy with a uniform choice among the words that can be targets. It
        leaves out targets that can only be copied, so the output layer is not run for those.
        """
        is_target = targets != PAD
        places = (is_target & (targets < len(self.output_bias))).flatten().nonzero().squeeze(1)
        states = self.states.flatten(0, 1).index_select(0, places)
        with torch.autocast(states.device.type, enabled=False):
            # Log probabilities differ as their logits do, so their mean needs no pass over all V.
            mean_logits = states.float() @ self.output_weight[EOS:].float().mean(dim=0)
        logits = F.linear(states, self.output_weight, self.output_bias)
        generated, normalisers = _PickLogProbs.apply(logits, targets.flatten()[places])
        smoothing = (normalisers - mean_logits - self.output_bias[EOS:].float().mean()).sum()
        if self.pointer is None:
            return -generated.sum(), smoothing

        gate = self.pointer.gate
        generated = gate.new_full((gate.numel(),), IMPOSSIBLE).index_copy(0, places, generated)
        elsewhere = self.source_ids[:, None] != targets[..., None]
        copied = self.pointer.log_attention.masked_fill(elsewhere, IMPOSSIBLE).logsumexp(dim=-1)
        log_probs = torch.logaddexp(
            generated.view_as(gate) + F.logsigmoid(gate), copied + F.logsigmoid(-gate)
        )
        return -log_probs.masked_fill(~is_target, 0).sum(), smoothing


class _PickLogProbs(torch.autograd.Function):
    """Each row's log probability of one word, and its normaliser, in half autograd's passes."""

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
