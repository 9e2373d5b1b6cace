"""Time `-n` on an article and a book, and `qg serve` under many clients beside `qg ask`."""

import argparse
import json
import re
import resource
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.request import ProxyHandler, build_opener

from qg_plugin import Question, QuestionGenerator
from qg_plugin.asking.options import AskOptions
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.text import read_text
from qg_plugin.inputs.documents.pages import Pages
from qg_plugin.inputs.reading import ReadOptions
from qg_plugin.inputs.sources import Inputs

CLIENTS, EACH = 16, 3


def timed(
    generator: QuestionGenerator, name: str, paths: list[Path], n: int, pages: str | None = None
) -> tuple[list[Question], float]:
    """Ask as `qg ask` does once the model is loaded. Return the questions and the seconds."""
    start, tried = perf_counter(), list[int]()
    inputs = Inputs(paths, ReadOptions(pages=Pages.parse(pages)))
    read, generator.on_progress = perf_counter(), tried.append
    found = list(generator.ask_all(inputs, AskOptions(n)))
    seconds, peak = perf_counter() - read, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{name}: {len({one.question for one in found})} distinct from {sum(tried)} sentences in "
        f"{seconds:.1f} s, after {read - start:.1f} s of reading; peak so far {peak:.2f} GB",
        flush=True,
    )
    return found, seconds


def served(texts: list[str]) -> tuple[list[list[str]], float]:
    """Send all texts to a new server at once. Return each one's questions, and the seconds."""
    command = [sys.executable, "-m", "qg_plugin", "serve", "--model", "t5", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        home = re.findall(r"http://\S+", server.stderr.readline())[0]

        def ask(text: str) -> list[str]:
            with build_opener(ProxyHandler({})).open(
                f"{home}api/questions?n={EACH}", text.encode()
            ) as reply:
                events = [event for event in map(json.loads, reply) if "question" in event]
            return [e["question"]["question"] for e in sorted(events, key=lambda e: e["position"])]

        try:
            start = perf_counter()
            with ThreadPoolExecutor(len(texts)) as pool:
                return list(pool.map(ask, texts)), perf_counter() - start
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("article", type=Path, help="plain text, of 16 paragraphs or more")
    parser.add_argument("book", type=Path, help="a PDF of 300 pages or more")
    parser.add_argument("chapter", help="ten of its pages, such as 21-30")
    args = parser.parse_args()
    generator, text = QuestionGenerator.load("t5"), read_text(args.article)

    found, _ = timed(generator, f"{len(text.split()):,} words, -n 25", [args.article], 25)
    places = [text.index(one.context) + (one.answer_start or 0) for one in found]
    true = sum(
        text.startswith(one.answer or "\0", at) for one, at in zip(found, places, strict=True)
    )
    fifths = Counter(at * 5 // len(text) for at in places)
    print(f"{true} true spans; in each fifth {[fifths[fifth] for fifth in range(5)]}")
    _, short = timed(generator, "A chapter, -n 20", [args.book], 20, args.chapter)
    _, long = timed(generator, "300 pages, -n 20", [args.book], 20, "1-300")
    print(f"The book takes {long / short:.2f}x the chapter's time")

    paragraphs = text.strip().split("\n\n")
    texts = ["\n\n".join(paragraphs[client::CLIENTS]) for client in range(CLIENTS)]
    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{client}.txt") for client in range(CLIENTS)]
        for path, part in zip(paths, texts, strict=True):
            path.write_text(part, encoding="utf-8")
        found, alone = timed(generator, f"{CLIENTS} files, -n {EACH}", paths, EACH)
    expected = [[one.question for one in found if one.source == str(path)] for path in paths]
    replies, seconds = served(texts)
    same = sum(ours == theirs for ours, theirs in zip(replies, expected, strict=True))
    count = sum(map(len, replies))
    print(
        f"{CLIENTS} clients: {count} questions in {seconds:.1f} s, "
        f"{count / seconds / (len(found) / alone):.0%} of that rate; {same} replies are the same"
    )


if __name__ == "__main__":
    run_reported(main)
