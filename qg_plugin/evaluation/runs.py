"""Averages the scores of several runs of one system, and compares one system with another."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean, stdev
from typing import Any, NamedTuple

from ..errors import QGError
from . import du
from .report import FIGURES, Scores, score
from .significance import METRICS, RESAMPLES, Difference, paired_difference, resample, t_test


class Outputs(NamedTuple):
    """One system's questions for a test set, line by line."""

    name: str
    sources: Sequence[str]
    references: Sequence[str]
    hypotheses: Sequence[str]


@dataclass(frozen=True)
class Comparison:
    """Another system's scores, and our difference from them by bootstrap and over seeds."""

    other: Scores
    bootstrap: dict[str, Difference]
    seeds_p: dict[str, float | None]

    def __str__(self) -> str:
        lines = [f"Less the other system, with 95% intervals from {RESAMPLES} paired resamples:"]
        for name, label in METRICS.items():
            over_seeds = "" if (p := self.seeds_p[name]) is None else f"; over the runs p = {p:.3f}"
            theirs = getattr(self.other, name)
            lines.append(f"  {label} {self.bootstrap[name]}{over_seeds}; it has {theirs:.2f}")
        return "\n".join(lines)


@dataclass(frozen=True)
class ScoreSummary:
    """A system's mean scores over its runs, their deviations, and any comparison."""

    mean: Scores
    runs: int
    deviation: dict[str, float] | None
    against: Comparison | None

    def as_json(self) -> dict[str, Any]:
        """Return the summary as `--json` prints it, with the mean scores at the top level."""
        parts = asdict(self)
        return parts.pop("mean") | parts

    def __str__(self) -> str:
        lines = [str(self.mean)]
        if self.deviation:
            spread = "  ".join(f"{FIGURES[name]} {sd:.2f}" for name, sd in self.deviation.items())
            lines.append(f"Those are means of {self.runs} runs. Standard deviations:\n  {spread}")
        return "\n".join([*lines, str(self.against)] if self.against else lines)


def _score(run: Outputs) -> Scores:
    try:
        return score(run.sources, run.references, run.hypotheses)
    except QGError as error:
        raise QGError(f"{run.name}: {error}") from None


def _column(scores: Sequence[Scores], name: str) -> list[float]:
    return [getattr(one, name) for one in scores]


def _mean(scores: Sequence[Scores]) -> Scores:
    means: dict[str, Any] = {name: fmean(_column(scores, name)) for name in FIGURES}
    return replace(scores[0], **means)


def summarise(runs: Sequence[Outputs], others: Sequence[Outputs] = ()) -> ScoreSummary:
    """Average the scores of `runs`, and compare them with those of `others`, if any."""
    first = runs[0]
    for run in (*runs, *others):
        if (run.sources, run.references) != (first.sources, first.references):
            raise QGError(f"{run.name} and {first.name} have different sources or references")
    ours, theirs = list(map(_score, runs)), list(map(_score, others))
    against = None
    if others:
        drawn = [resample(du.pool(r.sources, r.references, r.hypotheses)) for r in (*runs, *others)]
        by_metric = {name: [one[name].tolist() for one in drawn] for name in METRICS}
        against = Comparison(
            _mean(theirs),
            {n: paired_difference(d[: len(runs)], d[len(runs) :]) for n, d in by_metric.items()},
            {n: t_test(_column(ours, n), _column(theirs, n), paired=False) for n in METRICS},
        )
    deviation = {name: stdev(_column(ours, name)) for name in FIGURES} if len(runs) > 1 else None
    return ScoreSummary(_mean(ours), len(runs), deviation, against)
