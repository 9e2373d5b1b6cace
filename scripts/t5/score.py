"""Measure a pretrained model's BLEU-4 on Du's sentences, and its speed beside transformers'."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import numpy as np
import torch

from qg_plugin.cli.reporting import run_reported
from qg_plugin.evaluation import du
from qg_plugin.files.text import read_lines
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.nets.storage import Stored, read_model
from qg_plugin.pretrained.adapter import SEQ2SEQ, AdapterSpec, merge_adapter
from qg_plugin.pretrained.prompts import question_prompt
from qg_plugin.pretrained.settings import BEAM, LENGTH_PENALTY
from qg_plugin.pretrained.spelling import MAX_OUTPUT_PIECES, PieceCodec
from qg_plugin.pretrained.writer import Writer
from qg_plugin.records import Passage


def report(
    name: str, keys: Sequence[object], references: Sequence[str], written: Sequence[str]
) -> None:
    """Print BLEU-4 with a bootstrap interval over the keys. Lines of one key pool references."""
    counts = np.array(du.bleu_counts_by_group(du.pool(list(map(str, keys)), references, written)))
    draws = np.random.default_rng(0).integers(len(counts), size=(1000, len(counts)))
    low, high = np.percentile(
        [du.bleu(counts[rows].sum(0).tolist()) for rows in draws], [2.5, 97.5]
    )
    bleu = du.bleu(counts.sum(0).tolist())
    print(f"{name}: BLEU-4 {bleu:.2f} ({low:.1f} to {high:.1f}), on {len(counts)}", flush=True)


def by_transformers(
    stored: Stored, codec: PieceCodec, prompts: list[str]
) -> tuple[list[str], float]:
    """Run the same weights and search in transformers. Return the questions and the seconds.

    It runs in fp32, in batches of similar length.
    """
    model, tokenizer = AdapterSpec.described(stored.description).pretrained.load(SEQ2SEQ)
    merge_adapter(model, stored.weights)
    ordered, written, start = (
        sorted(prompts, key=lambda text: len(codec.ids(text))),
        {},
        perf_counter(),
    )
    for first in range(0, len(ordered), 16):
        batch = ordered[first : first + 16]
        rows = model.generate(
            **tokenizer(batch, padding=True, return_tensors="pt"),
            num_beams=BEAM,
            length_penalty=LENGTH_PENALTY,
            max_new_tokens=MAX_OUTPUT_PIECES,
        )
        for text, ids in zip(batch, rows.tolist(), strict=True):
            written[text] = codec.spell(tokenizer.convert_ids_to_tokens(ids), text)
    return [written[text] for text in prompts], perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("du", type=Path, help="what preprocess/du_split.py wrote")
    parser.add_argument("--model", default="t5")
    parser.add_argument("--split", choices=("valid", "test"), default="valid")
    parser.add_argument("--sentences", type=int, help="to sample (default: all)")
    parser.add_argument("--race", action="store_true", help="against transformers, answers given")
    args = parser.parse_args()
    records = read_pairs(args.du / f"{args.split}.jsonl")
    sources, all_references = (
        read_lines(args.du / f"{args.split}.{part}.txt") for part in ("sources", "references")
    )
    lines = defaultdict(list)
    for line, source in enumerate(sources):
        lines[source].append(line)
    groups = random.Random(0).sample(list(lines.values()), len(lines))[: args.sentences]
    # Groups are reversed, as the last hypothesis counts here, and the first in lmqg's pooled
    # figure.
    rows = [row for group in groups for row in reversed(group)]
    keys, references = [sources[row] for row in rows], [all_references[row] for row in rows]
    passages = {row: Passage(records[row].context, *records[row].sentence_span()) for row in rows}
    stored = read_model(args.model)
    writer = Writer(stored, BEAM, torch.device("cpu"), int8=True)

    asked, start = [(passages[row], records[row].answer_span) for row in rows], perf_counter()
    written = [draft.text for draft in writer.questions(asked)]
    seconds = perf_counter() - start
    report("Answer given, single references", rows, references, written)
    report("Answer given, pooled", keys, references, written)
    print(f"{len(rows) / seconds:.2f} questions a second", flush=True)
    if args.race:
        theirs, slower = by_transformers(
            stored, writer.codec, [question_prompt(*one) for one in asked]
        )
        report("transformers, single references", rows, references, theirs)
        same = sum(ours == other for ours, other in zip(written, theirs, strict=True))
        print(f"{len(rows) / slower:.2f} a second, so {slower / seconds:.2f}x; {same} are the same")
    else:
        unprompted = writer.questions([(passages[group[-1]], None) for group in groups])
        each = [one.text for one, group in zip(unprompted, groups, strict=True) for _ in group]
        report("No answer, Du's protocol", keys, references, each)


if __name__ == "__main__":
    run_reported(main)
