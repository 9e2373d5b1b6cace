"""Short-answer items: a question and its answer, as the backend wrote them."""

from typing import TYPE_CHECKING

from ..records import Item
from .base import Checked, Kind

if TYPE_CHECKING:
    from ..backends.base import Backend


class ShortAnswer(Kind):
    label, has_answer_line = "Short answer", True

    def suits(self, backend: "Backend") -> bool:
        return True

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        return [items for _, items in checked]
