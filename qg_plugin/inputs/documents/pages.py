"""Which pages or slides to read."""

import re
from dataclasses import dataclass

from ...errors import QGError

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?")


@dataclass(frozen=True)
class Pages:
    ranges: tuple[tuple[int, int | None], ...] = ()
    """None means to the end, and no ranges mean all pages."""

    @classmethod
    def parse(cls, text: str | None) -> "Pages":
        ranges = []
        for part in [] if text is None else str(text).split(","):
            found = _RANGE.fullmatch(part)
            first, last = (found[1], found[3] if found[2] else found[1]) if found else ("0", None)
            if not 1 <= int(first) <= int(last or first):
                raise QGError(f"pages are given as 7, 3-9, 12- or 1-4,8, not {text!r}")
            ranges.append((int(first), int(last) if last else None))
        return cls(tuple(ranges))

    def among(self, count: int) -> list[int]:
        """Their numbers, from 1."""
        if late := [first for first, _ in self.ranges if first > count]:
            raise QGError(f"it ends at page {count}, so it has no page {late[0]}")
        ranges = self.ranges or [(1, None)]
        return sorted({n for a, b in ranges for n in range(a, min(b or count, count) + 1)})
