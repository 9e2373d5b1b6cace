"""BLEU-4 during validation, by Du's protocol and with the default search."""

from collections.abc import Sequence
from typing import Any

from fairseq import metrics

from ..evaluation import du
from ..evaluation.treebank import treebank_tokens
from ..search.decoding import Searcher
from ..text.encoding import encode_source
from ..text.tokens import join_line
from .dataset import Pairs

# Workers can sum only plain numbers, so each count is logged under a name of its own.
_NAMES = [f"_bleu_count_{index}" for index in range(2 + 2 * du.MAX_ORDER)]


def bleu_log(searcher: Searcher, pairs: Pairs, rows: Sequence[int]) -> dict[str, int]:
    """A sentence is scored once, in the batch with its first row, against all its references."""
    numbers = [number for row in rows if pairs.rows_of[number := pairs.sentence_of[row]][0] == row]
    sources = [
        encode_source(searcher.network.vocabulary, pairs.lexicon.tokens(pairs.sentences[number]))
        for number in numbers
    ]
    groups = [
        du.Group(
            treebank_tokens(draft.text),
            [treebank_tokens(join_line(tokens)) for tokens in pairs.references(number)],
        )
        for number, draft in zip(numbers, searcher.write_questions(sources), strict=True)
    ]
    return dict(zip(_NAMES, du.bleu_counts(groups) if groups else [0] * len(_NAMES), strict=True))


def reduce_bleu(logs: Sequence[dict[str, Any]]) -> None:
    if any(_NAMES[0] in log for log in logs):
        for name in _NAMES:
            metrics.log_scalar_sum(name, sum(int(log.get(name, 0)) for log in logs))
        metrics.log_derived(
            "bleu", lambda meters: round(du.bleu([int(meters[name].sum) for name in _NAMES]), 2)
        )
