"""Fill-in-the-blank items, from pairs that have passed the reader's check."""

import re

from ..backends.base import Item
from ..checks.rules import gives_away
from ..inputs.documents.blocks import ends_sentence
from ..inputs.passages import Statement
from ..records import BLANK
from ..text.keys import content_words

_LONGEST_SENTENCE, _MOST_WORDS, _FEWEST_CLUES = 320, 4, 2
_ARTICLE = re.compile(r"(?:[Aa]n?|[Tt]he)\s+(?=\S)")
_SPLIT_WORD = re.compile(r"(?:\w|\d[.,])\0|\0(?:\w|[.,]\d)")
_REFERS_BACK = re.compile(
    r"(?:[^,]{0,40}, )?(?i:he|she|it|they|his|her|its|their|this|these|that|those|such)\b"
)


def blanked(statement: Statement, item: Item) -> Item | None:
    """None where the blank would be too long, or the rest would give it away or say too little."""
    assert item.answer is not None
    (text, first, last), (start, end) = statement.passage, item.answer
    # In mid-sentence, a capital A is no article.
    if (article := _ARTICLE.match(text, start, end)) and (start == first or text[start].islower()):
        start = article.end()
    before, answer, after = text[first:start], text[start:end], text[end:last]
    if last - first > _LONGEST_SENTENCE or len(answer.split()) > _MOST_WORDS:
        return None
    is_whole_word = not _SPLIT_WORD.search(f"{before[-2:]}\0{after[:2]}")
    if not is_whole_word or len(content_words(before + after)) < _FEWEST_CLUES - bool(
        statement.lead
    ):
        return None
    if statement.lead and (_REFERS_BACK.match(before) or not ends_sentence(text[first:last])):
        before = statement.lead + before
    elif _REFERS_BACK.match(before):
        return None
    if gives_away(before + after, answer):
        return None
    before = re.sub(r"\b([Aa])n?\s+$", r"\1(n) ", before)  # Which of the two is a hint.
    return item._replace(question=" ".join(f"{before}{BLANK}{after}".split()), answer=(start, end))
