"""Rates how central each sentence is to its document, and how like a fact it looks."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import log

from ..languages import ENGLISH
from ..records import Statement
from ..text.keys import content_words
from ..text.sentences import ends_sentence

_KEY_WORDS = 4
_EASY_LENGTH = range(40, 260)


def _terms(text: str) -> set[str]:
    return {
        word.removesuffix("s") for word in content_words(text) if word.isalpha() and len(word) > 2
    }


def salience(statements: Sequence[Statement]) -> list[float]:
    """Rate each statement. A document is about its recurring words and those of its headings."""
    terms = [_terms(one.passage.sentence) for one in statements]
    uses = Counter(term for listed in terms for term in listed)
    headings = {heading: _terms(heading) for heading in {one.heading for one in statements}}
    uses.update(term for listed in headings.values() for term in listed for _ in range(2))
    most, scores = log(max(uses.values(), default=1) + 1), []
    for one, listed in zip(statements, terms, strict=True):
        sentence = one.passage.sentence
        score = sum(nlargest(_KEY_WORDS, (log(uses[term]) for term in listed))) / _KEY_WORDS / most
        score += 0.1 * bool(listed & headings[one.heading]) + 0.1 * ends_sentence(sentence)
        score += sum(
            weight for sign, weight in ENGLISH.salience_signs.items() if sign.search(sentence)
        )
        scores.append(score - 0.25 * (len(sentence) not in _EASY_LENGTH))
    return scores
