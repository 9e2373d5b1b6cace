"""Implements Lu and Guo's adaptive copying neural network (ACNN).

Its switches give their baselines too; docs/reference/papers.md has the equations.
"""

from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..text.vocabulary import PAD, Vocabulary
from .config import LSTMConfig
from .contextual import ContextualEncoder
from .mixture import IMPOSSIBLE, Pointer, Prediction
from .network import Memory, Network
from .past import Past
from .pointer import Gate, PointerHead, distinct_words, dot_products, log_attention
from .recurrent import BiLSTM, StackedLSTM, State
from .softmax import OutputLayer


class _Steps(NamedTuple):
    """The decoder's results for some steps, each [B, K * steps, _]."""

    joined: Tensor
    """This is the LSTM's state d, followed by the context c if there is attention."""
    log_attention: Tensor
    attentional: Tensor
    """This is tanh(W [d; c]), which the output layer reads."""


class ACNN(Network):
    """An LSTM encoder and decoder with attention, and a gate between generating and copying."""

    network_type = "lstm"
    default_beam = 3
    config: LSTMConfig

    def __init__(
        self,
        config: LSTMConfig,
        vocabulary: Vocabulary,
        vector_width: int,
        contextual: ContextualEncoder | None = None,
    ) -> None:
        super().__init__(config, vocabulary, vector_width, contextual, config.tied_output)
        embed, width, layers = config.embed_dim, config.hidden_size, config.lstm_layers
        aside, copy = config.paragraph_hidden_size, vocabulary.config.copying
        self.decoder_width = width + aside
        joined = self.decoder_width + width * config.source_attention
        attentional = embed if config.tied_output else self.decoder_width
        self.encoder = BiLSTM(embed, width, layers)
        self.paragraph_encoder = BiLSTM(embed, aside, layers) if aside else None
        self.feedback = nn.Linear(width, embed, bias=False) if config.copy_feedback else None
        self.decoder = StackedLSTM(
            embed + attentional * config.input_feeding, self.decoder_width, layers
        )
        self.attention = (
            nn.Linear(self.decoder_width, width, bias=False) if config.source_attention else None
        )
        self.combine = nn.Linear(joined, attentional, bias=False)
        self.output = (
            None
            if config.tied_output
            else nn.Linear(attentional, vocabulary.output_size, bias=False)
        )
        self.pointer_head = (
            PointerHead(joined, width, scaled=False) if copy and config.pointer_head else None
        )
        self.copy_query = nn.Linear(joined, width) if copy and not config.pointer_head else None
        self.gate = Gate(width, self.decoder_width, embed) if copy else None

    def encode(self, sources: Tensor, contextual: Tensor | None = None) -> Memory:
        word_ids, extended_ids, *_, asides = sources.unbind(dim=-1)
        visible = word_ids != PAD
        embedded = self._embed_source(sources, contextual)
        if self.paragraph_encoder is None:
            states, finals = self.encoder(embedded, visible.sum(dim=1), self._drop)
        else:
            _, of_paragraph = self.paragraph_encoder(embedded, visible.sum(dim=1), self._drop)
            visible = asides == 0
            states, of_sentence = self._encode_sentence(embedded, visible)
            finals = [
                (torch.cat([hidden, more_hidden], dim=1), torch.cat([cell, more_cell], dim=1))
                for (hidden, cell), (more_hidden, more_cell) in zip(
                    of_sentence, of_paragraph, strict=True
                )
            ]

        keys, pointable = None, visible
        if self.copy_query is not None:
            keys, pointable = distinct_words(states, extended_ids, visible)
        gate_terms = None if self.gate is None else self.gate.read_source(states)
        output = self._output_layer()
        return Memory(
            word_ids, extended_ids, states, visible, finals, keys, pointable, gate_terms, output
        )

    def _encode_sentence(self, embedded: Tensor, is_asked: Tensor) -> tuple[Tensor, list[State]]:
        """Encode the sentence alone, and put its states back at its place in the paragraph."""
        lengths = is_asked.sum(dim=1)
        sentence_first = (~is_asked).byte().argsort(dim=1, stable=True)
        rows = torch.arange(len(embedded), device=embedded.device)[:, None]
        places = rows, sentence_first[:, : int(lengths.max())]
        states, finals = self.encoder(embedded[places], lengths, self._drop)
        return states.new_zeros(*is_asked.shape, states.size(2)).index_put(places, states), finals

    def _output_layer(self) -> OutputLayer:
        weight = None if self.output is None else self.output.weight
        return self.words.output_layer(self.config.frequent_words, weight)

    def empty_past(self, memory: Memory) -> Past:
        past = super().empty_past(memory)
        for index, (hidden, cell) in enumerate(memory.by_layer):
            past.by_beam.update({f"hidden{index}": hidden[:, None], f"cell{index}": cell[:, None]})
        if self.config.input_feeding:
            past.by_beam["fed"] = hidden.new_zeros(len(hidden), 1, self.combine.out_features)
        return past

    def decode(self, prefixes: Tensor, memory: Memory, past: Past | None = None) -> Prediction:
        if past is None:
            inputs = self._embed_question(prefixes.flatten(1), memory)
            steps = self._run_whole(inputs.unflatten(1, prefixes.shape[1:]), memory)
        else:
            inputs = self._embed_question(prefixes[..., -1], memory)
            steps = self._run(inputs.flatten(0, 1)[:, None], memory, past.by_beam)

        pointer = None
        if self.gate is not None:
            if self.pointer_head is not None:
                scores = self.pointer_head(
                    steps.joined, prefixes, memory.states, memory.extended_ids, past
                )
            elif self.copy_query is not None and memory.pointer_keys is not None:
                scores = dot_products(self.copy_query(steps.joined)[:, None], memory.pointer_keys)
            copied = log_attention(scores, memory.pointable)
            states = steps.joined[..., : self.decoder_width]
            gate = self.gate(steps.log_attention, memory.gate_terms, states, inputs)
            pointer = Pointer(copied, gate)
        attended = steps.log_attention.argmax(dim=-1) if self.config.replace_unknown else None
        return Prediction(steps.attentional, memory.output, memory.extended_ids, pointer, attended)

    def _run_whole(self, inputs: Tensor, memory: Memory) -> _Steps:
        """Run the decoder over the [B, K, T, _] inputs of whole questions."""
        starts = self.empty_past(memory).by_beam
        so_far = {name: rows.expand(-1, inputs.size(1), -1) for name, rows in starts.items()}
        by_row = inputs.flatten(0, 1)
        if not self.config.input_feeding:
            return self._run(by_row, memory, so_far)
        # With input feeding, each step needs the attention of the step before.
        singly = [self._run(step, memory, so_far) for step in by_row.split(1, dim=1)]
        return _Steps(*(torch.stack(part, 2).flatten(1, 2) for part in zip(*singly, strict=True)))

    def _run(self, inputs: Tensor, memory: Memory, so_far: dict[str, Tensor]) -> _Steps:
        """Run the decoder over [B * K, steps, _] inputs, and update its state in `so_far`."""
        batch = memory.states.size(0)
        names = [(f"hidden{index}", f"cell{index}") for index in range(self.config.lstm_layers)]
        starts = [
            (so_far[hidden].flatten(0, 1), so_far[cell].flatten(0, 1)) for hidden, cell in names
        ]
        if self.config.input_feeding:
            inputs = torch.cat([inputs, so_far["fed"].flatten(0, 1)[:, None]], dim=-1)
        states, finals = self.decoder(inputs, starts, self._drop)
        for name, final in zip(chain(*names), chain(*finals), strict=True):
            so_far[name] = final.reshape(batch, -1, self.decoder_width)
        joined = states.reshape(batch, -1, self.decoder_width)

        attention = joined[..., :0]
        if self.attention is not None:
            scores = (self.attention(joined) @ memory.states.transpose(1, 2)).float()
            scores = scores.tanh() if self.config.tanh_attention else scores
            attention = scores.masked_fill(~memory.visible[:, None], IMPOSSIBLE).log_softmax(-1)
            context = attention.exp().to(memory.states.dtype) @ memory.states
            joined = torch.cat([joined, context], dim=-1)
        attentional = self._drop(self.combine(joined).tanh())
        if self.config.input_feeding:
            so_far["fed"] = attentional
        return _Steps(joined, attention, attentional)
