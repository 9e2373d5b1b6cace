from dataclasses import replace

import pytest
import torch
from helpers import QUESTIONS, VARIANTS, random_network

from qg_plugin.errors import QGError
from qg_plugin.nets.batch import pad_ids, shift_right
from qg_plugin.nets.dropout import dropout
from qg_plugin.text.encoding import encode_question
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import EOS, PAD
from qg_plugin.training.glove import GloveFile

each_variant = pytest.mark.parametrize("variant", VARIANTS)


def questions_about(network, sources):
    """[B, 2, T]: two questions of different lengths for each source."""
    targets = pad_ids(
        [
            encode_question(network.vocabulary, source, tokens)
            for source, question in zip(sources, QUESTIONS, strict=False)
            for tokens in (tokenize(question), source.tokens)
        ]
    )
    return targets.view(len(sources), 2, -1)


def predict(network, sources, targets):
    return network.decode(shift_right(targets), network.encode_sources(sources))


def dense_generator(prediction, targets):
    """The generator's probabilities, and each target's label-smoothing term, written out."""
    output = prediction.output
    logits = prediction.states @ output.weight.T + output.bias
    first = logits[..., : output.frequent].softmax(-1)
    smoothing = -first[..., EOS:].log().mean(-1)
    if first.shape == logits.shape:
        return first, smoothing
    second = logits[..., output.frequent :].softmax(-1)
    generated = torch.cat([0 * first[..., :1], first[..., 1:], first[..., :1] * second], dim=-1)
    return generated, smoothing - (targets >= output.frequent) * second.log().mean(-1)


def dense_mixture(prediction, generated):
    """The pointer-generator's formula, written out."""
    padded = torch.nn.functional.pad(generated, (0, prediction.source_ids.size(1)))
    if prediction.pointer is None:
        return padded
    p_gen = prediction.pointer.gate.sigmoid()[..., None]
    places = torch.nn.functional.one_hot(prediction.source_ids, padded.size(-1)).float()
    return p_gen * padded + (1 - p_gen) * (prediction.pointer.log_attention.exp() @ places)


@each_variant
def test_the_sparse_loss_and_its_gradients_equal_the_dense_formula(variant):
    network, sources = random_network(variant)
    targets = questions_about(network, sources)
    prediction = predict(network, sources, targets)
    targets = targets.flatten(1)
    generated, smoothing = dense_generator(prediction, targets)
    mixed = dense_mixture(prediction, generated)
    is_target = targets != PAD
    dense = (
        -mixed.gather(2, targets[..., None])[is_target].log().sum(),
        smoothing[is_target & (targets < generated.size(-1))].sum(),
    )
    sparse = prediction.losses(targets)
    torch.testing.assert_close(sparse, dense)
    gradients = [
        torch.autograd.grad(nll + 0.3 * smoothing, list(network.parameters()), retain_graph=True)
        for nll, smoothing in (sparse, dense)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)
    torch.testing.assert_close(prediction.log_probs().exp(), mixed)
    torch.testing.assert_close(mixed.sum(dim=-1), torch.ones(targets.shape))


@pytest.mark.parametrize("precision", ["fp32", "fp16", "bf16", "autocast"])
@pytest.mark.parametrize("gate", [-60_000, -100, 0, 100, 60_000])
@pytest.mark.parametrize("variant", ["paper", "lite", "acnn", "acnn-best"])
def test_the_loss_is_finite_whatever_the_gate_does(variant, gate, precision):
    network, sources = random_network(variant)
    torch.nn.init.constant_(network.gate.state.bias, gate)
    network.to({"fp16": torch.float16, "bf16": torch.bfloat16}.get(precision, torch.float32))
    targets = questions_about(network, sources)
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == "autocast"):
        loss = sum(predict(network, sources, targets).losses(targets.flatten(1)))
    loss.backward()
    assert loss.dtype == torch.float32
    assert loss.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_a_shut_gate_still_has_a_gradient_to_open_it():
    network, sources = random_network("paper")
    targets = questions_about(network, sources)
    prediction = predict(network, sources, targets)
    gate = torch.full_like(prediction.pointer.gate, 1000, requires_grad=True)
    shut = replace(prediction, pointer=replace(prediction.pointer, gate=gate))
    shut.losses(targets.flatten(1))[0].backward()
    copy_only = targets.flatten(1) >= network.vocabulary.output_size
    assert copy_only.any()
    assert (gate.grad[copy_only] == 1).all()


@each_variant
def test_cached_equals_uncached(variant):
    network, sources = random_network(variant)
    targets = questions_about(network, sources)
    whole = predict(network, sources, targets).log_probs().unflatten(1, (2, -1))
    memory, prefixes = network.encode_sources(sources), shift_right(targets)
    past = network.empty_past(memory)
    past.branch(torch.zeros(len(sources), 2, dtype=torch.long))
    for step in range(targets.size(2)):
        stepped = network.decode(prefixes[..., : step + 1], memory, past).log_probs()
        live = targets[..., step] != PAD
        torch.testing.assert_close(stepped[live], whole[:, :, step][live])


@each_variant
def test_batched_equals_single(variant):
    network, sources = random_network(variant)
    targets = questions_about(network, sources)
    batched = predict(network, sources, targets).log_probs().unflatten(1, (2, -1))
    for row, source in enumerate(sources):
        for column, question in enumerate(targets[row]):
            alone = predict(network, [source], question[question != PAD][None, None]).log_probs()[0]
            torch.testing.assert_close(alone, batched[row, column, : len(alone), : alone.size(1)])


def test_dropout_keeps_the_mean_and_draws_a_new_mask_each_time():
    torch.manual_seed(0)
    first, second = (dropout(torch.ones(200, 500), 0.2) for _ in range(2))
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert (first == 0).float().mean() == pytest.approx(0.2, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.04, abs=0.005)


def test_word_vectors_are_read_by_folded_word(tmp_path):
    (tmp_path / "v.txt").write_text("Paris 1 2\n. . . 3 4\nparis 5 6\r\n\nthe 7 8\n")
    vectors = GloveFile(tmp_path / "v.txt")
    assert vectors.forms == {"paris": "Paris", "the": "the"}
    assert vectors.table({"the": 0, "absent": 1, "paris": 2}).tolist() == [[7, 8], [0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "line 1: expected a word"),
        ("a 1 2\nb 1\n", "line 2: 1 numbers, not 2"),
        ("a 1 2\nb 1 2 3\n", "line 2: 3 numbers, not 2"),
        ("b 1 2\na 1 nan\n", "line 2: not all finite"),
    ],
)
def test_a_wrong_vector_file_is_named_with_its_line(tmp_path, content, cause):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(QGError, match=f"v.txt, {cause}"):
        GloveFile(tmp_path / "v.txt").table({"a": 0})
