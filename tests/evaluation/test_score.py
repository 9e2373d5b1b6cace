import json
import math

import pytest
from helpers import ROOT, run, toy_pairs, write_jsonl

from qg_plugin.evaluation import du
from qg_plugin.evaluation.treebank import treebank_tokens
from qg_plugin.files.text import read_lines


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "What is Tesla's well-known (AC) motor?",
            "what is tesla 's well-known -lrb- ac -rrb- motor ?",
        ),
        ('Who didn’t sing "Help" in the U.S.?', "who did n't sing `` help '' in the u.s. ?"),
        ("Why cannot 1,000.5 cost $5, or 7%?", "why can not 1,000.5 cost $ 5 , or 7 % ?"),
        ("who won 24–10 at St. Mary's?", "who won 24 -- 10 at st. mary 's ?"),
        ("what is the teachers' name?", "what is the teachers ' name ?"),
    ],
)
def test_treebank_tokens(text, tokens):
    assert treebank_tokens(text) == tokens
    assert treebank_tokens(tokens) == tokens


def test_the_protocol_on_a_worked_example():
    groups = du.pool(["s", "t", "s"], ["a b c d e f", "x y", "a b"], ["unused", "x y", "a b c z"])
    assert groups == [("a b c z", ["a b c d e f", "a b"]), ("x y", ["x y"])]
    # References of 6 and 2 words are equally far from 4, and the shorter counts: no penalty.
    assert du.bleu(du.bleu_counts(groups), 2) == pytest.approx(100 * math.sqrt(5 / 6 * 3 / 4))
    # The best precision, 3/4, and the best recall, 1, come from different references.
    assert du.rouge_l_by_group(groups) == pytest.approx([244 * 0.75 / (1 + 1.44 * 0.75), 100])


def test_generate_output_is_scored_in_data_order_by_its_best_lines(qg, tmp_path):
    (tmp_path / "out.txt").write_text(
        "a log line\nS-1\tSame.\nT-1\tWho ran so far?\nD-1\t-0.1\tWhy is the sky blue?\n"
        "D-1\t-2\tNo?\nS-0\tSame.\nT-0\tWhy is the sky blue?\nD-0\t-0.3\tIgnored?\n"
    )
    scores = json.loads(qg("score", "out.txt", "--json").out)
    assert (scores["bleu4"], scores["rouge_l"], scores["groups"]) == (pytest.approx(100), 100, 1)
    assert scores["sacrebleu"] < 20
    assert scores["sacrebleu_signature"] in qg("score", "out.txt").out


def test_bad_input_gets_one_line(qg_error, tmp_path):
    (tmp_path / "cut.txt").write_text("S-1\ta\nT-1\tb\nD-1\t0\tc\n")
    (tmp_path / "one.txt").write_text("a\n")
    assert "no S-0 line" in qg_error("score", "cut.txt")
    assert "not fairseq-generate's output" in qg_error("score", "one.txt")
    files = "--sources", "cut.txt", "--references", "cut.txt"
    assert "3 references, 1 hypotheses" in qg_error("score", *files, "--hypotheses", "one.txt")
    assert "--hypotheses" in qg_error("score", *files)


def test_dus_model_gets_its_known_scores(qg, real_data):
    files = {"sources": "src-test", "references": "tgt-test", "hypotheses": "du-model-test"}
    flags = [f"--{flag}={real_data}/du/{name}.txt" for flag, name in files.items()]
    scores = json.loads(qg("score", "--json", *flags).out)
    figures = [round(scores[key], 2) for key in ("bleu1", "bleu2", "bleu3", "bleu4", "rouge_l")]
    assert figures == [42.50, 25.46, 17.17, 12.06, 39.50]


def test_dus_split_is_cut_with_his_sentences_and_tokens(real_data, tmp_path):
    run(f"python {ROOT}/preprocess/du_split.py --data {real_data} -o .", tmp_path)
    train, valid, test = (
        list(map(json.loads, read_lines(tmp_path / f"{split}.jsonl")))
        for split in ("train", "valid", "test")
    )
    assert {row["context"] for row in train}.isdisjoint(row["context"] for row in valid + test)
    assert [len({row["sentence"] for row in rows}) for rows in (valid, test)] == [6795, 6652]
    assert all(row["sentence"] in row["context"] for row in valid + test)
    references = read_lines(tmp_path / "valid.references.txt")
    same = [
        treebank_tokens(row["question"]) == line
        for row, line in zip(valid, references, strict=True)
    ]
    assert sum(same) / len(same) > 0.995


def test_records_are_scored_by_their_fields_and_no_file_is_dropped(qg, qg_error, tmp_path):
    pairs = toy_pairs(6, 0)
    ours = [pair | {"question": "Who mapped the river near it?"} for pair in pairs]
    write_jsonl(tmp_path / "pairs.jsonl", pairs)
    for name in ("ours.jsonl", "unnamed.txt"):
        write_jsonl(tmp_path / name, ours)
    for name, rows, field in [
        ("s", pairs, "context"),
        ("r", pairs, "question"),
        ("h", ours, "question"),
    ]:
        (tmp_path / name).write_text("".join(f"{row[field]}\n" for row in rows))

    def scores(sources, references, *more):
        flags = "--sources", sources, "--references", references, "--hypotheses"
        return json.loads(qg("score", "--json", *flags, *more).out)

    expected = scores("s", "r", "h")
    assert scores("pairs.jsonl", "pairs.jsonl", "ours.jsonl") == expected
    assert scores("s", "r", "unnamed.txt") == expected
    assert scores("s", "r", "h", "--hypotheses", "r") == scores("s", "r", "h", "r") != expected
    write_jsonl(tmp_path / "ours.jsonl", ours[::-1])
    flags = "--sources s --references pairs.jsonl --hypotheses ours.jsonl".split()
    assert "record 1 of ours.jsonl has another context" in qg_error("score", *flags)
    with pytest.raises(SystemExit, match="2"):
        qg("score", *flags, "--references", "r")
