"""Beam search. It finds what fairseq's does, and shares each source between its beams."""

from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from ..text.vocabulary import EOS
from .repeats import block_repeats
from .settings import SearchSettings


class Stepper(Protocol):
    """A decoder part-way through a batch."""

    def step(self, prefixes: Tensor) -> Tensor:
        """[B, K, W] log probabilities of the word after each of the [B, K, T] prefixes."""

    def reorder(self, rows: Tensor, sources: Tensor | None) -> None:
        """Continues from these of the last step's B * K rows, and if given only these sources."""


class Hypothesis(NamedTuple):
    score: float
    ids: list[int]
    """Extended ids, without EOS."""


def beam_search(
    stepper: Stepper, batch_size: int, settings: SearchSettings, device: torch.device
) -> list[list[Hypothesis]]:
    """Each source's finished hypotheses, best first."""
    beam = settings.beam
    finished: list[list[Hypothesis]] = [[] for _ in range(batch_size)]
    active = list(range(batch_size))
    # All beams would start alike, so the first step has only one.
    prefixes = torch.full((batch_size, 1, 1), EOS, device=device)
    scores = torch.zeros(batch_size, 1, device=device)
    for step in range(settings.max_length + 1):
        log_probs = stepper.step(prefixes)
        block_repeats(log_probs, prefixes[..., 1:], settings.no_repeat_ngram)
        if step == settings.max_length:
            log_probs[..., :EOS] = log_probs[..., EOS + 1 :] = -torch.inf
        elif step < settings.min_length:
            log_probs[..., EOS] = -torch.inf
        scores, parents, words = _best_candidates(log_probs, scores, 2 * beam)

        ends = words == EOS
        ended = (ends & scores.isfinite())[:, :beam].nonzero(as_tuple=True)
        normalised = scores[ended] / (step + 1) ** settings.length_penalty
        for row, score, ids in zip(
            ended[0].tolist(),
            normalised.tolist(),
            prefixes[ended[0], parents[ended], 1:].tolist(),
            strict=True,
        ):
            if len(finished[active[row]]) < beam:
                finished[active[row]].append(Hypothesis(score, ids))
        going = [row for row, source in enumerate(active) if len(finished[source]) < beam]
        if not going or step == settings.max_length:
            break

        kept = torch.tensor(going, device=device)
        chosen = kept[:, None], ends[kept].byte().argsort(dim=1, stable=True)[:, :beam]
        scores = scores.masked_fill(ends, -torch.inf)[chosen]
        rows = (kept[:, None] * prefixes.size(1) + parents[chosen]).flatten()
        continued = prefixes.flatten(0, 1)[rows].view(*scores.shape, -1)
        prefixes = torch.cat([continued, words[chosen][..., None]], dim=-1)
        stepper.reorder(rows, kept if len(going) < len(active) else None)
        active = [active[row] for row in going]
    return [sorted(found, key=lambda hypothesis: -hypothesis.score) for found in finished]


def _best_candidates(
    log_probs: Tensor, scores: Tensor, count: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The best one-word extensions of a source's beams: their scores, beams and words."""
    per_beam = min(count, log_probs.size(-1))
    best, words = log_probs.topk(per_beam, dim=-1)
    totals = (best + scores[..., None]).flatten(1)
    totals, places = totals.topk(min(count, totals.size(1)), dim=1)
    return totals, places // per_beam, words.flatten(1).gather(1, places)
