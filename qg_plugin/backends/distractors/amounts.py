"""Wrong choices for an answer that is a number, an amount or a date."""

import re
from collections.abc import Iterator
from random import Random

from .numerals import PATTERNS, Numeral, numerals, ordinal

# "Over 80" is right if "over 100" is, so a wrong choice must go the other way.
_AT_LEAST = re.compile(
    r"(?i)(?:\b(?:over|above|at least|exceed\w*|after"
    r"|(?<!no )(?<!not )more than|not? (?:less|fewer) than)\W*#"
    r"|#\+|#(?: \w+)? or (?:more|older|above|higher|later))"
)
_AT_MOST = re.compile(
    r"(?i)(?:\b(?:under|below|at most|up to|before|within|(?:less|fewer|not? more) than)\W*#"
    r"|#(?: \w+)? or (?:less|fewer|younger|below|lower|earlier))"
)
# "Before 400 BC" is right if "before 500 BC" is, and so it is with years ago.
_COUNTS_BACK = re.compile(r"#(?: \w+){0,3} ?(?:B\.?C|BP\b|ago\b)")
_IN_TIME = re.compile(r"(?i)\b(?:before|after)\W*#|#.* or (?:earlier|later)")
# As in "Theresa May", "Henry the Eighth" and "COVID-19".
_PART_OF_A_NAME = re.compile(
    r"\b(?!(?:The|In|On|By|Since|From|Early|Late|Between|About|Over)\b)"
    r"[A-Z]\w+ (?:the )?#|[A-Za-z]-#|# [A-Z][a-z]"
)
# As in "deb(5)" and "-8", which would not stay well formed.
_IS_A_CODE = re.compile(r"\w\(#|(?:^| )-#")
_RANGE = re.compile(r" ?[-–] ?| (?:to|and) ")
_MOST_WORDS, _MOST_OTHER_WORDS = 7, 3
_DAYS_IN_ANY_MONTH = 28


class Amount:
    def __init__(self, text: str, before: str = "", after: str = "") -> None:
        """`before` and `after` are the rest of its sentence."""
        self.text, self._before, self._after = text, before, after
        self._numerals = numerals(text, before, after)

    def _with(self, parts: list[str]) -> str:
        """In place of its numerals."""
        text = self.text
        for one, part in reversed(list(zip(self._numerals, parts, strict=True))):
            text = text[: one.start] + part + text[one.end :]
        return text

    def __bool__(self) -> bool:
        """Whether its number is its point, as it is not in "the first lighthouse"."""
        numeral_forms, frame = (
            {one.form for one in self._numerals},
            self._with(["#"] * len(self._numerals)),
        )
        others = re.findall(r"[^\W\d_]{3,}", frame)
        if (
            not numeral_forms
            or len(self.text.split()) > _MOST_WORDS
            or len(others) > _MOST_OTHER_WORDS
        ):
            return False
        if _IS_A_CODE.search(frame) or numeral_forms == {"count", "rank"}:  # That is a fraction.
            return False
        if numeral_forms == {"rank"} or (
            numeral_forms <= {"count", "number"} and self._main.size == 1
        ):
            return set(others) <= {"the", "century", "percent"}
        return not _PART_OF_A_NAME.search(frame) or (
            numeral_forms <= {"number", "year"} and "-#" not in frame
        )

    @property
    def _main(self) -> Numeral:
        return next((one for one in self._numerals if one.is_year), self._numerals[0])

    @property
    def _direction(self) -> int:
        """In which a change makes it wrong, or 0 for both."""
        main = self._main
        before, after = self._before + self.text[: main.start], self.text[main.end :] + self._after
        around = f"{before[-25:]}#{after[:25]}"
        direction = 1 if _AT_LEAST.search(around) else -bool(_AT_MOST.search(around))
        return -direction if _COUNTS_BACK.search(around) and _IN_TIME.search(around) else direction

    def alike_in(self, sentence: str) -> Iterator[str]:
        """Amounts with the same unit and about the same size."""
        main, pattern = self._main, re.escape(self._with(["\0"] * len(self._numerals)))
        for one in self._numerals:
            pattern = pattern.replace("\0", f"(?:{PATTERNS[one.form]})", 1)
        is_date = main.is_year or main.form in ("month", "weekday")
        if main.text == self.text and not is_date:  # Its unit is the next word.
            if not (unit := re.match(r"%| \w+", self._after)):
                return
            pattern += f"(?={re.escape(unit[0])})"
        for found in re.finditer(rf"(?<![\w.,$£€/–-]){pattern}(?![\w/–-]|[.,]\d)", sentence):
            other = Amount(found[0], sentence[: found.start()], sentence[found.end() :])
            if other._numerals and other._main.form == main.form:
                size, change = other._main.size, other._main.size - main.size
                is_near = abs(change) < 120 if is_date else main.size / 10 <= size <= main.size * 10
                if is_near and change and change * self._direction >= 0 and size != 1:
                    yield found[0]

    def _moved(self, steps: int) -> list[str | None]:
        """All parts of a date move, and both ends of a range."""
        first, *rest = listed = self._numerals
        if any(one.form == "month" for one in listed):
            days = [(int(one.size) + 3 * steps) % _DAYS_IN_ANY_MONTH + 1 for one in listed]
            as_days = [{"number": str(day), "ordinal": ordinal(day)} for day in days]
            return [
                forms.get(one.form) or one.moved(steps)
                for one, forms in zip(listed, as_days, strict=True)
            ]
        if len(rest) != 1 or not _RANGE.fullmatch(self.text[first.end : rest[0].start]):
            return [one.moved(steps) if one == self._main else one.text for one in listed]
        start, [last] = first.moved(steps), rest
        if start and first.form == "year" and last.text.isdigit():  # The end may have two digits.
            end = str(int(start[: 4 - len(last.text)] + last.text) + int(start) - int(first.text))
            return [start, end[-len(last.text) :]]
        ends = [start, last.moved(steps)]
        sizes = [one.size for one in numerals(" ".join(filter(None, ends)))]
        return (
            ends
            if len(sizes) == 2 and (sizes[0] < sizes[1]) == (first.size < last.size)
            else [None]
        )

    def varied(self, random: Random) -> Iterator[str]:
        """With its numbers moved. It is as likely to be the least of four as any other."""
        whole = self.text + self._after[:9]
        limit = 99 if re.search(r"%|per ?cent", whole) and self._main.size <= 100 else None
        limit = (
            (12 if self._main.size <= 12 else 23)
            if re.search(r"\d:\d\d|\b[ap]\.?m\b", whole)
            else limit
        )
        lowest = random.randint(-3, 0)
        for steps in sorted(range(-8, 9), key=lambda n: (not lowest <= n < lowest + 4, abs(n))):
            parts = self._moved(steps) if steps and steps * self._direction >= 0 else [None]
            if all(parts):
                text = self._with(list(map(str, parts)))
                if not limit or numerals(text)[0].size <= limit:
                    yield re.sub(
                        r"^([Aa])n? (?=(8|1[18]\b|e)?)",
                        lambda a: f"{a[1]}{'n' * bool(a[2])} ",
                        text,
                    )
