"""Checks fairseq's generation options, and wraps our own search as a fairseq generator."""

import logging
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch

from ..errors import QGError
from ..search.beam import Hypothesis
from ..search.decoding import Searcher
from ..search.settings import MAX_BEAM, SearchSettings
from ..text.encoding import MAX_QUESTION_TOKENS
from ..text.vocabulary import EOS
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


def check_generation(args: Any) -> None:
    """Refuse the generation flags that our models cannot honour."""
    for name, reason in _REFUSED.items():
        if getattr(args, name, None):
            raise QGError(f"--{name.replace('_', '-')} is not supported: {reason}")
    narrowed = max(getattr(args, "sampling_topk", -1), getattr(args, "sampling_topp", -1)) >= 0
    if narrowed and not getattr(args, "sampling", False):
        raise QGError("--sampling-topk and --sampling-topp need --sampling")
    if getattr(args, "max_len_a", 0):
        raise QGError("--max-len-a is not supported: it would make a question depend on its batch")
    if getattr(args, "max_len_b", 0) > MAX_QUESTION_TOKENS:
        logger.warning(
            "--max-len-b is held to %d, the longest that training sees", MAX_QUESTION_TOKENS
        )


def check_ensemble(models: Sequence[QuestionModel]) -> None:
    """Refuse an ensemble whose models give different meanings to the same extended id."""
    if len({_id_space(model) for model in models}) > 1:
        raise QGError(
            "an ensemble's models must have the same output vocabulary, placeholders and window"
        )


def _id_space(model: QuestionModel) -> tuple[object, ...]:
    """Return all the settings that decide what a model's extended ids mean."""
    vocabulary = model.network.vocabulary
    config = vocabulary.config
    return (
        config.placeholders,
        config.max_source_tokens,
        config.paragraph_tokens,
        config.answer_aware,
        *vocabulary.words[: vocabulary.output_size],
    )


def needs_stock_search(args: Any, models: Sequence[QuestionModel]) -> bool:
    """Tell whether these options need fairseq's own search, because ours lacks them."""
    return (
        len(models) > 1
        or getattr(args, "sampling", False)
        or getattr(args, "temperature", 1) != 1
        or getattr(args, "diverse_beam_groups", 0) > 0
        or getattr(args, "diversity_rate", -1) > -1
        or args.beam > MAX_BEAM
    )


class BeamSearchGenerator:
    """Runs our own beam search behind the interface of fairseq's `SequenceGenerator`."""

    eos = EOS

    def __init__(self, model: QuestionModel, args: Any, penalty: float, int8: bool) -> None:
        """Take the settings from `args`, which may lack some, as for fairseq's own generator."""
        settings = SearchSettings(
            beam=args.beam,
            length_penalty=0
            if getattr(args, "unnormalized", False)
            else getattr(args, "lenpen", 1),
            question_mark_penalty=penalty,
            no_repeat_ngram=getattr(args, "no_repeat_ngram_size", SearchSettings.no_repeat_ngram),
            min_length=getattr(args, "min_len", SearchSettings.min_length),
            max_length=min(
                getattr(args, "max_len_b", SearchSettings.max_length), MAX_QUESTION_TOKENS
            ),
            int8=int8,
        )
        self.searcher, self.nbest = Searcher(model.network, settings), getattr(args, "nbest", 1)

    def generate(self, _models: object, sample: dict[str, Any]) -> list[list[dict[str, Any]]]:
        found = self.searcher.search(sample["net_input"]["sources"][0])
        return [list(map(_to_fairseq_hypothesis, hypotheses[: self.nbest])) for hypotheses in found]


def _to_fairseq_hypothesis(hypothesis: Hypothesis) -> dict[str, Any]:
    by_token = [later - earlier for earlier, later in pairwise(hypothesis.running_scores)]
    return {
        "tokens": torch.tensor([*hypothesis.ids, EOS]),
        "score": torch.tensor(hypothesis.score),
        "positional_scores": torch.tensor(by_token),
        "alignment": None,
    }
