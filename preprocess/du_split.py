"""Fetch SQuAD 1.1 and cut it as Du et al. (2017) did, into JSONL for `qg prepare`.

Valid and test records carry Du's own sentence, with its case and spacing recovered from the
paragraph. Their raw sentences and Du's tokenised references are also written one per line.
"""

import argparse
import json
import re
import shutil
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from download import download

from qg_plugin import QGError
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.jsonl import parse_json
from qg_plugin.files.text import read_lines, read_text
from qg_plugin.files.writing import staged

SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
DU = "https://raw.githubusercontent.com/xinyadu/nqg/8211129a3e97d29f3e4563e35f65e4a892f70ef0/data"
URLS = {
    **{f"squad/{part}-v1.1.json": f"{SQUAD}/{part}-v1.1.json" for part in ("train", "dev")},
    **{f"du/doclist-{p}.txt": f"{DU}/doclist-{p}.txt" for p in ("train", "dev", "test")},
    **{
        f"du/{side}-{part}.txt": f"{DU}/processed/{side}-{part}.txt"
        for side in ("src", "tgt")
        for part in ("dev", "test")
    },
}
# Each row has our name for a split, Du's name for it, and its number of questions.
SPLITS = [("train", "train", 75_722), ("valid", "dev", 10_570), ("test", "test", 11_877)]
# These tokens each stand for a single character of the paragraph.
ESCAPED_MARK = re.compile(r"-[lr][rsc]b-|``|''|--")


def fetch(folder: Path) -> None:
    """Download the files that `folder` lacks."""
    for name, url in URLS.items():
        download(url, folder / name)


def _letters(text: str) -> tuple[str, list[int]]:
    """Return the letters and digits, which alone survive Du's tokeniser, and their offsets."""
    kept = [
        (letter, offset)
        for offset, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).lower()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in kept), [offset for _, offset in kept]


def _widen(paragraph: str, edge: int, step: int, marks: str) -> int:
    """Move `edge`, a letter's offset, outwards over the punctuation that Du's sentence has."""
    left = len(marks.replace(" ", ""))
    offset = edge + step
    while left and 0 <= offset < len(paragraph) and not paragraph[offset].isalnum():
        if not paragraph[offset].isspace():
            edge, left = offset, left - 1
        offset += step
    return edge


def recover_sentence(tokenized: str, paragraph: str) -> str:
    """Return the stretch of `paragraph` that Du's lower-cased, tokenised sentence came from."""
    tokenized = ESCAPED_MARK.sub("#", tokenized)
    wanted, own_offsets = _letters(tokenized)
    if not wanted:
        return paragraph
    letters, offsets = _letters(paragraph)
    first = letters.find(wanted)
    last = first + len(wanted)
    if first < 0:  # The tokeniser also respelled a few words.
        blocks = SequenceMatcher(None, letters, wanted, autojunk=False).get_matching_blocks()
        solid = [block for block in blocks if block.size >= 4] or blocks
        first = max(0, solid[0].a - solid[0].b)
        last = min(len(letters), solid[-1].a + len(wanted) - solid[-1].b)
    start = _widen(paragraph, offsets[first], -1, tokenized[: own_offsets[0]])
    end = _widen(paragraph, offsets[last - 1], 1, tokenized[own_offsets[-1] + 1 :])
    return paragraph[start : end + 1]


def _records(articles: list[dict[str, Any]], titles: set[str]) -> Iterator[dict[str, Any]]:
    for article in articles:
        if article["title"] not in titles:
            continue
        for paragraph in article["paragraphs"]:
            for question in paragraph["qas"]:
                yield {
                    "id": question["id"],
                    "context": paragraph["context"],
                    "question": question["question"],
                    "answer": question["answers"][0]["text"],
                    "answer_start": question["answers"][0]["answer_start"],
                }


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def cut(data: Path, output: Path) -> None:
    """Write the three splits into `output`, from the downloaded files in `data`."""
    paths = [data / f"squad/{part}-v1.1.json" for part in ("train", "dev")]
    articles = [
        article for path in paths for article in parse_json(read_text(path), str(path))["data"]
    ]
    with staged(output) as scratch:
        for split, du_name, expected in SPLITS:
            titles = {title.strip() for title in read_lines(data / f"du/doclist-{du_name}.txt")}
            records = list(_records(articles, titles))
            if len(records) != expected:
                raise QGError(f"{data}: {len(records)} {du_name} questions, not {expected}")
            if split != "train":
                sentences = read_lines(data / f"du/src-{du_name}.txt")
                for record, sentence in zip(records, sentences, strict=True):
                    record["sentence"] = recover_sentence(sentence, record["context"])
                raw = [" ".join(record["sentence"].split()) for record in records]
                _write_lines(scratch / f"{split}.sentences.txt", raw)
                shutil.copyfile(data / f"du/src-{du_name}.txt", scratch / f"{split}.sources.txt")
                shutil.copyfile(data / f"du/tgt-{du_name}.txt", scratch / f"{split}.references.txt")
            _write_lines(scratch / f"{split}.jsonl", list(map(json.dumps, records)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        default=Path("data/downloads"),
        help="folder with squad/ and du/; files that it lacks are fetched (default: %(default)s)",
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("data/du"))
    args = parser.parse_args()
    fetch(args.data)
    cut(args.data, args.output)


if __name__ == "__main__":
    run_reported(main)
