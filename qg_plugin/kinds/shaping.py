"""Turns checked pairs into the kind of item that was asked for."""

from collections.abc import Sequence

from ..asking.job import Job
from ..backends.base import Asker, Item
from ..errors import QGError
from .cloze import blanked
from .distractors.stem import Stem

# Of a sentence's pairs. Finding wrong choices costs more than writing the question did.
_TRIED_AS_CHOICES = 2
# Among four choices, a key that is only nearly right leaves none that is.
_LEAST_FOR_CHOICES = 0.93


def check_kind(asker: Asker | type[Asker], kind: str) -> None:
    if kind != "short" and not asker.finds_answers:
        raise QGError(f"{kind} items need answers, which this model does not find; use t5")


def shaped(
    asker: Asker, batch: Sequence[tuple[Job, int]], found: list[list[Item]]
) -> list[list[Item]]:
    """`found` has the pairs for each job's statement. One that will not do is left out."""
    made: list[list[Item]] = [[] for _ in batch]
    stems = []
    for (job, index), items, kept in zip(batch, found, made, strict=True):
        if job.wish.kind == "short":
            kept += items
        elif job.wish.kind == "cloze":
            kept += filter(None, (blanked(job.statements[index], item) for item in items))
        else:
            sure = [item for item in items if (item.score or 0) >= _LEAST_FOR_CHOICES]
            best = sorted(sure, key=lambda item: -item.merit)[:_TRIED_AS_CHOICES]
            stems += [(kept, item, job, index) for item in best]
    if stems:
        listed = [Stem(job.statements, index, item, job.wish.seed) for _, item, job, index in stems]
        for (kept, item, *_), choices in zip(stems, asker.choices(listed), strict=True):
            kept += [item._replace(choices=choices)] if choices else []
    return made
