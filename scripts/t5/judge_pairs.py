"""How often a second reader agrees with a model's checked pairs, and with all that it wrote."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter

import torch

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.asking.job import Wish
from qg_plugin.backends.adapter import Candidate, CheckingAsker
from qg_plugin.backends.base import Request
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.tables import markdown_table
from qg_plugin.inputs.documents import from_chunk
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.pretrained.hub import Pretrained
from qg_plugin.pretrained.reader import Reader
from qg_plugin.records import Record
from qg_plugin.text.answers import overlap_f1
from qg_plugin.text.prompts import KINDS, question_kind

JUDGE = Pretrained("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4")
AGREEING_F1 = 0.8
MOST_JUDGED = 200

Pair = tuple[str, str, str]
"""A question, its context and its answer."""


class NotingAsker(CheckingAsker):
    def __init__(self, asker: CheckingAsker) -> None:
        super().__init__(asker.writer, asker.reader, asker.finder)
        self.written: list[Pair] = []

    def candidates(self, requests: Sequence[Request]) -> Iterator[Candidate]:
        for candidate in super().candidates(requests):
            text, item = requests[candidate.row].passage.paragraph, candidate.item
            assert item.answer is not None
            self.written.append(
                (item.question, text[slice(*item.context)], text[slice(*item.answer)])
            )
            yield candidate


def row(name: str, pairs: Sequence[Pair], passages: int, judge: Reader | None) -> list[str]:
    kinds, count = Counter(question_kind(question) for question, _, _ in pairs), max(1, len(pairs))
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
        *(f"{kinds[kind] / count:.0%}" for kind in KINDS),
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
    loaded = QuestionGenerator.load(args.model).asker
    if not isinstance(loaded, CheckingAsker):
        raise QGError(f"{args.model} gives no answers to judge")

    asker, start = NotingAsker(loaded), perf_counter()
    documents = (Record(f"passage {n}", text) for n, text in enumerate(contexts, 1))
    kept = list(QuestionGenerator(asker).ask_all(map(from_chunk, documents), Wish()))
    seconds = perf_counter() - start
    judge, own = (
        Reader(torch.device("cpu"), True, JUDGE),
        [(r.question, r.context, r.answer) for r in records],
    )
    header = ["Pairs", "A passage", "Judge agrees", *KINDS]
    rows = [
        row(
            "Checked", [(q.question, q.context, q.answer or "") for q in kept], len(contexts), judge
        ),
        row("All written", asker.written, len(contexts), judge),
        row("The file's own", own, len({record.context for record in records}), None),
    ]
    print(markdown_table(header, rows))
    print(f"\n{len(contexts)} passages in {seconds:.0f} s. The judge is made to pick a span.")


if __name__ == "__main__":
    run_reported(main)
