"""Defines the copy Transformer. Training, fairseq's search and ours share its forward pass."""

from typing import cast

from torch import Tensor, nn

from ..text.encoding import MAX_QUESTION_TOKENS
from ..text.vocabulary import PAD, Vocabulary
from .batch import PADDING_STEP
from .config import TransformerConfig
from .contextual import ContextualEncoder
from .embedding import sinusoids
from .layers import DecoderLayer, EncoderLayer, OneStep, Packing
from .mixture import Pointer, Prediction
from .network import Memory, Network
from .past import Past
from .pointer import Gate, PointerHead, dot_products, log_attention


class CopyTransformer(Network):
    """A Transformer encoder and decoder, with a gate between generating and copying."""

    network_type = "transformer"
    default_beam = 5
    positions: Tensor

    def __init__(
        self,
        config: TransformerConfig,
        vocabulary: Vocabulary,
        vector_width: int,
        contextual: ContextualEncoder | None = None,
    ) -> None:
        super().__init__(config, vocabulary, vector_width, contextual)
        width, copy = config.embed_dim, vocabulary.config.copying
        # The convolution is two-dimensional, as that kernel reads [B, S, D] in place and is twice
        # as fast.
        self.convolution = (
            nn.Conv2d(width, width, (1, span), padding=(0, span // 2), groups=width)
            if (span := config.convolution_width)
            else None
        )
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.feedback = nn.Linear(width, width, bias=False) if config.copy_feedback else None
        self.decoder = nn.ModuleList(DecoderLayer(config, n) for n in range(config.decoder_layers))
        self.decoder_norm = nn.LayerNorm(width)
        self.pointer_head = (
            PointerHead(width, width, scaled=True) if copy and config.pointer_head else None
        )
        self.global_query = nn.Linear(width, width, bias=False) if config.global_pointer else None
        self.gate = Gate(width, width, width) if copy else None
        longest = max(vocabulary.config.max_source_tokens, MAX_QUESTION_TOKENS + 1)
        self.register_buffer(
            "positions", sinusoids(longest + PADDING_STEP, width), persistent=False
        )

    def encode(self, sources: Tensor, contextual: Tensor | None = None) -> Memory:
        word_ids, extended_ids, *_ = sources.unbind(dim=-1)
        is_word = word_ids != PAD
        states = self._embed_source(sources, contextual)
        if self.convolution is not None:
            image = (states * is_word[..., None])[:, None].permute(0, 3, 1, 2)
            states = states + self.convolution(image).permute(0, 2, 3, 1).squeeze(1)
        states = states + self.positions[: states.size(1)]
        for layer in self.encoder:
            states = layer(states, is_word)
        states = self.encoder_norm(states)
        return Memory(
            word_ids,
            extended_ids,
            states,
            visible=is_word,
            by_layer=[cast(DecoderLayer, layer).read_source(states) for layer in self.decoder],
            pointer_keys=None,
            pointable=is_word,
            gate_terms=None if self.gate is None else self.gate.read_source(states),
            output=self.words.output_layer(self.config.frequent_words),
        )

    def empty_past(self, memory: Memory) -> Past:
        past = super().empty_past(memory)
        past.by_beam["lineage"] = memory.visible[:, None, :0]
        for layer, (keys, _) in zip(self.decoder, memory.by_layer, strict=True):
            past.by_source.update(
                dict.fromkeys(cast(DecoderLayer, layer).past_names, keys[:, :, :0])
            )
        return past

    def decode(self, prefixes: Tensor, memory: Memory, past: Past | None = None) -> Prediction:
        length = prefixes.size(2)
        if past is None:
            layout: Packing | OneStep = Packing(prefixes)
            inputs = self._embed_question(prefixes.flatten(1), memory)
            states = layout.pack(inputs.unflatten(1, (-1, length)) + self.positions[:length])
        else:
            layout = OneStep(prefixes, past)
            inputs = self._embed_question(prefixes[..., -1], memory)
            states = inputs + self.positions[length - 1 : length]
        for layer, source in zip(self.decoder, memory.by_layer, strict=True):
            states, queries = layer(states, layout, source, memory.visible)
        states = layout.by_source(self.decoder_norm(states))

        pointer = None
        if self.gate is not None:
            if self.pointer_head is not None:
                scores = self.pointer_head(
                    states, prefixes, memory.states, memory.extended_ids, past
                )
            elif self.global_query is not None:
                scores = dot_products(self.global_query(states), memory.states, scaled=True)[
                    :, None
                ]
            else:
                scores = dot_products(queries, memory.by_layer[-1][0], scaled=True)
            attention = log_attention(scores, memory.pointable)
            pointer = Pointer(attention, self.gate(attention, memory.gate_terms, states, inputs))
        return Prediction(states, memory.output, memory.extended_ids, pointer)
