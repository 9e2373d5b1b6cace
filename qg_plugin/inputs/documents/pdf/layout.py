"""Learns what is usual in a document from a sample of its pages."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from math import inf
from statistics import median

from ....languages import ENGLISH
from ....text.sentences import ends_sentence
from ..blocks import FORMULA
from .lines import Line, Page

LARGE, SMALL = 1.12, 0.95
"""Type stands out from the body at these multiples of its size."""
LONGEST_HEADING = 150
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LOWER_CASE = re.compile("[a-z]{2,}")
_DIGITS = re.compile(r"\d+")
# No slide is so tall, in ems of its body, but a printed page in landscape is.
_TALLEST_SLIDE = 46


def _body_size(lines: list[Line]) -> float:
    """Return the size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def imprint(line: Line) -> tuple[int, str]:
    """Return what stays the same when a line is repeated on other pages."""
    return round(line.y / 4), _DIGITS.sub("0", line.text)


def split_word(line: str, following: str) -> tuple[str, str] | None:
    """Return the letters on both sides of a line break, if they could be one word."""
    first, second = line.rpartition(" ")[2].lstrip("(“‘"), _LOWER_CASE.match(following)
    return (first.lower(), second[0]) if second and len(first) > 1 and first.isalpha() else None


class Layout:
    """The sample does not depend on which pages are asked for, and so neither does this."""

    def __init__(self, sample: list[Page]) -> None:
        lines = [line for page in sample for line in page.lines]
        marks = {line: imprint(line) for line in lines}
        imprints = Counter(mark for page in sample for mark in {marks[x] for x in page.lines})
        self.repeated = {mark for mark, n in imprints.items() if n >= max(3, 0.4 * len(sample))}
        """The imprints of the lines that are on many pages."""
        own = [line for line in lines if marks[line] not in self.repeated] or lines
        # Reference lists and tables can outweigh the body, but they seldom start in lower case.
        prose = [line for line in own if not line.is_code]
        wrapped = [line for line in prose if line.text[0].islower() and len(line.text) > 30]
        self.size = _body_size(wrapped if len(wrapped) > len(prose) / 8 else prose or own)
        self.is_typescript = sum(line.is_code for line in lines) > 0.9 * len(lines)
        self.is_slides = (
            median(page.width / (page.height or 1) for page in sample) > 1.2
            and median(page.height for page in sample) < _TALLEST_SLIDE * self.size
        )
        steps = sorted(
            step
            for line, below in pairwise(own)
            if line.size == below.size and len(line.text) > 30 and not ends_sentence(line.text)
            if not self.is_slides or (below.text[0].islower() and not below.bullet)
            if 0.85 < (step := (below.y - line.y) / line.size) < 2.7
        )
        self.leading = steps[len(steps) // 3] if steps else 1.2
        """The distance between the lines of a paragraph, in ems."""
        if self.is_slides:  # Each slide may be squeezed to fit its text.
            self.leading = max(self.leading, 1.2)
        self._lines = lines

    @cached_property
    def words(self) -> set[str]:
        """The words in lower case, without those that the end of a line may have cut."""
        inner = " ".join(line.text.rpartition(" ")[0].partition(" ")[2] for line in self._lines)
        whole = (word for word in set(inner.lower().split()) if FORMULA not in word)
        return set(WORD.findall(" ".join(whole)))

    @cached_property
    def lacks_other_ligatures(self) -> bool:
        """Whether a hole in a word may also be "ti" or "tt", which some fonts draw as one."""
        return any(ENGLISH.other_ligatures.search(line.text) for line in self._lines)

    @cached_property
    def clipped_edge(self) -> float:
        """A line that reaches this far may have lost its hyphen, as the page's edge clips it."""
        cuts = [
            (line.right, *halves)
            for line, below in pairwise(self._lines)
            if (halves := split_word(line.text, below.text))
        ]
        words = self.words if cuts else set()
        edges = [edge for edge, a, b in cuts if a + b in words and b not in words]
        return min(edges) - self.size / 2 if len(edges) >= max(3, len(cuts) / 25) else inf

    @cached_property
    def breaks_words(self) -> bool:
        """Whether words are hyphenated. A browser ends a line only at a hyphen that is there."""
        joined = [
            line.text[:-1].rpartition(" ")[2] + below.text.partition(" ")[0].rstrip(".,;:")
            for line, below in pairwise(self._lines)
            if line.text.endswith("-")
        ]
        known = sum(word.lower() in self.words for word in joined)
        return len(joined) > len(self._lines) / 30 or known >= len(joined) / 4
