"""Measures how far two answers agree, as SQuAD does."""

import re
from collections import Counter

from ..languages import ENGLISH

_PUNCTUATION = re.compile(r"[^\w\s]")


def answer_words(text: str) -> list[str]:
    """Return an answer's lower-cased words, without punctuation and articles."""
    return [
        word for word in _PUNCTUATION.sub("", text.lower()).split() if word not in ENGLISH.articles
    ]


def overlap_f1(first: str, second: str) -> float:
    """Return the F1, from 0 to 1, of the words that two answers share."""
    ours, theirs = Counter(answer_words(first)), Counter(answer_words(second))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())
