"""The copy Transformer. Training, fairseq's search and our own all run this one forward pass."""

from dataclasses import dataclass
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import QGError
from ..text.encoding import MAX_QUESTION_TOKENS, SHAPE_COUNT, SUFFIX_BUCKETS
from ..text.vocabulary import BOS, EOS, PAD, UNK, Vocabulary
from .config import TransformerConfig
from .dropout import dropout
from .embedding import WordEmbedding, sinusoids, table
from .layers import DecoderLayer, EncoderLayer, Packing, PastKeys
from .mixture import Prediction
from .pointer import Gate, PointerHead, log_attention
from .softmax import OutputLayer


@dataclass(frozen=True)
class Memory:
    """All that the decoder needs of a batch of sources."""

    word_ids: Tensor
    extended_ids: Tensor
    states: Tensor
    keys_and_values: list[tuple[Tensor, Tensor]]
    pointer_keys: Tensor | None
    gate_terms: Tensor | None
    output: OutputLayer

    def select(self, sources: Tensor) -> "Memory":
        def rows(tensor: Tensor) -> Tensor:
            return tensor.index_select(0, sources)

        return Memory(
            rows(self.word_ids),
            rows(self.extended_ids),
            rows(self.states),
            [(rows(keys), rows(values)) for keys, values in self.keys_and_values],
            None if self.pointer_keys is None else rows(self.pointer_keys),
            None if self.gate_terms is None else rows(self.gate_terms),
            self.output,
        )


class CopyTransformer(nn.Module):
    positions: Tensor
    must_be_in_source: Tensor

    def __init__(
        self, config: TransformerConfig, vocabulary: Vocabulary, vector_width: int
    ) -> None:
        super().__init__()
        _check(config)
        self.config, self.vocabulary = config, vocabulary
        width, copy = config.embed_dim, vocabulary.config.copying
        self.words = WordEmbedding(vocabulary, width, vector_width)
        self.tags = table(len(vocabulary.tags), width, std=0.5) if vocabulary.config.pos else None
        self.shapes = table(SHAPE_COUNT, width, std=0.3) if config.surface_features else None
        self.suffixes = table(SUFFIX_BUCKETS, width, std=0.1) if config.surface_features else None
        # Two-dimensional, as that kernel reads [B, S, D] in place and is twice as fast.
        self.convolution = (
            nn.Conv2d(width, width, (1, span), padding=(0, span // 2), groups=width)
            if (span := config.convolution_width)
            else None
        )
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.feedback = nn.Linear(width, width, bias=False) if config.copy_feedback else None
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.decoder_norm = nn.LayerNorm(width)
        self.pointer_head = PointerHead(width) if copy and config.pointer_head else None
        self.gate = Gate(width) if copy else None
        longest = max(vocabulary.config.max_source_tokens, MAX_QUESTION_TOKENS + 1)
        self.register_buffer("positions", sinusoids(longest, width), persistent=False)
        barred = torch.tensor(vocabulary.must_be_in_source())
        self.register_buffer("must_be_in_source", barred, persistent=False)

    def _drop(self, states: Tensor) -> Tensor:
        return dropout(states, self.config.dropout if self.training else 0)

    def encode(self, sources: Tensor) -> Memory:
        """From [B, S, feature]."""
        word_ids, extended_ids, *features = sources.unbind(dim=-1)
        is_word = word_ids != PAD
        states = self.words(word_ids)
        for embedding, ids in zip((self.tags, self.shapes, self.suffixes), features, strict=True):
            if embedding is not None:
                states = states + embedding(ids)
        states = self._drop(states)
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
            [cast(DecoderLayer, layer).read_source(states) for layer in self.decoder],
            None if self.pointer_head is None else self.pointer_head.keys(states),
            None if self.gate is None else self.gate.read_source(states),
            self.words.output_layer(self.config.frequent_words),
        )

    def empty_past(self) -> list[PastKeys]:
        return [PastKeys() for _ in self.decoder]

    def decode(
        self, prefixes: Tensor, memory: Memory, past: list[PastKeys] | None = None
    ) -> Prediction:
        """Predicts after each of [B, K, T] extended ids, or with `past` after only the last."""
        batch, per_source, length = prefixes.shape
        start = 0 if past is None else length - 1
        is_word = memory.word_ids != PAD
        latest = prefixes[..., start:].flatten(1)
        is_last = latest[..., None] == memory.extended_ids[:, None]

        slots = latest - self.vocabulary.output_size
        word_ids = torch.where(slots < 0, latest, memory.word_ids.gather(1, slots.clamp_min(0)))
        inputs = self.words(word_ids)
        if self.feedback is not None:
            places = (is_last & is_word[:, None]).to(memory.states.dtype)
            shares = places / places.sum(dim=-1, keepdim=True).clamp_min(1)
            inputs = inputs + self.feedback(shares @ memory.states)
        inputs = self._drop(inputs)

        packing = Packing(batch * per_source, length - start, None if past else _live(prefixes))
        states = inputs.view(packing.rows, packing.length, -1) + self.positions[start:length]
        states = packing.pack(states)
        for index, layer in enumerate(self.decoder):
            source = memory.keys_and_values[index]
            states, queries = layer(states, packing, source, is_word, past and past[index])
        states = packing.pad(self.decoder_norm(states)).view(inputs.shape)

        pointer = None
        if self.gate is not None:
            keys, bias = memory.keys_and_values[-1][0], None
            if self.pointer_head is not None and memory.pointer_keys is not None:
                written = prefixes[..., None] == memory.extended_ids[:, None, None]
                was_used = (written.cumsum(dim=2)[:, :, start:] > 0).flatten(1, 2)
                keys = memory.pointer_keys
                queries, bias = self.pointer_head(states, is_last, was_used)
            attention = log_attention(queries, keys, is_word, bias)
            pointer = self.gate(attention, memory.gate_terms, states, inputs)
        return Prediction(states, memory.output, memory.extended_ids, pointer)

    def barred(self, memory: Memory) -> Tensor:
        """[B, W]: what search may never choose, as it could not be printed as a true word."""
        batch, length = memory.extended_ids.shape
        barred = F.pad(self.must_be_in_source, (0, length)).repeat(batch, 1)
        barred.scatter_(1, memory.extended_ids, False)
        barred[:, [BOS, PAD, UNK]] = True
        return barred


def _live(prefixes: Tensor) -> Tensor:
    """The flat places that have a word to predict: none follows a question's own EOS."""
    live = (prefixes != PAD) & (prefixes != EOS)
    live[..., 0] = True
    return live.flatten().nonzero().squeeze(1)


def _check(config: TransformerConfig) -> None:
    for name in (
        "embed_dim",
        "ffn_embed_dim",
        "attention_heads",
        "encoder_layers",
        "decoder_layers",
    ):
        if getattr(config, name) < 1:
            raise QGError(f"--{name.replace('_', '-')} must be at least 1")
    if config.embed_dim % config.attention_heads:
        raise QGError("--embed-dim must be a multiple of --attention-heads")
    if (
        config.convolution_width < 0
        or config.convolution_width % 2 == 0 != config.convolution_width
    ):
        raise QGError("--convolution-width must be odd, or 0 for none")
    if config.frequent_words and config.frequent_words <= UNK:
        raise QGError(f"--frequent-words must be over {UNK}, or 0 for a plain softmax")
    if not 0 <= config.dropout < 1:
        raise QGError("--dropout must be at least 0 and below 1")
