"""Runs a network through beam search: tokenised sources in, finished questions out."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..nets.batch import pad_sources
from ..nets.transformer import CopyTransformer
from ..text.encoding import Source
from ..text.restore import restore
from ..text.tokens import join_line
from ..text.vocabulary import EOS, UNK
from .beam import Hypothesis, beam_search
from .settings import SearchSettings

_ROWS_PER_BATCH = 640
_SOURCE_TOKENS_PER_BATCH = 8192


class Draft(NamedTuple):
    text: str
    log_prob: float
    """Normalised for length, as search ranks it."""


class NetworkStepper:
    def __init__(
        self, network: CopyTransformer, sources: Tensor, question_mark_penalty: float
    ) -> None:
        self.network = network
        self.penalty = question_mark_penalty
        self.question_mark = network.vocabulary.word_ids.get("?", UNK)
        self.memory = network.encode(sources)
        self.barred = network.barred(self.memory)
        self.past = network.empty_past()

    def step(self, prefixes: Tensor, temperature: float = 1.0) -> Tensor:
        log_probs = self.network.decode(prefixes, self.memory, self.past).log_probs()
        if temperature != 1:
            log_probs = (log_probs / temperature).log_softmax(dim=-1)
        if self.question_mark < self.network.vocabulary.output_size:
            log_probs[..., self.question_mark] -= self.penalty
            # Leaving the mark off must not be a cheaper way to end.
            log_probs[..., EOS] -= self.penalty * (prefixes[..., -1] != self.question_mark)
        return log_probs.masked_fill_(self.barred[:, None], -torch.inf)

    def reorder(self, rows: Tensor, sources: Tensor | None) -> None:
        for layer in self.past:
            layer.reorder(rows)
        if sources is not None:
            self.memory, self.barred = self.memory.select(sources), self.barred[sources]


@torch.inference_mode()
def search_batch(
    network: CopyTransformer, sources: Sequence[Source], settings: SearchSettings
) -> list[list[Hypothesis]]:
    device = network.positions.device
    padded = pad_sources([source.features for source in sources]).to(device)
    stepper = NetworkStepper(network, padded, settings.question_mark_penalty)
    return beam_search(stepper, len(sources), settings, device)


def write_questions(
    network: CopyTransformer, sources: Sequence[Source], settings: SearchSettings
) -> list[Draft]:
    """The best question for each source, in order. Sources of like length are batched together."""
    drafts = [Draft("", -torch.inf)] * len(sources)
    waiting = [index for index, source in enumerate(sources) if source.tokens]
    waiting.sort(key=lambda index: len(sources[index].tokens))
    while waiting:
        longest = len(sources[waiting[-1]].tokens)
        size = max(1, min(_ROWS_PER_BATCH // settings.beam, _SOURCE_TOKENS_PER_BATCH // longest))
        batch = waiting[-size:]
        del waiting[-size:]
        found = search_batch(network, [sources[index] for index in batch], settings)
        for index, hypotheses in zip(batch, found, strict=True):
            if hypotheses:
                tokens = restore(network.vocabulary, sources[index], hypotheses[0].ids)
                drafts[index] = Draft(join_line(tokens), hypotheses[0].score)
    return drafts
