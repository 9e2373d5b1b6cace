"""Two workers on gloo train the model that one does with the same total batch."""

import re

import pytest
import torch
from helpers import PLUGIN, run, tiny

from qg_plugin.nets.storage import read_checkpoint

TORCHRUN = "torchrun --nproc-per-node 2 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
TORCHRUN += " --local-addr 127.0.0.1 --no-python"


@pytest.mark.parametrize("arch", ["transformer_copy_qg", "acnn_lstm"])
def test_two_workers_match_one(toy, tmp_path, arch):
    # The two would draw different dropout. A large epsilon keeps Adam from magnifying rounding.
    flags = f"--arch {arch} {tiny(arch)} --dropout 0 --adam-eps 1e-4 --batch-size 96 --eval-bleu"
    train = f"fairseq-train {toy}/bin {PLUGIN} {flags} --max-epoch 2 --batch-size-valid 7"
    one = run(f"{train} --update-freq 2 --save-dir one", tmp_path).stdout
    two = run(f"{TORCHRUN} {train} --save-dir two", tmp_path).stdout
    assert "training on 2 devices" in two
    weights = [read_checkpoint(tmp_path / f"{n}/checkpoint_last.pt")[1] for n in ("one", "two")]
    torch.testing.assert_close(*weights, rtol=0, atol=1e-4)
    validated = [re.findall(r"valid .* loss (\S+) .* bleu (\S+) \| w", log) for log in (one, two)]
    assert validated[0] == validated[1] != []

    if arch == "acnn_lstm":
        resumed = run(f"{TORCHRUN} {train} --save-dir two --max-epoch 3", tmp_path).stdout
        assert re.search(r"Loaded checkpoint .*epoch 3", resumed)
