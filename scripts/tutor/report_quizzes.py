"""Makes a blind sheet of the benchmark's items for a judge or, with the judge's labels, a report.

The sheet has all systems' items for each document, shuffled, with the dropped drafts among them.
A label has the item's `id`, `usable`, `wrong_key`, and an `idea` that is the same text for items
that test the same thing. Within a quiz, only the first usable item on an idea counts.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any

from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.jsonl import json_line
from qg_plugin.files.tables import markdown_table
from qg_plugin.files.text import read_lines

Row = dict[str, Any]
SHOWN = ("kind", "question", "choices", "answer")


def item_id(quiz: Row, item: Row) -> str:
    return sha256(json.dumps([quiz["document"], *map(item.get, SHOWN)]).encode()).hexdigest()[:8]


def is_complete(item: Row) -> bool:
    has_choices = item["kind"] != "choice" or len(item["choices"] or ()) == 4
    return bool(item["question"] and item["answer"]) and has_choices


def sheet(quizzes: list[Row]) -> list[Row]:
    rows = {
        item_id(quiz, item): {"document": quiz["document"]} | {name: item[name] for name in SHOWN}
        for quiz in quizzes
        for item in filter(is_complete, quiz["items"])
    }
    return sorted(
        ({"id": k} | row for k, row in rows.items()), key=lambda r: (r["document"], r["id"])
    )


def kept(quiz: Row) -> list[Row]:
    return [item for item in quiz["items"] if "dropped" not in item]


def table_row(name: str, quizzes: list[Row], labels: dict[str, Row]) -> list[str]:
    judged = [[labels[item_id(quiz, item)] for item in kept(quiz)] for quiz in quizzes]
    usable = sum(len({one["idea"] for one in quiz if one["usable"]}) for quiz in judged)
    choices = [item for quiz in quizzes for item in kept(quiz) if item["kind"] == "choice"]
    longest = sum(
        all(len(one) < len(item["answer"]) for one in item["choices"] if one != item["answer"])
        for item in choices
    )
    return [
        name,
        str(sum(quiz["asked"] for quiz in quizzes)),
        str(sum(map(len, judged))),
        str(usable),
        str(sum(one["wrong_key"] for quiz in judged for one in quiz)),
        f"{longest} of {len(choices)}" * bool(choices),
        f"{60 * usable / sum(quiz['seconds'] for quiz in quizzes):.1f}",
        f"{fmean(quiz['first_seconds'] or quiz['seconds'] for quiz in quizzes):.0f}",
    ]


def groups(quizzes: list[Row]) -> Iterator[tuple[str, list[Row]]]:
    compared = {quiz["document"] for quiz in quizzes if quiz["system"] == "baseline"}
    named: dict[str, list[Row]] = defaultdict(list)
    for quiz in quizzes:
        if quiz["system"] == "baseline":
            named["baseline"].append(quiz)
            continue
        named[quiz["document"] if "," in quiz["kind"] else quiz["kind"]].append(quiz)
        if quiz["kind"] == "choice" and quiz["document"] in compared:
            named["choice, beside the baseline"].append(quiz)
    yield from named.items()


def area_under_curve(quizzes: list[Row], labels: dict[str, Row]) -> str:
    scores: dict[bool, list[float]] = {True: [], False: []}
    for quiz in quizzes:
        for item in filter(is_complete, quiz["items"] if quiz["system"] == "ours" else ()):
            scores[labels[item_id(quiz, item)]["usable"]].append(item["score"])
    area = fmean((good > bad) + (good == bad) / 2 for good in scores[True] for bad in scores[False])
    return f"{area:.2f}, on {len(scores[True])} usable drafts and {len(scores[False])} others"


def glossary_share(quizzes: list[Row], keys: Path) -> str:
    found = []
    for quiz in quizzes:
        key = keys / Path(quiz["document"]).with_suffix(".json")
        if quiz["system"] == "ours" and quiz["kind"] == "choice" and key.exists():
            text = " ".join(f"{item['question']} {item['answer']}" for item in kept(quiz)).lower()
            terms = (re.sub(r"\*| \(.*", "", one) for one in json.loads(key.read_bytes())["terms"])
            found += [term.lower().removesuffix("s") in text for term in terms]
    return f"{sum(found)} of {len(found)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quizzes", type=Path)
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("--keys", type=Path, help="a folder with each section's glossary terms")
    args = parser.parse_args()
    quizzes = list(map(json.loads, read_lines(args.quizzes)))
    if not args.labels:
        print("".join(map(json_line, sheet(quizzes))), end="")
        return
    labels = {one["id"]: one for one in map(json.loads, read_lines(args.labels))}
    header = "Items|Asked|Made|Usable|Wrong keys|Key is longest|Usable a minute|First item, s"
    print(markdown_table(header.split("|"), (table_row(*one, labels) for one in groups(quizzes))))
    print(f"\nAUC of the score: {area_under_curve(quizzes, labels)}")
    print(f"Peak memory: {max(quiz['peak_gb'] for quiz in quizzes):.1f} GB")
    if args.keys:
        print(f"Glossary terms in a multiple-choice quiz: {glossary_share(quizzes, args.keys)}")


if __name__ == "__main__":
    run_reported(main)
