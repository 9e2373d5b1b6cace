"""Computes BLEU-4 during validation, by Du's protocol and with the default search."""

from collections.abc import Sequence
from typing import Any

from fairseq import metrics

from ..evaluation import du
from ..evaluation.treebank import treebank_tokens

# Workers can sum only plain numbers, so each count is logged under a name of its own.
_NAMES = [f"_bleu_count_{index}" for index in range(2 + 2 * du.MAX_ORDER)]


def bleu_log(questions: Sequence[tuple[str, Sequence[str]]]) -> dict[str, int]:
    """Return the BLEU statistics to log for some questions, each given with its references."""
    groups = [
        du.Group(treebank_tokens(question), list(map(treebank_tokens, references)))
        for question, references in questions
    ]
    return dict(zip(_NAMES, du.bleu_counts(groups) if groups else [0] * len(_NAMES), strict=True))


def reduce_bleu(logs: Sequence[dict[str, Any]]) -> None:
    """Sum the logged statistics over batches and workers, and log BLEU-4 from them."""
    if any(_NAMES[0] in log for log in logs):
        for name in _NAMES:
            metrics.log_scalar_sum(name, sum(int(log.get(name, 0)) for log in logs))
        metrics.log_derived(
            "bleu", lambda meters: round(du.bleu([int(meters[name].sum) for name in _NAMES]), 2)
        )
