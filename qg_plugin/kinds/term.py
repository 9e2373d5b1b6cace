"""Items that give a term, and ask for its definition."""

from ..records import Item, Request
from ..text.spans import locate
from .base import UNFINISHED, OpenAnswerKind, grounded

_MOST_WORDS = 5


class Term(OpenAnswerKind):
    label, has_answer_line, is_marked_by_hand, wants_term = "Term and definition", True, True, True
    instruction = (
        "Give the key term, copied exactly from the passage, and define it in one sentence as the "
        "passage does, without using the term. If the passage explains no term, write None."
    )
    examples = (
        (
            "",
            "Term: dew point\nDefinition: The temperature at which air becomes saturated with "
            "water vapor.",
        ),
        ("", "Term: None"),
    )
    fields = ("Term", "Definition")

    def draft(self, request: Request, *fields: str) -> Item:
        term, definition = fields[0].strip('."'), fields[1]
        item = grounded(request, term, definition)
        is_term = len(term.split()) <= _MOST_WORDS and locate(term, item.passage.paragraph, None)
        question = f'Define "{term}".'
        return item._replace(question=question, flaw=item.flaw or (None if is_term else UNFINISHED))
