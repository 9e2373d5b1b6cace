"""Finds a step's best words exactly, without scoring the whole vocabulary.

Only the softmax's first level and the source's words are mixed and ranked. The first level also
bounds every rarer word, so the second runs just for the beams where one could make the cut.
Candidates are ranked by probability, as a share of their source's best beam.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..nets.mixture import IMPOSSIBLE, Prediction
from ..nets.network import Memory, Network
from ..nets.softmax import RARE
from ..text.vocabulary import EOS, PAD, UNK
from .beam import Candidates
from .rules import Penalties

_TINY = torch.finfo(torch.float32).tiny
_LEAST_SHARE = 1e-30


class Shortlist(NamedTuple):
    """The C candidate columns of a batch: the frequent words, then a tail of source positions."""

    words: Tensor
    """This is the [B, C] extended id of each column."""
    columns: Tensor
    """This is the [B, W] column of each extended id, or padding's if it has none."""
    source_columns: Tensor
    """This is the [B, 1, S] column that gets the pointer's attention to each position."""
    allowed: Tensor
    """This [B, 1, C] mask is one for a word that a question can go on with, else zero."""
    is_rare: Tensor
    """This [B, 1, tail] mask is one for a word of the second level, else zero."""
    rare_places: Tensor
    """This is the [B, tail] index of such a word on the second level."""
    allowed_rare: Tensor | None
    """This [B, rare words] mask is one for an allowed word. It is None if none can be barred."""

    @classmethod
    def of(cls, network: Network, memory: Memory, beam: int) -> "Shortlist":
        """Build the shortlist for a batch of encoded sources."""
        rare = memory.output.levels[1]
        barred, source_ids = network.barred(memory), memory.extended_ids
        batch, length = source_ids.shape
        frequent = torch.arange(rare.start, device=barred.device).expand(batch, -1)
        positions = torch.arange(length, device=barred.device).expand(batch, -1)
        if not network.vocabulary.config.copying:
            source_ids = rare.stop + positions
        # A tiny vocabulary must still fill the beam.
        tail = F.pad(source_ids, (0, max(0, beam - rare.start)), value=PAD)
        words = torch.cat([frequent, tail], dim=1)
        columns = torch.full_like(barred, PAD, dtype=torch.int32)
        columns.scatter_(1, source_ids, (rare.start + positions).int())
        columns[:, : rare.start] = frequent
        return cls(
            words,
            columns,
            columns.gather(1, source_ids).long()[:, None],
            (~barred.gather(1, words) & (words != EOS)).float()[:, None],
            _among(tail, rare).float()[:, None],
            _places(tail, rare),
            (~barred[:, rare]).float() if network.vocabulary.config.placeholders else None,
        )

    def best(
        self, prediction: Prediction, scores: Tensor, penalties: Penalties, count: int
    ) -> Candidates:
        """Return the `count` best continuations, given the [B, K] beams' `scores`, best first."""
        probs, width = self._mix(prediction), self.words.size(1)
        # The clamp lets a question end when it has to, however unlikely that is.
        endings = probs[..., EOS].clamp_min(_TINY).log() + penalties.ending + scores
        top = scores[:, :1].clamp_min(IMPOSSIBLE)
        weights, factors = (scores - top).exp()[..., None], penalties.amounts.exp()
        changed = self.columns.gather(1, penalties.words.flatten(1)).long().view_as(penalties.words)
        totals = (probs * self.allowed * weights).scatter_reduce(2, changed, factors, "prod")
        best, places = totals.flatten(1).topk(count)
        parents, words = places // width, self.words.gather(1, places % width)

        rare = prediction.output.levels[1]
        if each := min(count, rare.stop - rare.start):
            all_rare = probs[..., RARE : RARE + 1] * weights * factors.amax(2, True).clamp_min(1)
            ceilings = all_rare[..., 0] + (totals[..., rare.start :] * self.is_rare).amax(2)
            margins = (ceilings - best[:, -1:]).flatten()
            # At least one row is kept, as ONNX Runtime crashes on some empty tensors.
            hopeful = (margins >= margins.amax(0, True).clamp_max(0)).nonzero()[:, 0]
            more, more_words = self._best_rare(prediction, probs, penalties, hopeful, each)
            # The source's rare words were ranked by their copies alone, and `more` has them whole.
            best = torch.cat([best * ~_among(words, rare), (more * weights).flatten(1)], dim=1)
            best, order = best.topk(count)
            words = torch.cat([words, more_words.flatten(1)], dim=1).gather(1, order)
            listed = parents.gather(1, order.clamp_max(count - 1))
            parents = torch.where(order < count, listed, (order - count) // each)
        return Candidates(endings, best.log() + top, parents, words)

    def _mix(self, prediction: Prediction) -> Tensor:
        """Return the columns' [B, K, C] probabilities, without what the second level adds."""
        first, pointer = prediction.output.level_probs(0, prediction.states), prediction.pointer
        if pointer is not None:
            first = first * pointer.gate[..., None].sigmoid()
        probs = F.pad(first, (0, self.is_rare.size(2)))
        if pointer is not None:
            copied = pointer.log_attention.exp() * (-pointer.gate[..., None]).sigmoid()
            probs = probs.scatter_add(2, self.source_columns.expand_as(copied), copied)
        if prediction.attended is not None:
            places = prediction.attended[..., None] + prediction.output.levels[0].stop
            probs = probs.scatter(2, places, first[..., UNK : UNK + 1])
        return probs

    def _best_rare(
        self, prediction: Prediction, probs: Tensor, penalties: Penalties, rows: Tensor, count: int
    ) -> tuple[Tensor, Tensor]:
        """Return the best rare words' [B, K, count] probabilities and ids.

        Only the given `rows` of the B * K are computed, and the rest are zeros.
        """
        rare, batch, beams = prediction.output.levels[1], probs.size(0), probs.size(1)

        def chosen(by_beam: Tensor) -> Tensor:
            return by_beam.flatten(0, 1).index_select(0, rows)

        def put_back(of_chosen: Tensor) -> Tensor:
            zeros = of_chosen.new_zeros(batch * beams, count)
            return zeros.index_copy(0, rows, of_chosen).reshape(batch, beams, count)

        sources = rows // beams
        # Copies become shares of the second level's total, so that its many words need no scaling.
        whole = chosen(probs[..., RARE : RARE + 1]).clamp_min(_LEAST_SHARE)
        copied = chosen(probs[..., rare.start :] * self.is_rare) / whole
        mixed = prediction.output.level_probs(1, chosen(prediction.states))
        mixed = mixed.scatter_add(1, self.rare_places.index_select(0, sources), copied)
        changed = chosen(penalties.words)
        factors = torch.where(_among(changed, rare), chosen(penalties.amounts.exp()), 1.0)
        mixed = mixed.scatter_reduce(1, _places(changed, rare), factors, "prod")
        if self.allowed_rare is not None:
            mixed = mixed * self.allowed_rare.index_select(0, sources)
        best, places = mixed.topk(count)
        return put_back(best * whole), put_back(places + rare.start)


def _among(words: Tensor, level: slice) -> Tensor:
    return (words >= level.start) & (words < level.stop)


def _places(words: Tensor, level: slice) -> Tensor:
    """Return each word's index on the level, or any valid index for a word that is not on it."""
    return (words - level.start) * _among(words, level)
