"""Runs that are killed, run out of disk, or meet another run."""

import os
import random
import resource
import shutil
import signal
import time
from contextlib import suppress

import pytest
import safetensors.torch
from helpers import ROOT, facts, write_jsonl

from qg_plugin import QGError, ask_corpus

ROWS = [{"context": " ".join(facts(3, n))} for n in range(300)]


class Stop(BaseException):
    pass


@pytest.fixture
def ask(tmp_path, monkeypatch, parrot_runs):
    """Gives the output, unless it is told to stop after so many batches."""
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "a.jsonl", ROWS)

    def call(output="q.jsonl", stop_after=None, each_batch=lambda: None, **options):
        def before_batch():
            each_batch()
            if len(parrot_runs.batches) == stop_after:
                raise Stop

        parrot_runs.batches, parrot_runs.before_batch = [], before_batch
        with suppress(Stop):
            ask_corpus(output=output, **{"paths": "a.jsonl", "model": "copy", "n": 2} | options)
            path = tmp_path / output
            return [one.read_bytes() for one in [path, *sorted(path.rglob("*"))] if one.is_file()]

    return call


def in_child(work):
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("output", ["q.jsonl", "q.csv", "q.json", "q.beir", "q.txt"])
def test_a_stopped_run_goes_on_and_writes_what_an_unbroken_one_does(
    ask, parrot_runs, tmp_path, output
):
    (tmp_path / "whole").mkdir()
    expected, batches = ask(f"whole/{output}"), parrot_runs.batches
    ask(output, stop_after=9)
    assert names(tmp_path) == ["a.jsonl", f"{output}.partial", "whole"]
    assert ask(output) == expected
    assert 0 < len(parrot_runs.batches) <= len(batches) - 8
    assert parrot_runs.batches == batches[-len(parrot_runs.batches) :]
    assert names(tmp_path) == ["a.jsonl", output, "whole"]


def test_twenty_kills_lose_double_and_change_nothing(ask, tmp_path):
    expected, moments, kills = ask("whole.jsonl"), random.Random(0), 0
    while kills < 20:
        wait, ready = os.pipe()
        child = in_child(lambda ready=ready: ask(each_batch=lambda: os.write(ready, b".")))
        os.close(ready)
        os.read(wait, 1)
        time.sleep(moments.uniform(0, 0.05))
        os.kill(child, signal.SIGKILL)
        kills += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        os.close(wait)
        if (output := tmp_path / "q.jsonl").exists():
            assert [output.read_bytes()] == expected
            output.unlink()
    assert ask() == expected
    assert names(tmp_path) == ["a.jsonl", "q.jsonl", "whole.jsonl"]


@pytest.mark.parametrize("room", [0, 5000, 15_000, 60_000])
def test_a_full_disk_gets_a_message_and_the_run_goes_on_later(ask, tmp_path, room):
    def without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises((QGError, OSError), match=r"is the disk full|File too large"):
            ask()

    expected = ask("whole.jsonl")
    assert os.waitpid(in_child(without_room), 0)[1] == 0
    assert not (tmp_path / "q.jsonl").exists()
    assert ask() == expected


def test_a_changed_input_gets_none_of_the_old_questions(ask, parrot_runs, tmp_path):
    ask(stop_after=12)
    write_jsonl(tmp_path / "a.jsonl", [*ROWS[:70], {"context": "It is a new river."}, *ROWS[71:]])
    resumed, batches = ask(), len(parrot_runs.batches)
    assert resumed == ask("whole.jsonl")
    assert batches < len(parrot_runs.batches)


@pytest.mark.parametrize("change", [{"n": 1}, {"seed": 1}, {"beam": 2}, {"int8": False}, {}])
def test_other_settings_or_weights_neither_use_a_run_nor_lose_it(
    ask, parrot_runs, tmp_path, caplog, change
):
    if not change:
        path = shutil.copytree(ROOT / "qg_plugin/models/copy", tmp_path / "m") / "model.safetensors"
        weights = safetensors.torch.load(path.read_bytes())
        weights[max(weights)] += 1
        safetensors.torch.save_file(weights, path)
        change = {"model": "m"}
    expected, batches = ask("whole.jsonl", **change), parrot_runs.batches
    ask(stop_after=9)
    assert (ask(**change), parrot_runs.batches) == (expected, batches)
    assert "has an unfinished run with another input, model or settings" in caplog.text
    ask()
    assert parrot_runs.batches[0][0] not in ROWS[0]["context"]


def test_two_runs_cannot_write_one_output(ask, tmp_path):
    (tmp_path / "link.jsonl").symlink_to("q.jsonl")
    refused = []

    def intrude():
        if not refused:
            with pytest.raises(QGError, match="another run is writing it"):
                ask_corpus("a.jsonl", "link.jsonl", model="copy")
            refused.append(True)

    assert ask(each_batch=intrude) == ask("whole.jsonl")
    assert refused


def test_an_earlier_output_stays_until_the_new_one_is_complete(ask, tmp_path):
    (tmp_path / "q.jsonl").write_text("earlier")
    (tmp_path / "q.jsonl").chmod(0o600)
    ask(stop_after=5)
    assert (tmp_path / "q.jsonl").read_text() == "earlier"
    assert (tmp_path / "q.jsonl.partial").stat().st_mode & 0o077 == 0
    assert ask() != [b"earlier"]
    assert (tmp_path / "q.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_damaged_journal_is_named(ask, tmp_path):
    ask(stop_after=5)
    [journal] = (tmp_path / "q.jsonl.partial").iterdir()
    journal.write_bytes(b"x" * 5000)
    with pytest.raises(QGError, match=f"{journal.name}: damaged"):
        ask()


def test_a_folder_that_cannot_be_read_for_now_keeps_its_run(ask, parrot_runs, tmp_path):
    ask(paths=".", output=".q.jsonl", stop_after=9)
    (tmp_path / "a.jsonl").write_text("junk")
    with pytest.raises(QGError, match="no file could be read"):
        ask(paths=".", output=".q.jsonl")
    write_jsonl(tmp_path / "a.jsonl", ROWS)
    ask(paths=".", output=".q.jsonl")
    assert parrot_runs.batches[0][0] not in ROWS[0]["context"]


def test_a_file_that_is_put_in_a_beir_output_during_the_run_stays(ask, tmp_path):
    ask("q.beir")
    with pytest.raises(QGError, match="files that qg did not write"):
        ask("q.beir", each_batch=(tmp_path / "q.beir/qrels/dev.tsv").touch)
    assert (tmp_path / "q.beir/qrels/dev.tsv").exists()
