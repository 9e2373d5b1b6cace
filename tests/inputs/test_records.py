"""Files of records as other tools write them, through the dispatch that all commands share."""

import csv
import io
import json

import pyarrow
import pytest
from helpers import write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from qg_plugin import QGError, read_passages
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.inputs.reading import ReadOptions, read_upload

FIRST, SECOND = "The mill was built in 1802.", "The weir was raised in 1815."


def contexts(name, text):
    return [one.context for one in read_upload(text.encode(), name, ReadOptions())]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("collection.tsv", f"0\t{FIRST}\n1\t{SECOND}\n"),
        ("a.tsv", f"Text\n{FIRST}\n{SECOND}\n"),
        ("a.csv", f"Page Content,n\n{FIRST},1\n{SECOND},2\n"),
        ("a.csv", f"```csv\ncontext\n{FIRST}\n{SECOND}\n```\n"),
        ("a.jsonl", f'{{"page_content": "{FIRST}"}}\n{{"paragraph": "{SECOND}"}}'),
        ("a.json", json.dumps({"data": [{"context": FIRST}, {"context": SECOND}]})),
    ],
)
def test_other_tools_names_and_layouts_are_read(name, text):
    assert contexts(name, text) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", json.dumps({"paragraph": 3, "Body": FIRST, "summary": SECOND})),
        ("a.tsv", f"id\tbody\n1\t{FIRST}\n"),
        ("a.json", json.dumps({"data": [{"body": FIRST}]})),
    ],
)
def test_a_text_field_in_doubt_is_asked_for_and_then_used(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(QGError, match="--text-field"):
        list(read_passages(tmp_path / name))
    assert [one.text for one in read_passages(tmp_path / name, text_field="body")] == [FIRST]


@pytest.mark.parametrize(
    "texts", [['"Old Mill" was built.', SECOND], ['"It was never closed', 'nor 12 feet, or 5"']]
)
def test_quotes_in_plain_tsv_are_text(texts):
    assert contexts("a.tsv", "id\tcontext\n" + "".join(f"1\t{text}\n" for text in texts)) == texts


@given(st.lists(st.text('ab ",\n', min_size=1).filter(str.strip), min_size=1))
def test_tsv_that_excel_or_pandas_quoted_reads_back(texts):
    csv.writer(table := io.StringIO(), "excel-tab").writerows(
        [("id", "context"), *enumerate(texts)]
    )
    assert contexts("a.tsv", table.getvalue()) == texts


@pytest.mark.parametrize(
    "answers",
    [
        "{'text': ['1802'], 'answer_start': [22]}",
        "{'text': array(['1802'], dtype=object), 'answer_start': array([22], dtype=int32)}",
        '[{""text"": ""1802"", ""answer_start"": 22}]',
    ],
)
def test_answers_that_were_printed_into_a_cell_are_read(tmp_path, answers):
    (tmp_path / "a.csv").write_text(f'context,question,answers\n{FIRST},When?,"{answers}"\n')
    [record] = read_pairs(tmp_path / "a.csv")
    assert (record.answer, record.answer_start) == ("1802", 22)


def test_prepare_reads_what_ask_does(qg, tmp_path):
    rows = [{"text": FIRST, "question": "When?", "answers": {"text": ["1802"]}}]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
    write_jsonl(tmp_path / "a.ndjson", rows)
    qg("prepare", "--train", "a.parquet", "--test", "a.ndjson", "-o", "text", "--no-tags")
    prepared = (tmp_path / "text/train.src").read_text()
    assert "<answer:0> _|1802" in prepared
    assert prepared == (tmp_path / "text/test.src").read_text()


def test_one_answer_that_is_in_no_list_is_read_whole(tmp_path):
    row = {"context": FIRST, "question": "When?", "answers": {"text": "1802", "answer_start": 22}}
    [record] = read_pairs(write_jsonl(tmp_path / "a.jsonl", [row]))
    assert (record.answer, record.answer_start) == ("1802", 22)


def test_a_damaged_file_in_a_folder_is_shown_and_sets_the_status(qg, tmp_path, capsys):
    (tmp_path / "a.jsonl.gz").write_bytes(bytes.fromhex("1f8b0800000000000003ffff"))
    (tmp_path / "b.txt").write_text(FIRST)
    with pytest.raises(SystemExit, match="1 of the files or records could not be read"):
        qg("read", ".")
    assert FIRST in capsys.readouterr().out.partition("a.jsonl.gz: damaged")[2]
