"""True-or-false items, half of each."""

from ..chat.conversation import Conversation
from ..checks import marking
from ..languages import ENGLISH
from ..records import Item, Request
from .base import UNFINISHED, Kind, grounded, marked

_TRUE, _FALSE = "Write a true statement.", "Write a true statement, and then a false one."


class TrueOrFalse(Kind):
    label, variants = "True or false", (_TRUE, _FALSE)
    instruction = (
        "Write one specific statement of at most 20 words. To make it false, swap one key "
        'part for a plausible wrong one, without adding "not", "only" or "always".'
    )
    examples = (
        (_TRUE, "True: Air that is cooled to its dew point is saturated with water vapor."),
        (
            _FALSE,
            "True: Albert Gallatin proposed that the federal government pay for canals.\n"
            "False: Albert Gallatin proposed that each state pay for its own canals.",
        ),
    )
    fields, max_tokens = ("True", "False"), 100

    def draft(self, request: Request, *fields: str) -> Item:
        statement, answer = fields[request.variant], self.fields[request.variant]
        # The evidence for a false statement is that for the true one.
        item = grounded(request, fields[0], fields[0])
        flaw = item.flaw if statement else UNFINISHED
        if len(ENGLISH.absolute.findall(statement)) > len(ENGLISH.absolute.findall(fields[0])):
            flaw = "is made false by a negation, not by a wrong detail"
        return item._replace(
            question=statement, reworded_answer=answer, choices=self.fields, flaw=flaw
        )

    def verify(self, chat: Conversation, request: Request, item: Item, fields: list[str]) -> Item:
        check = marking.false_statement if request.variant else marking.true_statement
        return marked(item, check(chat, item.question))
