"""The pointer-generator's mixture of generating and copying, in log space and in fp32."""

from dataclasses import dataclass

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

    def _generate(self, states: Tensor) -> Tensor:
        logits = F.linear(states, self.output_weight, self.output_bias)
        return logits.log_softmax(dim=-1, dtype=torch.float32)

    def log_probs(self) -> Tensor:
        """[B, N, W], for search."""
        length = self.source_ids.size(1)
        generated = F.pad(self._generate(self.states), (0, length), value=-torch.inf)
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
        """Sums over the targets, [B, N] extended ids, that are not padding. Nothing W wide is made.

        The first is the negative log likelihood. The second, for label smoothing, is the
        generator's cross entropy with a uniform choice among the words that can be targets.
        """
        places = (targets != PAD).flatten().nonzero().squeeze(1)

        def at_places(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, places)

        wanted = at_places(targets)
        states = at_places(self.states)
        output_size = len(self.output_bias)
        columns = wanted.clamp_max(output_size - 1)
        log_probs = self._generate(states).gather(1, columns[:, None]).squeeze(1)

        # Log probabilities differ as their logits do, so their mean needs no pass over all V.
        with torch.autocast(states.device.type, enabled=False):
            weight, bias = self.output_weight.float(), self.output_bias.float()
            towards_mean = weight[EOS:].mean(dim=0) - weight.index_select(0, columns)
            logit_gaps = (states.float() * towards_mean).sum(dim=1) + bias[EOS:].mean() - bias[columns]
        smoothing = -(log_probs + logit_gaps).sum()

        if self.pointer is not None:
            gate = at_places(self.pointer.gate)
            elsewhere = self.source_ids[:, None] != targets[..., None]
            copied = at_places(self.pointer.log_attention.masked_fill(elsewhere, IMPOSSIBLE))
            log_probs = torch.logaddexp(
                log_probs.masked_fill(wanted >= output_size, IMPOSSIBLE) + F.logsigmoid(gate),
                copied.logsumexp(dim=1) + F.logsigmoid(-gate),
            )
        return -log_probs.sum(), smoothing
