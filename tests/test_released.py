"""Files that the first release wrote must still open and give the same questions.

`released/make.py` wrote them with that release's code.
"""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import torch
from fairseq_cli import generate, train
from helpers import PLUGIN, TASK, printed

from qg_plugin import QGError, Question, fairseq_ext, write_questions  # noqa: F401  (registers)
from qg_plugin.checks.reader import READER
from qg_plugin.nets.storage import load_network, read_model
from qg_plugin.pretrained import cache
from qg_plugin.pretrained.adapter import AdapterSpec
from qg_plugin.text.tokens import join
from qg_plugin.training.prepared import read_paragraphs, read_questions

RELEASED = Path(__file__).parent / "released"
TINY = "--embed-dim 16 --output-vocab-size 24 --source-vocab-size 24 --dropout 0"
NETWORKS = {
    "transformer": "--arch transformer_copy_qg --ffn-embed-dim 16 --encoder-layers 1 "
    "--decoder-layers 1",
    "acnn": "--arch acnn_lstm --hidden-size 16 --lstm-layers 1",
}
UPDATES = 300


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fairseq(monkeypatch, capsys):
    """Run one of fairseq's commands on the old data, in this process, and return its output."""

    def call(command, flags):
        monkeypatch.setattr("sys.argv", ["fairseq", "bin", *shlex.split(f"{flags} --cpu")])
        command.cli_main()
        return capsys.readouterr().out

    return call


def records(path):
    return list(map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()))


def column(path, field):
    return [record[field] for record in records(path)]


def assert_keeps_old_fields(path, old_path):
    for new, old in zip(records(path), records(old_path), strict=True):
        assert {name: new[name] for name in old} == pytest.approx(old, abs=1e-3)


@pytest.mark.parametrize("model", ["transformer.pt", "acnn.pt", "export"])
def test_an_old_model_loads_every_weight_and_asks_the_same(qg, model):
    stored = read_model(model)
    torch.testing.assert_close(load_network(stored).state_dict(), stored.weights, rtol=0, atol=0)
    qg("ask", "test.jsonl", "--model", model, "--no-int8", "-o", "new.jsonl")
    assert_keeps_old_fields("new.jsonl", f"asked/{Path(model).stem}.jsonl")


def test_an_old_adapter_asks_the_same(qg, tmp_path, monkeypatch):
    base = AdapterSpec.described(read_model("adapter").description).pretrained
    try:
        base.folder(), READER.folder()
    except QGError as error:
        pytest.skip(str(error))
    # An empty cache makes today's code merge and convert the adapter.
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    qg("ask", "test.jsonl", "--model", "adapter", "--no-int8", "-o", "new.jsonl")
    shutil.rmtree(tmp_path / "cache")  # It is large, and pytest keeps the folders of past runs.
    assert_keeps_old_fields("new.jsonl", "asked/adapter.jsonl")


@pytest.mark.parametrize("name", NETWORKS)
def test_fairseq_generate_asks_the_same_from_old_data_and_checkpoints(fairseq, name):
    output = fairseq(generate, f"{TASK} --path {name}.pt --no-int8")
    assert printed(output, "S") == column("test.jsonl", "context")
    assert printed(output, "T") == column("test.jsonl", "question")
    assert printed(output, "D") == column(f"asked/{name}.jsonl", "question")


@pytest.mark.parametrize("name", NETWORKS)
def test_training_resumes_from_an_old_checkpoint(fairseq, qg, name):
    Path("run").mkdir()
    last = shutil.copy(f"{name}.pt", "run/checkpoint_last.pt")
    steps = f"--batch-size 20 --max-update {UPDATES + 1} --disable-validation --save-dir run"
    fairseq(train, f"{PLUGIN} {NETWORKS[name]} {TINY} {steps}")
    old, new = (torch.load(path, weights_only=True) for path in (f"{name}.pt", last))
    assert new["optimizer_history"][-1]["num_updates"] == UPDATES + 1
    assert {int(one["step"]) for one in new["last_optimizer_state"]["state"].values()} == {
        UPDATES + 1
    }
    assert new["task_state"] == old["task_state"]
    # One update at the end of the schedule changes no question, as a fresh start would.
    asked = qg("ask", "test.jsonl", "--model", last, "--no-int8").out
    assert asked.splitlines() == column(f"asked/{name}.jsonl", "question")


def test_an_old_prepared_folder_is_read(qg):
    paragraphs = list(read_paragraphs(Path("text"), "test"))
    assert [one.passage().sentence for one in paragraphs] == column("test.jsonl", "context")
    answers = [join(one.tokens)[slice(*one.answer)] for one in paragraphs]
    assert answers == column("test.jsonl", "answer")
    assert list(map(join, read_questions(Path("text"), "test"))) == column("test.jsonl", "question")
    qg("analyze", "text", "--split", "test", "--model", "export", "--no-int8", "-o", "q.txt")
    assert Path("q.txt").read_text().splitlines() == column("asked/export.jsonl", "question")


def test_old_saved_questions_open_with_their_kind_and_are_written_again():
    saved = records("saved.jsonl")
    questions = [Question(**record) for record in saved]
    assert [one.kind for one in questions] == ["short", "choice", "cloze", "short"]
    for given, path in ((questions, "objects.jsonl"), (saved, "records.jsonl")):
        write_questions(given, path)
        written = records(path)
        assert all(old.items() <= new.items() for old, new in zip(saved, written, strict=True))
        assert [Question(**record) for record in written] == questions


def test_a_run_beside_an_old_journal_starts_afresh_and_leaves_it_alone(qg):
    def contents(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    partial = Path("stopped.jsonl.partial")
    messages = qg("ask", "test.jsonl", "--model", "export", "--no-int8", "-o", "stopped.jsonl").err
    assert "This run does not use it" in messages
    assert "going on" not in messages
    assert_keeps_old_fields("stopped.jsonl", "asked/export.jsonl")
    assert contents(partial) == contents(RELEASED / partial) != {}
