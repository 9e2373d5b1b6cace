"""The script that measures what our questions do for BM25."""

from runpy import run_path

import numpy as np
import pytest
from helpers import ROOT

SCRIPT = run_path(str(ROOT / "scripts/corpus/retrieval.py"))


def test_a_question_scores_by_its_passage_s_rank_and_nothing_without_a_match():
    passages = ["Bees make honey.", "Bees sting.", *(f"Filler w{number}." for number in range(9))]
    queries = ["Who makes honey?", "Do bees make honey?", "Where is Paris?"]
    ranks = SCRIPT["reciprocal_ranks"](passages, queries, np.array([0, 1, 10]), "en")
    assert ranks.tolist() == [1, 0.5, 0]


def test_a_passage_s_questions_are_resampled_together():
    whole, *drawn = SCRIPT["resampled_mrr"](np.array([1, 1, 1, 0.0]), np.array([0, 0, 0, 1]))
    assert whole == pytest.approx(75)
    assert set(drawn) == {0, 75, 100}
