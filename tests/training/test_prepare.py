import csv
import io
import json

import pytest
from helpers import binarise, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.fairseq_ext.dataset import load_side
from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.files.text import read_text
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.records import Record
from qg_plugin.text.tokens import join, tokenize
from qg_plugin.training import prepared

CONTEXT = "Zoë ran a café. She sold it in 1999; it cost £5. Nobody knows “why”."
ROWS = [
    {"context": CONTEXT, "question": "When did Zoë sell it?", "answer": "1999"},
    {"context": 'Line one,\nand "two".', "question": "What?", "answer": ""},
]


def unpack(symbols):
    """The paragraph, the sentence and the answer that a prepared line holds."""
    paragraph = prepared.paragraph_from_symbols(symbols)
    text = join(paragraph.tokens)
    sentence = join(paragraph.tokens[slice(*paragraph.sentence)]).strip()
    return text, sentence, paragraph.answer and text[slice(*paragraph.answer)]


def prepared_rows(path):
    return [unpack(line.split()) for line in path.read_text(encoding="utf-8").splitlines()]


def as_table(delimiter=","):
    table = io.StringIO()
    writer = csv.DictWriter(table, list(ROWS[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(ROWS)
    return table.getvalue()


@given(st.text(), st.text(min_size=1).filter(lambda text: text == text.strip()), st.text())
def test_restoring_prepared_text_gives_the_text(before, answer, after):
    text = before + answer + after
    tokens = tokenize(text)
    span = len(before), len(before) + len(answer)
    line = " ".join(
        prepared.paragraph_to_symbols(prepared.Paragraph(tokens, (0, len(tokens)), span))
    )
    assert len(line.splitlines()) == 1
    assert unpack(line.split()) == (text.rstrip(), text.strip(), answer)


def test_stock_preprocess_loses_nothing(qg, tmp_path):
    awkward = "One </s> two\nthree\u2028four\xa0<pad> a|b 100% <sentence> #fairseq:overwrite."
    held_out = [
        {
            "context": f"First. {awkward} Last.",
            "question": "Is </s>\r\n<unk> here?",
            "answer": "hre",
        },
        {"context": "", "question": ""},
        *ROWS[:1] * 2,
    ]
    write_jsonl(tmp_path / "train.jsonl", ROWS)
    write_jsonl(tmp_path / "valid.jsonl", held_out)
    qg("prepare", "--train", "train.jsonl", "--valid", "valid.jsonl", "-o", "text")
    binarise(tmp_path)
    lexicon = Lexicon()
    lexicon.load_prepared(tmp_path / "bin/dict.src.txt")
    sources, questions = (load_side(tmp_path / "bin", "valid", s, lexicon) for s in ("src", "tgt"))
    assert [
        unpack(lexicon[index] for index in sources[row][:-1]) for row in range(len(sources))
    ] == [
        (held_out[0]["context"], awkward, "hre"),
        ("", "", None),
        *[(CONTEXT, "She sold it in 1999; it cost £5.", "1999")] * 2,
    ]
    restored = [join(lexicon.tokens(questions[row].tolist())) for row in range(len(questions))]
    assert restored == [row["question"] for row in held_out]


def test_every_dropped_training_row_is_reported(qg, tmp_path):
    questions = [
        {
            "question": "When?",
            "answers": [{"text": "it", "answer_start": CONTEXT.index("it cost")}],
        },
        {"question": "Who else?", "answers": [], "is_impossible": True},
        {"question": " ", "answers": []},
        {"question": "Where?", "answers": [{"text": "Paris", "answer_start": 0}]},
    ]
    squad = {"data": [{"paragraphs": [{"context": CONTEXT, "qas": questions}]}]}
    (tmp_path / "s.json").write_text(json.dumps(squad))
    messages = qg("prepare", "--train", "s.json", "--test", "s.json", "-o", "text", "--no-tags").err
    assert (tmp_path / "text/dropped.txt").read_text().splitlines() == [
        "s.json, question 2: marked as unanswerable",
        "s.json, question 3: empty question",
        "s.json, question 4: the answer is not in the context",
    ]
    assert "question 4: dropped, the answer is not in the context" in messages
    assert len(prepared_rows(tmp_path / "text/train.src")) == 1
    assert len(prepared_rows(tmp_path / "text/test.src")) == 4


def test_a_long_context_is_cut_around_its_answer_and_reported(qg, tmp_path):
    context = "Filler goes here. " * 3000 + "The key is Xanadu. " + "More filler. " * 3000
    write_jsonl(
        tmp_path / "t.jsonl", [{"context": context, "question": "Key?", "answer": "Xanadu"}]
    )
    assert "was cut" in qg("prepare", "--train", "t.jsonl", "-o", "text", "--no-tags").err
    ((text, sentence, answer),) = prepared_rows(tmp_path / "text/train.src")
    assert (sentence, answer) == ("The key is Xanadu.", "Xanadu")
    assert len(text) < 41_000


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", as_table(), "utf-8-sig"),
        ("a.CSV", as_table(";"), "cp1252"),
        ("a.tsv", as_table("\t"), "utf-16"),
        ("a.csv", "My pairs,,\r\n\r\n" + as_table() + ",,\r\n\r\n", "utf-8"),
        ("a.csv", as_table().replace("context,question", "Context ,QUESTION"), "utf-8"),
        ("a.jsonl", "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS), "utf-16"),
        ("a.json", json.dumps(ROWS), "utf-8"),
    ],
)
def test_files_as_users_save_them(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    read = read_pairs(tmp_path / name)
    assert [{key: getattr(record, key) for key in ROWS[0]} for record in read] == ROWS


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_utf8_is_always_read_as_utf8(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "utf8.txt"
    path.write_text(text, encoding="utf-8")
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "", "a.jsonl: no usable pairs"),
        ("a.jsonl", '{"context": "A.", "question": ""}', "line 1: empty question"),
        ("a.jsonl", '{"context": "A.", "question": "B?"}\n{"context', "line 2: not valid JSON"),
        ("a.jsonl", '{"context": "A."}', 'line 1: no "question" field'),
        ("a.jsonl", '{"context": ["A."], "question": "B?"}', '"context" must be text'),
        ("a.jsonl", '{"context": "\\ud800", "question": "B?"}', "surrogate"),
        ("a.jsonl", '{"context": "A.", "question": "B?", "sentence": "C."}', "sentence is not in"),
        ("a.json", '{"data": [{"title": "x"}]}', "no 'paragraphs' field"),
        ("a.csv", "text,query\nA.,B?", "no header row"),
        ("a.csv", "context,question\nA, then B.,C?", "line 2: more cells than columns"),
        ("a.csv", 'context,question\n"A.,B?\nC.,D?', "line 2: not valid CSV"),
        ("a.csv", "context,question,is_impossible\nA.,B?,TRUE", "unanswerable"),
        ("a.jsonl", '{"context": "A.", "question": "B?", "answers": {"text": []}}', "unanswerable"),
        ("a.xlsx", "", "must end in"),
    ],
)
def test_malformed_input_gets_one_line(qg_error, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    assert cause in qg_error("prepare", "--train", name, "-o", "text")


def test_a_missing_file_gets_one_line(qg_error):
    assert "gone.json: No such file" in qg_error("prepare", "--train", "gone.json", "-o", "text")


@pytest.mark.parametrize(
    ("answer", "start", "found"),
    [("art", None, 11), ("art", 2, 2), ("art", 25, 24), ("MODERN  art", None, 17), ("tar", 40, 1)],
)
def test_an_answer_is_found_near_its_offset_and_as_a_whole_word(answer, start, found):
    record = Record("", "Starts the art,  modern art.", answer=answer, answer_start=start)
    assert record.answer_span[0] == found


def test_nan_from_a_data_frame_is_an_empty_field(tmp_path):
    row = {
        "context": "A nan.",
        "question": "B?",
        "answer": float("nan"),
        "answer_start": float("nan"),
    }
    (record,) = read_pairs(write_jsonl(tmp_path / "a.jsonl", [row]))
    assert (record.answer, record.answer_start) == ("", None)


def test_one_line_in_another_encoding_spoils_no_other(tmp_path):
    line = '{"context": "Zürich", "question": "Where?"}\n'
    (tmp_path / "a.jsonl").write_bytes(line.encode("utf-8-sig") * 2 + line.encode("cp1252"))
    assert [record.context for record in read_pairs(tmp_path / "a.jsonl")] == ["Zürich"] * 3
