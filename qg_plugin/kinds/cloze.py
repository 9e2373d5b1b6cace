"""Fill-in-the-blank items: a sentence with its key term taken out."""

import re
from typing import TYPE_CHECKING

from ..chat.conversation import Conversation
from ..checks import marking
from ..checks.rules import GIVES_AWAY, gives_away
from ..languages import ENGLISH
from ..records import BLANK, Item, Request
from ..text.keys import content_words
from ..text.sentences import ends_sentence
from ..text.spans import locate
from .base import Checked, Kind, grounded, marked

if TYPE_CHECKING:
    from ..backends.base import Backend

_LONGEST_SENTENCE, _MOST_WORDS, _FEWEST_CLUES = 320, 4, 2
_SPLIT_WORD = re.compile(r"(?:\w|\d[.,])\0|\0(?:\w|[.,]\d)")


def blanked(item: Item, lead: str) -> Item | None:
    """Return None if the blank would be too long, or the rest give it away or say too little."""
    if not item.answer:
        return None
    (text, first, last), (start, end) = item.passage, item.answer
    # In mid-sentence, a capital A is no article.
    article = ENGLISH.article.match(text, start, end)
    if article and (start == first or text[start].islower()):
        start = article.end()
    before, answer, after = text[first:start], text[start:end], text[end:last]
    if last - first > _LONGEST_SENTENCE or len(answer.split()) > _MOST_WORDS:
        return None
    splits_a_word = _SPLIT_WORD.search(f"{before[-2:]}\0{after[:2]}")
    if splits_a_word or len(content_words(before + after)) < _FEWEST_CLUES - bool(lead):
        return None
    refers_back = ENGLISH.refers_back.match(before)
    if refers_back or not ends_sentence(text[first:last]):
        before = lead + before
    if (refers_back and not lead) or gives_away(before + after, answer):
        return None
    before = re.sub(*ENGLISH.article_hint, before)
    return item._replace(question=" ".join(f"{before}{BLANK}{after}".split()), answer=(start, end))


class Cloze(Kind):
    label, also_needs, one_per_sentence = "Fill in the blank", " and made a fair blank", True
    answer_is_span = wants_term = True
    instruction = (
        "Give the key term or name, copied exactly from the passage. Then write one true sentence "
        "of at most 25 words that defines or identifies it, and has it only at the very end."
    )
    examples = (
        (
            "",
            "Term: dew point\nSentence: The temperature at which air becomes saturated with water "
            "vapor is called the dew point.",
        ),
        (
            "",
            "Term: federal government\nSentence: In 1808, Albert Gallatin proposed that canals be "
            "paid for, not by the states, but by the federal government.",
        ),
    )
    fields = ("Term", "Sentence")

    def suits(self, backend: "Backend") -> bool:
        return backend.finds_answers

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        return [
            [blank for item in items if (blank := blanked(item, request.statement.lead))]
            for request, items in checked
        ]

    def draft(self, request: Request, *fields: str) -> Item:
        term, sentence = fields[0].strip('."'), fields[1]
        term = request.passage.paragraph[slice(*request.answer)] if request.answer else term
        item = grounded(request, sentence, term, as_span=True)
        if item.flaw:
            return item
        span = locate(term, sentence, len(sentence))
        if not span or _SPLIT_WORD.search(f"{sentence[: span[0]]}\0{sentence[span[1] :]}"):
            return item._replace(flaw="does not have the term exactly")
        before, after = re.sub(*ENGLISH.article_hint, sentence[: span[0]]), sentence[span[1] :]
        flaw = GIVES_AWAY if gives_away(before + after, term) else None
        flaw = "has too long a term" if len(term.split()) > _MOST_WORDS else flaw
        return item._replace(question=before + BLANK + after, flaw=flaw)

    def verify(self, chat: Conversation, request: Request, item: Item, fields: list[str]) -> Item:
        return marked(item, marking.true_statement(chat, fields[1]))
