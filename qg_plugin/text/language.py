"""Tells whether a text is English, which is all that the models know."""

import re

from ..languages import ENGLISH

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 2000
# This is a lead in log-likelihood. A few names or terms can make any language the likeliest by a
# little.
_CLEAR_LEAD = 25


def is_plainly_english(text: str) -> bool:
    """Tell whether enough common English words occur to make a language identifier needless."""
    words = _WORD.findall(text[:_SAMPLE].lower())
    return sum(word in ENGLISH.telltale_words for word in words) >= 0.05 * len(words)


def is_english(text: str) -> bool:
    """Tell whether the text is English. Return True too where that cannot be told."""
    if is_plainly_english(text):  # The identifier takes a second to load.
        return True
    import py3langid

    ranked = py3langid.rank(text[:_SAMPLE])
    language, score = ranked[0]
    # Text that looks like Latin is taken for the names of species or bones.
    return language == "la" or score - dict(ranked)["en"] < _CLEAR_LEAD
