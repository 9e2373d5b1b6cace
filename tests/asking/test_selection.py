"""Which questions a document gets, and the kinds of item, with a scripted model."""

import re
from random import Random

import pytest
from helpers import Parrot, facts
from hypothesis import given, settings
from hypothesis import strategies as st

from qg_plugin import QuestionGenerator
from qg_plugin.asking.job import Wish
from qg_plugin.backends.base import Item
from qg_plugin.inputs.documents import from_text
from qg_plugin.inputs.passages import statements
from qg_plugin.kinds.cloze import blanked
from qg_plugin.kinds.distractors import phrases
from qg_plugin.kinds.distractors.amounts import Amount
from qg_plugin.records import Record


def ask(sentences, n, at_once=32, **options):
    """The questions, and how many sentences the model read."""
    parrot = Parrot()
    parrot.at_once = at_once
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
def test_it_is_n_or_all_there_are_however_they_are_batched(good, n, at_once):
    sentences = dulled(facts(len(good)), good.__getitem__)
    found, _ = ask(sentences, n)
    assert len({one.question for one in found}) == len(found) == min(n, sum(good))
    assert ask(sentences, n, at_once)[0] == found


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
    together = list(generator.ask_all(documents, Wish(3)))
    assert len(parrot.batches) == 1
    assert together == [
        one for document in documents for one in generator.ask_all([document], Wish(3))
    ]


def test_text_in_another_language_says_so(caplog):
    assert ask(["Le phare a été construit en 1698 sur un rocher."], 3) == ([], 0)
    assert "nothing to ask, as it is not in English" in caplog.text


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        (
            "Smeaton modelled the tower on an oak tree.",
            "an oak tree",
            "Smeaton modelled the tower on a(n) _____.",
        ),
        ("Kew Gardens\n- Founded in 1759", "1759", "Kew Gardens: Founded in _____"),
        ("The tower cost 1,932 pounds.", "932", None),
        ("He modelled the tower on an oak.", "oak", None),
        ("York gave its name to New York.", "York", None),
        ("The tower fell because the sea ate the rock away.", "the sea ate the rock away", None),
    ],
)
def test_blanks(text, answer, expected):
    [statement] = statements(from_text(Record("", text)))
    start = statement.passage.paragraph.index(answer)
    item = blanked(statement, Item("?", 1, (0, 0), (start, start + len(answer))))
    assert (item and item.question) == expected


@pytest.mark.parametrize(
    ("answer", "form"),
    [
        ("1698", r"1[67]\d\d"),
        ("the 1970s", r"the (19|20)\d0s"),
        ("August 16th, 1993", r"[A-Z][a-z]+ \d\d?(th|st|nd|rd), (19|20)\d\d"),
        ("$1,500", r"\$\d,\d[05]0|\$\d[05]0"),
        ("nine miles", r"[a-z]+ miles"),
        ("2100", r"2[01]\d0"),
        ("365.2425 days", r"365\.\d{4} days"),
        ("95%", r"\d\d%"),
        ("2.5 million", r"\d\.\d million"),
        ("19th century", r"\d\d(th|st|nd) century"),
        ("1914–1918", r"19\d\d–19\d\d"),
        ("1939–45", r"1930–36|1933–39|1936–42|1942–48|1945–51|1948–54"),
        ("30 January", r"(1?\d|2[0-8]) [A-Z][a-z]+"),
        ("twenty-five", r"nineteen|(twenty|thirty)-(one|three|seven|nine)"),
        ("two-thirds", r"one-(third|half)|two-fifths|three-quarters|four-fifths"),
        ("1500 metres", r"\d\d?00 metres"),
        ("an 8-bit bus", r"a [5679]-bit bus|a 10-bit bus|an 11-bit bus"),
    ],
)
def test_varied_amounts_keep_their_form(answer, form):
    assert Amount(answer)
    for seed in range(8):
        wrong = list(Amount(answer).varied(Random(seed)))[:3]
        assert len({answer, *wrong}) == 4
        assert all(re.fullmatch(form, one) for one in wrong), wrong


@pytest.mark.parametrize(
    "answer", ["Theresa May", "the Long March", "COVID-19", "the first tower", "1 metre"]
)
def test_a_number_that_is_not_the_point_makes_no_amount(answer):
    assert not Amount(answer)


def sizes(answer, before="", after="", seed=0):
    varied = list(Amount(answer, before, after).varied(Random(seed)))[:3]
    return [int(re.search(r"\d+", one)[0]) for one in varied]


def test_a_wrong_amount_is_not_right_too():
    assert (
        min(sizes("over 60") + sizes("60", "not less than ") + sizes("60", "", " days or more"))
        > 60
    )
    assert max(sizes("60", "took less than ") + sizes("no more than 60")) < 60
    assert min(sizes("before 500 BC") + sizes("500", "over ", " years ago")) > 500
    assert max(sizes("500", "after ", " B.C.")) < 500


def test_the_right_amount_is_not_always_in_the_middle():
    assert {sum(size < 60 for size in sizes("60", seed=seed)) for seed in range(30)} == {0, 1, 2, 3}


def test_amounts_from_the_document_have_the_same_unit_and_about_the_same_size():
    text = "In 1802 it was 49 feet high, 1800 metres wide, 9,000 feet away and 72.0 feet long."
    assert list(Amount("72 feet").alike_in(text)) == ["49 feet"]
    assert list(Amount("1850", "in ", ".").alike_in(text)) == ["1802"]


@pytest.mark.parametrize(
    ("answer", "candidate", "is_guess", "expected"),
    [
        ("Warsaw", "san diego", True, "San Diego"),
        ("a silk merchant", "an engraver", False, "an engraver"),
        ("an oak tree", "birch tree", True, "a birch tree"),
        ("the sea", "wind", True, "the wind"),
        ("in the leaves", "roots", True, "in the roots"),
        ("dovetail joints", "glue", True, None),
        ("Henry Winstanley", "the first lighthouse", False, None),
        ("oxygen", "Calvin", False, None),
        ("salt and pepper", "olive oil", True, None),
    ],
)
def test_a_wrong_phrase_takes_the_answers_form(answer, candidate, is_guess, expected):
    assert phrases.in_form_of(answer, candidate, is_guess) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("John Smeaton", "Smeaton", True),
        ("UN", "the United Nations", True),
        ("mitochondria", "mitochondrial", True),
        ("Mr Smeaton", "John Smeaton", True),
        ("John Smeaton", "John Rudyerd", False),
        ("the Hume Highway", "the Pacific Highway", False),
    ],
)
def test_other_ways_to_write_an_answer(first, second, expected):
    assert phrases.overlaps(first, second) == expected
