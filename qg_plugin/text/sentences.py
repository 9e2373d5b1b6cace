"""Sentence and paragraph boundaries, by rule, so that no trained pipeline is needed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .tokens import tokenize

Span = tuple[int, int]

_WORD = re.compile(r"\S+")
_CLOSERS = "\"'”’)]"
_OPENERS = "\"'“‘(["
_FOOTNOTES = re.compile(r"(?<=[.!?\"”])(?:\[[^\[\]]{1,20}\]|:[\d–-]+)+$")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
# Abbreviations that spaCy splits from their full stop.
_ABBREVIATIONS = frozenset(
    "approx ca capt cf ch col dept eq est fig figs fr ft lt maj no nos op pp sgt sr vol".split()
)
# After "U.S." or an initial, only these show that a new sentence has begun.
_STARTERS = frozenset(
    "After Although As At But By During For He Her His However In It Its Many Most On One She "
    "Since Some That The Their There These They This Those We When While With".split()
)


def _ends_sentence(word: str, following: str) -> bool:
    word = _FOOTNOTES.sub("", word[-60:]).rstrip(_CLOSERS)
    following = following.lstrip(_OPENERS)
    if not word.endswith((".", "!", "?", "…")) or not following[:1].isalnum():
        return False
    if following[0].islower():
        return False
    if not word.endswith("."):
        return True
    last = tokenize(word)[-1].text
    abbreviated = last.strip(".") != "" or word[:-1].lstrip(_OPENERS).lower() in _ABBREVIATIONS
    return not abbreviated or following.rstrip(",") in _STARTERS


def sentence_spans(text: str) -> Iterator[Span]:
    """Spans that cover all but the white space between sentences. A blank line ends a sentence."""
    start = len(text) - len(text.lstrip())
    for word, following in pairwise(_WORD.finditer(text)):
        if _BLANK_LINE.search(text, word.end(), following.start()) or _ends_sentence(
            word[0], following[0]
        ):
            yield start, word.end()
            start = following.start()
    end = len(text.rstrip())
    if start < end:
        yield start, end


def split_sentences(text: str) -> list[str]:
    """Pieces that join to `text.rstrip()`: each keeps the white space before it."""
    ends = [end for _, end in sentence_spans(text)]
    return [text[start:end] for start, end in pairwise([0, *ends])]


def covering_span(spans: list[Span], inner: Span) -> Span:
    """From the first to the last of the spans that overlap `inner`."""
    overlapping = [span for span in spans if span[0] < inner[1] and inner[0] < span[1]]
    return overlapping[0][0], overlapping[-1][1]
