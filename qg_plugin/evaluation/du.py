"""Scores by the protocol of Du et al. (2017), which both papers use; see docs/guides/scoring.md."""

from collections.abc import Sequence
from typing import NamedTuple

from sacrebleu.metrics.bleu import BLEU

from .treebank import treebank_tokens

MAX_ORDER = 4
_ROUGE_BETA = 1.2


class Group(NamedTuple):
    """One source's hypothesis and all its references, as Treebank tokens."""

    hypothesis: str
    references: list[str]


def pool(
    sources: Sequence[str], references: Sequence[str], hypotheses: Sequence[str]
) -> list[Group]:
    """Group the lines by source. A group has all their references, and the last hypothesis."""
    pooled: dict[str, list[str]] = {}
    last = {}
    for source, reference, hypothesis in zip(sources, references, hypotheses, strict=True):
        key = " ".join(source.lower().split())
        pooled.setdefault(key, []).append(treebank_tokens(reference))
        last[key] = hypothesis
    return [Group(treebank_tokens(last[key]), pooled[key]) for key in pooled]


def bleu_counts(groups: Sequence[Group]) -> list[int]:
    """Return BLEU's statistics, which can be summed over parts of a test set.

    They are the hypothesis length, the reference length, then the matches and the totals by n-gram
    order.
    """
    return list(map(sum, zip(*bleu_counts_by_group(groups), strict=True)))


def bleu_counts_by_group(groups: Sequence[Group]) -> list[list[int]]:
    """Return the statistics of `bleu_counts` for each group alone."""
    metric = BLEU(tokenize="none", smooth_method="none", force=True, effective_order=True)
    results = (metric.sentence_score(*group) for group in groups)
    return [[r.sys_len, r.ref_len, *r.counts, *r.totals] for r in results]


def bleu(counts: Sequence[int], order: int = MAX_ORDER) -> float:
    """Compute BLEU, in percent, from the statistics that `bleu_counts` returns."""
    length, reference_length, *grams = counts
    matches, totals = grams[:order], grams[MAX_ORDER : MAX_ORDER + order]
    return BLEU.compute_bleu(matches, totals, length, reference_length, max_ngram_order=order).score


class _Whitespace:
    tokenize = staticmethod(str.split)


def rouge_l_by_group(groups: Sequence[Group]) -> list[float]:
    """Return each group's ROUGE-L, from its best precision and best recall over references."""
    # This import is late because it loads NLTK, which training does not need.
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rougeL"], tokenizer=_Whitespace())

    def f_measure(group: Group) -> float:
        scores = [scorer.score(text, group.hypothesis)["rougeL"] for text in group.references]
        precision = max(score.precision for score in scores)
        recall = max(score.recall for score in scores)
        weight = _ROUGE_BETA**2
        return precision and (1 + weight) * precision * recall / (recall + weight * precision)

    return [100 * f_measure(group) for group in groups]
