"""fairseq's own search and reference scoring, over extended ids."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from fairseq.sequence_generator import EnsembleModel, SequenceGenerator
from torch import Tensor

from ..errors import QGError
from ..nets.batch import shift_right
from ..search.decoding import NetworkStepper
from ..search.repeats import block_repeats
from ..text.encoding import MAX_QUESTION_TOKENS
from ..text.vocabulary import EOS, PAD
from .model import QuestionModel

logger = logging.getLogger(__name__)

_REFUSED = {
    "constraints": "constraints are not converted to copied words",
    "print_alignment": "alignments are not recorded",
    "match_source_len": "a question's length is not its source's",
    "prefix_size": "a reference may start with a word that the model cannot write",
    "print_step": "it is for iterative decoders",
    "retain_iter_history": "it is for iterative decoders",
    "retain_dropout": "use --sampling for variety",
}


def check_generation(args: Any, models: Sequence[QuestionModel]) -> None:
    for name, reason in _REFUSED.items():
        if getattr(args, name, None):
            raise QGError(f"--{name.replace('_', '-')} is not supported: {reason}")
    if getattr(args, "max_len_a", 0):
        raise QGError("--max-len-a is not supported: it would make a question depend on its batch")
    if getattr(args, "max_len_b", 0) > MAX_QUESTION_TOKENS:
        logger.warning(
            "--max-len-b is held to %d, the longest that training sees", MAX_QUESTION_TOKENS
        )
    if len({_id_space(model) for model in models}) > 1:
        raise QGError(
            "an ensemble's models must have the same output vocabulary, placeholders and window"
        )


def _id_space(model: QuestionModel) -> tuple[object, ...]:
    vocabulary = model.network.vocabulary
    config = vocabulary.config
    return (
        config.placeholders,
        config.max_source_tokens,
        config.paragraph_tokens,
        *vocabulary.words[: vocabulary.output_size],
    )


def _mean_log_probs(by_model: list[Tensor]) -> Tensor:
    if len(by_model) == 1:
        return by_model[0]
    return torch.stack(by_model).logsumexp(dim=0) - torch.tensor(len(by_model)).log()


class _Steppers(EnsembleModel):
    """Offers the networks to fairseq's search, which sees each beam as a source of its own."""

    def __init__(self, models: Sequence[QuestionModel], question_mark_penalty: float) -> None:
        super().__init__(models)
        self.penalty = question_mark_penalty

    def max_decoder_positions(self) -> int:
        return MAX_QUESTION_TOKENS + 1

    def forward_encoder(self, net_input: dict[str, Any]) -> list[NetworkStepper]:
        return [
            NetworkStepper(model.network, sources, self.penalty)
            for model, sources in zip(self.models, net_input["sources"], strict=True)
        ]

    def reorder_incremental_state(self, _states: object, _rows: Tensor) -> None:
        """The steppers hold their own past, and reorder it with the rest."""

    def reorder_encoder_out(
        self, steppers: list[NetworkStepper], rows: Tensor
    ) -> list[NetworkStepper]:
        for stepper in steppers:
            # A source's beams have the same memory, so it changes only with the batch's size.
            stepper.reorder(rows, None if len(rows) == len(stepper.barred) else rows)
        return steppers

    def forward_decoder(
        self, tokens: Tensor, steppers: list[NetworkStepper], _states: object, temperature: float
    ) -> tuple[Tensor, None]:
        steps = [stepper.step(tokens[:, None], temperature)[:, 0] for stepper in steppers]
        return _mean_log_probs(steps), None


class CopySequenceGenerator(SequenceGenerator):
    def __init__(
        self,
        models: Sequence[QuestionModel],
        lexicon: Any,
        no_repeat_ngram_size: int,
        question_mark_penalty: float,
        **options: Any,
    ) -> None:
        super().__init__(_Steppers(models, question_mark_penalty), lexicon, **options)
        # The stock class holds the beam below the dictionary's size, which here is no limit.
        self.beam_size = options["beam_size"]
        self.ngram = no_repeat_ngram_size
        # The stock blocker blocks nothing unless its CUDA extension is built.
        self.repeat_ngram_blocker = self._block_repeats

    def _block_repeats(
        self, tokens: Tensor, log_probs: Tensor, _size: int, _beam: int, step: int
    ) -> Tensor:
        block_repeats(log_probs, tokens[:, 1 : step + 1], self.ngram)
        return log_probs

    def generate(
        self, models: Sequence[QuestionModel], sample: dict[str, Any], **options: Any
    ) -> Any:
        sources = sample["net_input"]["sources"][0]
        longest = max(len(source.features) for source in sources)
        self.vocab_size = models[0].network.vocabulary.output_size + longest
        if 2 * self.beam_size >= self.vocab_size:
            raise QGError(f"--beam {self.beam_size} is too wide for this model's few words")
        return super().generate(models, sample, **options)


class ReferenceScorer:
    """`--score-reference`. A word that the model cannot write is scored as its unknown word."""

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
