import os
from pathlib import Path

import pytest
import torch
from helpers import PLUGIN, Parrot, binarise, run, tiny, toy_pairs, write_jsonl
from hypothesis import settings

from qg_plugin.backends.copying import CopyingBackend
from qg_plugin.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("QG_DATA"):
        pytest.skip("set QG_DATA to a folder with squad/ and du/")
    return Path(os.environ["QG_DATA"])


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A folder with the toy task prepared and binarised by the real commands."""
    folder = tmp_path_factory.mktemp("toy")
    for seed, (split, count) in enumerate({"train": 1200, "valid": 30, "test": 40}.items()):
        write_jsonl(folder / f"{split}.jsonl", toy_pairs(count, seed))
    run("qg prepare --train train.jsonl --valid valid.jsonl --test test.jsonl -o text", folder)
    binarise(folder)
    return folder


@pytest.fixture(scope="session")
def trained(toy):
    """Gives an architecture's checkpoint for the toy task, training it on first use."""

    def checkpoint(arch):
        path = toy / arch / "checkpoint_best.pt"
        if not path.exists():
            flags = f"--arch {arch} {tiny(arch)} --save-dir {arch} --eval-bleu"
            command = f"fairseq-train bin {PLUGIN} {flags}"
            (toy / f"{arch}.log").write_text(run(command, toy).stdout)
        return path

    return checkpoint


@pytest.fixture
def qg(capsys, monkeypatch, tmp_path):
    """Runs `qg` in this process, in a scratch folder. Gives its output and its messages."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        main(list(map(str, arguments)))
        return capsys.readouterr()

    return call


@pytest.fixture
def qg_error(qg, tmp_path):
    """The same for a call that must fail with one line, and write nothing."""

    def call(*arguments):
        before = set(tmp_path.rglob("*"))
        with pytest.raises(SystemExit) as stop:
            qg(*arguments)
        assert set(tmp_path.rglob("*")) == before
        assert "\n" not in stop.value.code
        return stop.value.code

    return call


@pytest.fixture
def parrot_runs(monkeypatch):
    """The scripted model that `ask_corpus` now gets in place of `copy`, with small chunks."""
    parrot = Parrot()
    for name in "batch_size breadth takes_answers load propose write_one_each".split():
        monkeypatch.setattr(CopyingBackend, name, getattr(parrot, name))
    return parrot
