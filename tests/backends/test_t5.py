"""The bundled `t5`, from a real document to each kind of item."""

import pytest
from helpers import ROOT, write_jsonl
from scripted_chat import Scripted

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.records import BLANK

ARTICLE = ROOT / "tests/inputs/documents/samples/article.pdf"


@pytest.fixture(scope="module")
def generator():
    try:
        return QuestionGenerator.load("t5")
    except QGError as error:
        if "fetching it" not in str(error):
            raise
        pytest.skip(str(error))


def test_the_adapter_fits_its_budget():
    assert sum(path.stat().st_size for path in ROOT.glob("qg_plugin/models/t5/*")) <= 15_000_000


def test_a_given_answer_is_asked_for_and_one_that_the_reader_rejects_scores_low(generator):
    text = "Ida Wolf opened the Zorblax Bridge in 1932."
    who, when, poor = generator.ask_each([text] * 3, ["Ida Wolf", "1932", "in"])
    assert (who.question.split()[0], "1932" in when.question) == ("Who", False)
    assert min(who.score, when.score) > 0.9 > 0.5 > poor.score


def test_multiple_choice_keeps_its_key_and_the_same_order_each_time(generator, monkeypatch):
    monkeypatch.setitem(vars(generator.backend), "engine", Scripted())
    text = "Henry Winstanley built the first lighthouse. John Rudyerd sold silk in London."
    found = generator.ask(text, kind="choice")
    assert found
    assert all(len(set(one.choices)) == 4 and one.answer in one.choices for one in found)
    assert all(one.context[one.answer_start :].startswith(one.answer) for one in found)
    assert generator.ask(text, kind="choice") == found


def test_blanks_from_a_page_of_a_pdf(generator):
    found = generator.ask_files(ARTICLE, 2, kind="cloze", pages="1")
    assert len(found) == 2
    for one in found:
        assert one.source == f"{ARTICLE}, page 1, The Eddystone Lighthouses"
        assert one.context[one.answer_start :].startswith(one.answer)
        assert one.question.partition(BLANK)[2] in one.context


def test_a_text_with_no_fact_gets_no_question(generator, caplog):
    assert generator.ask("Hello there! How are you? He did it again, and so it went.") == []
    assert "nothing to ask" in caplog.text


def test_samples_do_not_depend_on_their_neighbours(generator, tmp_path):
    texts = [
        "The Eddystone Lighthouse was built by John Smeaton in 1759.",
        "Bees make honey from nectar.",
    ]

    def sampled(texts):
        path = write_jsonl(tmp_path / "a.jsonl", [{"text": text} for text in texts])
        return [one.question for one in generator.ask_files(path, samples=2)]

    together = sampled(texts)
    assert len({question.split()[0] for question in together[:2]}) == 2
    assert all(question.endswith("?") for question in together)
    assert sampled(texts[1:]) == together[2:]
