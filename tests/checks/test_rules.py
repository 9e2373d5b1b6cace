"""The rules that find flaws and repeats."""

import pytest

from qg_plugin.checks.duplicates import DuplicateFilter
from qg_plugin.checks.rules import flaw


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Where was Marie Curie born?", "Warsaw", None),
        ("What do plants keep in their roots?", "sugar", None),
        ("When did Tesla open his laboratory?", "1887", None),
        ("When did World War I end in the US?", "1918", None),
        ("How long does it take for an egg to hatch?", "several weeks", None),
        ("What was securely sewed?", "his collar", "cannot stand alone"),
        ("What is needed to measure large distances?", "Other methods", "has a vague answer"),
        ("How could Tom beat Sid?", "with one hand tied behind me", "has a vague answer"),
        ("What version of Python does Python support?", "3", "is garbled"),
        ("Where are maintainer scripts described?", "Section 5.18", "has a vague answer"),
        ("What did he do?", "left", "cannot stand alone"),
        ("Where did she study physics?", "Paris", "cannot stand alone"),
        ("What does it convert into sugar?", "light", "cannot stand alone"),
        ("When was this bridge opened?", "1932", "cannot stand alone"),
        ("Which river is named in the passage?", "the Nile", "cannot stand alone"),
        ("What is the capital of Warsaw County?", "Warsaw", "gives its answer away"),
        ("Who wrote The Who's first song?", "The Who", "gives its answer away"),
        ("Where is Wroc\ufffdaw located?", "Poland", "is not a finished question"),
        ("Marie Curie was born in", "Warsaw", "is not a finished question"),
    ],
)
def test_flaws(question, answer, expected):
    assert flaw(question, answer) == expected


def test_a_pair_in_other_words_is_a_repeat():
    pairs = [
        ("When was Marie Curie born?", "1867"),
        ("In what year was Marie Curie born?", "1867"),
        ("when was Marie Curie born?", "in November"),
        ("When did Canada become a dominion?", "1867"),
        ("What does chlorophyll reflect?", "green light"),
        ("What kind of light does chlorophyll reflect?", "green"),
        ("Who was born in 1867?", "Marie Curie"),
    ]
    distinct = DuplicateFilter()
    assert [distinct.admit(*pair) for pair in pairs] == [
        True,
        False,
        False,
        True,
        True,
        False,
        False,
    ]
