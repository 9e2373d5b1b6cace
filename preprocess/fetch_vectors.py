"""Fetch the official GloVe 840B vectors (2 GB zipped, 5.6 GB as text) or ELMo's original model."""

import argparse
import zipfile
from pathlib import Path

from download import download

from qg_plugin import QGError
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.writing import staged

GLOVE = "https://nlp.stanford.edu/data/glove.840B.300d.zip"
GLOVE_TEXT = "glove.840B.300d.txt"
ELMO = (
    "https://allennlp.s3.amazonaws.com/models/elmo/"
    "2x4096_512_2048cnn_2xhighway/elmo_2x4096_512_2048cnn_2xhighway_"
)


def fetch_glove(folder: Path) -> Path:
    """Download and unpack GloVe unless it is there, and return the text file's path."""
    text, archive = folder / GLOVE_TEXT, folder / "glove.840B.300d.zip"
    if not text.exists():
        download(GLOVE, archive)
        try:
            with zipfile.ZipFile(archive) as zipped, staged(folder) as scratch:
                zipped.extract(GLOVE_TEXT, scratch)
        except (zipfile.BadZipFile, KeyError):
            raise QGError(f"{archive}: damaged, or without {GLOVE_TEXT}; delete it") from None
    return text


def fetch_elmo(folder: Path) -> Path:
    """Download ELMo's options and weights unless they are there, and return their folder."""
    for name in ("options.json", "weights.hdf5"):
        download(ELMO + name, folder / "elmo" / name)
    return folder / "elmo"


def main() -> None:
    fetchers = {"glove": fetch_glove, "elmo": fetch_elmo}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=fetchers)
    parser.add_argument("-o", "--output", type=Path, default=Path("data"), help="(default: data)")
    args = parser.parse_args()
    for name in args.names:
        print(fetchers[name](args.output))


if __name__ == "__main__":
    run_reported(main)
