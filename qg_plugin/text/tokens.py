"""Tokenises text. Tokens keep the white space before them, so joining them loses nothing."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer

# spaCy's affix rules take quadratic time on an unbroken run, so long runs are fed in pieces.
_CHUNK = re.compile(r"(\s*)(\S{1,100})")
# spaCy keeps every word that it has seen, so its tokeniser is replaced after this many.
_MOST_WORDS_KEPT = 50_000


class Token(NamedTuple):
    """A word or punctuation mark, with its spacing and annotations."""

    text: str
    gap: str = " "
    """This is the white space before the token."""
    tag: str = ""
    """This is its Penn Treebank part of speech, once it is tagged."""
    entity: str = ""
    """This is the type of the named entity that it is part of, if any."""
    aside: bool = False
    """This is true if it is from the paragraph around the sentence that is asked about."""
    in_answer: bool = False
    """This is true if it is part of the answer that the question is to have."""


@cache
def _tokenizer() -> "Tokenizer":
    from spacy.lang.en import English

    return English().tokenizer


@lru_cache(maxsize=200_000)
def _split_chunk(gap: str, chunk: str) -> tuple[Token, ...]:
    # Only a listed exception splits a run of plain letters, and spaCy is slow to find that out.
    if chunk.isascii() and chunk.isalpha() and chunk not in _tokenizer().rules:
        return (Token(chunk, gap),)
    if len(_tokenizer().vocab) > _MOST_WORDS_KEPT:
        _tokenizer.cache_clear()
    return tuple(Token(piece.text, "" if piece.i else gap) for piece in _tokenizer()(chunk))


def iter_tokens(text: str) -> Iterator[Token]:
    """Yield tokens lazily, so that a caller with a length limit pays only for what it takes."""
    for match in _CHUNK.finditer(text.rstrip()):
        yield from _split_chunk(*match.groups())


def tokenize(text: str) -> list[Token]:
    return list(iter_tokens(text))


def join(tokens: Iterable[Token]) -> str:
    """Return the text that was tokenised, without any white space at its end."""
    return "".join(token.gap + token.text for token in tokens)


def join_line(tokens: Iterable[Token]) -> str:
    """Return the tokens' text on one line, with single spaces."""
    return " ".join(join(tokens).split())


def offsets(tokens: Iterable[Token]) -> Iterator[tuple[int, int]]:
    """Yield each token's start and end in `join(tokens)`."""
    end = 0
    for token in tokens:
        start = end + len(token.gap)
        end = start + len(token.text)
        yield start, end
