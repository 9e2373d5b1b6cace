"""Computes every figure that `qg score` prints, each with a signature that lists its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU

from .. import __version__
from ..errors import QGError
from . import du

MAX_WORDS = 1000
"""This limits a question. ROUGE-L takes quadratic time, and a longer line means a wrong file."""
FIGURES = {
    **{f"bleu{order}": f"BLEU-{order}" for order in range(1, du.MAX_ORDER + 1)},
    "rouge_l": "ROUGE-L",
    "sacrebleu": "sacreBLEU",
    "rouge_score_l": "rouge-score ROUGE-L",
}


@dataclass(frozen=True)
class Scores:
    """Scores in percent. The first five follow Du's protocol; the others take each line alone."""

    bleu1: float
    bleu2: float
    bleu3: float
    bleu4: float
    rouge_l: float
    signature: str
    sacrebleu: float
    sacrebleu_signature: str
    rouge_score_l: float
    rouge_score_signature: str
    lines: int
    groups: int

    def __str__(self) -> str:
        return (
            f"BLEU-1 {self.bleu1:.2f}  BLEU-2 {self.bleu2:.2f}  BLEU-3 {self.bleu3:.2f}  "
            f"BLEU-4 {self.bleu4:.2f}  ROUGE-L {self.rouge_l:.2f}\n  {self.signature}\n"
            f"sacreBLEU {self.sacrebleu:.2f}\n  {self.sacrebleu_signature}\n"
            f"rouge-score ROUGE-L {self.rouge_score_l:.2f}\n  {self.rouge_score_signature}"
        )


def score(sources: Sequence[str], references: Sequence[str], hypotheses: Sequence[str]) -> Scores:
    """Score one system's hypotheses against the references, which are aligned by line."""
    if not len(sources) == len(references) == len(hypotheses):
        raise QGError(
            f"the line counts differ: {len(sources)} sources, {len(references)} references, "
            f"{len(hypotheses)} hypotheses"
        )
    if not sources:
        raise QGError("there are no lines to score")
    for role, lines in (("reference", references), ("hypothesis", hypotheses)):
        for number, line in enumerate(lines, 1):
            if len(line.split()) > MAX_WORDS:
                raise QGError(f"{role} {number} has over {MAX_WORDS} words: is it a question?")
    groups = du.pool(sources, references, hypotheses)
    counts = du.bleu_counts(groups)
    plain_bleu = BLEU(force=True)
    plain_rouge = RougeScorer(["rougeL"])
    return Scores(
        bleu1=du.bleu(counts, 1),
        bleu2=du.bleu(counts, 2),
        bleu3=du.bleu(counts, 3),
        bleu4=du.bleu(counts, 4),
        rouge_l=fmean(du.rouge_l_by_group(groups)),
        signature=f"protocol:du2017|refs:pooled-by-source|hyp:last|groups:{len(groups)}|case:lc"
        f"|tok:ptb|smooth:none|rouge-beta:1.2|version:{__version__}",
        sacrebleu=plain_bleu.corpus_score(hypotheses, [references]).score,
        sacrebleu_signature=str(plain_bleu.get_signature()),
        rouge_score_l=100
        * fmean(
            plain_rouge.score(reference, hypothesis)["rougeL"].fmeasure
            for reference, hypothesis in zip(references, hypotheses, strict=True)
        ),
        rouge_score_signature=f"nrefs:1|measure:f1|stemmer:no|version:{version('rouge-score')}",
        lines=len(sources),
        groups=len(groups),
    )
