"""`qg ask`, `qg export` and the Python API, with the bundled model."""

import json
import os
import pickle
import shutil
from dataclasses import asdict

import pytest
import torch
from helpers import ROOT, run, start, write_jsonl

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.evaluation.report import score
from qg_plugin.formats.files import read_lines
from qg_plugin.pipeline.passages import askable_passages

BUNDLED = ROOT / "qg_plugin/models/copy"
EXAMPLE = ROOT / "examples/lighthouse.txt"
FACT = "Marie Curie was born in Warsaw in 1867."
OTHER_FACT = "The Zorblax Bridge was opened in 1932."


@pytest.fixture(scope="module")
def generator():
    return QuestionGenerator.load("copy")


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_the_readme_shows_what_its_first_command_prints(qg):
    questions = qg("ask", EXAMPLE).out.splitlines()
    shown = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    assert len(questions) == 6
    # In int8, another kind of CPU may settle a near tie the other way.
    assert sum(question in shown for question in questions) >= 5


def test_the_command_and_the_api_give_the_same_records(qg, generator):
    text = EXAMPLE.read_text(encoding="utf-8")
    printed = records(qg("ask", EXAMPLE, "-n", 3, "--format", "jsonl").out)
    assert printed == [asdict(one) | {"source": str(EXAMPLE)} for one in generator.ask(text, n=3)]
    assert [record["id"] for record in printed] == [1, 2, 3]
    assert {(r["answer"], r["answer_start"], r["score"]) for r in printed} == {(None, None, None)}
    places = [text.index(record["context"]) for record in printed]
    assert places == sorted(places)


def test_standard_input_works_without_fairseq_or_a_tagger(tmp_path):
    result = run("python -X importtime -m qg_plugin ask", tmp_path, stdin=OTHER_FACT)
    assert result.stdout == "When was the Zorblax Bridge opened?\n"
    assert {"fairseq", "en_core_web_sm"}.isdisjoint(result.stderr.split())


def test_each_line_gets_exactly_one_record(qg, tmp_path):
    lines = [FACT, "", "One\u2028line\x0cwith\rodd </s> breaks.", " \t", "word " * 50_000, FACT]
    (tmp_path / "a.txt").write_bytes("\r\n".join(lines).encode())
    output, messages = qg("ask", "a.txt", "--lines", "--format", "jsonl")
    assert [record["context"] for record in records(output)] == lines
    questions = [record["question"] for record in records(output)]
    assert list(map(bool, questions)) == [True, False, True, False, True, True]
    assert "a.txt, line 5: cut to 256 tokens" in messages
    assert qg("ask", "a.txt", "--lines").out.splitlines() == questions


def test_jsonl_records_keep_their_ids_and_their_answer_picks_the_sentence(qg, tmp_path, generator):
    both = f"{FACT} {OTHER_FACT}"
    rows = [
        {"id": "x", "context": both, "answer": 1932},
        {"id": 0, "context": FACT},
        {"context": ""},
    ]
    write_jsonl(tmp_path / "a.jsonl", rows)
    qg("ask", "a.jsonl", "-o", "out/q.jsonl")
    written = records((tmp_path / "out/q.jsonl").read_text(encoding="utf-8"))
    assert [(r["id"], r["context"]) for r in written] == [("x", both), (0, FACT), (3, "")]
    expected = generator.ask_each([OTHER_FACT, FACT, ""])
    assert [record["question"] for record in written] == [one.question for one in expected]
    as_documents = records(qg("ask", "a.jsonl", "-n", 2, "--format", "jsonl").out)
    assert [record["id"] for record in as_documents] == ["x", "x", 0]


def test_a_folder_is_its_documents_and_shortfalls_are_reported(qg, tmp_path):
    (tmp_path / "notes").mkdir()
    for name, text in {"a.txt": FACT, "b.md": "# Only A Title", "c.TXT": OTHER_FACT}.items():
        (tmp_path / "notes" / name).write_text(text, encoding="utf-16")
    output, messages = qg("ask", "notes", "-n", 2, "--format", "jsonl")
    assert [(r["id"], r["source"]) for r in records(output)] == [
        (1, "notes/a.txt"),
        (2, "notes/c.TXT"),
    ]
    assert "a.txt: only 1 of 2 questions" in messages
    assert "b.md: nothing to ask" in messages


def test_only_statements_are_asked_about():
    text = (
        "How Plants Make Their Food\n"
        "Plants turn light into sugar in their leaves, and store it in\n"
        "their roots. Why does this matter to farmers? See below.\n\n## Some facts about leaves\n"
        "- leaves hold green chlorophyll\n2. Kew is in London\n\n"
        "12 34 56 78\n"
    )
    assert [passage.sentence for passage in askable_passages(text)] == [
        "Plants turn light into sugar in their leaves, and store it in\ntheir roots.",
        "leaves hold green chlorophyll",
        "Kew is in London",
    ]


def test_bad_input_gets_one_line_and_no_output(qg_error, tmp_path):
    (tmp_path / "a.txt").write_text(FACT)
    (tmp_path / "noise.txt").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "a.pdf").write_text("%PDF-1.4")
    (tmp_path / "a.jsonl").write_text('{"context": "Fine."}\n{"text": "No."}\n')
    assert "gone.txt: No such file" in qg_error("ask", "a.txt", "gone.txt", "-o", "q.txt")
    assert "noise.txt: not a text file" in qg_error("ask", "noise.txt")
    assert "only plain text" in qg_error("ask", "a.pdf")
    assert 'line 2: no "context" field' in qg_error("ask", "a.jsonl", "-o", "q.txt")
    assert "would replace an input" in qg_error("ask", "a.txt", "-o", "./a.txt")
    assert "no such checkpoint" in qg_error("ask", "a.txt", "--model", "cpoy")
    assert "beam must be" in qg_error("ask", "a.txt", "--beam", 10**6)
    assert "no device 'cuda:99'" in qg_error("ask", "a.txt", "--device", "cuda:99")


def test_redirected_input_is_not_replaced_either(tmp_path):
    (tmp_path / "a.txt").write_text(FACT)
    with (
        open(tmp_path / "a.txt") as file,
        start("qg ask -o a.txt", tmp_path, stdin=file) as process,
    ):
        assert process.wait() == 1
    assert (tmp_path / "a.txt").read_text() == FACT


class Mischief:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_a_wrong_checkpoint_gets_one_line_and_never_runs(qg_error, tmp_path):
    torch.save({"model": Mischief()}, tmp_path / "code.pt")
    torch.save({"model": {}}, tmp_path / "other.pt")
    (tmp_path / "pickle.pt").write_bytes(pickle.dumps(Mischief()))
    (tmp_path / "cut.pt").write_bytes((tmp_path / "other.pt").read_bytes()[:100])
    for name in ("code.pt", "other.pt", "pickle.pt", "cut.pt"):
        assert f"{name}: damaged, or not a qg-plugin" in qg_error("export", name, "-o", "model")


def test_a_newer_model_format_asks_for_an_upgrade(tmp_path):
    path = shutil.copytree(BUNDLED, tmp_path / "model") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(QGError, match="format 99; upgrade"):
        QuestionGenerator.load(path.parent)


def test_the_bundled_model_fits_its_budget():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 20_000_000


def test_the_bundled_model_keeps_its_quality_on_dev(real_data, generator):
    cased, sources, references = (
        read_lines(real_data / f"du/{name}-dev.txt") for name in ("cased", "src", "tgt")
    )
    questions = [one.question for one in generator.ask_each(cased)]
    scores = score(sources, references, questions)
    assert sum(not question.endswith("?") for question in questions) <= 5
    assert scores.bleu4 > 16.9
    assert [generator.ask_each([line])[0].question for line in cased[::100]] == questions[::100]
