"""Reads word vectors in GloVe's text format: a word, then its numbers, separated by spaces."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import QGError
from ..text.keys import fold

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)? ")


class GloveFile:
    """Streams the file, which may be several GB. Of a word's cased forms, the first one counts."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.width = 0
        self.forms: dict[str, str] = {}
        """This maps each folded word to its first form in the file, in the file's order."""
        for _, form, _ in self._entries():
            self.forms.setdefault(fold(form), form)

    def _entries(self) -> Iterator[tuple[int, str, str]]:
        """Yield each entry's line number, its word, and its numbers as text."""
        with open(self.path, encoding="utf-8-sig", errors="replace", newline="\n") as file:
            lines = ((n, line.rstrip()) for n, line in enumerate(file, 1) if not line.isspace())
            first = next(lines, (1, ""))
            header = first[1].split(" ")
            # This is word2vec's header, "count width".
            if len(header) == 2 and all(map(str.isdigit, header)):
                self.width = int(header[1])
            else:
                self.width = len(header) - 1
                lines = (line for line in chain([first], lines))
            if not self.width:
                raise QGError(f"{self.path}, line 1: expected a word and then its numbers")
            for number, line in lines:
                found = line.count(" ")
                word, _, numbers = line.partition(" ")
                if found == self.width:
                    yield number, word, numbers
                # The rest may be keys with spaces, such as ". . .", which no token can equal.
                elif found < self.width or _NUMBER.match(numbers):
                    raise QGError(f"{self.path}, line {number}: {found} numbers, not {self.width}")

    def table(self, word_ids: Mapping[str, int]) -> NDArray[np.float32]:
        """Return one row for each word, of zeros where the file has no vector for it."""
        table = np.zeros((len(word_ids), self.width), np.float32)
        wanted = dict(word_ids)
        for number, form, numbers in self._entries():
            if (word := fold(form)) in wanted:
                try:
                    table[wanted.pop(word)] = np.asarray_chkfinite(numbers.split(" "), np.float32)
                except ValueError:
                    raise QGError(f"{self.path}, line {number}: not all finite numbers") from None
        return table
