"""Which questions a document gets, with a scripted model."""

import pytest
from helpers import Parrot, facts, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

from qg_plugin import QuestionGenerator
from qg_plugin.asking.options import AskOptions
from qg_plugin.inputs.documents import from_text
from qg_plugin.records import Record


def ask(sentences, n, batch_size=32, **options):
    """The questions, and how many sentences the model read."""
    parrot = Parrot()
    parrot.batch_size = batch_size
    found = QuestionGenerator(parrot).ask("\n\n".join(sentences), n, **options)
    return found, sum(map(len, parrot.batches))


def dulled(sentences, keep):
    return [one if keep(place) else f"The dull {one}" for place, one in enumerate(sentences)]


def test_n_questions_are_spread_and_the_work_grows_with_n_alone():
    for length in (100, 3000):
        sentences = facts(length)
        found, work = ask(sentences, 20)
        places = [sentences.index(one.context) for one in found]
        assert (len(found), work, places) == (20, 20, sorted(places))
        assert [
            sum(place * 5 // length == fifth for place in places) for fifth in range(5)
        ] == pytest.approx([4] * 5, abs=1)


@settings(max_examples=30)
@given(st.lists(st.booleans(), max_size=30), st.integers(1, 12), st.integers(1, 9))
def test_it_is_n_or_all_there_are_however_they_are_batched(good, n, batch_size):
    sentences = dulled(facts(len(good)), good.__getitem__)
    found, _ = ask(sentences, n)
    assert len({one.question for one in found}) == len(found) == min(n, sum(good))
    assert ask(sentences, n, batch_size)[0] == found


def test_a_barren_part_is_made_up_for_and_a_barren_book_is_given_up(caplog):
    assert len(ask(dulled(facts(400), lambda place: place >= 200), 10)[0]) == 10
    found, work = ask(dulled(facts(2000), lambda place: False), 2)
    assert (found, work) == ([], 50)
    assert "no question passed the checks in the 50 sentences that were tried" in caplog.text


def test_the_seed_decides_among_equals():
    sentences = facts(200)
    assert ask(sentences, 5, seed=1) == ask(sentences, 5, seed=1) != ask(sentences, 5, seed=2)


def test_it_favours_what_the_document_is_about():
    about = [
        f"Volcanoes erupt when magma rises through the {layer}."
        for layer in ("crust", "rock", "vent")
    ]
    aside = [
        "We thank our colleagues for lending us their cameras.",
        "See the table below for some figures.",
    ]
    for seed in range(5):
        assert ask([aside[0], *about, aside[1]], 1, seed=seed)[0][0].context in about


def test_documents_that_share_batches_get_what_they_would_alone():
    documents = [
        from_text(Record("", "\n\n".join(facts(size, size)), id=size)) for size in (50, 1, 0, 7, 90)
    ]
    generator = QuestionGenerator(parrot := Parrot())
    together = list(generator.ask_all(documents, AskOptions(3)))
    assert len(parrot.batches) == 1
    assert together == [
        one for document in documents for one in generator.ask_all([document], AskOptions(3))
    ]


def test_text_in_another_language_says_so(caplog):
    assert ask(["Le phare a été construit en 1698 sur un rocher."], 3) == ([], 0)
    assert "nothing to ask, as it is not in English" in caplog.text


@pytest.mark.parametrize(
    ("answer", "options", "expected"),
    [
        ("Ida Wolf", {"n": 1}, ["Ida Wolf"]),
        ("Ida Wolf", {"n": 3}, ["Ida Wolf", "1802", "1815"]),
        ("Ida Wolf", {"kind": "cloze"}, ["Ida Wolf"]),
        ("Ida Wolf", {"kind": "cloze", "n": 3}, ["Ida Wolf", "1815"]),
        ("built the old mill in", {"kind": "cloze", "n": 1}, []),
    ],
)
def test_a_records_answer_gets_the_first_question(tmp_path, answer, options, expected):
    context = "Ida Wolf built the old mill in 1802. The stone weir was raised in 1815."
    path = write_jsonl(tmp_path / "a.jsonl", [{"context": context, "answer": answer}])
    found = QuestionGenerator(Parrot()).ask_files(path, **options)
    assert [one.answer for one in found] == expected
    assert all(one.context == context for one in found)


@given(st.integers(0, 99), st.sampled_from(["short", "cloze"]))
def test_evidence_is_the_slice_of_the_passage_that_has_the_answer(seed, kind):
    text = " ".join(facts(5, seed))
    for one in QuestionGenerator(Parrot()).ask(text, 3, kind=kind):
        [evidence] = one.evidence
        assert (one.kind, evidence.text in facts(5, seed)) == (kind, True)
        assert one.answer in evidence.text
