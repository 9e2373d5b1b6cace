"""The decoding benchmark's contest, on tiny inputs. Nothing here depends on a time."""

import pytest
import torch
from helpers import ROOT

TEXTS = [f"The tower was built by the town in {year}." for year in range(1700, 1720)]


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/decoding")


def test_a_contestant_gets_each_text_once(monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    import contest
    import contestants
    import report

    seen = []

    def noting(setting):
        decoder = contestants.ours(setting, "copy")
        return decoder._replace(read=lambda text: seen.append(text) or decoder.read(text))

    monkeypatch.setattr(contest, "own_process", lambda: ThreadPoolExecutor(1))
    monkeypatch.setattr(contest, "_SINGLE_TEXTS_A_TURN", 2)
    monkeypatch.setattr(contest, "call_size", lambda setting: min(setting.batch, 2))
    turns = {report.HEADLINE: 2, contestants.Setting("sentences", 1, 1): 1}
    results = contest.contest({"Ours": noting}, {"sentences": TEXTS}, turns, {True: 1e11})
    assert len(seen) == len(set(seen)) == (2 + 4) + (1 + 2)
    assert "Sentences, beam 1, batch 1" in report.contest_tables(results)


def test_the_products_are_those_of_the_layers_that_run():
    import contestants

    setting, width = contestants.Setting("sentences", 5, 1), 256
    with torch.no_grad():
        ours, stock = contestants.ours(setting, "copy"), contestants.stock_on_ours(setting, "copy")
    # In squares of the width: two layers of 8, and 4 for the decoder's keys and values.
    assert ours.products[0] == stock.products[0] == 20 * width**2
    assert stock.products[1] - ours.products[1] == (3072 - 256) * width
    assert list(stock.write([stock.read(TEXTS[0])])) == [contestants.TOKENS]
