"""Runs fairseq's own ("stock") search and reference scoring, over all extended ids."""

from collections.abc import Sequence
from typing import Any

import torch
from fairseq.sequence_generator import EnsembleModel, SequenceGenerator
from torch import Tensor

from ..errors import QGError
from ..nets.batch import padded_length, shift_right
from ..nets.network import Network
from ..search.compiling.nests import map_leaves
from ..search.rules import Rules
from ..text.encoding import MAX_QUESTION_TOKENS, Source
from ..text.vocabulary import EOS, PAD, UNK
from .model import QuestionModel


class DenseStepper:
    """Decodes one step at a time, and scores every extended id."""

    def __init__(self, network: Network, sources: Sequence[Source], rules: Rules) -> None:
        self.network, self.rules = network, rules
        self.memory = network.encode_sources(sources)
        self.barred = network.barred(self.memory)
        self.past = network.empty_past(self.memory)

    def step(self, prefixes: Tensor, temperature: float = 1.0) -> Tensor:
        """Return the [B, 1, W] log probabilities of the word after the [B, 1, T] prefixes."""
        prediction = self.network.decode(prefixes, self.memory, self.past)
        log_probs = prediction.log_probs()
        if temperature != 1:
            log_probs = (log_probs / temperature).log_softmax(dim=-1)
        if prediction.attended is not None:
            replacements = self.network.vocabulary.output_size + prediction.attended[..., None]
            log_probs.scatter_(-1, replacements, log_probs[..., UNK, None].clone())
        added = self.rules.after(prefixes.cpu().numpy())
        words, amounts, ending = (torch.as_tensor(part, device=prefixes.device) for part in added)
        log_probs.scatter_add_(-1, words, amounts)[..., EOS] += ending
        return log_probs.masked_fill_(self.barred[:, None], -torch.inf)

    def reorder(self, rows: Tensor) -> None:
        """Keep these rows of the decoder's state, in this order."""

        def take(by_row: Tensor) -> Tensor:
            return by_row.index_select(0, rows)

        self.past = map_leaves(take, self.past)
        # A source's beams have the same memory, so it changes only with the batch's size.
        if len(rows) != len(self.barred):
            self.memory, self.barred = map_leaves(take, (self.memory, self.barred))


def _mean_log_probs(by_model: list[Tensor]) -> Tensor:
    """Return the logarithm of an ensemble's mean probabilities."""
    if len(by_model) == 1:
        return by_model[0]
    return torch.stack(by_model).logsumexp(dim=0) - torch.tensor(len(by_model)).log()


class _Steppers(EnsembleModel):
    """Offers the networks to fairseq's search, which sees each beam as a source of its own."""

    def __init__(self, models: Sequence[QuestionModel], rules: Rules) -> None:
        super().__init__(models)
        self.rules = rules

    def max_decoder_positions(self) -> int:
        return MAX_QUESTION_TOKENS + 1

    def forward_encoder(self, net_input: dict[str, Any]) -> list[DenseStepper]:
        return [
            DenseStepper(model.network, sources, self.rules)
            for model, sources in zip(self.models, net_input["sources"], strict=True)
        ]

    def reorder_incremental_state(self, _states: object, _rows: Tensor) -> None:
        """Do nothing, as `reorder_encoder_out` reorders the steppers' decoder states too."""

    def reorder_encoder_out(self, steppers: list[DenseStepper], rows: Tensor) -> list[DenseStepper]:
        for stepper in steppers:
            stepper.reorder(rows)
        return steppers

    def forward_decoder(
        self, tokens: Tensor, steppers: list[DenseStepper], _states: object, temperature: float
    ) -> tuple[Tensor, None]:
        steps = [stepper.step(tokens[:, None], temperature)[:, 0] for stepper in steppers]
        return _mean_log_probs(steps), None


class CopySequenceGenerator(SequenceGenerator):
    """fairseq's beam search and sampling, over the extended ids of copying networks."""

    def __init__(
        self,
        models: Sequence[QuestionModel],
        lexicon: Any,
        no_repeat_ngram_size: int,
        question_mark_penalty: float,
        **options: Any,
    ) -> None:
        # The stock n-gram blocker blocks nothing unless its CUDA extension is built.
        rules = Rules(models[0].network.vocabulary, question_mark_penalty, no_repeat_ngram_size)
        super().__init__(_Steppers(models, rules), lexicon, **options)
        # The stock class holds the beam below the dictionary's size, which here is no limit.
        self.beam_size = options["beam_size"]

    def generate(
        self, models: Sequence[QuestionModel], sample: dict[str, Any], **options: Any
    ) -> Any:
        sources = sample["net_input"]["sources"][0]
        self.vocab_size = models[0].network.vocabulary.output_size + padded_length(sources)
        if 2 * self.beam_size >= self.vocab_size:
            raise QGError(f"--beam {self.beam_size} is too wide for this model's few words")
        return super().generate(models, sample, **options)


class ReferenceScorer:
    """Implements `--score-reference`. A word that the model cannot write is scored as UNK."""

    eos = EOS

    @torch.no_grad()
    def generate(
        self, models: Sequence[QuestionModel], sample: dict[str, Any], **_options: Any
    ) -> Any:
        targets = sample["target"]
        prefixes = shift_right(targets)[:, None]
        by_model = [
            model.network.decode(prefixes, model.network.encode_sources(sources))
            .log_probs()
            .gather(2, targets[..., None])
            for model, sources in zip(models, sample["net_input"]["sources"], strict=True)
        ]
        scored = [
            row[target != PAD]
            for row, target in zip(_mean_log_probs(by_model).squeeze(2), targets, strict=True)
        ]
        return [
            [{"score": row.mean(), "positional_scores": row, "alignment": None}] for row in scored
        ]
