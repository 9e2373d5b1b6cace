"""Measures what the fast search changes, on Du's dev set with the default settings."""

import random
from pathlib import Path

from contestants import stock_search

from qg_plugin.evaluation.report import score
from qg_plugin.files.text import read_lines
from qg_plugin.nets.storage import load_network, read_model
from qg_plugin.search.batching import batches
from qg_plugin.search.decoding import Searcher
from qg_plugin.search.settings import SearchSettings
from qg_plugin.text.encoding import encode_source
from qg_plugin.text.tokens import tokenize

_ASKED_ALONE = 1000


def exactness(du: Path, model: str, most: int | None) -> list[tuple[str, str]]:
    """Return table rows that compare our fp32 search with fairseq's, and int8 with fp32."""
    lines, *scored_by = (
        read_lines(du / f"valid.{name}.txt")[:most]
        for name in ("sentences", "sources", "references")
    )
    network = load_network(read_model(model))
    by_line = {line: encode_source(network.vocabulary, tokenize(line)) for line in lines}
    sources = list(by_line.values())
    settings, rows = SearchSettings(network.default_beam, int8=False), []
    fp32, default = Searcher(network, settings), Searcher.load(read_model(model), device="cpu")
    exact = dict(zip(sources, fp32.write_questions(sources), strict=True))

    def count(same: list[bool]) -> str:
        return f"{sum(same):,} of {len(same):,} ({sum(same) / len(same):.2%})"

    stock, agree = stock_search(network, settings), []
    for indices in batches(sources, network, settings.beam):
        batch = [sources[index] for index in indices]
        agree += [ids[:-1] == exact[s].ids for s, ids in zip(batch, stock(batch), strict=True)]
    rows.append(("fp32 questions that are stock beam search's", count(agree)))
    if not default.engine.int8:
        return rows

    rounded = dict(zip(sources, default.write_questions(sources), strict=True))
    alone = random.Random(0).sample(sources, min(_ASKED_ALONE, len(sources)))
    steady = [default.write_questions([s])[0].text == rounded[s].text for s in alone]
    bleu = [
        score(scored_by[0], scored_by[1], [drafts[by_line[line]].text for line in lines]).bleu4
        for drafts in (exact, rounded)
    ]
    return [
        *rows,
        (
            "int8 questions that are fp32's",
            count([exact[s].text == rounded[s].text for s in sources]),
        ),
        ("BLEU-4 in fp32, and in int8", f"{bleu[0]:.2f}, {bleu[1]:.2f}"),
        ("int8 questions that are the same alone as in a batch", count(steady)),
    ]
