"""Multiple-choice items: a question, and its answer among three distractors."""

from typing import TYPE_CHECKING

from ..records import Item
from .base import Checked, Kind

if TYPE_CHECKING:
    from ..backends.base import Backend

# Only a sentence's best pairs are tried, as distractors cost more than the question did.
_PAIRS_TRIED = 2
# Among four choices, a key that is only nearly right leaves none that is.
_MIN_SCORE = 0.93


class MultipleChoice(Kind):
    label, also_needs = "Multiple choice", " and had three fair wrong choices"

    def suits(self, backend: "Backend") -> bool:
        return backend.finds_distractors

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        tried = []
        for row, (_, items) in enumerate(checked):
            sure = [item for item in items if (item.score or 0) >= _MIN_SCORE]
            tried += [(row, one) for one in sorted(sure, key=lambda one: -one.merit)[:_PAIRS_TRIED]]
        found = backend.choices([(checked[row][0], item) for row, item in tried])
        made: list[list[Item]] = [[] for _ in checked]
        for (row, item), choices in zip(tried, found, strict=True):
            made[row] += [item._replace(choices=choices)] if choices else []
        return made
