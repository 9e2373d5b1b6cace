"""Defines the text that `qg prepare` writes for `fairseq-preprocess`.

See docs/reference/stored-formats.md.

A token's tags and spacing travel inside its symbol, and the spans travel as markers in the line,
so nothing can go out of step and fairseq needs no plugin to binarise it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote

from ..errors import QGError
from ..records import Passage
from ..text.sentences import Span
from ..text.tokens import Token, join, offsets

Parsed = TypeVar("Parsed")

FORMAT_VERSION = 1
FORMAT_SYMBOL = f"<qg-format:{FORMAT_VERSION}>"
SPLITS = ("train", "valid", "test")
SENTENCE_START, SENTENCE_END = "<sentence>", "</sentence>"

_FORMAT = re.compile(r"<qg-format:(\d+)>")
_ANSWER = re.compile(r"<(/?)answer:(\d+)>")
_UNSAFE = re.compile(r"[\s%|\x00-\x1f]")


@dataclass(frozen=True)
class Paragraph:
    """One line of prepared sources: a paragraph with its sentence and any answer marked."""

    tokens: Sequence[Token]
    sentence: Span
    """These are the token indices of the part to ask about."""
    answer: Span | None
    """These are character offsets, as an answer may begin or end inside a token."""

    def passage(self) -> Passage:
        """Return the paragraph as text, with the character span of its sentence."""
        first, last = self.sentence
        before, asked = join(self.tokens[:first]), join(self.tokens[first:last])
        end = len(before) + len(asked)
        return Passage(before + asked + join(self.tokens[last:]), end - len(asked.lstrip()), end)


def _escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: quote(match[0]), text)


@lru_cache(maxsize=500_000)
def to_symbol(token: Token) -> str:
    """Return the token as one symbol without spaces: gap|text|tag|entity."""
    gap = "_" if token.gap == " " else _escape(token.gap)
    return f"{gap}|{_escape(token.text)}|{token.tag}|{token.entity}"


@lru_cache(maxsize=500_000)
def from_symbol(symbol: str) -> Token | None:
    """Return the token of a symbol, or None for a marker or one of fairseq's own symbols."""
    if "|" not in symbol:
        return None
    gap, text, tag, entity = symbol.split("|")
    return Token(unquote(text), " " if gap == "_" else unquote(gap), tag, entity)


def opens_answer(symbol: str) -> bool | None:
    """Return True for the answer's opening marker, False for its closing one, else None."""
    marker = _ANSWER.fullmatch(symbol)
    return None if marker is None else not marker[1]


def paragraph_to_symbols(paragraph: Paragraph) -> list[str]:
    """Return the paragraph's symbols, with markers around its sentence and its answer."""
    start, end = paragraph.sentence
    markers = [(start, SENTENCE_START), (end, SENTENCE_END)]
    if paragraph.answer:
        first, last = paragraph.answer
        inside = [
            (index, span)
            for index, span in enumerate(offsets(paragraph.tokens))
            if span[0] < last and first < span[1]
        ]
        markers[1:1] = [
            (inside[0][0], f"<answer:{first - inside[0][1][0]}>"),
            (inside[-1][0] + 1, f"</answer:{inside[-1][1][1] - last}>"),
        ]
    symbols = list(map(to_symbol, paragraph.tokens))
    for earlier, (index, marker) in enumerate(sorted(markers, key=lambda placed: placed[0])):
        symbols.insert(index + earlier, marker)
    return symbols


def paragraph_from_symbols(symbols: Iterable[str]) -> Paragraph:
    """Rebuild the paragraph that `paragraph_to_symbols` wrote."""
    tokens: list[Token] = []
    sentence, answer = [], []
    for symbol in symbols:
        if token := from_symbol(symbol):
            tokens.append(token)
        elif marker := _ANSWER.fullmatch(symbol):
            answer.append((len(tokens), int(marker[2])))
        else:
            sentence.append(len(tokens))
    span = None
    if answer:
        (first, skipped), (after, left) = answer
        spans = list(offsets(tokens))
        span = spans[first][0] + skipped, spans[after - 1][1] - left
    return Paragraph(tokens, (sentence[0], sentence[1]), span)


def is_prepared(folder: Path) -> bool:
    """Tell whether `qg prepare` wrote the folder's dictionary."""
    with suppress(FileNotFoundError), open(folder / "dict.txt", errors="replace") as entries:
        return bool(_FORMAT.match(entries.read(100)))
    return False


def _read(path: Path, parse: Callable[[list[str]], Parsed]) -> Iterator[Parsed]:
    """Yield each parsed line of a prepared file, after checking its folder's format."""
    dictionary = path.with_name("dict.txt")
    if not dictionary.exists():
        raise QGError(f"{path.parent}: not a folder that `qg prepare` wrote, as it has no dict.txt")
    with open(dictionary, encoding="utf-8", errors="replace") as entries:
        check_format(entries.readline().split(), str(dictionary))
    with open(path, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield parse(line.decode().split())
            except (IndexError, ValueError):
                raise QGError(f"{path}, line {number}: not as `qg prepare` wrote it") from None


def read_paragraphs(folder: Path, split: str) -> Iterator[Paragraph]:
    return _read(folder / f"{split}.src", paragraph_from_symbols)


def read_questions(folder: Path, split: str) -> list[list[Token]]:
    return list(
        _read(folder / f"{split}.tgt", lambda row: list(filter(None, map(from_symbol, row))))
    )


def check_format(symbols: Iterable[str], dictionary: str) -> None:
    """Refuse a dictionary that `qg prepare` did not write, or that has a newer format."""
    version = next((int(match[1]) for s in symbols if (match := _FORMAT.fullmatch(s))), None)
    if version is None:
        raise QGError(
            f"{dictionary} is not the dictionary that `qg prepare` wrote: run fairseq-preprocess "
            "on its output with --srcdict text/dict.txt --joined-dictionary"
        )
    if version > FORMAT_VERSION:
        raise QGError(f"{dictionary} has data format {version}; upgrade qg-plugin to read it")
