"""Tests whether a difference between two systems is more than chance.

See docs/guides/scoring.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import du

RESAMPLES = 1000
METRICS = {"bleu4": "BLEU-4", "rouge_l": "ROUGE-L"}


@dataclass(frozen=True)
class Difference:
    """The difference between two systems on one metric, from a paired bootstrap."""

    difference: float
    low: float
    high: float
    """`low` and `high` bound the 95% interval."""
    p: float
    """The p-value is two-sided."""

    def __str__(self) -> str:
        return f"{self.difference:+.2f} ({self.low:+.2f} to {self.high:+.2f}), p = {self.p:.3f}"


def resample(groups: Sequence[du.Group]) -> dict[str, NDArray[np.float64]]:
    """Compute each metric on the whole set, then on each resample of its sources.

    The draws depend on the number of sources alone, so any two systems' results are paired.
    """
    counts, rouges = (
        np.array(du.bleu_counts_by_group(groups)),
        np.array(du.rouge_l_by_group(groups)),
    )
    # Unlike Generator's, this stream is the same in every NumPy release.
    random = np.random.RandomState(0)
    size = len(groups)
    bleus, means = [du.bleu(counts.sum(axis=0).tolist())], [rouges.mean()]
    for _ in range(RESAMPLES):
        times = np.bincount(random.randint(size, size=size), minlength=size)
        bleus.append(du.bleu((times @ counts).tolist()))
        means.append((times * rouges).sum() / size)
    return {"bleu4": np.array(bleus), "rouge_l": np.array(means)}


def paired_difference(
    ours: Sequence[Sequence[float]], theirs: Sequence[Sequence[float]]
) -> Difference:
    """Compare two systems' means over their runs, given one metric of each run's `resample`."""
    whole, *drawn = np.mean(ours, axis=0) - np.mean(theirs, axis=0)
    differences = np.array(drawn)
    low, high = np.percentile(differences, [2.5, 97.5]).tolist()
    beyond_zero = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    return Difference(float(whole), low, high, min(1.0, 2 * (beyond_zero + 1) / (len(drawn) + 1)))


def t_test(first: Sequence[float], second: Sequence[float], paired: bool) -> float | None:
    """Return the two-tailed p-value, or None without variance. Unpaired, it is Welch's test."""
    from scipy import stats

    samples = [np.subtract(first, second)] if paired else [np.array(first), np.array(second)]
    if min(map(len, samples)) < 2 or all(np.ptp(sample) < 1e-9 for sample in samples):
        return None
    if paired:
        return float(stats.ttest_rel(first, second).pvalue)
    summaries = [part for s in samples for part in (s.mean(), s.std(ddof=1), len(s))]
    return float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
