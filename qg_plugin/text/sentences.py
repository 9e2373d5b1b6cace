"""Finds sentence boundaries by rule, with no tokeniser or trained pipeline to load."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from ..languages import ENGLISH

Span = tuple[int, int]

# A sentence may end at white space that follows neither a letter nor a comma, or at a line break.
_POSSIBLE_END = re.compile(r"(?<=[^\sA-Za-z,])\s+|(?<=\S)[^\S\n]*\n\s*")
_LOOK_AROUND = 60
_CLOSERS = "\"'”’)]"
_OPENERS = "\"'“‘(["
_FOOTNOTES = re.compile(r"(?<=[.!?\"”])(?:\[[^\[\]]{1,20}\]|:[\d–-]+)+$")
_FINAL_MARK = re.compile(rf"[{ENGLISH.sentence_ends}][\"'”’)\]]*(?:\[[^\[\]]*\])*$")
_NUMBER = re.compile(r"[A-Z]?\d|(?!I$)[IVX]+\b(?!['’])")
_ITEM_LETTER = re.compile(r"\([a-h]\) [A-Z]")
# This takes the last part of a word such as "ex-Gov" or "9a.m".
_LAST_PART = re.compile(r"(?:^|[^\w.'’°]|^'|\d(?=[ap]\.m$))((?:[^\W\d_]+\.)*[^\W\d_]+)$")


def _is_abbreviation(word: str) -> bool:
    """Tell whether the full stop after this word belongs to it."""
    if word.lstrip(_OPENERS).lower() in ENGLISH.caseless_abbreviations:
        return True
    if word[-1:].isupper():  # An initial has a stop, but neither an acronym nor "°C" does.
        return not (word[-2:-1].isupper() or word[-2:-1] == "°")
    last = _LAST_PART.search(word)
    return last is not None and (last[1] in ENGLISH.abbreviations or len(last[1]) == 1)


def _is_boundary(ending: str, following: str, has_capitals: bool) -> bool:
    """Tell whether a sentence ends between the text `ending` and the word `following`."""
    word = _FOOTNOTES.sub("", ending).split()[-1].rstrip(_CLOSERS)
    following = following.lstrip(_OPENERS)
    if not word.endswith(tuple(ENGLISH.sentence_ends)) or not following[:1].isalnum():
        return False
    if has_capitals and following[0].islower():  # The name of a program may answer a question.
        is_question = (
            ending.endswith("?") and word[:-1].isalpha() and word.islower() and "(" not in ending
        )
        return is_question and following not in ENGLISH.stop_words
    if (
        _NUMBER.match(following)
        and word[:-1].lstrip(_OPENERS).lower() in ENGLISH.abbreviations_before_numbers
    ):
        return False
    is_abbreviated = word.endswith(".") and _is_abbreviation(word[:-1])
    return not is_abbreviated or following.rstrip(",") in ENGLISH.sentence_starters


def ends_sentence(text: str) -> bool:
    """Tell whether the text ends as a sentence does, allowing for quotes and citation marks."""
    return bool(_FINAL_MARK.search(text[-80:]))


def sentence_spans(text: str) -> Iterator[Span]:
    """Yield spans that cover all but the space between sentences. A blank line ends a sentence."""
    start = len(text) - len(text.lstrip())
    has_capitals = not text.islower()
    for gap in _POSSIBLE_END.finditer(text, start, len(text.rstrip())):
        ending = text[max(start, gap.start() - _LOOK_AROUND) : gap.start()]
        after = text[gap.end() : gap.end() + _LOOK_AROUND]
        following = after.split()[bool(_ITEM_LETTER.match(after))]
        if gap[0].count("\n") > 1 or _is_boundary(ending, following, has_capitals):
            yield start, gap.start()
            start = gap.end()
    end = len(text.rstrip())
    if start < end:
        yield start, end


def split_sentences(text: str) -> list[str]:
    """Return pieces that join to `text.rstrip()`. Each keeps the white space before it."""
    ends = [end for _, end in sentence_spans(text)]
    return [text[start:end] for start, end in pairwise([0, *ends])]


@lru_cache(maxsize=4)  # A small cache will do, as the questions of one context come together.
def _all_spans(text: str) -> list[Span]:
    return list(sentence_spans(text))


def sentences_around(text: str, inner: Span) -> Span:
    """Return the span from the first to the last sentence that overlaps `inner`."""
    spans = _all_spans(text)
    first = bisect_right(spans, inner[0], key=lambda span: span[1])
    last = bisect_left(spans, inner[1], key=lambda span: span[0]) - 1
    return spans[first][0], spans[last][1]
