"""Windows, sub-words, word origins, the copy figures, and comparing systems."""

import json
import random
from statistics import stdev
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from helpers import QUESTIONS, SENTENCES, random_network
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.evaluation import du
from qg_plugin.evaluation.copying import copying, vocabulary_saving
from qg_plugin.evaluation.origins import trace
from qg_plugin.evaluation.picture import FILLS
from qg_plugin.evaluation.significance import paired_difference, resample
from qg_plugin.evaluation.words import Origin, Word
from qg_plugin.inputs.documents import from_text
from qg_plugin.inputs.passages import statements
from qg_plugin.records import Record
from qg_plugin.search.decoding import Draft
from qg_plugin.text.encoding import encode_question, encode_source
from qg_plugin.text.reading import in_window, read_sources, seen_by, window
from qg_plugin.text.restore import restore
from qg_plugin.text.tokens import join_line, tokenize
from qg_plugin.text.vocabulary import VocabularyConfig, build_vocabulary


@given(st.integers(0, 300), st.integers(1, 200), st.integers(0, 150))
def test_a_window_holds_its_sentence_and_starts_as_early_as_it_can(start, length, size):
    first, last = window((start, start + length), size)
    assert 0 <= first <= start < start + length <= last
    assert last - first == max(size, length)
    assert first == 0 or last == start + length


def test_a_documents_sentence_is_read_with_its_own_paragraph():
    config = VocabularyConfig(pos=False, placeholders=False, paragraph_tokens=12)
    text = "Rain fell on the hills.\n\nThe old mill burned down. Nobody rebuilt the mill again."
    seen = [
        seen_by(config, one.passage.paragraph, one.passage[1:], None)
        for one in statements(from_text(Record("", text)))
    ]
    sources, _ = read_sources(build_vocabulary(config, []), seen)
    assert [join_line(token for token in tokens if token.aside) for tokens in sources] == [
        "",
        "Nobody rebuilt the mill again.",
        "The old mill burned down.",
    ]


def test_overlapping_windows_count_a_word_once():
    tokens = tokenize("One mill . Two mill .")
    windows = [(in_window(tokens, span, 6), []) for span in ((0, 3), (3, 6))]
    vocabulary = build_vocabulary(VocabularyConfig(paragraph_tokens=6), windows)
    assert vocabulary.words[4:] == [".", "mill"]


def test_subwords_spell_words_that_training_never_saw():
    config = VocabularyConfig(pos=False, placeholders=False, subwords=True, output_vocab_size=60)
    examples = [(tokenize(s), [tokenize(q)]) for s, q in zip(SENTENCES, QUESTIONS, strict=True)]
    vocabulary = build_vocabulary(config, examples)
    source = encode_source(vocabulary, tokenize("Then McDonald ran to Oran."))
    question = "When did McDonald return to Oran?"
    ids = encode_question(vocabulary, source, tokenize(question))
    assert len(ids) > 12
    assert max(ids) < vocabulary.output_size == 60
    assert join_line(restore(vocabulary, source, ids)) == question


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        (50, ["generated", "generated", "placeholder", "copied"]),
        (-50, ["generated", "copied", "copied placeholder", "copied"]),
    ],
)
def test_a_word_is_traced_to_the_branch_that_gave_it(gate, expected):
    network, sources = random_network("paper")
    torch.nn.init.constant_(network.gate.state.bias, gate)
    ids = encode_question(network.vocabulary, sources[2], tokenize("What the Quirinal knew"))[:-1]
    [words] = trace(network, sources[2:3], [Draft("", 0, ids)])
    assert [word.text for word in words] == ["What", "the", "Quirinal", "knew"]
    assert [word.origin.value for word in words] == expected


def tagged(text):
    return [t._replace(entity="PERSON" * t.text.istitle()) for t in tokenize(text)]


def test_the_copy_figures_count_rare_source_words():
    references = [tokenize("when did Ada oscillate"), tokenize("who met Bob , Ada or Cy")]
    question = [Word("met", Origin.COPIED), Word("Ada", Origin.PLACEHOLDER)]
    question += [Word("zither", Origin.COPIED), Word("Cy", Origin.GENERATED)]
    sentence = tagged("Ada met Bob to oscillate a zither")
    found = copying([(sentence, references, question)], {"met", "to", "a", "ada"})
    assert found.copy_percent == 50  # Ada twice, but neither "oscillate" nor Bob.
    assert found.rare_words_written == {
        "generated": 0,
        "copied": 1,
        "placeholder": 1,
        "copied placeholder": 0,
    }


def test_placeholders_save_the_names_that_they_replace():
    pairs = [(tagged(f"{name} ran"), tokenize(f"did {name} run")) for name in ("Ada", "Bob", "Cy")]
    saving = vocabulary_saving(pairs)
    assert (saving.words, saving.words_with_placeholders) == (6, 4)
    assert saving.saved_percent == pytest.approx(100 / 3)


def test_analyze_reads_prepared_text_and_names_what_is_wrong(qg, qg_error, toy, tmp_path):
    assert json.loads(qg("analyze", toy / "text", "--json").out)["saved_percent"] > 30
    assert (
        json.loads(qg("analyze", toy / "text", "--model", "copy", "--json").out)["copy_percent"]
        > 30
    )
    assert "no dict.txt" in qg_error("analyze", toy / "bin")
    qg("prepare", "--train", toy / "valid.jsonl", "--no-tags", "-o", "plain")
    assert "--no-tags" in qg_error("analyze", "plain")
    (tmp_path / "plain/train.src").write_text("_|no|| _|markers||\n")
    assert "train.src, line 1: not as" in qg_error("analyze", "plain")


def test_the_picture_shows_each_word_and_keeps_markup_as_text(qg, qg_error, tmp_path):
    sentence = "Zorblat wrote the book in 1912."
    markup = "He wrote <script>alert(1)</script> & \x08more."
    (tmp_path / "in.txt").write_text(f"{sentence}\n\n{markup}\n")
    qg("explain", "in.txt", "-o", "out.svg")
    svg = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert {element.tag.partition("}")[2] for element in svg.iter()} == {
        "svg",
        "rect",
        "text",
        "title",
    }
    texts = svg.findall("{*}text")
    assert "<script>alert(1)</script>" in [text.text for text in texts]
    marked = {text.text: text[0].text for text in texts if len(text)}
    assert (marked["1912"], marked["?"]) == ("copied", "generated")
    assert {rect.get("fill") for rect in svg.findall("{*}rect")} > set(FILLS.values())
    assert "must end in .svg" in qg_error("explain", "in.txt", "-o", "out.png")


def noisy_groups(seed, rate, count=150):
    rng = random.Random(seed)
    references = [[f"w{line}x{place}" for place in range(8)] for line in range(count)]
    return [
        du.Group(
            " ".join("no" if rng.random() < rate else word for word in words), [" ".join(words)]
        )
        for words in references
    ]


def test_a_resample_is_the_score_of_the_sentences_drawn():
    groups = noisy_groups(0, 0.2)
    drawn = [groups[i] for i in np.random.RandomState(0).randint(len(groups), size=len(groups))]
    figures = resample(groups)
    for index, chosen in enumerate((groups, drawn)):
        assert figures["bleu4"][index] == pytest.approx(du.bleu(du.bleu_counts(chosen)))
        assert figures["rouge_l"][index] == pytest.approx(np.mean(du.rouge_l_by_group(chosen)))


def test_the_bootstrap_finds_a_real_difference_and_seldom_a_false_one():
    alike = [resample(noisy_groups(seed, 0.2))["bleu4"] for seed in range(12)]
    worse = resample(noisy_groups(0, 0.35))["bleu4"]
    real = paired_difference([alike[0]], [worse])
    assert 0 < real.low < real.difference < real.high
    assert real.p < 0.01
    assert paired_difference([worse], [worse]).p == 1
    false = [paired_difference([a], [b]).p < 0.05 for a in alike[:6] for b in alike[6:]]
    assert sum(false) <= 6


def test_score_gives_means_deviations_and_a_comparison(qg, qg_error, tmp_path):
    for name, seed, rate in [
        ("a1", 1, 0.1),
        ("a2", 2, 0.1),
        ("b1", 3, 0.4),
        ("b2", 4, 0.4),
        ("ref", 0, 0),
    ]:
        (tmp_path / name).write_text("".join(f"{g.hypothesis}\n" for g in noisy_groups(seed, rate)))
    score = "score", "--sources", "ref", "--references", "ref", "--hypotheses"
    singly = [json.loads(qg(*score, name, "--json").out)["bleu4"] for name in ("a1", "a2")]
    both = json.loads(qg(*score, "a1", "a2", "--against", "b1", "b2", "--json").out)
    assert both["bleu4"] == pytest.approx(sum(singly) / 2)
    assert both["deviation"]["bleu4"] == pytest.approx(stdev(singly))
    gap = both["against"]["bootstrap"]["bleu4"]
    assert gap["difference"] == pytest.approx(both["bleu4"] - both["against"]["other"]["bleu4"])
    assert max(gap["p"], both["against"]["seeds_p"]["bleu4"]) < 0.05
    assert "p = 1.000" in qg(*score, "a1", "--against", "a1").out
    (tmp_path / "short").write_text("one\n")
    assert "short: the line counts differ" in qg_error(*score, "a1", "--against", "short")
