"""Wrong choices for an answer that is a number, an amount or a date."""

import re
from collections.abc import Iterator
from random import Random

_NAMED = {
    "count": "one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty".split(),
    "tens": "twenty thirty forty fifty sixty seventy eighty ninety".split(),
    "rank": "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),
    "month": "January February March April May June July August September October November "
    "December".split(),
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
}
_PATTERNS = {
    "decade": r"(?:1\d|20)\d0s",
    "year": r"(?:1\d|20)\d\d(?![.,]\d)",
    "ordinal": r"\d{1,2}(?:st|nd|rd|th)",
    "number": r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?",
    **{
        name: "|".join(f"[{w[0]}{w[0].upper()}]{w[1:]}" for w in words)
        for name, words in _NAMED.items()
    },
}
_SLOT = re.compile(
    r"(?<![\w.])(?:" + "|".join(f"(?P<{n}>{p})" for n, p in _PATTERNS.items()) + r")(?!\w)"
)
# "Over 80" is right if "over 100" is.
_ONLY_UP = re.compile(r"(?i)\b(?:over|above|more than|at least|exceed\w*|before|by|until)\W*$")
_ONLY_DOWN = re.compile(
    r"(?i)\b(?:under|below|less than|fewer than|at most|up to|after|within)\W*$"
)
_MOST_WORDS, _MOST_OTHER_WORDS = 7, 3
_LATEST_YEAR = 2020


def is_amount(answer: str) -> bool:
    kinds = {slot.lastgroup for slot in _SLOT.finditer(answer)}
    others = re.findall(r"[^\W\d_]{3,}", _SLOT.sub("", answer))
    # In "the first lighthouse" and "one god", the number is seldom the point.
    if kinds == {"rank"} or re.match(r"(?i)one \w", answer):
        return set(others) <= {"the", "century"}
    return bool(kinds) and len(answer.split()) <= _MOST_WORDS and len(others) <= _MOST_OTHER_WORDS


def _size(slot: re.Match[str]) -> float:
    if (kind := slot.lastgroup) in _NAMED:
        return [word.lower() for word in _NAMED[kind]].index(slot[0].lower()) + 1
    return float(re.sub(r"[^\d.]", "", slot[0]))


def _main_slot(text: str) -> re.Match[str]:
    slots = list(_SLOT.finditer(text))
    return next((slot for slot in slots if slot.lastgroup in ("year", "decade")), slots[0])


def _direction(answer: str, before: str) -> int:
    """In which a change makes the answer wrong, or 0 for both."""
    slot = _main_slot(answer)
    lead, is_date = (before + answer[: slot.start()])[-20:], slot.lastgroup in ("year", "decade")
    direction = bool(_ONLY_UP.search(lead)) - bool(_ONLY_DOWN.search(lead))
    return -direction if is_date else direction


def found_alike(answer: str, before: str, after: str, text: str) -> Iterator[str]:
    """Amounts in `text` with the same unit and about the same size."""
    main, pattern, end = _main_slot(answer), "", 0
    for slot in _SLOT.finditer(answer):
        pattern += re.escape(answer[end : slot.start()]) + f"(?:{_PATTERNS[slot.lastgroup or '']})"
        end = slot.end()
    pattern += re.escape(answer[end:])
    is_date = main.lastgroup in ("year", "decade", "month", "day")
    if main[0] == answer and not is_date:  # Its unit is the next word.
        pattern += f"(?={re.escape(' '.join(after.split(' ')[:2]) or '.')})"
    size, direction = _size(main), _direction(answer, before)
    for found in re.finditer(rf"(?<![\w.,$£€-]){pattern}(?![\w-]|[.,]\d)", " ".join(text.split())):
        other = _size(_main_slot(found[0]))
        is_near = abs(other - size) < 120 if is_date else size / 10 <= other <= size * 10
        if is_near and (other - size) * direction >= 0 and (other == 1) == (size == 1):
            yield found[0]


def _ordinal(number: int) -> str:
    return f"{number}" + {1: "st", 2: "nd", 3: "rd"}.get(number % 10 * (number // 10 != 1), "th")


def _moved(slot: re.Match[str], steps: int, limit: float) -> str | None:
    """Written as the slot is. None where that would be out of range."""
    kind, text, size = slot.lastgroup, slot[0], _size(slot)
    if kind in _NAMED:
        words, place = _NAMED[kind], int(size) - 1 + steps
        if kind in ("month", "day"):
            return words[place % len(words)]
        if not (kind == "count") <= place < len(words):
            return None
        return words[place].title() if text.istitle() else words[place]
    if kind in ("year", "decade"):
        year = int(size) + steps * (10 if kind == "decade" else 2 if size > 1950 else 4)
        return (
            f"{year}{text[4:]}"
            if year <= max(size, _LATEST_YEAR) or size > _LATEST_YEAR + 10
            else None
        )
    if kind == "ordinal":
        return (
            _ordinal(int(size) + steps)
            if 0 < size + steps <= min(limit, max(21, size + 4))
            else None
        )
    decimals = len(text.partition(".")[2])
    digits = re.sub(r"\D", "", text)
    grain = 10.0 ** (len(digits) - len(digits.rstrip("0") or "0") - decimals)
    grain /= 2 if grain >= 10 and size / grain < 3 else 1
    value = size + steps * grain * max(1, round(size / grain * 0.17))
    if not 0 < value <= limit or (value == 1 and not decimals):
        return None
    return f"{value:{',' * (',' in text)}.{decimals}f}"


def varied(answer: str, before: str, random: Random) -> Iterator[str]:
    """The answer with its numbers moved. It is as likely to be the least as the greatest."""
    slots, main = list(_SLOT.finditer(answer)), _main_slot(answer)
    is_date = any(slot.lastgroup == "month" for slot in slots)
    is_share = re.search(r"%|per ?cent", answer) and _size(main) <= 100
    limit = (
        28
        if is_date
        else 99
        if is_share
        else 12
        if re.search(r"\d:\d|[ap]\.?m\b", answer)
        else float("inf")
    )
    direction, lowest = _direction(answer, before), random.randint(-3, 0)
    near = range(lowest, lowest + 4)
    for steps in sorted(range(-8, 9), key=lambda steps: (steps not in near, abs(steps))):
        if steps == 0 or steps * direction < 0:
            continue
        # Both ends of a range move, and all parts of a date.
        moved = [
            s
            for s in slots
            if is_date
            or (
                s.lastgroup == main.lastgroup
                and (
                    s is slots[0]
                    or s.lastgroup == "year"
                    or re.search(r"(?:to|and|[-–]) ?$", answer[: s.start()])
                )
            )
            or s.span() == main.span()
        ]
        parts = [_moved(slot, steps, limit) for slot in moved]
        if is_date:
            parts = [part or slot[0] for part, slot in zip(parts, moved, strict=True)]
        if all(parts):
            text = answer
            for slot, part in reversed(list(zip(moved, parts, strict=True))):
                text = f"{text[: slot.start()]}{part}{text[slot.end() :]}"
            yield text
