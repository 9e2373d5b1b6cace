"""Write the files in this folder with the released code, for tests/test_released.py to open.

Run it with `scripts/run python` from a checkout of the released commit, e1693b2. The files stand
for what users already have, so do not make them again to get a test to pass.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import qg_plugin
from qg_plugin import Question, ask_corpus, write_questions

HERE = Path(__file__).resolve().parent
TEMPLATES = [
    ("{name} built a mill in {year}.", "When did {name} build a mill?", "{year}"),
    ("The river near {name} froze in {year}.", "What froze near {name}?", "The river"),
]
# A checkpoint records its flags, so every path is relative.
TRAIN = "fairseq-train bin --user-dir qg_plugin --cpu --disable-validation --save-interval 999"
TRAIN += " --plasma-path plasma"
TINY = "--embed-dim 16 --output-vocab-size 24 --source-vocab-size 24 --dropout 0 --batch-size 20"
TINY += " --lr 0.02 --label-smoothing 0 --max-update 300"
NETWORKS = {
    "transformer": "--arch transformer_copy_qg --ffn-embed-dim 16 --encoder-layers 1 "
    "--decoder-layers 1",
    "acnn": "--arch acnn_lstm --hidden-size 16 --lstm-layers 1",
}
ADAPTER = "--arch pretrained_lora_qg --base-model google/flan-t5-small --lora-rank 1"
LEAST_LEAD = 0.1
"""How far the best question's score must lie above the second's, so that no rounding swaps them."""


def run(command):
    print(command, flush=True)
    return subprocess.check_output(shlex.split(command), text=True)


def make_data():
    rng = random.Random(0)
    for split, count in {"train": 60, "valid": 2, "test": 4}.items():
        with open(f"{split}.jsonl", "w") as file:
            for number in range(count):
                name = "".join(rng.choice("bdklmrt") + rng.choice("aeiou") for _ in range(3))
                slots = {"name": name.title(), "year": rng.randrange(1700, 1900)}
                texts = (text.format(**slots) for text in TEMPLATES[number % 2])
                pair = dict(zip(("context", "question", "answer"), texts, strict=True))
                file.write(json.dumps(pair) + "\n")
    run("qg prepare --train train.jsonl --valid valid.jsonl --test test.jsonl -o text")
    run(
        "fairseq-preprocess -s src -t tgt --trainpref text/train --validpref text/valid "
        "--testpref text/test --srcdict text/dict.txt --joined-dictionary --destdir bin"
    )
    Path("bin/preprocess.log").unlink()


def make_models():
    for name, flags in NETWORKS.items():
        run(f"{TRAIN} {TINY} {flags} --save-dir {name}")
        shutil.copy(f"{name}/checkpoint_last.pt", f"{name}.pt")
        output = run(
            "fairseq-generate bin --user-dir qg_plugin --task question_generation "
            f"--path {name}.pt --cpu --no-int8 --nbest 2 --beam 5"
        )
        scores = list(map(float, re.findall(r"(?m)^H-\d+\t(\S+)", output)))
        lead = min(best - second for best, second in zip(scores[::2], scores[1::2], strict=True))
        print(f"{name}: the best question leads by at least {lead:.2f}")
        assert lead > LEAST_LEAD
    run("qg export transformer.pt -o export")
    # The adapter's checkpoint would be several megabytes, so only its export is kept.
    run(f"{TRAIN} {ADAPTER} --batch-size 6 --max-update 30 --lr 0.01 --save-dir lora")
    run("qg export lora/checkpoint_last.pt -o adapter --half")


def make_questions():
    for model in ("transformer.pt", "acnn.pt", "export", "adapter"):
        run(f"qg ask test.jsonl --model {model} --no-int8 -o asked/{Path(model).stem}.jsonl")
    context = "Bodika built a mill in 1820."
    common = {"source": "mills.txt", "answer": "1820", "answer_start": 23, "context": context}
    when = {**common, "question": "When did Bodika build a mill?", "score": 0.9}
    saved = [
        Question(id=1, **when),
        Question(id=2, **when, choices=("1790", "1820", "1845", "1860")),
        Question(id=3, **common, question="Bodika built a mill in _____.", score=0.8),
        Question("last", None, "Who built a mill?", None, None, context, None),
    ]
    write_questions(saved, "saved.jsonl")


def make_journal():
    """Stop a run as Ctrl+C would, once it has saved a chunk."""
    from qg_plugin.corpus.journal import Journal

    put = Journal.put

    def put_and_stop(*arguments):
        put(*arguments)
        raise KeyboardInterrupt

    with patch.object(Journal, "put", put_and_stop), suppress(KeyboardInterrupt):
        ask_corpus("test.jsonl", "stopped.jsonl", model="export", int8=False)


def main():
    os.environ["OMP_NUM_THREADS"] = "1"
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("qg_plugin").symlink_to(qg_plugin.__path__[0])
        make_data()
        make_models()
        make_questions()
        make_journal()
        for folder in ("text", "bin", "export", "adapter", "asked", "stopped.jsonl.partial"):
            shutil.rmtree(HERE / folder, ignore_errors=True)
            shutil.copytree(folder, HERE / folder)
        for file in ("test.jsonl", "saved.jsonl", "transformer.pt", "acnn.pt"):
            shutil.copy(file, HERE)


if __name__ == "__main__":
    main()
