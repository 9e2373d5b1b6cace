"""Measure the questions per second of `fairseq-train`, on our architectures and fairseq's own.

All train on the same pairs, at the same size, batch size, dropout and label smoothing, one after
the other. They draw their batches from the whole training set, as a smaller one would pad them
more. Start-up and the first updates are left out.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import qg_plugin
from qg_plugin.fairseq_ext.dataset import Pairs
from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.text.keys import keys
from qg_plugin.text.vocabulary import VocabularyConfig

STOCK_TRAINING = """--criterion label_smoothed_cross_entropy --label-smoothing 0.1
    --optimizer adam --lr 0.001 --lr-scheduler inverse_sqrt --warmup-updates 200
    --clip-norm 1 --weight-decay 0.05"""


class Contest(NamedTuple):
    """The flags of a stock architecture, ours to time beside it, and the updates to run."""

    stock: str
    vocabulary: str
    """These are fairseq-preprocess's flags for the stock model."""
    ours: list[str]
    warm_up: int
    updates: int


CONTESTS = {
    "transformer": Contest(
        """--share-all-embeddings --dropout 0.1
        --encoder-layers 2 --encoder-embed-dim 256 --encoder-ffn-embed-dim 512
        --encoder-attention-heads 2 --encoder-normalize-before
        --decoder-layers 2 --decoder-embed-dim 256 --decoder-ffn-embed-dim 512
        --decoder-attention-heads 2 --decoder-normalize-before""",
        "--joined-dictionary --nwordssrc 21800",
        ["transformer_copy_qg", "transformer_lite_qg"],
        20,
        200,
    ),
    "lstm": Contest(
        """--dropout 0.3
        --encoder-layers 2 --encoder-embed-dim 300 --encoder-hidden-size 300 --encoder-bidirectional
        --decoder-layers 2 --decoder-embed-dim 300 --decoder-hidden-size 600
        --decoder-out-embed-dim 600""",
        "--nwordssrc 45000 --nwordstgt 28000",
        ["acnn_lstm", "acnn_lstm --frequent-words 0"],
        4,
        30,
    ),
}


def write_word_level(data: Path, folder: Path, vocabulary: str) -> Path:
    """Binarise the same sentences and questions as plain lower-cased words, for stock fairseq."""
    with (
        open(folder / "train.src", "w", encoding="utf-8") as sources,
        open(folder / "train.tgt", "w", encoding="utf-8") as targets,
    ):
        for sentence, questions in Pairs(data, "train", Lexicon()).examples():
            for question in questions:
                for file, tokens in ((sources, sentence), (targets, question)):
                    words = keys(tokens[: VocabularyConfig.max_source_tokens], {})
                    file.write(" ".join(words) + "\n")
    command = f"fairseq-preprocess -s src -t tgt --trainpref train --destdir bin {vocabulary}"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    # fairseq-train loads a validation split even when told not to validate.
    for path in list((folder / "bin").glob("train.*")):
        path.with_name(path.name.replace("train", "valid")).symlink_to(path)
    return folder / "bin"


def measure(
    data: Path, flags: list[str], warm_up: int, updates: int, folder: Path
) -> tuple[float, float]:
    """Train, and return the questions per second and the peak memory in GB."""
    shared = f"""--batch-size 128 --max-update {warm_up + updates} --no-save --cpu
        --disable-validation --log-format json --log-interval 1"""
    command = ["fairseq-train", str(data), *flags, *shared.split()]
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert process.stdout is not None
    lines, steps = [], []
    for line in process.stdout:
        lines.append(line)
        if "| train_inner |" in line:
            steps.append((perf_counter(), float(json.loads(line.rsplit("|", 1)[1])["bsz"])))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("".join(lines[-20:]))
    seconds = steps[-1][0] - steps[warm_up - 1][0]
    return sum(size for _, size in steps[warm_up:]) / seconds, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that fairseq-preprocess wrote")
    parser.add_argument("--against", choices=CONTESTS, default="transformer")
    parser.add_argument("--updates", type=int, help="(default: 200, or 30 against lstm)")
    args = parser.parse_args()
    data, plugin = args.data.resolve(), ["--user-dir", qg_plugin.__path__[0]]
    contest = CONTESTS[args.against]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        stock = f"--arch {args.against} {contest.stock} {STOCK_TRAINING}".split()
        runs = {
            args.against: (write_word_level(data, folder, contest.vocabulary), stock),
            **{name: (data, [*plugin, "--arch", *name.split()]) for name in contest.ours},
        }
        print(f"{'':28}{'questions/s':>12}{'ratio':>8}{'peak GB':>9}")
        baseline = None
        for name, (binarised, flags) in runs.items():
            rate, memory = measure(
                binarised, flags, contest.warm_up, args.updates or contest.updates, folder
            )
            baseline = baseline or rate
            print(f"{name:28}{rate:12.0f}{rate / baseline:8.2f}{memory:9.2f}", flush=True)


if __name__ == "__main__":
    main()
