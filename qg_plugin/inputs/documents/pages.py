"""Parses the choice of pages or slides to read."""

import re
from dataclasses import dataclass

from ...errors import QGError

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?")


@dataclass(frozen=True)
class Pages:
    """A choice of pages, as ranges that include both ends and count from 1."""

    ranges: tuple[tuple[int, int | None], ...] = ()
    """An end of None means the last page, and no ranges at all mean every page."""

    @classmethod
    def parse(cls, text: str | None) -> "Pages":
        """Parse a choice such as "1-4,8" or "12-". None chooses all pages."""
        ranges = []
        for part in [] if text is None else str(text).split(","):
            found = _RANGE.fullmatch(part)
            first, last = (found[1], found[3] if found[2] else found[1]) if found else ("0", None)
            if not 1 <= int(first) <= int(last or first):
                raise QGError(f"pages are given as 7, 3-9, 12- or 1-4,8, not {text!r}")
            ranges.append((int(first), int(last) if last else None))
        return cls(tuple(ranges))

    def among(self, count: int) -> list[int]:
        """Return the chosen page numbers, from 1, in a document of `count` pages."""
        if late := [first for first, _ in self.ranges if first > count]:
            raise QGError(f"it ends at page {count}, so it has no page {late[0]}")
        ranges = self.ranges or [(1, None)]
        return sorted({n for a, b in ranges for n in range(a, min(b or count, count) + 1)})
