"""Each of the papers' equations against a slow, literal version: one source, one step at a time."""

import math

import pytest
import torch
from helpers import QUESTIONS, random_network
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.fairseq_ext.stock_search import DenseStepper
from qg_plugin.nets.batch import pad_ids, shift_right
from qg_plugin.nets.contextual import ContextualSpec, LayerMix
from qg_plugin.nets.recurrent import lstm_layer, run_gated, run_packed
from qg_plugin.search.rules import Rules
from qg_plugin.text.encoding import encode_question
from qg_plugin.text.keys import keys, placeholders
from qg_plugin.text.tagging import tag_sentences
from qg_plugin.text.tokens import tokenize
from qg_plugin.text.vocabulary import EOS, UNK


def lstm_step(layer, suffix, x, state):
    hidden, cell = state
    weights = {name: getattr(layer, f"{name}_l0{suffix}") for name in PARTS}
    gates = weights["weight_ih"] @ x + weights["weight_hh"] @ hidden
    enter, forget, update, leave = (gates + weights["bias_ih"] + weights["bias_hh"]).chunk(4)
    cell = forget.sigmoid() * cell + enter.sigmoid() * update.tanh()
    return leave.sigmoid() * cell.tanh(), cell


PARTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def bilstm(encoder, xs):
    """Section 3.1: h_t joins the two directions' states."""
    finals = []
    for layer in encoder.layers:
        runs = []
        for suffix, ordered in (("", xs), ("_reverse", xs[::-1])):
            states = [(torch.zeros(layer.hidden_size),) * 2]
            for x in ordered:
                states.append(lstm_step(layer, suffix, x, states[-1]))
            runs.append(states[1:])
        xs = [torch.cat([f[0], b[0]]) for f, b in zip(runs[0], runs[1][::-1], strict=True)]
        finals.append([torch.cat(parts) for parts in zip(runs[0][-1], runs[1][-1], strict=True)])
    return xs, finals


def softmax(scores):
    powers = torch.stack(list(scores)).exp()
    return powers / powers.sum()


def input_embedding(network, source, extended_id):
    slot = extended_id - network.vocabulary.output_size
    word = extended_id if slot < 0 else int(source.features[slot, 0])
    return network.words(torch.tensor(word))


def embedded(network, source):
    return list(network._embed_source(torch.from_numpy(source.features).long()[None], None)[0])


def gate_logit(gate, context, state, previous):
    weights = torch.cat([gate.context.weight[0], gate.state.weight[0], gate.input.weight[0]])
    return weights @ torch.cat([context, state, previous]) + gate.state.bias[0]


def literal_lstm(network, source, question):
    """For each step, the probability of each extended id, and the attention."""
    config, xs = network.config, embedded(network, source)
    ids = source.features[:, 1].tolist()
    if config.paragraph_hidden_size:  # Du-para
        _, of_paragraph = bilstm(network.paragraph_encoder, xs)
        sentence = [x for x, token in zip(xs, source.tokens, strict=True) if not token.aside]
        h, states = bilstm(network.encoder, sentence)
        states = [
            [torch.cat(pair) for pair in zip(own, more, strict=True)]
            for own, more in zip(states, of_paragraph, strict=True)
        ]
    else:
        h, states = bilstm(network.encoder, xs)
    fed = torch.zeros(network.combine.out_features)
    for previous in [EOS, *question[:-1]]:
        y = input_embedding(network, source, previous)
        d = torch.cat([y, fed]) if config.input_feeding else y
        for index, layer in enumerate(network.decoder.layers):
            states[index] = lstm_step(layer, "", d, states[index])
            d = states[index][0]
        a, joined = None, d
        if config.source_attention:
            bound = torch.tanh if config.tanh_attention else torch.clone
            a = softmax(bound(d @ network.attention.weight.T @ h_t) for h_t in h)
            c = sum(a_t * h_t for a_t, h_t in zip(a, h, strict=True))
            joined = torch.cat([d, c])
        fed = torch.tanh(network.combine.weight @ joined)
        p_att = softmax(network.output.weight @ fed + network.words.output_bias)
        p = torch.cat([p_att, torch.zeros(len(ids))])
        if network.vocabulary.config.copying:
            distinct = list(dict.fromkeys(ids))
            v = [
                torch.stack([h[t] for t in range(len(h)) if ids[t] == w]).mean(0) for w in distinct
            ]
            query = network.copy_query.weight @ joined + network.copy_query.bias
            p_cop = torch.zeros_like(p)
            p_cop[distinct] = softmax(v_w @ query for v_w in v)  # Equation 3
            z = torch.sigmoid(-gate_logit(network.gate, c, d, y))  # Equation 4
            p = z * p_cop + (1 - z) * p  # Equation 2
        yield p, a


def layer_norm(norm, x):
    return (x - x.mean()) / (x.var(unbiased=False) + norm.eps).sqrt() * norm.weight + norm.bias


def attend(attention, x, over):
    """Vaswani et al.'s multi-head attention for one query. Also gives the heads' mean weights."""
    query = attention.query.weight @ layer_norm(attention.norm, x)
    outputs, by_head = [], []
    for head in torch.arange(len(x)).chunk(attention.heads):
        scores = (query[head] @ (attention.key.weight @ h)[head] for h in over)
        by_head.append(softmax(score / math.sqrt(len(head)) for score in scores))
        outputs.append(
            by_head[-1] @ torch.stack([attention.value.weight @ h for h in over])[:, head]
        )
    return attention.out.weight @ torch.cat(outputs), sum(by_head) / len(by_head)


def position(t, width):
    angles = [t / 10_000 ** (2 * (i // 2) / width) for i in range(width)]
    return torch.tensor([math.cos(a) if i % 2 else math.sin(a) for i, a in enumerate(angles)])


def literal_transformer(network, source, question):
    def with_self_attention(layer, xs, causal):
        normed = [layer_norm(layer.own.norm, x) for x in xs]
        return [
            x + attend(layer.own, x, normed[: t + 1] if causal else normed)[0]
            for t, x in enumerate(xs)
        ]

    def with_feed_forward(layer, x):
        norm, first, _, second = layer.feed_forward
        return x + second.weight @ (first.weight @ layer_norm(norm, x)).relu()

    h = [x + position(t, len(x)) for t, x in enumerate(embedded(network, source))]
    for layer in network.encoder:
        h = [with_feed_forward(layer, x) for x in with_self_attention(layer, h, causal=False)]
    h = [layer_norm(network.encoder_norm, x) for x in h]

    inputs = [input_embedding(network, source, word) for word in [EOS, *question[:-1]]]
    s = [x + position(t, len(x)) for t, x in enumerate(inputs)]
    for layer in network.decoder:
        s = with_self_attention(layer, s, causal=True)
        updates, attentions = zip(*(attend(layer.cross, x, h) for x in s), strict=True)
        s = [with_feed_forward(layer, x + update) for x, update in zip(s, updates, strict=True)]
    output = network.words.output_layer(0)
    for x_t, s_t, a in zip(inputs, s, attentions, strict=True):
        s_t = layer_norm(network.decoder_norm, s_t)
        if network.config.global_pointer:  # Luong's "general" score
            a = softmax(s_t @ network.global_query.weight.T @ x / math.sqrt(len(x)) for x in h)
        p_gen = gate_logit(network.gate, a @ torch.stack(h), s_t, x_t).sigmoid()  # Section 3.4
        p = p_gen * torch.cat([softmax(output.weight @ s_t + output.bias), torch.zeros(len(h))])
        for word, share in zip(source.features[:, 1], a, strict=True):
            p[word] += (1 - p_gen) * share
        yield p, a


LITERAL = {
    **dict.fromkeys(["acnn", "acnn-fed", "seq2seq", "du-sent", "du-para"], literal_lstm),
    **dict.fromkeys(["paper", "global"], literal_transformer),
}


@pytest.mark.parametrize("variant", LITERAL)
@torch.no_grad()
def test_the_batched_network_equals_the_literal_equations(variant):
    network, sources = random_network(variant)
    questions = [
        encode_question(network.vocabulary, source, tokenize(f"{question} Zanzibar Quirinal"))
        for source, question in zip(sources, QUESTIONS, strict=True)
    ]
    targets = pad_ids(questions)
    prediction = network.decode(shift_right(targets)[:, None], network.encode_sources(sources))
    probabilities = prediction.log_probs().exp()
    likelihood = 1.0
    for row, (source, question) in enumerate(zip(sources, questions, strict=True)):
        for step, (p, _) in enumerate(LITERAL[variant](network, source, question)):
            torch.testing.assert_close(probabilities[row, step, : len(p)], p)
            likelihood *= p[question[step]].item()  # Lu and Guo's equation 1
    assert prediction.losses(targets)[0].item() == pytest.approx(-math.log(likelihood), rel=1e-5)


@pytest.mark.parametrize("variant", ["du-sent", "du-para"])
@torch.no_grad()
def test_du_writes_the_most_attended_word_of_the_sentence_for_an_unknown_one(variant):
    network, sources = random_network(variant)
    size = network.vocabulary.output_size
    stepper = DenseStepper(network, sources, Rules(network.vocabulary, 0, 0))
    first = stepper.step(torch.full((len(sources), 1, 1), EOS))[:, 0].exp()
    for row, source in enumerate(sources):
        p, attention = next(literal_lstm(network, source, [EOS]))
        asked = [place for place, token in enumerate(source.tokens) if not token.aside]
        assert first[row, size:].nonzero().tolist() == [[asked[attention.argmax()]]]
        torch.testing.assert_close(first[row, size:].sum(), p[UNK])


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_the_cpu_kernel_equals_the_packed_one_with_its_gradients(lengths):
    torch.manual_seed(0)
    layer, lengths = lstm_layer(5, 4, bidirectional=True), torch.tensor(lengths)
    inputs = torch.randn(len(lengths), 9, 5, requires_grad=True)
    results = []
    for run in (run_gated, run_packed):
        outputs, cells = run(layer, inputs, lengths)
        loss = outputs.sin().sum() + cells.cos().sum()
        results.append((outputs, cells, torch.autograd.grad(loss, [inputs, *layer.parameters()])))
    torch.testing.assert_close(*results)


def test_the_papers_example_gets_the_papers_placeholders():
    [tokens] = tag_sentences(["Nikola Tesla was born in 1856."])
    tokens = [token._replace(entity="PERSON") for token in tokens[:2]] + tokens[2:]
    assert " ".join(keys(tokens, placeholders(tokens))) == "PERSON_1 PERSON_2 was born in DATE_1 ."


def test_adding_the_projected_layer_mix_is_concatenating_it():
    network, sources = random_network("paper")
    plain = torch.stack(embedded(network, sources[0]))
    network.layer_mix = mix = LayerMix(ContextualSpec("", 3, 7, ""), 16)
    torch.nn.init.normal_(mix.shares)
    layers = torch.randn(1, len(plain), 3, 7)
    elmo = sum(share * layers[0, :, j] for j, share in enumerate(softmax(mix.shares)))
    weight = torch.cat([torch.eye(16), mix.projection.weight], dim=1)
    features = torch.from_numpy(sources[0].features).long()[None]
    expected = torch.cat([plain, elmo], dim=1) @ weight.T
    torch.testing.assert_close(network._embed_source(features, layers)[0], expected)
