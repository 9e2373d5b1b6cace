"""`qg rate`, on made-up ratings."""

import csv
import json
import random
from collections import Counter

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from qg_plugin.evaluation.study import ordinal_alpha

SHEETS = [f"study/rater-{rater}.csv" for rater in (1, 2, 3)]


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


@pytest.fixture
def study(qg, tmp_path):
    """Blank sheets for two systems, which agree on every fifth source."""
    lines = range(40)
    (tmp_path / "src.txt").write_text(
        "".join(f'=Café "{n // 2}", said; he\n' for n in lines), "utf-8"
    )
    (tmp_path / "good.txt").write_text("".join(f"Why {n}?\n" for n in lines))
    (tmp_path / "b.txt").write_text("".join(f"{'-What' if n % 5 else 'Why'} {n}?\n" for n in lines))
    qg("rate", "sheets", "good.txt", "poor=b.txt", "--sources", "src.txt", "-n", 20, "-o", "study")


@pytest.fixture
def filled(study):
    rng = random.Random(0)
    for path in SHEETS:
        header, *rows = rows_of(path)
        rated = [
            [*row[:3], *(rng.randint(1, 3) + 2 * ("Why" in row[2]) for _ in range(5))]
            for row in rows
        ]
        save(path, [header, *rated])


def report(qg, *sheets):
    return json.loads(qg("rate", "report", "study/key.json", *sheets, "--json").out)


def test_sheets_are_blind_shuffled_and_free_of_formulas(study, qg_error):
    first, second, _ = (rows_of(path)[1:] for path in SHEETS)
    assert first != second
    assert sorted(first) == sorted(second)
    assert Counter(Counter(row[1] for row in first).values()) == {2: 16, 1: 4}
    cells = [cell for row in first for cell in row]
    assert not any(
        "good" in cell or "poor" in cell or cell.startswith(("=", "-")) for cell in cells
    )
    opening = [row[2][:3] for n, row in enumerate(first) if row[1] != first[n - 1][1]]
    assert 4 < opening.count("Why") < 18
    again = "rate", "sheets", "good.txt", "--sources", "src.txt", "-o"
    assert "not empty" in qg_error(*again, "study", "-n", 5)
    assert "only 20 distinct sources" in qg_error(*again, "other")


def test_the_report_has_each_systems_means_and_a_paired_t_test(qg, filled):
    rows = [row for path in SHEETS for row in rows_of(path)[1:]]
    relevance = {
        text: np.mean([int(r[7]) for r in rows if r[2] == text]) for _, _, text, *_ in rows
    }
    good = [relevance[f"Why {n}?"] for n in range(1, 40, 2)]
    poor = [relevance[f"'-What {n}?" if n % 5 else f"Why {n}?"] for n in range(1, 40, 2)]
    found = report(qg, *SHEETS)
    assert (found["raters"], found["sources"]) == (3, 20)
    assert found["means"]["poor"]["relevance"] == pytest.approx(np.mean(poor))
    assert found["t_tests"][0]["p"]["relevance"] == pytest.approx(
        stats.ttest_rel(good, poor).pvalue
    )
    assert 0.3 < found["agreement"]["relevance"] < 0.9
    assert f"{np.mean(good):.2f}" in qg("rate", "report", "study/key.json", *SHEETS).out
    assert report(qg, SHEETS[0])["agreement"]["relevance"] is None


def test_a_sheet_reads_alike_however_it_was_saved(qg, filled):
    header, *rows = rows_of(SHEETS[0])
    retyped = [[*row[:3], *(f" {cell},0" for cell in row[3:]), "a note"] for row in sorted(rows)]
    table = [["My ratings"], [], [*map(str.upper, header), "Notes"], *retyped, ["Total", "", "", 9]]
    table[3][3] = f"{table[3][3][1]}E+00"
    save("excel.csv", table, "cp1252", delimiter=";")
    save("unicode.txt", table, "utf-16", delimiter="\t")
    workbook = openpyxl.Workbook()
    for row in [
        [],
        header,
        *([*row[:3], *map(int, row[3:])] for row in rows),
        ["", "Mean", "", 3.5],
    ]:
        workbook.active.append(["", *row])
    workbook.save("sheet.xlsx")
    for path in ("excel.csv", "unicode.txt", "sheet.xlsx"):
        assert report(qg, path, SHEETS[1]) == report(qg, *SHEETS[:2])


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (5, "", "line 4: soundness is not filled in"),
        (3, "6", "line 4: correctness must be a whole number from 1 to 5, not '6'"),
        (7, "3.5", "line 4: relevance must be a whole number"),
        (0, "q0-1", "line 4: the item 'q0-1' is not in this study's key"),
    ],
)
def test_a_wrong_cell_is_named_with_its_file_and_line(qg_error, filled, column, value, cause):
    rows = rows_of(SHEETS[1])
    rows[3][column] = value
    save(SHEETS[1], rows)
    assert f"rater-2.csv, {cause}" in qg_error("rate", "report", "study/key.json", *SHEETS)


def test_lost_and_doubled_rows_and_sheets_are_refused(qg_error, filled):
    rows = rows_of(SHEETS[0])
    save("short.csv", rows[:-1])
    save("twice.csv", [*rows, rows[1]])
    save("text.xlsx", rows)
    command = "rate", "report", "study/key.json"
    assert f"no row for 1 of the items, such as {rows[-1][0]}" in qg_error(*command, "short.csv")
    assert f"line {len(rows) + 1}: {rows[1][0]} is rated a second" in qg_error(
        *command, "twice.csv"
    )
    assert "named twice" in qg_error(*command, SHEETS[0], SHEETS[0])
    assert "not a workbook" in qg_error(*command, "text.xlsx")


@given(st.lists(st.tuples(*[st.integers(1, 5)] * 3), min_size=2, max_size=12))
def test_agreement_is_krippendorffs_ordinal_alpha(items):
    values = [value for item in items for value in item]
    counts = Counter(values)

    def distance(c, k):
        between = sum(counts[g] for g in range(min(c, k), max(c, k) + 1))
        return (between - (counts[c] + counts[k]) / 2) ** 2

    observed = sum(distance(c, k) / 2 for item in items for c in item for k in item)
    expected = sum(distance(c, k) for c in values for k in values) / (len(values) - 1)
    alpha = pytest.approx(1 - observed / expected) if expected else None
    assert ordinal_alpha(np.array(items).T) == alpha
