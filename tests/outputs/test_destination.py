"""An output is what its name says, and nothing of the user's gives way to it."""

import gzip
import json
import os
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest
from helpers import facts, run

from qg_plugin import QGError, Question, ask_corpus, write_questions
from qg_plugin.outputs import FORMATS

ASK = ("ask", "--model", "copy")
LIT = Question(1, "sea.pdf", "When was it lit?", "1759", 14, "It was lit in 1759.", 0.9)
ENDINGS = sorted({one.endings[0] for one in FORMATS.values()})


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("ending", [*ENDINGS, ".jsonl.gz"])
@pytest.mark.parametrize(("text", "lines"), [("", False), ("Only A Title", False), ("", True)])
def test_a_run_with_no_question_leaves_the_earlier_output(
    tmp_path, parrot_runs, ending, text, lines
):
    write_questions([LIT], output := tmp_path / f"q{ending}")
    (tmp_path / "a.txt").write_text(text)
    before = contents(tmp_path)
    with pytest.raises(QGError, match=r"no questions to write, so .* is left as it was"):
        ask_corpus(tmp_path / "a.txt", output, model="copy", lines=lines)
    with pytest.raises(QGError, match="left as it was"):
        write_questions([], output)
    assert contents(tmp_path) == before


def test_with_nothing_to_lose_an_empty_output_is_written(tmp_path):
    for _ in range(2):
        write_questions([], tmp_path / "q.jsonl")
        assert (tmp_path / "q.jsonl").read_bytes() == b""


@pytest.mark.parametrize("path", ["'/dev/stdout'", "'/dev/fd/1'", "'link'", "None"])
def test_a_stream_is_appended_to(tmp_path, path):
    (tmp_path / "log").write_text("earlier\n")
    (tmp_path / "link").symlink_to("/dev/stdout")
    code = f"import qg_plugin as q; q.write_questions([{LIT.as_json()}], {path}, 'csv')"
    run(shlex.join(["bash", "-c", f"python -c {shlex.quote(code)} >> log"]), tmp_path)
    assert (tmp_path / "log").read_text().startswith('earlier\n"id","source"')


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_read_only_output_is_refused(qg_error, tmp_path, ending):
    write_questions([LIT], output := tmp_path / f"q{ending}")
    (output / "corpus.jsonl" if output.is_dir() else output).chmod(0o444)
    (tmp_path / "a.txt").write_text(facts(1)[0])
    assert "it is read-only" in qg_error(*ASK, "a.txt", "-o", output)


def test_an_edited_beir_folder_is_refused(tmp_path):
    write_questions([LIT], folder := tmp_path / "q.beir")
    (folder / "queries.jsonl").write_text('{"_id": "q1", "text": "My own?"}\n')
    with pytest.raises(QGError, match="may have been edited"):
        write_questions([LIT], folder)
    assert "My own?" in (folder / "queries.jsonl").read_text()


def test_an_output_is_what_its_name_says(tmp_path):
    for name in ("q.ndjson", "q.jsonl.gz", "q.json.gz", "q.csv.gz", "q.csv"):
        write_questions([LIT], tmp_path / name)
    assert json.loads(line := (tmp_path / "q.ndjson").read_bytes()) == LIT.as_json()
    assert gzip.decompress((tmp_path / "q.jsonl.gz").read_bytes()) == line
    assert (tmp_path / "q.json.gz").read_bytes() == (tmp_path / "q.jsonl.gz").read_bytes()
    unpacked = gzip.decompress((tmp_path / "q.csv.gz").read_bytes())
    assert unpacked.decode("utf-8-sig") == (tmp_path / "q.csv").read_bytes().decode("utf-8-sig")
    write_questions([LIT], f"{tmp_path}/set/", "beir")
    assert (tmp_path / "set/corpus.jsonl").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o out/", "it is a folder"),
        ("-o q.jsonl.zst --format jsonl", ".zst files cannot be written"),
        ("-o q.apkg.gz", "cannot go to standard output, a pipe or a .gz file"),
    ],
)
def test_a_name_that_cannot_be_honoured_is_refused(qg_error, arguments, cause):
    assert cause in qg_error(*ASK, "a.txt", *arguments.split())


def test_a_folder_run_does_not_read_earlier_outputs(qg, qg_error, tmp_path, parrot_runs):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.txt").write_text(" ".join(facts(3)))
    expected = qg(*ASK, "notes", "--format", "jsonl").out
    for ending in [*ENDINGS, ".jsonl.gz", ".jsonl"]:
        qg(*ASK, "notes", "-o", f"notes/q{ending}")
    qg(*ASK, "notes", "-o", "notes/bare.txt", "--format", "questions")
    output, messages = qg(*ASK, "notes", "--format", "jsonl")
    assert output == expected == (notes / "q.jsonl").read_text()
    assert "notes/bare.txt and 7 more (an output of qg)" in messages
    assert "would replace an input" in qg_error(*ASK, "notes", "-o", "notes/a.txt")


def test_a_lock_that_cannot_be_deleted_while_it_is_held_is_no_error(
    qg, tmp_path, parrot_runs, monkeypatch
):
    def unlink_as_on_windows(path, missing_ok=False):
        if path.name == ".lock":
            raise PermissionError(13, "The file is in use", str(path))
        if path.exists() or not missing_ok:
            os.unlink(path)

    monkeypatch.setattr(Path, "unlink", unlink_as_on_windows)
    (tmp_path / "a.txt").write_text(facts(1)[0])
    qg(*ASK, "a.txt", "-o", "q.jsonl")
    assert len((tmp_path / "q.jsonl").read_text().splitlines()) == 1


def test_a_uid_is_saved_and_survives_edits(tmp_path):
    write_questions([LIT], tmp_path / "q.jsonl")
    saved = json.loads((tmp_path / "q.jsonl").read_text())
    assert Question(**saved | {"question": "When?"}).uid == replace(LIT, id=9).uid == LIT.uid
    assert Question(**saved | {"source": "other.pdf", "uid": ""}).uid != LIT.uid


def test_anki_keeps_other_decks_cards_and_their_owners_edits(tmp_path):
    collection = Collection(str(tmp_path / "collection.anki2"))

    def imported(name, question):
        write_questions([question], path := tmp_path / f"{name}.apkg")
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path)))
        return [collection.get_note(note)["Question"] for note in sorted(collection.find_notes(""))]

    imported("Sea", LIT)
    note = collection.get_note(collection.find_notes("")[0])
    note["Question"] = "My own words?"
    collection.update_note(note)
    collection.db.execute("UPDATE notes SET mod = mod - 60")
    other = Question(1, "stage.pdf", LIT.question, "1759", 0, "1759 saw the stage lit.", 0.9)
    assert imported("Stage", other) == imported("Sea", LIT) == ["My own words?", LIT.question]
    assert imported("Stage", replace(other, question="When?")) == ["My own words?", "When?"]
    collection.close()


def test_an_edited_copy_and_its_original_are_two_notes(tmp_path):
    write_questions([replace(LIT, question="When?"), LIT], path := tmp_path / "Sea.apkg")
    collection = Collection(str(tmp_path / "collection.anki2"))
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path)))
    assert collection.note_count() == 2
    collection.close()
