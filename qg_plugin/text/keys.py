"""What a model reads in place of a token: its lower-cased form, or an entity placeholder."""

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
    return text.lower().translate(_STRAIGHT_QUOTES)


def is_function_word(word: str) -> bool:
    """Stop words and punctuation, given folded."""
    return word in ENGLISH.stop_words or not any(map(str.isalnum, word))


def content_words(text: str) -> list[str]:
    """Folded."""
    return [w for w in _WORD.findall(fold(text)) if w != "s" and not is_function_word(w)]


def placeholders(tokens: Sequence[Token]) -> dict[str, str]:
    """Maps each folded entity word to its type and order of appearance, such as PERSON_2.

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
    """Folded words have no capitals, so none can be mistaken for one."""
    return _PLACEHOLDER.fullmatch(key) is not None


def keys(tokens: Sequence[Token], mapping: dict[str, str]) -> list[str]:
    words = [fold(token.text) for token in tokens]
    return [mapping.get(word, word) for word in words] if mapping else words
