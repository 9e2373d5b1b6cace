"""The papers' rows, and the scripts that run them."""

import json
import os
import re
import shlex
import subprocess
from argparse import Namespace
from pathlib import Path

import pytest
import torch
from fairseq import options
from fairseq_cli import generate, train
from helpers import (
    PLUGIN,
    ROOT,
    TASK,
    binarise,
    printed,
    run,
    tiny,
    toy_pairs,
    write_bert,
    write_elmo,
    write_jsonl,
)

from qg_plugin import QuestionGenerator, fairseq_ext  # noqa: F401  (it registers the plugin)
from qg_plugin.inputs.pairs import read_pairs

SCRIPTS = ROOT / "scripts/experiments"


def listed(profile):
    commands = ([script, profile, "--list"] for script in sorted(SCRIPTS.glob("*_*.sh")))
    lines = "".join(subprocess.check_output(command, text=True) for command in commands)
    return dict(line.split(" ", 1) for line in lines.splitlines())


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A work folder whose sentences stand in paragraphs, with small stand-ins for all vectors."""
    folder = tmp_path_factory.mktemp("work")
    (folder / "du").mkdir()
    for seed, (split, count) in enumerate({"train": 300, "valid": 6, "test": 12}.items()):
        pairs, others = toy_pairs(count, seed), toy_pairs(count, seed + 9)
        records = [
            {
                **pair,
                "sentence": pair["context"],
                "context": f"{other['context']} {pair['context']} It rained.",
            }
            for pair, other in zip(pairs, others, strict=True)
        ]
        write_jsonl(folder / f"du/{split}.jsonl", records)
    for name, field in {"sources": "context", "references": "question"}.items():
        (folder / f"du/test.{name}.txt").write_text("".join(f"{pair[field]}\n" for pair in pairs))
    splits = " ".join(f"--{split} du/{split}.jsonl" for split in ("train", "valid", "test"))
    run(f"qg prepare {splits} -o text", folder)
    binarise(folder)
    for name in ("en_core_web_lg.txt", "glove.840B.300d.txt"):
        (folder / name).write_text("the 1 2 3\n. . . 0 1 0\ncity 3 1 2\nriver 2 2 0\n")
    write_elmo(folder / "elmo")
    (folder / "sentence-transformers").mkdir()
    write_bert(folder / "sentence-transformers/all-MiniLM-L6-v2")
    return folder


@pytest.fixture
def fairseq(work, monkeypatch, capsys):
    """Runs fairseq's commands in this process, as starting them takes longer than they do."""
    monkeypatch.chdir(work)

    def call(command, flags):
        monkeypatch.setattr(
            "sys.argv", ["fairseq", "bin", *shlex.split(f"{flags} --num-workers 0")]
        )
        command.cli_main()
        return capsys.readouterr().out

    return call


@pytest.mark.parametrize("profile", ["cpu", "paper"])
@pytest.mark.parametrize("row", listed("cpu"))
def test_each_row_trains_and_every_interface_decodes_it_alike(
    fairseq, work, qg, tmp_path, monkeypatch, profile, row
):
    flags = listed(profile)[row]
    monkeypatch.chdir(work)
    size = "--embed-dim 16" + (" --hidden-size 16" if "lstm" in flags else " --ffn-embed-dim 16")
    steps = "--max-update 2 --batch-size 8 --fp16-init-scale 1"
    fairseq(train, f"{PLUGIN} {flags} {size} {steps} --save-dir {tmp_path}")
    checkpoint = tmp_path / "checkpoint_last.pt"
    torch.serialization.add_safe_globals([Namespace])  # fairseq keeps SGD's settings in one.
    state = torch.load(checkpoint, weights_only=True)
    assert state["optimizer_history"][-1]["num_updates"] == 2
    assert not any("contextual" in name for name in state["model"])
    if profile == "paper":
        assert QuestionGenerator.load(checkpoint).ask_each(["The river rose."])[0].question
        return

    output = fairseq(generate, f"{TASK} --path {checkpoint}")
    records = read_pairs(work / "du/test.jsonl")
    assert printed(output, "S") == [record.sentence for record in records]
    assert all(questions := printed(output, "D"))
    qg("export", checkpoint, "-o", tmp_path / "model")
    assert qg("ask", "du/test.jsonl", "--model", tmp_path / "model").out.splitlines() == questions
    qg("analyze", "text", "--split", "test", "--model", checkpoint, "-o", tmp_path / "q.txt")
    assert (tmp_path / "q.txt").read_text().splitlines() == questions


def test_a_stop_while_a_checkpoint_is_copied_leaves_the_last_one_whole(
    fairseq, tmp_path, monkeypatch
):
    def torn_copy(_source, target, overwrite):
        Path(target).write_bytes(b"PK")
        raise KeyboardInterrupt

    flags = f"{PLUGIN} --arch acnn_lstm_small {tiny('lstm')} --save-dir {tmp_path} --max-update"
    fairseq(train, f"{flags} 1")
    monkeypatch.setattr("fairseq.file_io.PathManager.copy", torn_copy)
    with pytest.raises(KeyboardInterrupt):
        fairseq(train, f"{flags} 2 --save-interval-updates 2")
    for name in ("best", "last"):
        assert QuestionGenerator.load(tmp_path / f"checkpoint_{name}.pt").ask_each(["It rained."])


def parsed(flags):
    arguments = shlex.split(f"bin {flags}")
    return options.parse_args_and_arch(options.get_training_parser(), arguments)


def test_acnn_has_the_papers_sizes_and_its_recipe_yields_to_typed_flags():
    args = parsed("--arch acnn_lstm --label-smoothing 0.1 --recipe lu_guo --max-epoch 3")
    sizes = args.hidden_size, args.lstm_layers, args.source_vocab_size, args.output_vocab_size
    assert (*sizes, args.dropout, args.tanh_attention) == (600, 2, 45_000, 28_000, 0.3, True)
    assert (args.optimizer, args.lr, args.batch_size, args.weight_decay) == ("sgd", [1], 64, 0)
    assert (args.label_smoothing, args.max_epoch) == (0.1, 3)


def test_the_recipe_learns_halves_its_rate_from_epoch_8_and_decodes_with_beam_3(work, tmp_path):
    flags = "--arch acnn_lstm --recipe lu_guo --embed-dim 32 --hidden-size 32 --batch-size 16"
    log = run(
        f"fairseq-train bin {PLUGIN} {flags} --max-epoch 9 --save-dir {tmp_path} --log-format json",
        work,
    ).stdout
    epochs = [json.loads(line) for line in re.findall(r"\| train \| (.*)", log)]
    assert [float(epoch["train_lr"]) for epoch in epochs] == [1] * 7 + [0.5, 0.25]
    assert float(epochs[-1]["train_loss"]) < 0.5 * float(epochs[0]["train_loss"])
    command = f"fairseq-generate bin {TASK} --path {tmp_path}/checkpoint_last.pt"
    assert "beam=3" in run(command, work).stdout
    assert "beam=5" in run(f"{command} --beam 5", work).stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--arch acnn_lstm --hidden-size 15", "--hidden-size must be even"),
        ("--arch acnn_lstm --no-source-attention", "need --source-attention"),
        ("--arch acnn_lstm --paragraph-hidden-size 10", "needs --paragraph-tokens"),
        ("--arch acnn_lstm --paragraph-tokens 300", "from 0 to --max-source-tokens"),
        ("--arch transformer_copy_qg --subwords", "needs --no-placeholders"),
        ("--arch transformer_lite_qg --subwords --output-vocab-size 9", "the data's letters"),
        ("--arch transformer_lite_qg --global-pointer", "--no-pointer-head"),
    ],
)
def test_switches_that_cannot_work_are_refused(fairseq, tmp_path, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        fairseq(train, f"{PLUGIN} {flags} --save-dir {tmp_path}")


def test_a_script_resumes_skips_and_writes_its_table(work):
    def script(*rows, **variables):
        flags = {"FLAGS": f"{tiny('transformer')} --max-update 40", "OMP_NUM_THREADS": "1"}
        environment = {**os.environ, "PYTHONPATH": str(ROOT), **flags, **variables}
        command = [SCRIPTS / "scialom_table1.sh", "cpu", work, *rows]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert script("copying", SEEDS="1 2").returncode == 0
    results, folder = work / "results/cpu", work / "rows/cpu/copying/2"
    finished = json.loads((results / "copying.2.json").read_text())
    for path in (results / "copying.2.json", folder / "trained"):
        path.unlink()
    elsewhere = {"RESULTS": str(work / "other"), "FLAGS": "--lr 1"}
    assert "started with other flags" in script("copying", **elsewhere).stderr
    assert "from other flags" in script("copying", SEEDS="3", FLAGS="--lr 1").stderr
    assert "no such row: copyng" in script("copyng").stderr

    again = script("copying", SEEDS="1 2")
    assert "copying, seed 1: finished already" in again.stderr
    assert "Loaded checkpoint" in (folder / "train.log").read_text()
    table = (results / "scialom_table1.md").read_text()
    assert re.search(r"\| \+Copying † \| [\d.]+ ± [\d.]+ \(39.81\) .* \| 2 \|", table)
    assert "| Transformer_base | not run (38.74) |" in table
    assert "† `en_core_web_lg.txt` stands in for GloVe." in table
    assert finished["command"].replace("--seed 2", "--seed 1") in table
    assert (results / "scialom_table1.png").read_bytes().startswith(b"\x89PNG")
