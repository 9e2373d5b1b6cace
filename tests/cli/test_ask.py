"""`qg ask`, `qg export` and the Python API, with the bundled model."""

import json
import os
import pickle
import shutil

import pytest
import torch
from helpers import ROOT, run, start, write_jsonl

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.evaluation.report import score
from qg_plugin.files.text import read_lines

BUNDLED = ROOT / "qg_plugin/models/copy"
EXAMPLE = ROOT / "examples/lighthouse.txt"
ASK = ("ask", "--model", "copy")
FACT = "Marie Curie was born in Warsaw in 1867."
OTHER_FACT = "The Zorblax Bridge was opened in 1932."


@pytest.fixture(scope="module")
def generator():
    return QuestionGenerator.load("copy")


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_the_command_and_the_api_give_the_same_records(qg, generator):
    text = EXAMPLE.read_text(encoding="utf-8")
    printed = records(qg(*ASK, EXAMPLE, "-n", 3, "--format", "jsonl").out)
    assert printed == [one.as_json() for one in generator.ask_files(EXAMPLE, n=3)]
    assert [r["question"] for r in printed] == [one.question for one in generator.ask(text, n=3)]
    assert [record["id"] for record in printed] == [1, 2, 3]
    assert {(r["answer"], r["answer_start"], r["score"]) for r in printed} == {(None, None, None)}
    places = [text.index(record["context"]) for record in printed]
    assert places == sorted(places)


def test_standard_input_works_without_fairseq_or_a_tagger(tmp_path):
    result = run("python -X importtime -m qg_plugin ask --model copy", tmp_path, stdin=OTHER_FACT)
    assert result.stdout == "When was the Zorblax Bridge opened?\n"
    assert {"fairseq", "en_core_web_sm"}.isdisjoint(result.stderr.split())


def test_each_line_gets_exactly_one_record(qg, tmp_path):
    lines = [FACT, "", "One\u2028line\x0cwith\rodd </s> breaks.", " \t", "word " * 50_000, FACT]
    (tmp_path / "a.txt").write_bytes("\r\n".join(lines).encode())
    output, messages = qg(*ASK, "a.txt", "--lines", "--format", "jsonl")
    assert [record["context"] for record in records(output)] == lines
    questions = [record["question"] for record in records(output)]
    assert list(map(bool, questions)) == [True, False, True, False, True, True]
    assert "a.txt, line 5: cut to 256 tokens" in messages
    assert qg(*ASK, "a.txt", "--lines").out.splitlines() == questions


def test_jsonl_records_keep_their_ids_and_their_answer_picks_the_sentence(qg, tmp_path, generator):
    both = f"{FACT} {OTHER_FACT}"
    rows = [
        {"id": "x", "context": both, "answer": 1932},
        {"id": 0, "context": FACT},
        {"context": ""},
    ]
    write_jsonl(tmp_path / "a.jsonl", rows)
    qg(*ASK, "a.jsonl", "-o", "out/q.jsonl")
    written = records((tmp_path / "out/q.jsonl").read_text(encoding="utf-8"))
    assert [(r["id"], r["context"]) for r in written] == [("x", both), (0, FACT), (3, "")]
    expected = generator.ask_each([OTHER_FACT, FACT, ""], ["1932", "", ""])
    assert [record["question"] for record in written] == [one.question for one in expected]
    as_documents = records(qg(*ASK, "a.jsonl", "-n", 2, "--format", "jsonl").out)
    assert [record["id"] for record in as_documents] == ["x", "x", 0]


def test_the_bundled_model_asks_for_a_given_answer(generator):
    found = generator.ask_each([FACT] * 2, ["Warsaw", "1867"])
    assert [(one.answer, one.answer in one.question) for one in found] == [
        ("Warsaw", False),
        ("1867", False),
    ]


def test_a_folder_is_its_documents_and_shortfalls_are_reported(qg, tmp_path):
    (tmp_path / "notes").mkdir()
    for name, text in {"a.txt": FACT, "b.md": "# Only A Title", "c.TXT": OTHER_FACT}.items():
        (tmp_path / "notes" / name).write_text(text, encoding="utf-16")
    output, messages = qg(*ASK, "notes", "-n", 2, "--format", "jsonl")
    assert [(r["id"], r["source"]) for r in records(output)] == [
        (1, "notes/a.txt"),
        (2, "notes/c.TXT"),
    ]
    assert "a.txt: only 1 of 2 questions" in messages
    assert "b.md: nothing to ask" in messages


def test_a_bad_file_in_a_folder_is_reported_and_the_rest_are_done(qg, tmp_path, capsys):
    (tmp_path / "notes").mkdir()
    files = {"a.docx": "junk", "b.txt": FACT, "c.doc": "", "d.png": "", "~$e.docx": ""}
    for name, text in files.items():
        (tmp_path / "notes" / name).write_text(text)
    with pytest.raises(SystemExit, match="2 of 3 files could not be read"):
        qg(*ASK, "notes", "-o", "q.jsonl")
    assert [r["source"] for r in records((tmp_path / "q.jsonl").read_text())] == ["notes/b.txt"]
    messages = capsys.readouterr().err
    assert "a.docx: damaged, or not a .docx" in messages
    assert "c.doc: .doc files cannot be read; save it as .docx" in messages
    (tmp_path / "notes/b.txt").unlink()
    with pytest.raises(SystemExit, match="no file could be read"):
        qg(*ASK, "notes", "-o", "q.jsonl")
    assert len(records((tmp_path / "q.jsonl").read_text())) == 1


def test_with_n_each_record_is_a_document_that_stays_whole(qg, tmp_path):
    chunk = f"Two lives\n\n{FACT}\n\n{OTHER_FACT} "
    (tmp_path / "a.csv").write_text(f'ID;Context\nx;"{chunk}"\n')
    squad = {"data": [{"title": "T", "paragraphs": [{"context": chunk}]}]}
    (tmp_path / "b.json").write_text(json.dumps(squad))
    found = records(qg(*ASK, "a.csv", "b.json", "-n", 2, "--format", "jsonl").out)
    expected = [("x", "a.csv"), ("x", "a.csv"), (3, "b.json, T"), (4, "b.json, T")]
    assert [(r["id"], r["source"]) for r in found] == expected
    assert {r["context"] for r in found} == {chunk}
    assert len(qg(*ASK, "a.csv").out.splitlines()) == 1


def test_what_cannot_be_done_is_refused_first(qg_error, tmp_path):
    (tmp_path / "a.txt").write_text(FACT)
    (tmp_path / "set").mkdir()
    write_jsonl(tmp_path / "set/corpus.jsonl", [{"context": FACT}])
    for arguments, cause in {
        "--kind choice": "need answers, which this model does not find",
        "--pages 1-2": "only .pdf, .pptx, .ppsx, .odp files have pages",
        "--pages 9-2": "pages are given as",
        "--format anki": "name a path with -o",
        "-o q.pdf": ".pdf files cannot be written",
        "-o set": "it is a folder",
        "-o set --format beir": "files that qg did not write",
    }.items():
        assert cause in qg_error(*ASK, "a.txt", *arguments.split())


def test_bad_input_gets_one_line_and_no_output(qg_error, tmp_path):
    (tmp_path / "a.txt").write_text(FACT)
    (tmp_path / "noise.txt").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "a.pdf").write_text("%PDF-1.4")
    (tmp_path / "a.jsonl").write_text('\n{"passage": "No."}\n{"passage": "Nor."}\n')
    assert "gone.txt: No such file" in qg_error(*ASK, "a.txt", "gone.txt", "-o", "q.txt")
    assert "noise.txt: not a text file" in qg_error(*ASK, "noise.txt")
    assert "a.pdf: damaged, or not a .pdf file" in qg_error(*ASK, "a.pdf")
    assert 'line 2: no "context" field' in qg_error(*ASK, "a.jsonl", "-o", "q.txt")
    assert "would replace an input" in qg_error(*ASK, "a.txt", "-o", "./a.txt")
    assert "no such checkpoint" in qg_error("ask", "a.txt", "--model", "cpoy")
    assert "beam must be" in qg_error(*ASK, "a.txt", "--beam", 10**6)
    assert "no device 'cuda:99'" in qg_error(*ASK, "a.txt", "--device", "cuda:99")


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


@pytest.mark.parametrize(("version", "cause"), [(99, "99; upgrade"), (2, "2, from before")])
def test_a_model_in_another_format_is_refused(tmp_path, version, cause):
    path = shutil.copytree(BUNDLED, tmp_path / "model") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": version}))
    with pytest.raises(QGError, match=f"format {cause}"):
        QuestionGenerator.load(path.parent)


def test_the_bundled_model_fits_its_budget():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 20_000_000


def test_the_bundled_model_keeps_its_quality_on_dev(real_data, generator):
    cased, sources, references = (
        read_lines(real_data / f"du/{name}-dev.txt") for name in ("cased", "src", "tgt")
    )
    questions = [one.question for one in generator.ask_each(cased)]
    scores = score(sources, references, questions)
    assert sum(not question.endswith("?") for question in questions) <= len(questions) / 1000
    assert scores.bleu4 > 16.9
    assert [generator.ask_each([line])[0].question for line in cased[::100]] == questions[::100]
