"""Encodes tokens as the ids that a network reads and writes.

Questions are written in *extended* ids. An id below the output vocabulary's size V is that word;
V + j is the source word that first occurs at position j.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .keys import fold, keys, placeholders
from .tokens import Token
from .vocabulary import EOS, PAD, UNK, Vocabulary

MAX_QUESTION_TOKENS = 64
SHAPE_COUNT = 20
SUFFIX_BUCKETS = 2048
FEATURES = ("word", "extended", "tag", "shape", "suffix", "answer", "aside")


@dataclass(frozen=True, eq=False)
class Source:
    """A source text, encoded in one model's vocabulary."""

    tokens: Sequence[Token]
    features: NDArray[np.int32]
    """This is [position, feature], with the features in the order of FEATURES."""
    extended_ids: dict[str, int]
    """This maps each folded (lower-cased) source word to its extended id."""


@lru_cache(maxsize=200_000)
def _surface(text: str, spaced: bool) -> tuple[int, int]:
    """Return the features that even an unknown word has: its shape, and a hash of its ending."""
    if text.isdigit():
        shape = 0 if len(text) == 4 else 1 if len(text) < 3 else 2
    elif any(map(str.isdigit, text)):
        shape = 3 if any(map(str.isalpha, text)) else 4
    elif not any(map(str.isalpha, text)):
        shape = 5
    else:
        shape = 6 if text.islower() else 7 if text.istitle() else 8 if text.isupper() else 9
    return 2 * shape + spaced, zlib.crc32(fold(text)[-3:].encode()) % SUFFIX_BUCKETS


def encode_source(vocabulary: Vocabulary, tokens: Sequence[Token]) -> Source:
    """Encode the tokens, up to the model's limit, as one row of features for each position."""
    tokens = tokens[: vocabulary.config.max_source_tokens]
    mapping = placeholders(tokens) if vocabulary.config.placeholders else {}
    word_ids, tag_ids, output_size = vocabulary.word_ids, vocabulary.tag_ids, vocabulary.output_size
    extended_ids: dict[str, int] = {}
    pieces = vocabulary.pieces
    rows = []
    for position, (token, key) in enumerate(zip(tokens, keys(tokens, mapping), strict=True)):
        word = word_ids.get(key, UNK)
        extended = extended_ids.setdefault(
            fold(token.text), word if UNK < word < output_size else output_size + position
        )
        surface = _surface(token.text, bool(token.gap) or position == 0)
        features = tag_ids.get(token.tag, 0), *surface, token.in_answer, token.aside
        if pieces is None:
            rows.append((word, extended, *features))
        else:  # Every piece is an output word, so it is its own extended id.
            rows += [(piece, piece, *features) for piece in pieces.split(key)]
    del rows[vocabulary.config.max_source_tokens :]
    # An empty source still gives attention one place to look.
    return Source(
        tokens, np.array(rows or [(UNK, PAD, 0, 0, 0, False, False)], np.int32), extended_ids
    )


def encode_question(vocabulary: Vocabulary, source: Source, tokens: Sequence[Token]) -> list[int]:
    """Return extended ids that end with EOS. A word that cannot be generated or copied is UNK."""
    if pieces := vocabulary.pieces:
        ids = [piece for token in tokens for piece in pieces.split(fold(token.text))]
        return [*ids[:MAX_QUESTION_TOKENS], EOS]
    ids = []
    for token in tokens[:MAX_QUESTION_TOKENS]:
        word = fold(token.text)
        index = source.extended_ids.get(word)
        reachable = index is not None and vocabulary.config.copying
        if index is None:
            index = vocabulary.word_ids.get(word, UNK)
        ids.append(index if reachable or index < vocabulary.output_size else UNK)
    return [*ids, EOS]
