"""Questions per second of `fairseq-train`: our architectures against fairseq's `transformer`.

Each trains for one epoch on the same pairs, at the same size, batch size, dropout and label
smoothing. Start-up and the first update are left out.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import qg_plugin
from qg_plugin.fairseq_ext.dataset import Pairs
from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.formats import prepared
from qg_plugin.text.keys import keys
from qg_plugin.text.vocabulary import VocabularyConfig

STOCK = """--arch transformer --share-all-embeddings --dropout 0.1
    --encoder-layers 2 --encoder-embed-dim 256 --encoder-ffn-embed-dim 512
    --encoder-attention-heads 2 --encoder-normalize-before
    --decoder-layers 2 --decoder-embed-dim 256 --decoder-ffn-embed-dim 512
    --decoder-attention-heads 2 --decoder-normalize-before
    --criterion label_smoothed_cross_entropy --label-smoothing 0.1
    --optimizer adam --lr 0.002 --lr-scheduler inverse_sqrt --warmup-updates 200
    --clip-norm 1 --weight-decay 0.05"""


def binarise(folder: Path, pairs: list[tuple[list[str], list[str]]], words: list[str]) -> Path:
    folder.mkdir()
    for side, lines in zip(("src", "tgt"), zip(*pairs, strict=True), strict=True):
        (folder / f"train.{side}").write_text(
            "".join(" ".join(line) + "\n" for line in lines), "utf-8"
        )
    (folder / "dict.txt").write_text("".join(f"{word} 1\n" for word in words), "utf-8")
    # fairseq-train loads a validation split even when told not to validate.
    command = "fairseq-preprocess -s src -t tgt --trainpref train --validpref train"
    command += " --srcdict dict.txt --joined-dictionary --destdir bin"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "bin"


def write_data(data: Path, folder: Path, every: int, word_count: int) -> tuple[Path, Path]:
    """A sample of sentences with all their questions: as prepared, and as lower-cased words."""
    lexicon = Lexicon()
    examples = list(Pairs(data, "train", lexicon).examples())
    counts = Counter(
        word
        for sentence, questions in examples
        for question in questions
        for word in keys(sentence + question, {})
    )
    annotated, plain = [], []
    for sentence, questions in islice(examples, 0, None, every):
        sentence = sentence[: VocabularyConfig.max_source_tokens]
        symbols = prepared.paragraph_to_symbols(
            prepared.Paragraph(sentence, (0, len(sentence)), None)
        )
        annotated += [(symbols, list(map(prepared.to_symbol, question))) for question in questions]
        plain += [(keys(sentence, {}), keys(question, {})) for question in questions]
    frequent = [word for word, _ in counts.most_common(word_count - lexicon.nspecial)]
    print(f"{len(plain)} pairs")
    return (
        binarise(folder / "annotated", annotated, lexicon.symbols[lexicon.nspecial :]),
        binarise(folder / "plain", plain, frequent),
    )


def measure(data: Path, flags: list[str]) -> tuple[float, float]:
    """Questions per second, and peak memory in GB."""
    shared = """--batch-size 128 --max-epoch 1 --no-save --cpu
        --disable-validation --log-format json --log-interval 1"""
    command = ["fairseq-train", str(data), *flags, *shared.split()]
    process = subprocess.Popen(
        command, cwd=data, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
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
    seconds = steps[-1][0] - steps[0][0]
    return sum(size for _, size in steps[1:]) / seconds, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that fairseq-preprocess wrote")
    parser.add_argument("--every", type=int, default=4, help="use one sentence in this many (4)")
    parser.add_argument("--words", type=int, default=21_800, help="the stock vocabulary (21,800)")
    args = parser.parse_args()
    plugin = ["--user-dir", qg_plugin.__path__[0]]
    with TemporaryDirectory() as scratch:
        annotated, plain = write_data(args.data, Path(scratch), args.every, args.words)
        runs = {
            f"transformer, {args.words} words": (plain, STOCK.split()),
            "transformer_copy_qg": (annotated, [*plugin, "--arch", "transformer_copy_qg"]),
            "transformer_lite_qg": (annotated, [*plugin, "--arch", "transformer_lite_qg"]),
        }
        print(f"{'':28}{'questions/s':>12}{'ratio':>8}{'peak GB':>9}")
        baseline = None
        for name, (binarised, flags) in runs.items():
            rate, memory = measure(binarised, flags)
            baseline = baseline or rate
            print(f"{name:28}{rate:12.0f}{rate / baseline:8.2f}{memory:9.2f}", flush=True)


if __name__ == "__main__":
    main()
