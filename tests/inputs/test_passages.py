"""Which sentences are asked about, and what `qg read` and `qg ask` say of the rest."""

import json

import pytest
from helpers import facts, run
from hypothesis import given
from hypothesis import strategies as st
from reading import read, sentences

from qg_plugin.inputs.passages import statements

FACT = "The mill was built in 1802."


def test_read_shows_each_sentence_and_each_reason(qg, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    text = f"# Mills\n\n{FACT} Why was that so? {FACT}\n\n```\nx = 1\n```\n\nSee below."
    (notes / "a.txt").write_text(text)
    (notes / "b.png").write_text("")
    (notes / "more").symlink_to(tmp_path)
    assert qg("read", "notes").out == (
        f"notes/a.txt, Mills\n  {FACT}\n  [left out: question] Why was that so?\n"
        f"  [left out: repeat] {FACT}\n  [left out: code] ``` x = 1 ```\n"
        "  [left out: fragment] See below.\n\n"
        "notes/b.png\n  [left out: not a format that is read]\n\n"
        "notes/more\n  [left out: a linked folder]\n"
    )
    first = json.loads(qg("read", "notes", "--format", "jsonl").out.splitlines()[0])
    assert first == {"source": "notes/a.txt, Mills", "text": FACT, "left_out": None, "terms": []}


def test_ask_says_when_a_file_or_much_of_one_is_passed_over(qg, tmp_path, parrot_runs):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.txt").write_text(f"{FACT}\n\n```\n{'x = 1' * 15}\n```\n")
    (notes / "b.txt").write_text(f"{FACT} Why?")
    (notes / "c.png").write_text("")
    assert qg("ask", "notes", "--model", "copy").err.splitlines() == [
        "qg: passed over notes/c.png (not a format that is read)",
        "qg: notes/a.txt: 75% of its text is passed over, mostly as code; `qg read` shows what",
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Octopuses have three hearts and blue blood!", 1),
        ('"Bring the long ladder to the barn at once!"', 0),
        ("Thank you all for coming to the lecture!", 0),
    ],
)
def test_an_exclamation_may_state_a_fact(text, count):
    assert len(sentences(read("a.txt", text))) == count


def test_utf8_that_lacks_its_last_byte_is_read():
    assert sentences(read("a.txt", f"“{FACT}” It was “".encode()[:-1])) == [f"“{FACT}”"]


@given(st.lists(st.sampled_from([" ", " and then ", " so "]), min_size=20, max_size=60))
def test_all_of_a_transcript_with_no_full_stops_is_asked_about(joints):
    clauses = (fact.lower().replace(",", "").rstrip(".") for fact in facts(len(joints)))
    text = "".join(clause + joint for clause, joint in zip(clauses, joints, strict=True)).strip()
    found = sentences(read("a.txt", text))
    assert " ".join(found) == text
    assert max(map(len, found)) <= 300


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.vtt",
            "WEBVTT\n\nNOTE Made by the college.\n\n00:01.000 --> 00:02.000 align:start\n"
            "<v Ann>[Music] The mill was <i>built</i>\n\n00:02.000 --> 00:03.000\n"
            "<v Ann>[Music] The mill was <i>built</i>\nin 1802. Oats &amp; rye were\n\n"
            "00:03.000 --> 00:04.000\n<v Ann>ground at the mill.\n",
        ),
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}ANN: The mill was\r\nbuilt\r\n\r\n"
            "2\r\n00:00:02,000 --> 00:00:03,000\r\nin 1802.\r\n"
            "- Oats & rye were ground at the mill.\r\n",
        ),
    ],
)
def test_subtitles_give_whole_sentences(name, text):
    assert sentences(read(name, text)) == [FACT, "Oats & rye were ground at the mill."]


def test_a_row_of_plain_text_stays_as_typed_and_is_read_under_its_headers():
    text = "| Planet | Width | Moons |\n|---|---|---|\n| Mars | 6,779 km | 2 |\n"
    *_, row = statements(read("a.txt", text))
    assert (row.lead, row.passage.sentence) == ("Planet | Width | Moons: ", "Mars | 6,779 km | 2")
    assert sentences(read("a.txt", text)) == [row.passage.sentence]


@pytest.mark.parametrize("arguments", ["--help", "read a.md"])
def test_reading_loads_no_model_library(tmp_path, arguments):
    (tmp_path / "a.md").write_text(f"Dr. Moss came. {FACT}")
    loaded = run(f"python -X importtime -m qg_plugin {arguments}", tmp_path).stderr.split()
    assert "qg_plugin.cli.main" in loaded
    assert {"torch", "spacy", "fairseq", "numpy"}.isdisjoint(loaded)
