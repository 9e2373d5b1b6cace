"""Which sentences are about what a document is about, and state a fact of it."""

import re
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import log

from ..inputs.documents.blocks import ends_sentence
from ..inputs.passages import Statement
from ..text.keys import content_words

_KEY_WORDS = 4
_EASY_LENGTH = range(40, 260)
# What each sign adds to a sentence's topicality, which is from 0 to 1.
_SIGNS = {
    r"\b(?:(?:is|are|was|were) (?:an?|the|called|known as)|means|refers to|consists of)\b": 0.15,
    r"\b(?:because|due to|so that|in order to|caused?s?|leads? to|results? in)\b": 0.15,
    r"(?<=[a-z,] )[A-Z][a-z]|\d": 0.1,
    r"^(?:It|This|That|These|Those|They|He|She|There|Here|Such|If|But|And|So)\b": -0.15,
    r"\b(?:I|[Ww]e|[Yy]ou|[Oo]ur|[Yy]our|[Ll]et's)\b": -0.2,
    r"(?i)\b(?:see|fig(?:ure)?|table|chapter|section|below|above|following|examples?)\b": -0.35,
    r"[=<>{}\\|_@$#]|://": -0.3,
    r"^[a-z]|:$|^[\"“‘']": -0.25,
}
_COMPILED = [(re.compile(pattern), weight) for pattern, weight in _SIGNS.items()]


def _terms(text: str) -> set[str]:
    return {
        word.removesuffix("s") for word in content_words(text) if word.isalpha() and len(word) > 2
    }


def salience(statements: Sequence[Statement]) -> list[float]:
    """A document is about the words that it keeps using, and those of its headings."""
    terms = [_terms(one.passage.sentence) for one in statements]
    uses = Counter(term for listed in terms for term in listed)
    headings = {heading: _terms(heading) for heading in {one.heading for one in statements}}
    uses.update(term for listed in headings.values() for term in listed for _ in range(2))
    most, scores = log(max(uses.values(), default=1) + 1), []
    for one, listed in zip(statements, terms, strict=True):
        sentence = one.passage.sentence
        score = sum(nlargest(_KEY_WORDS, (log(uses[term]) for term in listed))) / _KEY_WORDS / most
        score += 0.1 * bool(listed & headings[one.heading]) + 0.1 * ends_sentence(sentence)
        score += sum(weight for sign, weight in _COMPILED if sign.search(sentence))
        scores.append(score - 0.25 * (len(sentence) not in _EASY_LENGTH))
    return scores
