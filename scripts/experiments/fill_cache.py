"""Cache a frozen encoder's vectors for a work folder's training sentences, before any row runs."""

import argparse
from pathlib import Path

import torch
from tqdm import tqdm

from qg_plugin.cli.reporting import run_reported
from qg_plugin.nets.contextual import ContextualEncoder
from qg_plugin.text.vocabulary import VocabularyConfig
from qg_plugin.training.prepared import read_paragraphs

SENTENCES_AT_ONCE = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", help="as for --contextual")
    encoder = ContextualEncoder.open(parser.parse_args().encoder)
    encoder.cache_in(Path("bin"))
    limit = VocabularyConfig.max_source_tokens
    paragraphs = read_paragraphs(Path("text"), "train")
    sentences = sorted({tuple(p.tokens[slice(*p.sentence)][:limit]) for p in paragraphs}, key=len)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    for start in tqdm(range(0, len(sentences), SENTENCES_AT_ONCE), "caching", disable=None):
        encoder(sentences[start : start + SENTENCES_AT_ONCE], device)


if __name__ == "__main__":
    run_reported(main)
