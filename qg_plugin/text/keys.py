"""Gives each token its key: the folded form or entity placeholder that a model reads for it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ..languages import ENGLISH
from .tokens import Token

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_WORD = re.compile(r"[^\W_]+")
_PLACEHOLDER = re.compile(r"[A-Z_]+_\d+")


@lru_cache(maxsize=200_000)
def fold(text: str) -> str:
    """Return the folded form of a text: in lower case, and with straight quotes."""
    return text.lower().translate(_STRAIGHT_QUOTES)


def is_function_word(word: str) -> bool:
    """Tell whether a folded word is a stop word or punctuation."""
    return word in ENGLISH.stop_words or not any(map(str.isalnum, word))


def content_words(text: str) -> list[str]:
    """Return the text's folded words, without its function words."""
    return [w for w in _WORD.findall(fold(text)) if w != "s" and not is_function_word(w)]


def stem(word: str) -> str:
    """Cut a folded word short enough that most of its inflections agree."""
    return word.removesuffix("s")[:6]


def placeholders(tokens: Sequence[Token]) -> dict[str, str]:
    """Map each folded entity word to a placeholder of its type and order, such as PERSON_2.

    The "the" of "the United States" stays a word: a question's "the" is seldom that one.
    """
    mapping: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for token in tokens:
        if (
            token.entity
            and (word := fold(token.text)) not in mapping
            and not is_function_word(word)
        ):
            seen[token.entity] += 1
            mapping[word] = f"{token.entity}_{seen[token.entity]}"
    return mapping


def is_placeholder(key: str) -> bool:
    """Tell whether a key is a placeholder. No folded word is, as it has no capitals."""
    return _PLACEHOLDER.fullmatch(key) is not None


def keys(tokens: Sequence[Token], mapping: dict[str, str]) -> list[str]:
    """Return each token's placeholder in `mapping`, or else its folded form."""
    words = [fold(token.text) for token in tokens]
    return [mapping.get(word, word) for word in words] if mapping else words
