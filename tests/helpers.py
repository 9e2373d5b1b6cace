"""Toy data, and ways to run the real commands."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import torch

import qg_plugin
from qg_plugin.nets.config import TransformerConfig
from qg_plugin.nets.transformer import CopyTransformer
from qg_plugin.text.encoding import encode_source
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import VocabularyConfig, build_vocabulary

ROOT = Path(__file__).parents[1]
PLUGIN = f"--user-dir {shlex.quote(qg_plugin.__path__[0])}"
TASK = f"{PLUGIN} --task question_generation"
TINY = "--embed-dim 48 --ffn-embed-dim 96 --encoder-layers 1 --decoder-layers 1 --dropout 0.05"
TEMPLATES = [
    ("{a} founded the city of {b} in {n}.", "When did {a} found {b}?"),
    ("The river near {b} was mapped by {a}.", "Who mapped the river near {b}?"),
    ("In {n}, {a} sold a ship to {b}.", "What did {a} sell to {b} in {n}?"),
]


def toy_pairs(count, seed):
    """Names that no other pair has, so that only copying gets a question right."""
    rng = random.Random(seed)

    def name():
        return "".join(rng.choice("bdgklmrtvz") + rng.choice("aeiou") for _ in range(4)).title()

    pairs = []
    for _ in range(count):
        slots = {"a": name(), "b": name(), "n": rng.randrange(1000, 2000)}
        context, question = (text.format(**slots) for text in rng.choice(TEMPLATES))
        pairs.append({"context": context, "question": question})
    return pairs


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def start(command, cwd, **options):
    arguments = shlex.split(command)
    if arguments[0] == "qg":
        arguments[:1] = [sys.executable, "-m", "qg_plugin"]
    # Tiny models gain nothing from threads, and lose much on a busy machine.
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(arguments, cwd=cwd, env=environment, encoding="utf-8", **options)


def run(command, cwd, stdin="", check=True):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start(command, cwd, **pipes) as process:
        stdout, stderr = process.communicate(stdin)
    assert not (check and process.returncode), stdout[-2000:] + stderr[-4000:]
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def refusal(command, cwd):
    """The one line that a failing command ends with."""
    result = run(command, cwd, check=False)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    last = result.stderr.splitlines()[-1]
    assert last.startswith("qg: error: ")
    return last


def binarise(folder, text="text", destination="bin"):
    splits = [
        split for split in ("train", "valid", "test") if (folder / text / f"{split}.src").exists()
    ]
    prefixes = " ".join(f"--{split}pref {text}/{split}" for split in splits)
    return run(
        f"fairseq-preprocess -s src -t tgt {prefixes} --srcdict {text}/dict.txt "
        f"--joined-dictionary --destdir {destination}",
        folder,
    )


def printed(output, kind):
    """The last field of each of fairseq's lines of one kind, in the order of the data."""
    lines = re.findall(rf"^{kind}-(\d+)\t(?:.*\t)?(.*)$", output, re.MULTILINE)
    return [text for _, text in sorted(lines, key=lambda line: int(line[0]))]


SENTENCES = [
    "The cat sat on the mat near Zanzibar , and Zanzibar slept .",
    "Rain fell .",
    "Who knew that the old dog of Quirinal sat on the mat in the rain ?",
    "A dog ran on the road to the sea .",
]
QUESTIONS = [
    "Where did the cat sit in Zanzibar ?",
    "What fell on Tuesday ?",
    "Who sat ?",
    "What ran ?",
]
LITE = {
    "surface_features": True,
    "convolution_width": 3,
    "pointer_head": True,
    "copy_feedback": True,
}
VARIANTS = {
    "paper": ({"frequent_words": 0}, {}),
    "lite": ({"frequent_words": 8, **LITE}, {"pos": False}),
    "no-copy": ({"frequent_words": 8}, {"copying": False}),
}


def random_network(variant, seed=0):
    """An untrained network, with the sources that it was made for."""
    parts, switches = VARIANTS[variant]
    sources = [
        [t._replace(tag="NN", entity="GPE" * (t.text == "Quirinal")) for t in tokenize(sentence)]
        for sentence in SENTENCES
    ]
    questions = [[tokenize(f"{question} the mat Quirinal")] for question in QUESTIONS]
    config = VocabularyConfig(output_vocab_size=16, **switches)
    vocabulary = build_vocabulary(config, zip(sources, questions, strict=True))
    torch.manual_seed(seed)
    size = TransformerConfig(embed_dim=16, ffn_embed_dim=24, dropout=0, **parts)
    network = CopyTransformer(size, vocabulary, vector_width=6).eval()
    network.words.set_vectors(torch.randn(len(vocabulary.words), 6))
    return network, [encode_source(vocabulary, tokens) for tokens in sources]
