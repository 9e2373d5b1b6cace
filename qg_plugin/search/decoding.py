"""Runs a network through beam search: tokenised sources in, finished questions out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..nets.network import Network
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
    ids: Sequence[int] = ()


class NetworkStepper:
    def __init__(
        self, network: Network, sources: Sequence[Source], question_mark_penalty: float
    ) -> None:
        self.network = network
        self.penalty = question_mark_penalty
        self.question_mark = network.vocabulary.word_ids.get("?", UNK)
        self.memory = network.encode_sources(sources)
        self.barred = network.barred(self.memory)
        self.past = network.empty_past()

    def step(self, prefixes: Tensor, temperature: float = 1.0) -> Tensor:
        prediction = self.network.decode(prefixes, self.memory, self.past)
        log_probs = prediction.log_probs()
        if temperature != 1:
            log_probs = (log_probs / temperature).log_softmax(dim=-1)
        if prediction.attended is not None:
            replacements = self.network.vocabulary.output_size + prediction.attended[..., None]
            log_probs.scatter_(-1, replacements, log_probs[..., UNK, None].clone())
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
    network: Network, sources: Sequence[Source], settings: SearchSettings
) -> list[list[Hypothesis]]:
    stepper = NetworkStepper(network, sources, settings.question_mark_penalty)
    return beam_search(stepper, len(sources), settings, network.device)


def batches(sources: Sequence[Source], rows_each: int) -> Iterator[list[int]]:
    """The indices of the sources that have words. Those of like length come together."""
    waiting = [index for index, source in enumerate(sources) if source.tokens]
    waiting.sort(key=lambda index: len(sources[index].features))
    while waiting:
        longest = len(sources[waiting[-1]].features)
        size = max(1, min(_ROWS_PER_BATCH // rows_each, _SOURCE_TOKENS_PER_BATCH // longest))
        yield waiting[-size:]
        del waiting[-size:]


def write_questions(
    network: Network, sources: Sequence[Source], settings: SearchSettings
) -> list[Draft]:
    """The best question for each source, in order."""
    drafts = [Draft("", -torch.inf)] * len(sources)
    for batch in batches(sources, settings.beam):
        found = search_batch(network, [sources[index] for index in batch], settings)
        for index, hypotheses in zip(batch, found, strict=True):
            if hypotheses:
                tokens = restore(network.vocabulary, sources[index], hypotheses[0].ids)
                drafts[index] = Draft(join_line(tokens), hypotheses[0].score, hypotheses[0].ids)
    return drafts
