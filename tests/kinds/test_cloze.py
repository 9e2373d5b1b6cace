"""Fill-in-the-blank items."""

import pytest

from qg_plugin.inputs.documents import from_text
from qg_plugin.inputs.passages import statements
from qg_plugin.kinds.cloze import blanked
from qg_plugin.records import Item, Record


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
    item = blanked(Item(statement.passage, "?", (start, start + len(answer))), statement.lead)
    assert (item and item.question) == expected
