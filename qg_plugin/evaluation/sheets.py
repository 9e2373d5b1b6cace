"""Reads and writes a rating study's files: blind sheets, and the key that names the systems."""

import csv
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import QGError
from ..files.jsonl import parse_json
from ..files.tables import inert, read_rows
from ..files.text import read_text
from ..files.writing import staged

FORMAT_VERSION = 1
SCALES = {
    "correctness": "Is the question grammatical?",
    "fluency": "Is it well posed and natural?",
    "soundness": "Does it make sense?",
    "answerability": "Can it be answered from its context?",
    "relevance": "Is it relevant to its context?",
}
_ITEM_ID = re.compile(r"q[0-9a-f]+-\d+")
_INSTRUCTIONS = (
    "Rate each question on all five scales, from 1 (not at all) to 5 (entirely).\n\n"
    + "".join(f"{scale.title()}: {meaning}\n" for scale, meaning in SCALES.items())
    + "\nYou may sort the rows and add columns. Leave the item column as it is.\n"
    "Save the sheet as CSV, or as an Excel or OpenDocument workbook.\n"
)


@dataclass(frozen=True)
class SheetRow:
    """One row of a rating sheet: a question with its context."""

    context: str
    question: str
    systems: list[str]
    """These systems wrote this question for this context."""


@dataclass(frozen=True)
class Study:
    """The systems that a study compares, and the questions to rate under their item ids."""

    systems: list[str]
    items: dict[str, SheetRow]


def write_study(study: Study, orders: Sequence[Sequence[str]], folder: Path) -> None:
    """Write the key, the instructions, and one sheet for each order of the item ids."""
    if folder.is_dir() and any(folder.iterdir()):
        raise QGError(f"{folder}: not empty; it may hold ratings, so name a new folder")
    with staged(folder) as scratch:
        key = json.dumps({"format_version": FORMAT_VERSION, **asdict(study)}, indent=1)
        (scratch / "key.json").write_text(key + "\n", encoding="ascii")
        (scratch / "instructions.txt").write_text(_INSTRUCTIONS, encoding="ascii")
        for rater, order in enumerate(orders, 1):
            # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
            with open(
                scratch / f"rater-{rater}.csv", "w", encoding="utf-8-sig", newline=""
            ) as file:
                # Every cell is quoted, as a spreadsheet may split at other marks than commas.
                sheet = csv.writer(file, quoting=csv.QUOTE_ALL)
                sheet.writerow(["item", "context", "question", *SCALES])
                for item_id in order:
                    item = study.items[item_id]
                    sheet.writerow(
                        [item_id, inert(item.context), inert(item.question)] + [""] * len(SCALES)
                    )


def read_study(path: Path) -> Study:
    """Read a study from its key.json."""
    key = parse_json(read_text(path), str(path))
    try:
        if key["format_version"] > FORMAT_VERSION:
            raise QGError(
                f"{path} has format {key['format_version']}; upgrade qg-plugin to read it"
            )
        return Study(key["systems"], {name: SheetRow(**row) for name, row in key["items"].items()})
    except (AttributeError, KeyError, TypeError):
        raise QGError(f"{path}: not the key.json that `qg rate sheets` wrote") from None


def read_ratings(path: Path, study: Study) -> dict[str, list[int]]:
    """Return each item's five ratings from one sheet. Refuse a sheet that lacks any."""
    ratings: dict[str, list[int]] = {}
    for place, cells in read_rows(path, ("item", *SCALES)):
        item_id = cells["item"].strip().lower()
        if not _ITEM_ID.fullmatch(item_id):  # The row is a remark, or holds totals.
            continue
        if item_id not in study.items:
            raise QGError(f"{place}: the item {item_id!r} is not in this study's key")
        if item_id in ratings:
            raise QGError(f"{place}: {item_id} is rated a second time")
        ratings[item_id] = [_rating(place, scale, cells) for scale in SCALES]
    if missing := [item_id for item_id in study.items if item_id not in ratings]:
        raise QGError(f"{path}: no row for {len(missing)} of the items, such as {missing[0]}")
    return ratings


def _rating(place: str, scale: str, cells: Mapping[str, str]) -> int:
    text = cells[scale].strip()
    if not text:
        raise QGError(f"{place}: {scale} is not filled in")
    with suppress(ValueError):
        if (value := float(text.replace(",", "."))) in range(1, 6):
            return int(value)
    raise QGError(f"{place}: {scale} must be a whole number from 1 to 5, not {text!r}")
