import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import POINTING, ROOT, VARIANTS, random_network
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.fairseq_ext.model import QuestionModel
from qg_plugin.fairseq_ext.stock_search import CopySequenceGenerator
from qg_plugin.nets.acnn import ACNN
from qg_plugin.nets.batch import pad_sources, shift_right
from qg_plugin.nets.config import LSTMConfig, TransformerConfig
from qg_plugin.nets.storage import load_network, read_model
from qg_plugin.nets.transformer import CopyTransformer
from qg_plugin.search.batching import in_workers
from qg_plugin.search.decoding import Searcher
from qg_plugin.search.engine import Engine
from qg_plugin.search.rules import repeating_words
from qg_plugin.search.settings import SearchSettings
from qg_plugin.text.encoding import encode_source
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import BOS, EOS, PAD, UNK


def search_batch(network, sources, settings):
    return Searcher(network, settings).search(sources)


def stock_search(network, sources, settings):
    models = [QuestionModel(network)]
    generator = CopySequenceGenerator(
        models,
        Lexicon(),
        beam_size=settings.beam,
        len_penalty=settings.length_penalty,
        no_repeat_ngram_size=settings.no_repeat_ngram,
        question_mark_penalty=settings.question_mark_penalty,
        min_len=settings.min_length,
        max_len_b=settings.max_length,
    )
    padded = pad_sources([source.features for source in sources])
    return generator.generate(models, {"net_input": {"src_tokens": padded, "sources": [sources]}})


@given(
    st.sampled_from(list(VARIANTS)),
    st.integers(0, 1000),
    st.floats(-1, 3),
    st.builds(
        SearchSettings,
        beam=st.integers(1, 6),
        length_penalty=st.sampled_from([0, 1, 1.5]),
        no_repeat_ngram=st.sampled_from([0, 2, 3]),
        min_length=st.integers(1, 3),
        max_length=st.integers(3, 12),
        question_mark_penalty=st.sampled_from([-2, 0, 1.5]),
        int8=st.just(False),
    ),
)
def test_our_search_finds_what_stock_beam_search_finds(variant, seed, eagerness_to_end, settings):
    network, sources = random_network(variant, seed)
    network.words.output_bias.data[EOS] = eagerness_to_end
    ours, stock = search_batch(network, sources, settings), stock_search(network, sources, settings)
    for found, expected in zip(ours, stock, strict=True):
        assert [[*one.ids, EOS] for one in found] == [one["tokens"].tolist() for one in expected]
        assert [one.score for one in found] == pytest.approx(
            [one["score"].item() for one in expected], abs=1e-4
        )


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_source_gets_the_same_questions_alone_as_in_a_batch(variant):
    network, sources = random_network(variant)
    settings = SearchSettings(max_length=10)
    for source, batched in zip(sources, search_batch(network, sources, settings), strict=True):
        (alone,) = search_batch(network, [source], settings)
        assert [one.ids for one in alone] == [one.ids for one in batched]


@pytest.mark.parametrize("variant", ["paper", "no-copy"])
def test_no_unknown_word_and_no_absent_placeholder_is_chosen(variant):
    network, sources = random_network(variant)
    placeholder = network.vocabulary.word_ids["GPE_1"]
    network.words.output_bias.data[[BOS, PAD, UNK, placeholder]] = 20
    for source, found in zip(
        sources, search_batch(network, sources, SearchSettings()), strict=True
    ):
        chosen = {word for hypothesis in found for word in hypothesis.ids}
        assert chosen.isdisjoint({BOS, PAD, UNK})
        assert (placeholder in chosen) == ("quirinal" in source.extended_ids)


@given(st.lists(st.integers(4, 7), max_size=12), st.integers(1, 4))
def test_exactly_the_repeating_words_are_blocked(written, size):
    blocked = repeating_words(np.array(written, np.int64), size)
    seen = {tuple(written[start : start + size]) for start in range(len(written) - size + 1)}
    expected = [tuple([*written, word][-size:]) in seen for word in range(4, 8)]
    assert [word in blocked for word in range(4, 8)] == expected


def ids_and_scores(found):
    flat = [one for hypotheses in found for one in hypotheses]
    return [one.ids for one in flat], [score for one in flat for score in one.running_scores]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_step_finds_the_same_in_torch_as_compiled(variant, device, monkeypatch):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    network, sources = random_network(variant)
    settings = SearchSettings(max_length=10, int8=False)
    ids, scores = ids_and_scores(search_batch(network, sources, settings))
    monkeypatch.setattr(Engine, "_compile", lambda *_: None)
    in_torch = ids_and_scores(search_batch(network.to(device), sources, settings))
    assert in_torch == (ids, pytest.approx(scores, abs=1e-3))


def test_a_beam_wider_than_the_vocabulary_is_filled_with_distinct_questions():
    network, sources = random_network("lite")
    for found in search_batch(network, sources, SearchSettings(beam=100, max_length=5)):
        assert len({tuple(one.ids) for one in found}) == 100


def lstm(**options):
    torch.manual_seed(0)
    return ACNN(
        LSTMConfig(embed_dim=64, **options),
        load_network(read_model("copy")).vocabulary,
        vector_width=0,
    )


def paper_sized(heads):
    """Untrained, with the bundled model's words."""
    torch.manual_seed(0)
    config = TransformerConfig(attention_heads=heads, encoder_layers=1, decoder_layers=1)
    return CopyTransformer(config, load_network(read_model("copy")).vocabulary, vector_width=0)


@pytest.mark.parametrize(
    ("make", "beam"),
    [
        (lambda: load_network(read_model("copy")), 1),
        (lambda: load_network(read_model("copy")), 5),
        (lambda: paper_sized(2), 2),
        (lambda: lstm(hidden_size=300, **POINTING), 1),
        (lambda: lstm(hidden_size=300), 3),
    ],
)
def test_int8_scores_do_not_depend_on_the_batch_or_the_threads(make, beam):
    searcher = Searcher(make(), SearchSettings(beam, max_length=14))
    words = tokenize((ROOT / "examples/lighthouse.txt").read_text(encoding="utf-8") * 6)
    lengths = [*range(1, 34), 63, 130, 255]
    sources = [encode_source(searcher.network.vocabulary, words[n : 2 * n]) for n in lengths]
    with ThreadPoolExecutor(2) as callers:
        alone = list(callers.map(lambda source: searcher.search([source])[0], sources))
    ids, scores = ids_and_scores(alone)
    assert searcher.engine.int8
    for searcher.workers in (1, 3):
        # One input rounded the other way would move a score by far more than this.
        assert ids_and_scores(searcher.search(sources)) == (ids, pytest.approx(scores, abs=5e-5))


def test_a_model_whose_digits_depend_on_the_batch_stays_in_fp32():
    for network in (paper_sized(heads=1), random_network("du-para")[0]):
        assert not Searcher(network, SearchSettings()).engine.int8


def test_workers_use_one_core_each_and_leave_the_setting_as_it_was():
    torch.set_num_threads(3)
    try:
        assert in_workers(lambda _: torch.get_num_threads(), range(4), workers=2) == [1] * 4
        assert ThreadPoolExecutor().submit(torch.get_num_threads).result() == 3
    finally:
        torch.set_num_threads(1)


@pytest.mark.parametrize("gate", [-25, 25])
def test_a_saturated_gate_scores_as_in_stock_search(gate):
    network, sources = random_network("lite")
    torch.nn.init.constant_(network.gate.state.bias, gate)
    settings = SearchSettings(beam=2, max_length=2, int8=False)
    found = [best.score for best, *_ in search_batch(network, sources, settings)]
    expected = [best["score"].item() for best, *_ in stock_search(network, sources, settings)]
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_source_without_words_keeps_an_n_best_list_in_step():
    network, _ = random_network("lite")
    [found] = search_batch(network, [encode_source(network.vocabulary, [])], SearchSettings(beam=3))
    assert [one.ids for one in found] == [[]] * 3


@pytest.mark.parametrize("compiled", [True, False])
def test_a_dropped_searcher_frees_its_copy_at_once(compiled, monkeypatch):
    if not compiled:
        monkeypatch.setattr(Engine, "_compile", lambda _: None)
    searcher = Searcher(random_network("lite")[0], SearchSettings())
    copy = weakref.ref(searcher.network)
    del searcher
    assert copy() is None


def test_searching_leaves_the_network_as_it_was():
    network, sources = random_network("lite")
    search_batch(network.train(), sources, SearchSettings())
    assert network.training
    assert network.words.fixed is None
    assert all(weight.requires_grad for weight in network.parameters())


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_sample_has_the_probability_that_the_network_gives_it(variant):
    network, sources = random_network(variant)
    settings = SearchSettings(question_mark_penalty=0, no_repeat_ngram=0, max_length=6, int8=False)
    searcher = Searcher(network, settings)
    drafts = searcher.sample_questions(sources * 3, [[seed] for seed in range(12)])
    assert len({tuple(draft.ids) for draft in drafts}) > 4
    for source, draft in zip(sources * 3, drafts, strict=True):
        if network.vocabulary.config.copying:
            targets = torch.tensor([[[*draft.ids, EOS]]])
            prediction = network.decode(
                shift_right(targets), network.encode(*network.inputs([source]))
            )
            assert draft.log_prob == pytest.approx(
                -prediction.losses(targets[0])[0].item(), abs=1e-3
            )
