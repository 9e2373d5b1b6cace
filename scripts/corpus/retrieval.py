"""Add our questions to each passage, and measure how well BM25 then answers people's queries.

The runs of `qg ask` go on where they stopped, and a finished one is not repeated.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from numpy.typing import NDArray

from qg_plugin import ask_corpus
from qg_plugin.cli.reporting import run_reported
from qg_plugin.evaluation.significance import paired_difference
from qg_plugin.files.jsonl import json_line
from qg_plugin.files.text import read_lines
from qg_plugin.files.writing import text_output
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.nets.storage import read_model

DATA_SETS = {"SQuAD dev": "squad/dev-v1.1.json", "FairytaleQA": "fairytaleqa/test.json"}
# Lucene's stop list keeps "what" and "did", so any question makes them common and helps. The longer
# list drops them, which leaves only what the questions say.
STOP_LISTS = {"Lucene's": "en", "NLTK's": "en_plus"}
K1, B = 0.9, 0.4  # These are Anserini's defaults.
DEPTH, RESAMPLES = 10, 2000


def reciprocal_ranks(
    passages: list[str], queries: list[str], relevant: NDArray[np.int64], stop_list: str
) -> NDArray[np.float64]:
    """Return the reciprocal of the rank of each query's passage, or 0 beyond `DEPTH`."""
    options = {
        "stopwords": stop_list,
        "stemmer": Stemmer.Stemmer("english"),
        "show_progress": False,
    }
    index = bm25s.BM25(k1=K1, b=B)
    index.index(bm25s.tokenize(passages, **options), show_progress=False)
    found, scores = index.retrieve(bm25s.tokenize(queries, **options), k=DEPTH, show_progress=False)
    return (((found == relevant[:, None]) & (scores > 0)) / np.arange(1, DEPTH + 1)).sum(axis=1)


def resampled_mrr(ranks: NDArray[np.float64], relevant: NDArray[np.int64]) -> list[float]:
    """Return the mean reciprocal rank in percent, on all queries and then on each resample.

    Passages are resampled, so that the queries of one passage stay together.
    """
    sums, counts = np.bincount(relevant, ranks), np.bincount(relevant)
    drawn = np.random.RandomState(0).randint(len(counts), size=(RESAMPLES, len(counts)))
    return [100 * ranks.mean(), *100 * sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1)]


def expanded(passages: list[str], folder: Path, model: str, samples: int) -> list[str]:
    """Return each passage with the model's sampled questions appended."""
    weights = read_model(model).digest()[:8]
    corpus = folder / "corpus.jsonl"
    output = folder / f"{Path(model).name}-{weights}-{samples}.jsonl"
    if not output.exists():
        with text_output(corpus) as file:
            file.writelines(json_line({"_id": n, "text": text}) for n, text in enumerate(passages))
        ask_corpus(corpus, output, model=model, samples=samples)
    questions = defaultdict(list)
    for record in map(json.loads, read_lines(output)):
        questions[record["id"]].append(record["question"])
    return [" ".join([text, *questions[number]]) for number, text in enumerate(passages)]


def report(name: str, path: Path, folder: Path, runs: list[str]) -> None:
    """Print one data set's rows of the table: without added questions, then for each run."""
    pairs = read_pairs(path)
    numbers = {text: n for n, text in enumerate(dict.fromkeys(pair.context for pair in pairs))}
    passages, queries = list(numbers), [pair.question for pair in pairs]
    relevant = np.array([numbers[pair.context] for pair in pairs])

    def scores(texts: list[str]) -> list[list[float]]:
        ranks = (reciprocal_ranks(texts, queries, relevant, one) for one in STOP_LISTS.values())
        return [resampled_mrr(one, relevant) for one in ranks]

    before = scores(passages)
    print(f"| {name} | nothing |", *(f"{one[0]:.2f} | |" for one in before), flush=True)
    for model, _, samples in (run.rpartition(":") for run in runs):
        after = scores(expanded(passages, folder, model, int(samples)))
        gains = (paired_difference([new], [old]) for new, old in zip(after, before, strict=True))
        cells = (
            f"{new[0]:.2f} | {gain.difference:+.2f} ({gain.low:+.2f} to {gain.high:+.2f}) |"
            for new, gain in zip(after, gains, strict=True)
        )
        print(f"| | {samples} from `{model}` |", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(DATA_SETS.values())}")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for the questions")
    parser.add_argument(
        "--runs", nargs="+", default=["copy:3", "copy:10", "t5:3"], metavar="MODEL:SAMPLES"
    )
    args = parser.parse_args()
    print("| | Added |", *(f"MRR@10, {name} stop list | Gain |" for name in STOP_LISTS))
    print("|---" * (2 + 2 * len(STOP_LISTS)) + "|")
    for name, file in DATA_SETS.items():
        if (args.data / file).exists():
            report(name, args.data / file, args.output / Path(file).parent, args.runs)
        else:
            print(f"| {name} | not run: no {args.data / file} |")


if __name__ == "__main__":
    run_reported(main)
