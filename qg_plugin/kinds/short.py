"""Short-answer items: a question whose answer is a few of the passage's words."""

from typing import TYPE_CHECKING

from ..checks.rules import GIVES_AWAY, gives_away
from ..records import Item, Request
from .base import Checked, OpenAnswerKind, grounded

if TYPE_CHECKING:
    from ..backends.base import Backend

_MOST_WORDS = 6


class ShortAnswer(OpenAnswerKind):
    label, has_answer_line, answer_is_span = "Short answer", True, True
    wants_term = True
    instruction = (
        "First give the answer: the key term, or else a few words copied exactly from the passage. "
        "Then write a question that has only that answer, and does not use it."
    )
    examples = (
        (
            "",
            "Answer: dew point\nQuestion: What is the name for the temperature at which air "
            "becomes saturated with water vapor?",
        ),
        (
            "",
            "Answer: federal government\nQuestion: Who should pay for canals, under Albert "
            "Gallatin's proposal of 1808?",
        ),
    )

    def suits(self, backend: "Backend") -> bool:
        return True

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        return [items for _, items in checked]

    def draft(self, request: Request, *fields: str) -> Item:
        question, answer = fields[0], fields[1].strip('."')
        item = grounded(request, question, answer, as_span=True)
        if item.flaw or request.answer:
            return item
        if len(answer.split()) > _MOST_WORDS:
            return item._replace(flaw="needs too long an answer")
        return item._replace(flaw=GIVES_AWAY if gives_away(question, answer) else None)
