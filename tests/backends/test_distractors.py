"""The rules for the wrong choices of amounts, dates and phrases."""

import re
from random import Random

import pytest

from qg_plugin.backends.distractors import phrases
from qg_plugin.backends.distractors.amounts import Amount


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
