"""What a chat model is asked about, and which model takes a request by default."""

import pytest
from helpers import facts, write_jsonl
from scripted_chat import Scripted, chat_backend

from qg_plugin import QuestionGenerator, ask_corpus
from qg_plugin.backends.adapter import AdapterBackend
from qg_plugin.backends.chat import ChatBackend
from qg_plugin.checks.duplicates import IdeaFilter

TERMS = {
    "weir": "A **weir** holds a river back.",
    "leat": "Water runs to the wheel along a **leat**.",
    "hopper": "Grain falls from the **hopper** onto the stones.",
}


def test_marked_terms_come_first_and_the_rest_are_spread(tmp_path):
    for length in (60, 3000):
        sentences, engine = [*TERMS.values(), *facts(length)], Scripted()
        (tmp_path / "a.md").write_text("\n\n".join(sentences))
        found = QuestionGenerator(chat_backend(engine)).ask_files(tmp_path / "a.md", 9)
        assert [one.answer for one in found[:3]] == list(TERMS)
        thirds = {3 * (sentences.index(one.context) - 3) // length for one in found[3:]}
        assert (thirds, len(engine.tasks)) == ({0, 1, 2}, 2 * 3 + 3 * 6)


def test_a_definition_is_found_without_bold():
    definition = "The channel that carries water to a mill is called a leat."
    text = "\n\n".join([*facts(20), definition, *facts(20, 1)])
    assert definition in [
        one.context for one in QuestionGenerator(chat_backend(Scripted())).ask(text, 2)
    ]


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ("hopper, weir", ["weir", "hopper"]),
        ("Explain how water reaches the wheels", ["leat"]),
        ("volcanoes", []),
    ],
)
def test_about_narrows_the_questions(tmp_path, caplog, about, expected):
    (tmp_path / "a.md").write_text("\n\n".join([*TERMS.values(), "Millers kept cats at home."]))
    found = QuestionGenerator(chat_backend(Scripted())).ask_files(
        tmp_path / "a.md", about=about, n=3
    )
    assert [one.answer for one in found] == expected
    assert ("no sentence is about 'volcanoes'" in caplog.text) == (not expected)


def test_no_item_has_anothers_key_or_is_the_same_turned_round():
    admit = IdeaFilter().admit
    assert admit("What holds a river back at a mill?", "the weir")
    assert not admit("What do salmon leap over?", "Weirs")
    assert not admit("A weir holds the river back.", None)
    assert admit("What carries water from the weir to the wheel?", "the leat")


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("a.txt", {}, ChatBackend),
        ("a.jsonl", {"kind": "cloze"}, ChatBackend),
        ("a.jsonl", {}, AdapterBackend),
        ("a.jsonl", {"n": 2}, AdapterBackend),
        ("a.txt", {"lines": True}, AdapterBackend),
        ("a.txt", {"samples": 2}, AdapterBackend),
        ("a.txt", {"beam": 2}, AdapterBackend),
        ("a.txt", {"int8": False}, AdapterBackend),
    ],
)
def test_the_default_model(tmp_path, monkeypatch, name, options, expected):
    def load(backend):
        raise LookupError(type(backend).__name__)

    for backend in (ChatBackend, AdapterBackend):
        monkeypatch.setattr(backend, "load", load)
    path = write_jsonl(tmp_path / name, [{"context": facts(1)[0]}])
    with pytest.raises(LookupError, match=expected.__name__):
        ask_corpus(path, None, **options)
    if options.keys() <= {"kind", "n", "samples"}:
        generator = QuestionGenerator.load()
        with pytest.raises(LookupError, match=expected.__name__):
            generator.ask_files(path, **options)
