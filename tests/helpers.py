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
from qg_plugin.backends.base import Backend, Model
from qg_plugin.nets.acnn import ACNN
from qg_plugin.nets.config import LSTMConfig, TransformerConfig
from qg_plugin.nets.transformer import CopyTransformer
from qg_plugin.records import Item, Passage
from qg_plugin.text.encoding import encode_source
from qg_plugin.text.reading import in_window
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import VocabularyConfig, build_vocabulary

ROOT = Path(__file__).parents[1]
PLUGIN = f"--user-dir {shlex.quote(qg_plugin.__path__[0])}"
TASK = f"{PLUGIN} --task question_generation"
TINY = "--embed-dim 48 --ffn-embed-dim 96 --encoder-layers 1 --decoder-layers 1 --dropout 0.05"
TINY_LSTM = "--embed-dim 32 --hidden-size 48 --dropout 0.05 --lr 0.01"
TEMPLATES = [
    ("{a} founded the city of {b} in {n}.", "When did {a} found {b}?"),
    ("The river near {b} was mapped by {a}.", "Who mapped the river near {b}?"),
    ("In {n}, {a} sold a ship to {b}.", "What did {a} sell to {b} in {n}?"),
]


class Parrot(Backend):
    """A model that asks for the last word of each sentence, but for those that say "dull"."""

    takes_answers = finds_answers = True
    why_few = "no more passed"

    def __init__(self, before_batch=lambda: None):
        super().__init__(Model("parrot"))
        self.batches, self.before_batch = [], before_batch

    def propose(self, requests):
        self.before_batch()
        self.batches.append([request.passage.sentence for request in requests])
        return [self._items(*request.passage) for request in requests]

    def write_one_each(self, requests):
        return [Item(request.passage, "What?", request.answer, score=0.9) for request in requests]

    def _items(self, text, start, end):
        answer = re.compile(r"(\w+)\W*$").search(text, start, end)
        question = f"{text[start : answer.start()]}what?"
        item = Item(Passage(text, start, end), question, answer.span(1), 0.9, (0, len(text)), 0.9)
        return [] if "dull" in question else [item]


def facts(count, seed=0):
    return [pair["context"] for pair in toy_pairs(count, seed)]


def tiny(arch):
    return TINY_LSTM if "lstm" in arch else TINY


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
POINTING = {"surface_features": True, "pointer_head": True, "copy_feedback": True}
PLAIN = {"pos": False, "placeholders": False}
DU = {"tanh_attention": False, "input_feeding": True, "replace_unknown": True}
TRANSFORMERS = {
    "paper": ({"frequent_words": 0}, {}),
    "lite": ({"frequent_words": 8, "convolution_width": 3, **POINTING}, {"pos": False}),
    "no-copy": ({"frequent_words": 8}, {"copying": False}),
    "global": ({"global_pointer": True}, {"paragraph_tokens": 9}),
}
LSTMS = {
    "acnn": ({"frequent_words": 0}, PLAIN),
    "acnn-best": ({"frequent_words": 8, "tied_output": True, **POINTING}, {"paragraph_tokens": 9}),
    "acnn-fed": ({"input_feeding": True}, PLAIN),
    "seq2seq": ({"source_attention": False}, {"copying": False, **PLAIN}),
    "du-sent": (DU, {"copying": False, **PLAIN}),
    "du-para": ({"paragraph_hidden_size": 4, **DU}, {"copying": False, "paragraph_tokens": 9}),
}
VARIANTS = TRANSFORMERS | LSTMS


def random_network(variant, seed=0):
    """An untrained network, with the sources that it was made for."""
    parts, switches = VARIANTS[variant]
    config = VocabularyConfig(output_vocab_size=16, **switches)
    sources = [
        [t._replace(tag="NN", entity="GPE" * (t.text == "Quirinal")) for t in tokenize(sentence)]
        for sentence in SENTENCES
    ]
    if size := config.paragraph_tokens:
        sources = [in_window(tokens, (n, 2 * n + 2), size) for n, tokens in enumerate(sources)]
    questions = [[tokenize(f"{question} the mat Quirinal")] for question in QUESTIONS]
    vocabulary = build_vocabulary(config, zip(sources, questions, strict=True))
    torch.manual_seed(seed)
    if variant in LSTMS:
        network = ACNN(LSTMConfig(embed_dim=10, hidden_size=12, dropout=0, **parts), vocabulary, 6)
        for weight in network.parameters():  # Large enough for every part to matter.
            torch.nn.init.normal_(weight, std=0.4)
    else:
        size = TransformerConfig(embed_dim=16, ffn_embed_dim=24, dropout=0, **parts)
        network = CopyTransformer(size, vocabulary, vector_width=6)
    network.words.set_vectors(torch.randn(len(vocabulary.words), 6))
    return network.eval(), [encode_source(vocabulary, tokens) for tokens in sources]


def write_elmo(folder, width=8):
    """A random ELMo in the official format."""
    import h5py

    from qg_plugin.nets.contextual.elmo import _shapes

    lstm = {"n_layers": 2, "projection_dim": width // 2, "dim": 6, "cell_clip": 3, "proj_clip": 3}
    cnn = {"embedding": {"dim": 3}, "filters": [[1, 3], [2, 4]], "n_highway": 1}
    cnn |= {"max_characters_per_token": 50, "activation": "relu"}
    folder.mkdir(exist_ok=True)
    (folder / "options.json").write_text(json.dumps({"lstm": lstm, "char_cnn": cnn}))
    torch.manual_seed(0)
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for name, shape in _shapes(lstm, cnn).items():
            file[name] = torch.randn(shape) / 2
    return folder


def write_bert(folder, width=8):
    """A random BERT that spells words out, and takes 32 pieces at most."""
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
    config = BertConfig(
        vocab_size=len(pieces), hidden_size=width, max_position_embeddings=32, **sizes
    )
    torch.manual_seed(0)
    BertModel(config, add_pooling_layer=False).save_pretrained(folder)
    return folder
