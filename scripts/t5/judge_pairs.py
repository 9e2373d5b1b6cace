"""Measure how often a second reader agrees with a model's checked pairs, and with all it wrote."""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import torch

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.asking.options import AskOptions
from qg_plugin.checks.reader import Reader
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.tables import markdown_table
from qg_plugin.inputs.documents import from_record
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.inputs.passages import statements
from qg_plugin.pretrained.hub import Pretrained
from qg_plugin.records import Record, Request
from qg_plugin.text.answers import overlap_f1
from qg_plugin.text.questions import QUESTION_TYPES, question_type

JUDGE = Pretrained("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4")
AGREEING_F1 = 0.8
MOST_JUDGED = 200

Pair = tuple[str, str, str]
"""A pair holds a question, its context and its answer."""


def row(name: str, pairs: Sequence[Pair], passages: int, judge: Reader | None) -> list[str]:
    """Return a table row: pairs per passage, the judge's agreement, and the question types."""
    types, count = Counter(question_type(question) for question, _, _ in pairs), max(1, len(pairs))
    verdict = ""
    if judge and (judged := random.Random(0).sample(pairs, min(len(pairs), MOST_JUDGED))):
        readings = judge.read([pair[:2] for pair in judged])
        agreed = sum(
            overlap_f1(reading.context[slice(*reading.spans[0][0])], answer) >= AGREEING_F1
            for (_, _, answer), reading in zip(judged, readings, strict=True)
        )
        verdict = f"{agreed / len(judged):.0%} of {len(judged)}"
    return [
        name,
        f"{len(pairs) / passages:.1f}",
        verdict,
        *(f"{types[asks] / count:.0%}" for asks in QUESTION_TYPES),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a pretrained model, as for qg ask")
    parser.add_argument("pairs", type=Path, help="SQuAD JSON, JSONL or CSV, with answers")
    parser.add_argument("--passages", type=int, default=150, help="to sample (default: 150)")
    args = parser.parse_args()
    records = read_pairs(args.pairs)
    contexts = list(dict.fromkeys(record.context for record in records))
    contexts = random.Random(0).sample(contexts, min(args.passages, len(contexts)))
    generator = QuestionGenerator.load(args.model)
    if not generator.backend.finds_answers:
        raise QGError(f"{args.model} gives no answers to judge")

    documents = [from_record(Record(f"passage {n}", text)) for n, text in enumerate(contexts, 1)]
    start = perf_counter()
    kept = list(generator.ask_all(documents, AskOptions()))
    seconds = perf_counter() - start
    requests = [Request(one.place, found) for one in documents for found in statements(one)]
    written = [
        (item.question, item.passage.paragraph, item.answer_text or "")
        for items in generator.backend.propose(requests)
        for item in items
    ]
    judge, own = (
        Reader(torch.device("cpu"), True, JUDGE),
        [(r.question, r.context, r.answer) for r in records],
    )
    header = ["Pairs", "A passage", "Judge agrees", *QUESTION_TYPES]
    rows = [
        row(
            "Checked", [(q.question, q.context, q.answer or "") for q in kept], len(contexts), judge
        ),
        row("All written", written, len(contexts), judge),
        row("The file's own", own, len({record.context for record in records}), None),
    ]
    print(markdown_table(header, rows))
    print(f"\n{len(contexts)} passages in {seconds:.0f} s. The judge is made to pick a span.")


if __name__ == "__main__":
    run_reported(main)
