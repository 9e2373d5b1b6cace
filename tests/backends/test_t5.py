"""The bundled `t5`, from a real document to each kind of item."""

import pytest
from helpers import ROOT, write_jsonl

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.records import BLANK

ARTICLE = ROOT / "tests/inputs/documents/samples/article.pdf"


@pytest.fixture(scope="module")
def generator():
    try:
        return QuestionGenerator.load()
    except QGError as error:
        if "fetching it" not in str(error):
            raise
        pytest.skip(str(error))


def test_the_adapter_fits_its_budget():
    assert sum(path.stat().st_size for path in ROOT.glob("qg_plugin/models/t5/*")) <= 15_000_000


@pytest.mark.usefixtures("generator")
def test_the_readme_shows_what_its_first_command_prints(qg, monkeypatch):
    monkeypatch.chdir(ROOT)
    lines = qg("ask", "examples/lighthouse.txt", "-n", 3).out.splitlines()
    shown = (ROOT / "README.md").read_text(encoding="utf-8")
    answers = [line for line in lines if "Answer:" in line]
    assert len(answers) == 3
    # In int8, another kind of CPU may settle a near tie the other way.
    assert sum(line in shown for line in answers) >= 1


def test_a_given_answer_is_asked_for_and_one_that_the_reader_rejects_scores_low(generator):
    text = "Ida Wolf opened the Zorblax Bridge in 1932."
    who, when, poor = generator.ask_each([text] * 3, ["Ida Wolf", "1932", "in"])
    assert (who.question.split()[0], "1932" in when.question) == ("Who", False)
    assert min(who.score, when.score) > 0.9 > 0.5 > poor.score


def test_multiple_choice_has_people_for_a_person_and_the_same_order_each_time(generator):
    text = (
        "Henry Winstanley built the first lighthouse. John Rudyerd sold silk in London. "
        "John Smeaton studied lime. James Douglass worked in Plymouth."
    )
    people = {"Henry Winstanley", "John Rudyerd", "John Smeaton", "James Douglass"}
    found = generator.ask(text, kind="choice")
    assert all(len(set(one.choices)) == 4 and one.answer in one.choices for one in found)
    about_people = [one for one in found if one.answer in people]
    assert about_people
    assert all(len(people.intersection(one.choices)) >= 3 for one in about_people)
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
