"""Mixes generating and copying as a pointer-generator does, in log space and in fp32."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..text.vocabulary import PAD
from .softmax import OutputLayer

# This stands for log(0). With -inf, a sum over nothing would have NaN gradients.
IMPOSSIBLE = -1e30


@dataclass(frozen=True)
class Pointer:
    """The pointer's output: which source position to copy, and whether to copy at all."""

    log_attention: Tensor
    """This is [B, N, S], in fp32."""
    gate: Tensor
    """This is the [B, N] logit of generating rather than copying, in fp32."""


@dataclass(frozen=True)
class Prediction:
    """A decoder's distribution over the next word, at N = K * T positions per source."""

    states: Tensor
    """These are the [B, N, D] inputs of the output layer."""
    output: OutputLayer
    source_ids: Tensor
    """These are the source's [B, S] extended ids."""
    pointer: Pointer | None
    attended: Tensor | None = None
    """This is the [B, N] source position whose word is written in place of an unknown one."""

    def log_probs(self) -> Tensor:
        """Return the [B, N, W] log probabilities of all extended ids, for search."""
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
        """Return two sums over the [B, N] target ids that are not padding.

        The first is the negative log likelihood, the second the generator's label-smoothing term.
        That leaves out targets that can only be copied, so the output layer is not run for those.
        No tensor of width W is made.
        """
        generated, copied, smoothing = self._branches(targets)
        log_probs = generated if copied is None else torch.logaddexp(generated, copied)
        return -log_probs.masked_fill(targets == PAD, 0).sum(), smoothing

    def copied_shares(self, targets: Tensor) -> Tensor:
        """Return the [B, N] share of each target's probability that came from the pointer."""
        generated, copied, _ = self._branches(targets)
        if copied is None:
            return (targets >= len(self.output.bias)).float()
        return (copied - generated).sigmoid()

    def _branches(self, targets: Tensor) -> tuple[Tensor, Tensor | None, Tensor]:
        """Return the targets' log probabilities by generating and by copying, and the smoothing."""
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
