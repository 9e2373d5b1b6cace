"""Draws and analyses a human rating study like that of Scialom et al. (2019)."""

import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..errors import QGError
from .sheets import SCALES, SheetRow, Study
from .significance import t_test


def draw_study(
    contexts: Sequence[str], systems: Mapping[str, Sequence[str]], count: int, seed: int
) -> Study:
    """Sample distinct contexts. A question that several systems wrote is rated once."""
    for name, questions in systems.items():
        if len(questions) != len(contexts):
            raise QGError(f"{name} has {len(questions)} questions for {len(contexts)} sources")
    # As in Du's protocol, a repeated source's last question counts.
    line_of = {context.strip(): line for line, context in enumerate(contexts) if context.strip()}
    if count > len(line_of):
        raise QGError(f"-n is {count}, but there are only {len(line_of)} distinct sources")
    rng = random.Random(seed)
    drawn = []
    for context in rng.sample(list(line_of), count):
        writers: dict[str, list[str]] = {}
        for name, questions in systems.items():
            writers.setdefault(questions[line_of[context]].strip(), []).append(name)
        drawn += [(context, question, names) for question, names in writers.items()]
    rng.shuffle(drawn)
    # Ids name their study, so that a sheet cannot be read with another study's key.
    mark = hashlib.sha256(repr(drawn).encode()).hexdigest()[:6]
    items = {f"q{mark}-{number}": SheetRow(*item) for number, item in enumerate(drawn, 1)}
    return Study(list(systems), items)


def rater_order(study: Study, rater: int) -> list[str]:
    """Shuffle the item ids for one rater, keeping each context's questions together."""
    rng = random.Random(f"{next(iter(study.items))} {rater}")
    by_context: dict[str, list[str]] = {}
    for item_id in rng.sample(list(study.items), len(study.items)):
        by_context.setdefault(study.items[item_id].context, []).append(item_id)
    return [item_id for ids in by_context.values() for item_id in ids]


def ordinal_alpha(ratings: NDArray[np.int64]) -> float | None:
    """Return Krippendorff's alpha of [rater, item] ratings; None for one rater or one value."""
    from scipy.stats import rankdata

    if len(ratings) < 2 or not np.ptp(ratings):
        return None
    # Krippendorff's ordinal distance between two values is the difference of their mid-ranks.
    ranks = rankdata(ratings).reshape(ratings.shape)
    return float(1 - ranks.var(axis=0, ddof=1).mean() / ranks.var(ddof=1))


@dataclass(frozen=True)
class PairTest:
    """The p-value, on each scale, of the difference between two systems."""

    first: str
    second: str
    p: dict[str, float | None]


@dataclass(frozen=True)
class Findings:
    """A study's results: mean ratings by system, t-tests, and the raters' agreement."""

    raters: int
    sources: int
    means: dict[str, dict[str, float]]
    t_tests: list[PairTest]
    agreement: dict[str, float | None]

    def __str__(self) -> str:
        def cells(figures: Mapping[str, float | None], digits: int) -> list[str]:
            return ["-" if value is None else f"{value:.{digits}f}" for value in figures.values()]

        rows = [
            ["", *map(str.title, SCALES)],
            *([name, *cells(means, 2)] for name, means in self.means.items()),
            *([f"p, {t.first} against {t.second}", *cells(t.p, 4)] for t in self.t_tests),
            ["Agreement", *cells(self.agreement, 2)],
        ]
        width = max(len(row[0]) for row in rows)
        lines = [
            name.ljust(width) + "".join(f"{cell:>15}" for cell in rest) for name, *rest in rows
        ]
        return "\n".join(lines) + (
            f"\n\nRaters: {self.raters}. Sources: {self.sources}. "
            "p is from a two-tailed t-test, paired by source.\n"
            "Agreement is Krippendorff's ordinal alpha. A dash means too little variation to tell."
        )


def findings(study: Study, sheets: Sequence[Mapping[str, Sequence[int]]]) -> Findings:
    """Compute a study's results from each rater's five ratings of each item."""
    ratings = np.array([[sheet[item_id] for item_id in study.items] for sheet in sheets])
    means = ratings.mean(axis=0)
    items = sorted(enumerate(study.items.values()), key=lambda numbered: numbered[1].context)
    by_system = {
        name: means[[row for row, item in items if name in item.systems]].T.tolist()
        for name in study.systems
    }
    tests = [
        PairTest(
            first,
            second,
            {
                s: t_test(by_system[first][i], by_system[second][i], True)
                for i, s in enumerate(SCALES)
            },
        )
        for first, second in combinations(study.systems, 2)
    ]
    return Findings(
        raters=len(sheets),
        sources=len({item.context for _, item in items}),
        means={
            name: dict(zip(SCALES, np.mean(scales, axis=1).tolist(), strict=True))
            for name, scales in by_system.items()
        },
        t_tests=tests,
        agreement={scale: ordinal_alpha(ratings[..., i]) for i, scale in enumerate(SCALES)},
    )
