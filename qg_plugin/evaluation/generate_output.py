"""Parses the output of fairseq-generate, whose results are out of order and among log lines."""

import re
from pathlib import Path

from ..errors import QGError
from ..files.text import display_name, read_lines

_RESULT = re.compile(r"([STD])-(\d+)(?:\t(.*))?", re.DOTALL)


def read_generate_output(path: Path) -> tuple[list[str], list[str], list[str]]:
    """Return the sources, references and best hypotheses, in the order of the data."""
    name = display_name(path)
    found: dict[str, dict[int, str]] = {letter: {} for letter in "STD"}
    for line in read_lines(path):
        if match := _RESULT.fullmatch(line):
            letter, number, text = match[1], int(match[2]), match[3] or ""
            if letter == "S" and number in found[letter]:
                raise QGError(f"{name}: S-{number} occurs twice, so it holds more than one run")
            # A D- line has a score first, and with --nbest the first D- line is the best.
            found[letter].setdefault(number, text.partition("\t")[2] if letter == "D" else text)
    numbers = range(1 + max((number for lines in found.values() for number in lines), default=-1))
    if not numbers:
        raise QGError(f"{name}: no S-, T- and D- lines; it is not fairseq-generate's output")
    for number in numbers:
        for letter, lines in found.items():
            if number not in lines:
                raise QGError(f"{name}: no {letter}-{number} line; did fairseq-generate finish?")
    sources, references, hypotheses = ([lines[n] for n in numbers] for lines in found.values())
    return sources, references, hypotheses
