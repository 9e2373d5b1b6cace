"""Sentence and paragraph boundaries, by rule, so that no trained pipeline is needed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .tokens import tokenize

Span = tuple[int, int]

# White space after anything but a letter or a comma, or with a line break in it.
_POSSIBLE_END = re.compile(r"(?<=[^\sA-Za-z,])\s+|(?<=\S)[^\S\n]*\n\s*")
_LOOK_AROUND = 60
_CLOSERS = "\"'”’)]"
_OPENERS = "\"'“‘(["
_FOOTNOTES = re.compile(r"(?<=[.!?\"”])(?:\[[^\[\]]{1,20}\]|:[\d–-]+)+$")
# Abbreviations that spaCy splits from their full stop.
_ABBREVIATIONS = frozenset(
    "approx ca capt cf ch col dept eq est fig figs fr ft lt maj no nos op pp sgt sr vol".split()
)
# After "U.S." or an initial, only these show that a new sentence has begun.
_STARTERS = frozenset(
    "After Although As At But By During For He Her His However In It Its Many Most On One She "
    "Since Some That The Their There These They This Those We When While With".split()
)


def _ends_sentence(ending: str, following: str, has_capitals: bool) -> bool:
    word = _FOOTNOTES.sub("", ending).split()[-1].rstrip(_CLOSERS)
    following = following.lstrip(_OPENERS)
    if not word.endswith((".", "!", "?", "…")) or not following[:1].isalnum():
        return False
    if has_capitals and following[0].islower():
        return False
    if not word.endswith("."):
        return True
    last = tokenize(word)[-1].text
    abbreviated = last.strip(".") != "" or word[:-1].lstrip(_OPENERS).lower() in _ABBREVIATIONS
    return not abbreviated or following.rstrip(",") in _STARTERS


def sentence_spans(text: str) -> Iterator[Span]:
    """Spans that cover all but the white space between sentences. A blank line ends a sentence."""
    start = len(text) - len(text.lstrip())
    has_capitals = not text.islower()
    for gap in _POSSIBLE_END.finditer(text, start, len(text.rstrip())):
        ending = text[max(start, gap.start() - _LOOK_AROUND) : gap.start()]
        following = text[gap.end() : gap.end() + _LOOK_AROUND].split()[0]
        if gap[0].count("\n") > 1 or _ends_sentence(ending, following, has_capitals):
            yield start, gap.start()
            start = gap.end()
    end = len(text.rstrip())
    if start < end:
        yield start, end


def split_sentences(text: str) -> list[str]:
    """Pieces that join to `text.rstrip()`: each keeps the white space before it."""
    ends = [end for _, end in sentence_spans(text)]
    return [text[start:end] for start, end in pairwise([0, *ends])]


@lru_cache(maxsize=4)  # The questions of one context come together.
def _all_spans(text: str) -> list[Span]:
    return list(sentence_spans(text))


def sentences_around(text: str, inner: Span) -> Span:
    """From the first to the last sentence that overlaps `inner`."""
    spans = _all_spans(text)
    first = bisect_right(spans, inner[0], key=lambda span: span[1])
    last = bisect_left(spans, inner[1], key=lambda span: span[0]) - 1
    return spans[first][0], spans[last][1]
