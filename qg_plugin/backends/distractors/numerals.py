"""The numbers in a text, in digits or words, and how to write another in the same way."""

import re
from typing import NamedTuple

from ...text.keys import is_function_word

_UNITS = "one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
# Each in order, so that a word's place is its size.
_WORDS = {
    "fraction": "one-tenth one-fifth one-quarter one-third two-fifths one-half two-thirds "
    "three-quarters four-fifths".split(),
    "count": [
        *_UNITS,
        *_TEENS,
        *(f"{ten}-{unit}".rstrip("-") for ten in _TENS for unit in ["", *_UNITS]),
    ],
    "rank": "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),
    "month": "January February March April May June July August September October November "
    "December".split(),
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
}
PATTERNS = {
    "decade": r"(?:1\d|20)\d0s",
    "year": r"(?:(?:1\d|20)\d\d|2100)(?![.,]\d)",
    "ordinal": r"\d{1,2}(?:st|nd|rd|th)",
    "number": r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?",
    **{
        form: "|".join(
            f"[{w[0]}{w[0].upper()}]{w[1:]}" for w in sorted(words, key=len, reverse=True)
        )
        for form, words in _WORDS.items()
    },
}
_NUMERAL = re.compile(
    rf"(?<![\w.])(?:{'|'.join(f'(?P<{k}>{p})' for k, p in PATTERNS.items())})(?!\w)"
)
_BEFORE_A_YEAR = re.compile(rf"(?:\b(?i:in|since|until|from|the|year)|{PATTERNS['month']}|\d,) $")
_UNIT = re.compile(r" ?%| ([a-z]+)")
_LATEST_YEAR = 2025


class Numeral(NamedTuple):
    form: str
    text: str
    start: int
    end: int

    @property
    def size(self) -> float:
        if self.form in _WORDS:
            return [word.lower() for word in _WORDS[self.form]].index(self.text.lower()) + 1
        return float(re.sub(r"[^\d.]", "", self.text))

    @property
    def is_year(self) -> bool:
        return self.form in ("year", "decade")

    def moved(self, steps: int) -> str | None:
        """A step is as large as suits its size. None where that goes out of range."""
        if self.form in _WORDS:
            return self._moved_word(steps)
        size = self.size
        if self.is_year:
            year = int(size) + steps * (
                10 if self.form == "decade" or size % 100 == 0 else 2 if size > 1950 else 3
            )
            return f"{year}{self.text[4:]}" if year <= _LATEST_YEAR or size > _LATEST_YEAR else None
        if self.form == "ordinal":
            return (
                ordinal(int(size) + steps)
                if 0 < size + steps <= max(21, size + 4 * (size > 21))
                else None
            )
        decimals, digits = len(self.text.partition(".")[2]), re.sub(r"\D", "", self.text)
        grain = 10.0 ** (len(digits) - len(digits.rstrip("0") or "0") - decimals)
        grain /= 5 if grain >= 10 and size / grain < 3 else 1
        share = 0.17 if decimals < 2 or len(digits) < 5 else 0.0001  # Its point is its precision.
        value = size + steps * grain * max(1, round(size / grain * share))
        if value <= 0 or (value == 1 and not decimals):  # Its unit would have to change too.
            return None
        return f"{value:{',' * (',' in self.text)}.{decimals}f}"

    def _moved_word(self, steps: int) -> str | None:
        words, size = _WORDS[self.form], int(self.size)
        if self.form in ("month", "weekday"):
            return words[(size - 1 + steps) % len(words)]
        place = size - 1 + steps * (10 if size % 10 == 0 and size > 20 else 1 + size // 15)
        if not (self.form == "count") <= place < len(words):
            return None
        return words[place].capitalize() if self.text[0].isupper() else words[place]


def ordinal(number: int) -> str:
    return f"{number}" + {1: "st", 2: "nd", 3: "rd"}.get(number % 10 * (number // 10 != 1), "th")


def numerals(text: str, before: str = "", after: str = "") -> list[Numeral]:
    """What stands around the text tells the year 1500 from 1500 metres."""
    found = []
    for match in _NUMERAL.finditer(text):
        form, (start, end) = str(match.lastgroup), match.span()
        unit = _UNIT.match(text[end : end + 30] + after[:30])
        is_measure = unit and not (
            unit[1] and (is_function_word(unit[1]) or unit[1].endswith("ed"))
        )
        lead = (before[-20:] + text[:start])[-20:]
        if form == "year" and (
            lead.endswith(tuple("$£€")) or (is_measure and not _BEFORE_A_YEAR.search(lead))
        ):
            form = "number"
        found.append(Numeral(form, match[0], start, end))
    return found
