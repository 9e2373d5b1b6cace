import pytest
import torch
from helpers import VARIANTS, random_network
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.fairseq_ext.generator import CopySequenceGenerator
from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.fairseq_ext.model import QuestionModel
from qg_plugin.nets.batch import pad_sources
from qg_plugin.search.decoding import search_batch
from qg_plugin.search.repeats import block_repeats
from qg_plugin.search.settings import SearchSettings
from qg_plugin.text.vocabulary import BOS, EOS, PAD, UNK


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
    log_probs = torch.zeros(1, 8)
    block_repeats(log_probs, torch.tensor([written], dtype=torch.long), size)
    seen = {tuple(written[start : start + size]) for start in range(len(written) - size + 1)}
    expected = [tuple([*written, word][-size:]) in seen for word in range(4, 8)]
    assert log_probs[0, 4:].isinf().tolist() == expected
