"""Write a spaCy pipeline's word vectors in GloVe's text format, most frequent first."""

import argparse
from itertools import islice
from pathlib import Path

import spacy

from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.writing import text_output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", help="its name or folder, such as en_core_web_lg")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--words", type=int, default=150_000, help="(default: %(default)s)")
    args = parser.parse_args()
    vocab = spacy.load(args.pipeline).vocab
    with text_output(args.output) as file:
        for key, row in islice(vocab.vectors.key2row.items(), args.words):
            word = vocab.strings[key]
            if word.split() == [word]:
                numbers = " ".join(f"{value:.5g}" for value in vocab.vectors.data[row].tolist())
                file.write(f"{word} {numbers}\n")


if __name__ == "__main__":
    run_reported(main)
