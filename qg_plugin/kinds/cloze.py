"""Fill-in-the-blank items: the answer's sentence, with the answer taken out."""

import re
from typing import TYPE_CHECKING

from ..checks.rules import gives_away
from ..languages import ENGLISH
from ..records import BLANK, Item
from ..text.keys import content_words
from ..text.sentences import ends_sentence
from .base import Checked, Kind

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

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        return [
            [blank for item in items if (blank := blanked(item, request.statement.lead))]
            for request, items in checked
        ]
