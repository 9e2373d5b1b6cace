"""Commands that are stopped or misused leave nothing behind, and print no traceback."""

import http.client
import re
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from helpers import ROOT, facts, start, toy_pairs, write_jsonl

from qg_plugin import QGError, QuestionGenerator, ask_corpus, read_passages, write_questions
from qg_plugin.pretrained import cache, converted
from qg_plugin.pretrained.hub import Pretrained


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_prepare_takes_its_workers_with_it(tmp_path, number):
    write_jsonl(tmp_path / "a.jsonl", toy_pairs(20_000, 0))
    with start("qg prepare --train a.jsonl -o text", tmp_path, stderr=subprocess.PIPE) as command:
        while not (workers := psutil.Process(command.pid).children()):
            assert command.poll() is None
            time.sleep(0.05)
        time.sleep(0.5)
        command.send_signal(number)
        # The workers share this pipe, so it ends only when they all have.
        assert "Traceback" not in command.communicate(timeout=60)[1]
    assert command.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert all(not one.is_running() or one.status() != psutil.STATUS_SLEEPING for one in workers)
    if number != signal.SIGKILL:
        assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_ctrl_c_stops_a_busy_server_quietly(tmp_path):
    with start("qg serve --model copy --port 0", tmp_path, stderr=subprocess.PIPE) as server:
        port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("POST", "/api/questions", "\n\n".join(facts(20_000)))
        assert b"question" in connection.getresponse().readline()
        server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60)[1] == ""
        connection.close()


def test_a_conversion_clears_what_a_killed_one_left_and_needs_a_sound_converter(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "models")
    monkeypatch.setattr(converted, "_convert", lambda _base, _parts, folder, _int8: folder.mkdir())
    (tmp_path / "models/.qg-left/new").mkdir(parents=True)
    made = converted.converted(Pretrained("base", "1"), lambda: None, True)
    assert list((tmp_path / "models").iterdir()) == [made.folder]
    # The last release gave this entry that name, whichever converter made it.
    assert made.folder.name != "base-3e1e4753adaec42b"
    monkeypatch.setattr("ctranslate2.__version__", "4.9.0")
    with pytest.raises(QGError, match=r"4\.9\.0 converts models wrongly.*>=4\.9\.1"):
        converted.converted(Pretrained("base", "1"), lambda: None, True)


def test_export_replaces_only_an_export_of_the_same_network(qg, qg_error, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/model.safetensors").write_text("another model")
    shutil.copytree(ROOT / "qg_plugin/models/t5", tmp_path / "adapter")
    for folder in ("other", "adapter"):
        assert "it holds another model" in qg_error(
            "export", ROOT / "qg_plugin/models/copy", "-o", folder
        )
    assert "would replace an input" in qg_error("export", "adapter", "-o", "adapter", "--half")
    assert (tmp_path / "other/model.safetensors").read_text() == "another model"
    qg("export", ROOT / "qg_plugin/models/t5", "-o", "adapter")


def test_preparing_again_leaves_no_stale_split_and_no_one_elses_file_is_replaced(
    qg, qg_error, tmp_path
):
    write_jsonl(tmp_path / "a.jsonl", toy_pairs(3, 0))
    command = ("prepare", "--no-tags", "--train", "a.jsonl", "-o")
    qg(*command, "text", "--valid", "a.jsonl")
    assert "text/valid.src: deleted" in qg(*command, "text").err
    assert {path.stem for path in (tmp_path / "text").iterdir()} == {"train", "dict", "dropped"}
    (tmp_path / "test.src").write_text("My own data.")
    assert "`qg prepare` did not write it" in qg_error(*command, ".")


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.ask_files("gone.pdf"),
        lambda g: g.ask_files(None),
        lambda g: g.ask_files([5]),
        lambda g: g.ask_files(__file__, pages=3),
        lambda g: g.ask_files(__file__, text_field=3),
        lambda g: g.ask(None),
        lambda g: g.ask("Text.", n="3"),
        lambda g: g.ask("Text.", n=2.5),
        lambda g: g.ask("Text.", seed=[]),
        lambda g: g.ask("Text.", kind=["short"]),
        lambda g: g.ask_each("Text."),
        lambda g: g.ask_each(None),
        lambda g: g.ask_each([b"Text."]),
        lambda g: g.ask_each(["Text."], 5),
        lambda _: QuestionGenerator.load(5),
        lambda _: QuestionGenerator.load("copy", beam="2"),
        lambda _: ask_corpus("gone.txt", "q.jsonl", model="copy"),
        lambda _: ask_corpus(__file__, 5, model="copy"),
        lambda _: ask_corpus(__file__, "q.jsonl", model="copy", ray=True),
        lambda _: list(read_passages("gone.txt")),
        lambda _: write_questions(["When?"], "q.jsonl"),
        lambda _: write_questions([{"question": "When?"}], "q.jsonl"),
        lambda _: write_questions(None, "q.jsonl"),
        lambda _: write_questions([], f"{__file__}/q.jsonl"),
    ],
)
def test_a_python_callers_bad_input_raises_qg_error(tmp_path, monkeypatch, parrot_runs, call):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(QGError):
        call(QuestionGenerator(parrot_runs))
    assert list(tmp_path.iterdir()) == []
