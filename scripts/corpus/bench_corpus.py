"""Time `qg ask` on long corpora: at scale, on Ray, under kills, and for 8.8 million passages."""

import argparse
import filecmp
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from qg_plugin import QuestionGenerator
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.jsonl import json_line
from qg_plugin.files.tables import markdown_table
from qg_plugin.files.writing import text_output
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.text.sentences import split_sentences

ASK = [sys.executable, "-m", "qg_plugin", "ask", "corpus.jsonl", "--model", "copy"]
KILLS, LATEST_KILL_SECONDS = 20, 12
PASSAGES, PASSAGE_WORDS = 8_800_000, 50
# Each row has the model, what to ask for, and enough passages for about half a minute.
RATES = [
    ("copy", {"samples": 5}, 3000),
    ("copy", {"n": 3}, 3000),
    ("t5", {"samples": 3}, 44),
    ("t5", {"n": 1}, 40),
]
_LONG_WORD = re.compile(r"\b[A-Za-z]{6,}")


def sentences(paragraphs: list[str]) -> Iterator[str]:
    """Yield sentences endlessly, each with a new made-up word, so that no cache holds them."""
    random = Random(0)
    listed = [one.strip() for paragraph in paragraphs for one in split_sentences(paragraph)]
    for _ in count():
        for sentence in random.sample(listed, len(listed)):
            if words := _LONG_WORD.findall(sentence):
                word, middle = random.choice(words), random.choices("aeioulmnrst", k=4)
                yield sentence.replace(word, word[:2] + "".join(middle) + word[-3:], 1)


def corpus_in(folder: Path, texts: Iterable[str]) -> Path:
    """Write the texts to corpus.jsonl in the folder, and return the folder."""
    with text_output(folder / "corpus.jsonl") as file:
        file.writelines(json_line({"_id": f"d{n}", "text": text}) for n, text in enumerate(texts))
    return folder


def timed(folder: Path, output: str, *flags: str) -> tuple[float, float]:
    """Run `qg ask`, and return its seconds with start-up and its own peak memory in MB."""
    start = perf_counter()
    peak = 0
    with subprocess.Popen([*ASK, "-o", output, *flags], cwd=folder) as process:
        # The child's ru_maxrss would start from this process's, so /proc is polled.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            sleep(0.2)
    assert not process.returncode
    return perf_counter() - start, peak / 1024


def scale(work: Path, paragraphs: list[str], sizes: list[int]) -> None:
    """Print the time and memory for each corpus size, and compare the first with Ray's."""
    for size in sizes:
        folder = corpus_in(work / str(size), islice(sentences(paragraphs), size))
        seconds, memory = timed(folder, "here.jsonl")
        with open(folder / "here.jsonl", "rb") as file:
            assert sum(json.loads(line)["id"] == f"d{n}" for n, line in enumerate(file)) == size
        each = f"{1000 * seconds / size:.3f} ms each"
        print(f"{size:,} sentences: {seconds:.0f} s, {each}, {memory:.0f} MB", flush=True)
        if size == sizes[0]:
            on_ray, _ = timed(folder, "ray.jsonl", "--ray", "local")
            same = filecmp.cmp(folder / "here.jsonl", folder / "ray.jsonl", shallow=False)
            print(f"On Ray: {on_ray:.0f} s, {seconds / on_ray:.0%}; same bytes: {same}", flush=True)


def kills(work: Path, paragraphs: list[str]) -> None:
    """Kill a run at random moments, and print whether it still writes the same output."""
    folder, random = corpus_in(work / "kills", islice(sentences(paragraphs), 20_000)), Random(0)
    timed(folder, "whole.jsonl")
    output, killed, results = folder / "killed.jsonl", 0, []
    while killed < KILLS or output.with_suffix(".jsonl.partial").exists():
        patience = random.uniform(0, LATEST_KILL_SECONDS) if killed < KILLS else None
        try:
            subprocess.run([*ASK, "-o", output.name], cwd=folder, timeout=patience, check=True)
        except subprocess.TimeoutExpired:  # It has been sent SIGKILL.
            killed += 1
        if output.exists():
            results.append(filecmp.cmp(folder / "whole.jsonl", output, shallow=False))
            output.unlink()
    print(
        f"{killed} kills; each output that appeared equals the unbroken one: {results}", flush=True
    )


def _opening(paragraph: str) -> str:
    """Return the paragraph's first sentences, to about the length of a search engine's passage."""
    text = ""
    for sentence in split_sentences(paragraph):
        text += sentence if len(text.split()) < PASSAGE_WORDS else ""
    return text


def rates(work: Path, paragraphs: list[str]) -> None:
    """Print each model's passages per second, and the core-hours for `PASSAGES` of them."""
    rows, cores = [], len(os.sched_getaffinity(0))
    passages = list(map(_opening, Random(0).sample(paragraphs, max(size for *_, size in RATES))))
    for model, options, size in RATES:
        generator, folder = QuestionGenerator.load(model), corpus_in(work, passages[:size])
        start = perf_counter()
        found = generator.ask_files(folder / "corpus.jsonl", **options)  # type: ignore[arg-type]
        rate = size / (perf_counter() - start)
        hours = f"{PASSAGES / rate * cores / 3600:,.0f}"
        rows.append([f"{model} {options}", f"{rate:.1f}", f"{len(found) / size:.2f}", hours])
    print(f"Passages of {sum(len(one.split()) for one in passages) / len(passages):.0f} words")
    print(markdown_table(["", "Passages a second", "Questions each", "Core-hours"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path, help="SQuAD's training file, for its text")
    parts = ["scale", "kills", "rates"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    args = parser.parse_args()
    paragraphs = list(dict.fromkeys(pair.context for pair in read_pairs(args.squad)))
    with TemporaryDirectory() as work:
        if "rates" in args.parts:
            rates(Path(work), paragraphs)
        if "kills" in args.parts:
            kills(Path(work), paragraphs)
        if "scale" in args.parts:
            scale(Path(work), paragraphs, args.sizes)


if __name__ == "__main__":
    run_reported(main)
