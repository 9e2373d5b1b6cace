"""The pointer-generator's mixture of generating and copying, in log space and in fp32."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..text.vocabulary import PAD
from .softmax import OutputLayer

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
    output: OutputLayer
    source_ids: Tensor
    """[B, S] extended ids."""
    pointer: Pointer | None
    attended: Tensor | None = None
    """[B, N]: the source position whose word is to be written in place of an unknown one."""

    def log_probs(self) -> Tensor:
        """[B, N, W], for search."""
        generated = self.output.log_probs(self.states)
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

        The first is the negative log likelihood, the second the generator's label-smoothing term.
        That leaves out targets that can only be copied, so the output layer is not run for those.
        """
        generated, copied, smoothing = self._branches(targets)
        log_probs = generated if copied is None else torch.logaddexp(generated, copied)
        return -log_probs.masked_fill(targets == PAD, 0).sum(), smoothing

    def copied_shares(self, targets: Tensor) -> Tensor:
        """[B, N]: how much of each target's probability came from the pointer."""
        generated, copied, _ = self._branches(targets)
        if copied is None:
            return (targets >= len(self.output.bias)).float()
        return (copied - generated).sigmoid()

    def _branches(self, targets: Tensor) -> tuple[Tensor, Tensor | None, Tensor]:
        """The log probabilities of generating and of copying each target; the smoothing term."""
        can_generate = (targets != PAD) & (targets < len(self.output.bias))
        places = can_generate.flatten().nonzero().squeeze(1)
        states = self.states.flatten(0, 1).index_select(0, places)
        scored, smoothing = self.output.score(states, targets.flatten()[places])
        impossible = scored.new_full((targets.numel(),), IMPOSSIBLE)
        generated = impossible.index_copy(0, places, scored).view_as(targets)
        if self.pointer is None:
            return generated, None, smoothing

        gate = self.pointer.gate
        elsewhere = self.source_ids[:, None] != targets[..., None]
        copied = self.pointer.log_attention.masked_fill(elsewhere, IMPOSSIBLE).logsumexp(dim=-1)
        return generated + F.logsigmoid(gate), copied + F.logsigmoid(-gate), smoothing
