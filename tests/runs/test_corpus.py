"""Corpora: each format as a stream, bad records, and sampled questions."""

import gzip
import json
import random
import tracemalloc
from decimal import Decimal
from itertools import islice

import pyarrow
import pytest
from helpers import Parrot, facts, run, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from qg_plugin import QGError, QuestionGenerator, ask_corpus
from qg_plugin.asking.chunks import chunks
from qg_plugin.asking.options import AskOptions
from qg_plugin.inputs.reading import ReadOptions, read_upload
from qg_plugin.inputs.sources import Inputs
from qg_plugin.records import Record
from qg_plugin.runs import progress

ASK = ("ask", "--model", "copy")
TEXTS = ["The café opened in Zürich in 1932.", "Marie Curie paid £5 for a ticket to Paris."]
ROWS = [{"_id": f"d{n}", "title": "", "text": text} for n, text in enumerate(TEXTS)]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture(scope="module")
def generator():
    return QuestionGenerator.load("copy")


def read(*paths, **options):
    return list(Inputs(paths, ReadOptions(**options)))


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def save_parquet(path, rows, **options):
    parquet.write_table(pyarrow.Table.from_pylist(rows), path, **options)
    return path


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", LINES.encode()),
        ("a.ndjson", LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.JSONL", LINES.replace("_id", "ID").replace("text", "Contents").encode("cp1252")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl.gz", gzip.compress(LINES.encode("utf-32"))),
        ("a.json.GZ", b"".join(gzip.compress(f"\ufeff{x}\n".encode()) for x in LINES.splitlines())),
        ("a.json", json.dumps(ROWS).encode()),
    ],
    ids=range(7),
)
def test_a_corpus_reads_the_same_however_it_is_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert [(one.id, one.context) for one in read(tmp_path / name)] == [
        ("d0", TEXTS[0]),
        ("d1", TEXTS[1]),
    ]


def test_parquet_keeps_its_ids_and_answers(tmp_path):
    answers = {"text": ["1932"], "answer_start": [TEXTS[0].index("1932")]}
    rows = [{"Id": 2**60, "context": TEXTS[0], "answers": answers, "vector": [0.5]}]
    [record] = read(save_parquet(tmp_path / "a.parquet", rows))
    assert (record.id, record.context[slice(*record.answer_span)]) == (2**60, "1932")


def test_a_beir_folder_is_its_corpus_and_a_title_is_a_heading(qg, tmp_path):
    (tmp_path / "set/qrels").mkdir(parents=True)
    write_jsonl(tmp_path / "set/corpus.jsonl", [ROWS[0] | {"title": "Odeon"}, ROWS[1]])
    write_jsonl(tmp_path / "set/queries.jsonl", [{"_id": "q", "text": "The query is a fact."}])
    (tmp_path / "set/README.md").write_text("This data set was made in 2021.")
    (tmp_path / "set/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nq\td0\t1\n")
    found = records(qg(*ASK, "set", "-n", 1, "--format", "jsonl").out)
    assert [(r["id"], r["source"], r["context"]) for r in found] == [
        ("d0", "set/corpus.jsonl, Odeon", TEXTS[0]),
        ("d1", "set/corpus.jsonl", TEXTS[1]),
    ]
    qg(*ASK, "set", "--samples", 2, "-o", "out.beir")
    judged = (tmp_path / "out.beir/qrels/train.tsv").read_text().splitlines()[1:]
    assert [line.split("\t")[1] for line in judged] == ["d0", "d0", "d1", "d1"]
    corpus = records((tmp_path / "out.beir/corpus.jsonl").read_text(encoding="utf-8"))
    assert [passage["title"] for passage in corpus] == ["Odeon", ""]


def test_a_json_list_in_a_folder_gets_one_question_to_a_line(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(ROWS))
    assert Inputs([tmp_path], ReadOptions()).are_all_records
    (tmp_path / "b.json").write_text('{"data": [{"paragraphs": [{"context": "One."}]}]}')
    assert not Inputs([tmp_path], ReadOptions()).are_all_records


def test_a_bad_record_is_reported_and_the_rest_keep_their_places(qg, tmp_path, capsys):
    good = json.dumps({"context": TEXTS[0]}, ensure_ascii=False).encode()
    bad = [b'{"context": "cut', b"[1]", b'{"context": {}}', b'{"context": "\x81\0"}', b"[" * 10**5]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([bad[0], good, *bad[1:], good]))
    for output in ("q.jsonl", "q.txt"):
        with pytest.raises(SystemExit, match="5 records could not be read; the rest are done"):
            qg(*ASK, "a.jsonl", "-o", output)
    messages = capsys.readouterr().err
    assert [n for n in range(1, 8) if f"error: a.jsonl, line {n}: " in messages] == [1, 3, 4, 5, 6]
    found = records((tmp_path / "q.jsonl").read_text(encoding="utf-8"))
    assert [(r["id"], r["context"]) for r in found] == [(2, TEXTS[0]), (7, TEXTS[0])]
    lines = (tmp_path / "q.txt").read_text(encoding="utf-8").splitlines()
    assert list(map(bool, lines)) == [False, True, False, False, False, False, True]


def test_a_damaged_corpus_gets_one_line_and_no_output(qg_error, tmp_path):
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(LINES.encode() * 50)[:-12])
    (tmp_path / "plain.jsonl.gz").write_text(LINES)
    (tmp_path / "a.parquet").write_text(LINES)
    save_parquet(tmp_path / "b.parquet", [{"body": "Text."}])
    for name, cause in {
        "cut.jsonl.gz": "damaged or cut short",
        "plain.jsonl.gz": "damaged or cut short",
        "a.parquet": "not a Parquet file",
        "b.parquet": 'row 1: no "context" field',
    }.items():
        assert cause in qg_error(*ASK, name, "-o", "q.jsonl")
    with pytest.raises(QGError, match="only `qg ask` reads"):
        read_upload(gzip.compress(LINES.encode()), "upload.jsonl.gz", ReadOptions())


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
@pytest.mark.parametrize("output", ["q.jsonl", "q.beir"])
def test_memory_does_not_grow_with_the_corpus(tmp_path, parrot_runs, name, output):
    def peak(count):
        rows = [{"_id": f"d{n}", "text": f"{n} " + "The river is long. " * 9} for n in range(count)]
        path = write_jsonl(tmp_path / name, rows)
        if name.endswith(".gz"):
            path.write_bytes(gzip.compress(path.read_bytes()))
        elif name.endswith(".parquet"):
            save_parquet(path, rows)
        tracemalloc.start()
        assert ask_corpus(path, tmp_path / output, model="copy").questions == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(3000) < peak(1100) + 150_000


def test_a_pipe_is_answered_before_it_ends(tmp_path):
    command = "bash -c 'yes It opened in 1932. | python -m qg_plugin ask --lines --model copy"
    assert run(f"{command} | head -n 1'", tmp_path).stdout.endswith("?\n")


def test_a_log_gets_the_share_that_is_done_and_the_time_left(monkeypatch, caplog):
    clock = iter([0, 0, 30, 30, 30])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    with caplog.at_level("INFO"):
        shown = progress.Progress(1000)
        shown.start_clock()
        shown.finish_chunk(250, 2048)
    assert caplog.messages == ["25%, 2,048 questions, 01:30 left"]


@given(st.lists(st.integers(0, 3_000_000), max_size=12), st.integers(1, 5), st.data())
def test_chunks_lose_nothing_and_do_not_depend_on_what_follows(sizes, batch_size, data):
    inputs = [Record(str(number), "x" * size) for number, size in enumerate(sizes)]
    cut = list(chunks(inputs, AskOptions(), batch_size))
    assert [one for chunk in cut for one in chunk] == inputs
    assert all(0 < len(chunk) <= batch_size for chunk in cut)
    *whole, _ = list(
        chunks(islice(inputs, data.draw(st.integers(0, 12))), AskOptions(), batch_size)
    ) or [0]
    assert whole == cut[: len(whole)]


def test_samples_depend_on_the_text_and_the_seed_alone(tmp_path, generator):
    rows = [{"id": n, "context": " ".join(facts(1 + n % 4, n))} for n in range(60)]

    def sampled(rows, seed=0):
        by_id = {}
        for one in generator.ask_files(
            write_jsonl(tmp_path / "a.jsonl", rows), samples=3, seed=seed
        ):
            by_id.setdefault(one.id, []).append(one.question)
        return by_id

    together = sampled(rows)
    assert {len(questions) for questions in together.values()} == {3}
    some = random.Random(0).sample(rows, 7)
    assert sampled(some) == {row["id"]: together[row["id"]] for row in some}
    assert sum(one != together[n] for n, one in sampled(rows, seed=1).items()) > 50
    assert sum(len(set(questions)) > 1 for questions in together.values()) > 50


def test_sampling_from_the_one_best_word_is_greedy_search():
    greedy = QuestionGenerator.load("copy", beam=1)
    found = [greedy.ask(text, samples=1)[0].question for text in facts(10)]
    assert found == [one.question for one in greedy.ask_each(facts(10))]


def test_each_sentence_is_sampled_before_any_is_again():
    class Echo(Parrot):
        can_sample = True

        def sample(self, draws):
            return [[self._items(*r.passage)[0] for r in one.requests] for one in draws]

    found = QuestionGenerator(Echo()).ask(" ".join(facts(4)), samples=9)
    questions = [one.question for one in found]
    assert sorted(map(questions.count, set(questions))) == [2, 2, 2, 3]


def test_sampled_lines_have_their_numbers_as_ids(qg, qg_error, tmp_path):
    (tmp_path / "a.txt").write_text(f"{TEXTS[0]}\n\n{TEXTS[1]}\n", encoding="utf-8")
    found = records(qg(*ASK, "a.txt", "--lines", "--samples", 2, "--format", "jsonl").out)
    assert [record["id"] for record in found] == [1, 1, 3, 3]
    assert "leave out -n" in qg_error(*ASK, "a.txt", "--samples", 2, "-n", 2)
    assert "from 1 to 200" in qg_error(*ASK, "a.txt", "--samples", 10**6)
    assert "it needs --ray" in qg_error(*ASK, "a.txt", "--workers", 2)


def test_a_sampled_record_stays_whole_and_always_gets_its_questions(qg, tmp_path):
    texts = ["Opening Hours", "\n\n".join(facts(200))]
    write_jsonl(tmp_path / "a.jsonl", [{"context": text} for text in texts])
    found = records(qg(*ASK, "a.jsonl", "--samples", 2).out)
    assert [(r["id"], r["context"]) for r in found] == [(1, texts[0])] * 2 + [(2, texts[1])] * 2


def test_other_names_do_not_count_beside_a_context(tmp_path):
    row = {"_id": {"$oid": "ab"}, "docid": "A", "title": "T", "text": "No.", "context": "Yes."}
    [record] = read(write_jsonl(tmp_path / "a.jsonl", [row]))
    assert (record.id, record.context, record.title) == (None, "Yes.", "")
    rows = [{"_id": "a", "context": "Yes."}, {"id": None, "_id": "b", "text": "Yes."}]
    assert [one.id for one in read(write_jsonl(tmp_path / "a.jsonl", rows))] == ["a", "b"]


def test_parquet_may_have_any_type_of_id_and_a_damaged_cell(tmp_path):
    texts = pyarrow.array([b"One.", b"Tw\xffo."]).view(pyarrow.string())
    for ids, expected in [([1.0, 2.0], 1), ([Decimal(7), Decimal(8)], "7"), ([b"a", b"b"], "a")]:
        table = pyarrow.table({"id": ids, "text": texts, "answers": [["One"], []]})
        parquet.write_table(table, tmp_path / "a.parquet")
        good, bad = read(tmp_path / "a.parquet")
        assert (good.id, good.context, good.answer) == (expected, "One.", "One")
        assert "a.parquet, row 2: " in bad.reason


def test_a_list_of_questions_is_never_silently_short(tmp_path, generator):
    with pytest.raises(QGError, match="line 2: expected an object"):
        generator.ask_files(write_jsonl(tmp_path / "a.jsonl", [ROWS[0], 5]))


@pytest.mark.parametrize("size", [0, 10, 3000])
def test_a_file_that_changes_while_it_is_read_is_an_error(tmp_path, size):
    inputs = iter(Inputs([write_jsonl(tmp_path / "a.jsonl", ROWS * 500)], ReadOptions()))
    next(inputs)
    write_jsonl(tmp_path / "a.jsonl", ROWS * size)
    with pytest.raises(QGError, match="changed while it was being read"):
        list(inputs)


def test_half_a_file_in_a_folder_is_an_error(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", ROWS)
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(LINES.encode() * 500)[:-12])
    with pytest.raises(QGError, match="cut short"):
        read(tmp_path)


def test_output_that_is_redirected_into_the_folder_is_not_read(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", ROWS)
    code = "from qg_plugin.inputs.sources import *; print(*Inputs([Path()], ReadOptions()).paths)"
    run(f"""bash -c 'python -c "{code}" > q.jsonl'""", tmp_path)
    assert (tmp_path / "q.jsonl").read_text() == "a.jsonl\n"


def test_a_record_has_few_sentences_tried_for_each_question(tmp_path):
    parrot = Parrot()
    parrot.breadth = 8
    path = write_jsonl(tmp_path / "a.jsonl", [{"context": " ".join(facts(8))}])
    assert len(QuestionGenerator(parrot).ask_files(path, n=1)) == 1
    assert list(map(len, parrot.batches)) == [3]
