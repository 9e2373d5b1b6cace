"""Each output format, read back by its real consumer or by an independent parser."""

import csv
import json
import re
from dataclasses import replace

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest
from lxml import html
from pygiftparser import parser as gift

from qg_plugin import QGError, Question, write_questions
from qg_plugin.inputs.pairs import read_pairs

NASTY = r"=1+1 <img src=x> {{c1::a}} [sound:a.mp3] \(x\) ~ # {b}: é"
PLAIN = Question(
    "a", "f.pdf, page 2", "When was it lit?", "1759", 26, "It is tall. It was lit in 1759.", 0.9
)
CHOICE = replace(PLAIN, question="In which year?", choices=("1698", "1759", "%50% off", NASTY))
HOSTILE = Question(7, NASTY, NASTY + "?", NASTY, 2, f"- {NASTY}\n\nMore.", 1.0)


@pytest.fixture
def written(tmp_path):
    def write(name, *questions):
        write_questions(questions, tmp_path / name)
        assert [path.name for path in tmp_path.iterdir()] == [name]
        return tmp_path / name

    return write


def test_text_is_readable_and_drives_no_terminal(written):
    assert written(
        "q.txt", PLAIN, replace(CHOICE, choices=("1698", "1759"), source="\x1b[2J\nx")
    ).read_text() == (
        "1. When was it lit?\n   Answer: 1759\n   (f.pdf, page 2; score 0.90)\n\n"
        "2. In which year?\n   A. 1698\n   B. 1759\n   Answer: B. 1759\n   ([2J x; score 0.90)\n"
    )


def test_only_multiple_choice_has_choices_in_jsonl(written):
    first, second = map(json.loads, written("q.JSONL", PLAIN, CHOICE).read_text().splitlines())
    assert (
        list(first)
        == "id source question answer answer_start context score kind evidence uid".split()
    )
    assert second["choices"] == list(CHOICE.choices)


def test_no_cell_is_a_formula_and_offsets_still_hold(written):
    with open(
        written(
            "q.csv", CHOICE, replace(HOSTILE, answer="1+1", answer_start=3, choices=CHOICE.choices)
        ),
        encoding="utf-8-sig",
        newline="",
    ) as file:
        rows = list(csv.DictReader(file))
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())
    assert [row["context"][int(row["answer_start"]) :][:3] for row in rows] == ["175", "1+1"]
    assert rows[0]["choice_4"] == f"'{NASTY}"


def test_squad_has_unique_ids_and_can_be_trained_on(written):
    path = written("q.json", PLAIN, CHOICE, replace(PLAIN, id="a-2"), HOSTILE)
    records = read_pairs(path)
    assert len({record.id for record in records}) == 4
    assert [r.context[r.answer_start :].startswith(r.answer) for r in records] == [True] * 4
    assert len(json.loads(path.read_text())["data"][0]["paragraphs"]) == 1


def test_beir_links_each_query_to_its_passage_and_replaces_only_itself(written):
    written("q.beir", HOSTILE)
    folder = written("q.beir", PLAIN, CHOICE, replace(HOSTILE, id='tab\t"'))
    corpus, queries = (
        {
            row["_id"]: row["text"]
            for row in map(json.loads, (folder / name).read_text().splitlines())
        }
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    header, *links = csv.reader(
        (folder / "qrels/train.tsv").read_text().splitlines(), delimiter="\t"
    )
    assert (header, list(corpus)) == (["query-id", "corpus-id", "score"], ["a", 'tab\t"'])
    expected = [(one.question, one.context, "1") for one in (PLAIN, CHOICE, HOSTILE)]
    assert [(queries[query], corpus[passage], score) for query, passage, score in links] == expected


def test_anki_imports_the_deck_once_and_shows_text_as_text(written, tmp_path_factory):
    request = ImportAnkiPackageRequest(
        package_path=str(written("Sea.apkg", PLAIN, CHOICE, HOSTILE))
    )
    collection = Collection(str(tmp_path_factory.mktemp("anki") / "collection.anki2"))
    for _ in range(2):
        collection.import_anki_package(request)
    cards = [collection.get_card(card) for card in collection.find_cards("deck:Sea", order="c.due")]
    fronts = [html.fromstring(card.question()) for card in cards]
    assert [front.findtext(".//p") for front in fronts[:2]] == [PLAIN.question, CHOICE.question]
    assert "B. 1759" in html.fromstring(cards[1].answer()).findtext(".//b")
    assert HOSTILE.question in fronts[2].text_content()
    assert (len(cards), fronts[2].findall(".//img"), cards[2].question_av_tags()) == (3, [], [])
    collection.close()


def test_gift_has_a_right_choice_however_it_is_spaced(written):
    spaced = replace(PLAIN, answer="New York", choices=("Rome", "New  York"))
    assert "\t=New York\n" in written("q.gift", spaced).read_text()


def test_gift_parses_into_the_same_questions(written):
    arrow = replace(PLAIN, answer="the a -> b*")
    text = written("q.gift", PLAIN, CHOICE, HOSTILE, arrow).read_text()
    # This parser does not know general feedback.
    parsed = gift.parse(re.sub(r"\t####.*\n", "", text)).questions

    def unescaped(text):
        return re.sub(r"\\(.)", r"\1", text.removeprefix("[plain]"))

    assert [unescaped(one.text) for one in parsed] == [
        one.question for one in (PLAIN, CHOICE, HOSTILE, arrow)
    ]
    assert [[(o.prefix, unescaped(o.text)) for o in one.answer.options] for one in parsed] == [
        [("=", "1759")],
        list(zip("~=~~", CHOICE.choices, strict=True)),
        [("=", NASTY)],
        [("=", r"the a -*> b\*"), ("=", r"a -*> b\*")],
    ]
    assert "\t####[plain]It was lit in 1759.\n" in text


def test_the_printed_quiz_keeps_its_answers_in_the_key(written):
    page = html.fromstring(written("q.html", PLAIN, CHOICE, HOSTILE).read_text())
    assert page.xpath("//p[@class='question']/text()") == [
        PLAIN.question,
        CHOICE.question,
        HOSTILE.question,
    ]
    assert page.xpath("//*[@id='key']//strong/text()") == ["1759", "B. 1759", NASTY]
    assert "1759" not in page.xpath("//*[@id='quiz']/ol/li")[0].text_content()
    assert page.xpath("//img") == []


@pytest.mark.parametrize("name", ["q.csv", "q.json", "q.apkg", "q.gift", "q.html", "q.beir"])
def test_a_failure_leaves_the_earlier_file_as_it_was(written, tmp_path, name):
    def failing():
        yield HOSTILE
        raise KeyboardInterrupt

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    written(name)
    before = contents()
    with pytest.raises(KeyboardInterrupt):
        write_questions(failing(), tmp_path / name)
    assert contents() == before


def test_a_private_file_stays_private(written):
    written("q.csv").chmod(0o600)
    assert written("q.csv", PLAIN, CHOICE).stat().st_mode & 0o777 == 0o600


def test_an_edit_that_a_format_cannot_hold_is_refused(written):
    with pytest.raises(QGError, match="'1760' is not"):
        written("q.json", replace(PLAIN, answer="1760", answer_start=None))
    with pytest.raises(QGError, match="question 2: a choice is empty, or not just one"):
        written("q.gift", PLAIN, replace(CHOICE, choices=("1759", "1759")))
