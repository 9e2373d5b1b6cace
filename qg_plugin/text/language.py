"""Whether a text is English, which is all that the models know."""

import re

from ..languages import ENGLISH

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 2000
# Of the log-likelihood. A few names or terms can make any language the likeliest by a little.
_CLEAR_LEAD = 25


def is_plainly_english(text: str) -> bool:
    words = _WORD.findall(text[:_SAMPLE].lower())
    return sum(word in ENGLISH.telltale_words for word in words) >= 0.05 * len(words)


def is_english(text: str) -> bool:
    """Also true where it cannot be told."""
    if is_plainly_english(text):  # The identifier takes a second to load.
        return True
    import py3langid

    ranked = py3langid.rank(text[:_SAMPLE])
    language, score = ranked[0]
    # What looks like Latin is the names of species or bones.
    return language == "la" or score - dict(ranked)["en"] < _CLEAR_LEAD
