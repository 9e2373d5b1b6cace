"""A new kind, and a new backend, each take one class and one line in a list."""

import json

import pytest
from fastapi.testclient import TestClient
from lxml import html

from qg_plugin import QuestionGenerator
from qg_plugin.backends import BACKENDS
from qg_plugin.backends.base import Backend
from qg_plugin.kinds import KINDS
from qg_plugin.kinds.base import Kind
from qg_plugin.records import Item
from qg_plugin.server.app import create_app

FACT = "The mill was built in 1802."


class LastWord(Backend):
    """A backend with no file of tensors behind it."""

    finds_answers = True

    @classmethod
    def accepts(cls, model):
        return model.name == "last-word"

    def fingerprint(self):
        return "last-word 1"

    def write_one_each(self, requests):
        return [self._item(request.passage) for request in requests]

    def _item(self, passage):
        start = passage.paragraph.rindex(" ", passage.start, passage.end) + 1
        question = f"{passage.paragraph[passage.start : start]}what?"
        return Item(passage, question, (start, passage.end - 1))


class Backwards(Kind):
    """A kind whose answer is no span of the passage."""

    label, has_answer_line = "Spell it backwards", True

    def suits(self, backend):
        return backend.finds_answers

    def shape(self, backend, checked):
        return [
            [one._replace(answer=None, reworded_answer=one.answer_text[::-1]) for one in items]
            for _, items in checked
        ]


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(KINDS, "backwards", Backwards())
    BACKENDS.insert(0, LastWord)
    yield
    BACKENDS.remove(LastWord)


def test_the_command_and_the_outputs_take_them(qg, tmp_path):
    (tmp_path / "a.txt").write_text(f"{FACT} Why?")
    for output in ("q.jsonl", "q.html"):
        qg("ask", "a.txt", "--model", "last-word", "--kind", "backwards", "-o", output)
    record = json.loads((tmp_path / "q.jsonl").read_text())
    assert (record["kind"], record["answer"], record["answer_start"]) == ("backwards", "2081", None)
    assert record["evidence"] == [{"source": "a.txt", "text": FACT}]
    page = html.parse(tmp_path / "q.html")
    assert (page.xpath("//strong/text()"), page.xpath("//q/text()")) == (["2081"], [FACT])


def test_python_and_the_server_take_them():
    generator = QuestionGenerator.load("last-word")
    assert [one.answer for one in generator.ask(FACT, kind="backwards")] == ["2081"]
    client = TestClient(create_app(generator), base_url="http://localhost")
    service = client.get("/api/service").json()
    assert service["kinds"] == ["short", "choice", "cloze", "backwards"]
    assert service["kind_labels"]["backwards"] == "Spell it backwards"
    first = client.post("/api/questions?kind=backwards", content=FACT).text.splitlines()[0]
    assert json.loads(first)["question"]["answer"] == "2081"
