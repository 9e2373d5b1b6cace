"""Items that ask why or how, or for a comparison or a prediction, with a model answer."""

from ..checks.rules import GIVES_AWAY, gives_away
from ..languages import ENGLISH
from ..records import Item, Request
from .base import OpenAnswerKind, grounded


class Explain(OpenAnswerKind):
    label, has_answer_line, is_marked_by_hand = "Explain", True, True
    instruction = (
        "Write one question that asks why or how, or to compare or predict; for a story, ask about "
        "a character's motive or the theme. The passage must hold the answer. Then write a model "
        "answer of at most 30 words that adds what the question does not say."
    )
    examples = (
        (
            "",
            "Question: Why do clouds form when moist air rises?\nAnswer: Rising air expands and "
            "cools, and below its dew point its water vapor condenses.",
        ),
        (
            "",
            "Question: Why did Albert Gallatin propose that the federal government pay for canals?"
            "\nAnswer: He held that no state could afford to build them.",
        ),
    )
    max_tokens = 140

    def draft(self, request: Request, *fields: str) -> Item:
        item = grounded(request, fields[0], fields[1])
        if not item.flaw and not ENGLISH.asks_for_reasons.search(item.question):
            return item._replace(flaw="does not ask why or how")
        return item._replace(flaw=item.flaw or (GIVES_AWAY if gives_away(*fields) else None))
