"""Makes the benchmark's texts, and the checkpoints and binarised data that its decoders need."""

import json
import random
import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

import qg_plugin
from qg_plugin.text.keys import keys
from qg_plugin.text.sentences import split_sentences
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import VocabularyConfig

PLUGIN = f"--user-dir {shlex.quote(qg_plugin.__path__[0])}"
VOCABULARIES = {"word-level": 21_800, "our size": 3072}
"""A model without copying needs the first size; the second is that of `copy`."""
TOKENS = 12
"""Every question is forced to this length, EOS included."""
_ONE_UPDATE = "--max-update 1 --disable-validation --cpu"
_SIZE = " ".join(
    f"--{side}-layers 2 --{side}-embed-dim 256 --{side}-ffn-embed-dim 512 "
    f"--{side}-attention-heads 4 --{side}-normalize-before"
    for side in ("encoder", "decoder")
)


def run(command: str, folder: Path) -> str:
    done = subprocess.run(shlex.split(command), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def words(text: str) -> list[str]:
    return keys(tokenize(text)[: VocabularyConfig.max_source_tokens], {})


def distinct(texts: Iterable[str]) -> list[str]:
    """Return the distinct texts, each on one line, in a fixed random order."""
    lines = sorted(
        {line.lower(): line for text in texts if (line := " ".join(text.split()))}.values()
    )
    random.Random(0).shuffle(lines)
    return lines


def column(du: Path, split: str, name: str) -> Iterator[str]:
    """Yield one field of each record in a split."""
    with open(du / f"{split}.jsonl", encoding="utf-8") as records:
        yield from (json.loads(record)[name] for record in records)


def all_sentences(du: Path) -> list[str]:
    contexts = {
        text for split in ("train", "valid", "test") for text in column(du, split, "context")
    }
    return distinct(sentence for text in contexts for sentence in split_sentences(text))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def make_stock_models(folder: Path, sentences: list[str], vocabulary_from: list[str]) -> None:
    """Make fairseq's `transformer` at the size of `copy`, and convert it for CTranslate2.

    They have had one update: with the length forced, their speed does not depend on their weights.
    """
    import torch
    from ctranslate2.converters import FairseqConverter

    for split, texts in (("train", vocabulary_from), ("valid", sentences)):
        write_lines(folder / f"{split}.src", (" ".join(words(text)) for text in texts))
        write_lines(folder / f"{split}.tgt", ["what ?"] * len(texts))
    torch.serialization.add_safe_globals([Namespace])
    for size in VOCABULARIES.values():
        run(
            "fairseq-preprocess -s src -t tgt --trainpref train --validpref valid "
            f"--joined-dictionary --nwordssrc {size} --destdir {size}",
            folder,
        )
        run(
            f"fairseq-train {size} --arch transformer {_SIZE} --share-all-embeddings "
            f"--optimizer adam --lr 1e-6 --batch-size 8 {_ONE_UPDATE} --save-dir {size}",
            folder,
        )
        data = folder / str(size)
        FairseqConverter(str(data / "checkpoint_last.pt"), str(data)).convert(str(data / "ct2"))


def make_copy_checkpoint(folder: Path, sentences: list[str]) -> None:
    """Write `bin`, with the sentences as its valid split, and `copy` as a fairseq checkpoint."""
    import torch

    from qg_plugin.nets.storage import TASK_STATE_KEY, describe_network, load_network, read_model

    pairs = [json.dumps({"context": sentence, "question": "What?"}) for sentence in sentences]
    write_lines(folder / "pairs.jsonl", pairs)
    run("qg prepare --train pairs.jsonl --valid pairs.jsonl -o text --no-tags", folder)
    run(
        "fairseq-preprocess -s src -t tgt --trainpref text/train --validpref text/valid "
        "--srcdict text/dict.txt --joined-dictionary --destdir bin",
        folder,
    )
    flags = f"--arch transformer_lite_qg --source-vocab-size 4096 {_ONE_UPDATE} --save-dir ."
    run(f"fairseq-train bin {PLUGIN} {flags}", folder)
    state, network = (
        torch.load(folder / "checkpoint_last.pt", weights_only=True),
        load_network(read_model("copy")),
    )
    state["model"] = network.state_dict(prefix="network.")
    state["task_state"][TASK_STATE_KEY] = describe_network(network)
    torch.save(state, folder / "copy.pt")
