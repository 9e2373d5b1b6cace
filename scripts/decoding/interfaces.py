"""Times the commands and the Python API as users call them."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from contest import own_process
from workspace import PLUGIN, TOKENS, VOCABULARIES, run, write_lines

from qg_plugin.nets.storage import read_model
from qg_plugin.search.decoding import Searcher
from qg_plugin.text.encoding import encode_source
from qg_plugin.text.tokens import tokenize

Row = tuple[str, str, str, str]
"""A row has what was timed, our figure, what it is set against, and the ratio."""

_BARE_SAMPLE = 2048
_START_UP_RUNS = 7


def _timed(command: str, folder: Path) -> tuple[float, str]:
    start = perf_counter()
    output = run(command, folder)
    return perf_counter() - start, output


def fairseq_generate(folder: Path) -> Iterator[Row]:
    """Time fairseq-generate. Ours runs before and after the stock model, and its mean counts."""
    size = VOCABULARIES["word-level"]
    shared = f"--gen-subset valid --cpu --beam 5 --batch-size 64 --min-len {TOKENS - 1}"
    shared += f" --max-len-b {TOKENS - 1}"
    ours = f"bin {PLUGIN} --task question_generation --path copy.pt"
    # fairseq's own checkpoints hold objects that torch does not load by default.
    stock = f"env TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1 fairseq-generate {size}"
    commands = [f"fairseq-generate {ours}", f"{stock} --path {size}/checkpoint_last.pt"]
    runs = [_timed(f"{command} {shared}", folder) for command in [*commands, commands[0]]]
    walls = [seconds for seconds, _ in runs]
    rates = [float(re.findall(r"([\d.]+) sentences/s", output)[0]) for _, output in runs]
    count = re.findall(r"Translated ([\d,]+) sentences", runs[0][1])[0]
    rate, wall = 2 / (1 / rates[0] + 1 / rates[2]), (walls[0] + walls[2]) / 2
    against = "the word-level `transformer`"
    yield (
        "`fairseq-generate`, by its own clock",
        f"{rate:.0f}/s",
        f"{rates[1]:.0f}/s for {against}",
        f"{rate / rates[1]:.1f}x as fast",
    )
    yield (
        f"The whole command on those {count} sentences",
        f"{wall:.1f} s",
        f"{walls[1]:.1f} s for {against}",
        f"{walls[1] / wall:.1f}x as fast",
    )


def _bare_seconds(sentences: list[str]) -> float:
    """Return the seconds that search alone takes, without start-up or tokenising."""
    searcher = Searcher.load(read_model("copy"), device="cpu")
    sources = [encode_source(searcher.network.vocabulary, tokenize(text)) for text in sentences]
    searcher.search(sources[:256])  # This warms it up, as it is warm for most of a long run.
    start = perf_counter()
    searcher.search(sources)
    return perf_counter() - start


def ask(folder: Path, sentences: list[str]) -> Iterator[Row]:
    """Time `qg ask` against search alone, run before and after on the first and last sentences."""
    write_lines(folder / "many.txt", sentences)
    samples = sentences[:_BARE_SAMPLE], sentences[-_BARE_SAMPLE:]
    with own_process() as process, open(folder / "questions.txt", "wb") as output:
        bare_seconds = process.submit(_bare_seconds, samples[0]).result()
        start = perf_counter()
        command = shlex.split("qg ask --model copy --device cpu --lines many.txt")
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
        # The child's peak is at least this process's size.
        _, status, usage = os.wait4(child.pid, 0)
        rate = len(sentences) / (perf_counter() - start)
        bare_seconds += process.submit(_bare_seconds, samples[1]).result()
    if status:
        sys.exit(f"{shlex.join(command)} failed")
    bare = sum(map(len, samples)) / bare_seconds
    yield (
        f"`qg ask --lines` on {len(sentences):,} sentences, start-up included",
        f"{rate:.0f}/s, in {usage.ru_maxrss / 1e6:.2f} GB",
        f"{bare:.0f}/s for the bare decoder",
        f"{rate / bare:.0%} of its rate",
    )


def start_up(folder: Path, sentence: str) -> Iterator[Row]:
    """Time two short commands against the Python start-up that they cannot avoid."""
    write_lines(folder / "one.txt", [sentence])
    for ours, floor in (
        ("qg --help", "python -c pass"),
        ("qg ask --model copy one.txt", "python -c 'import torch, spacy.lang.en'"),
    ):
        runs = [[_timed(c, folder)[0] for c in (ours, floor)] for _ in range(_START_UP_RUNS)]
        taken, least = map(median, zip(*runs, strict=True))
        yield (
            f"`{ours}`",
            f"{taken:.3f} s",
            f"{least:.3f} s for `{floor}`",
            f"{taken / least:.2f}x as long",
        )
