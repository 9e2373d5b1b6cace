"""Defines what the Transformer and the LSTM share: their inputs, and their interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..text.encoding import SHAPE_COUNT, SUFFIX_BUCKETS, Source
from ..text.vocabulary import BOS, PAD, UNK, Vocabulary
from .batch import pad_sources, padded_length
from .config import NetworkConfig
from .contextual import ContextualEncoder, LayerMix
from .dropout import dropout
from .embedding import WordEmbedding, table
from .mixture import Prediction
from .past import Past
from .pointer import PointerHead
from .softmax import OutputLayer


class Memory(NamedTuple):
    """The encoder's output: all that a decoder needs of a batch of sources."""

    word_ids: Tensor
    extended_ids: Tensor
    states: Tensor
    visible: Tensor
    """This [B, S] mask says where attention may look."""
    by_layer: list[tuple[Tensor, Tensor]]
    """Each entry is a Transformer layer's keys and values, or an LSTM layer's first state."""
    pointer_keys: Tensor | None
    pointable: Tensor
    """This [B, S] mask says where the pointer may point."""
    gate_terms: Tensor | None
    output: OutputLayer


class Network(nn.Module, ABC):
    """An encoder and decoder over extended ids, which training and search both call."""

    network_type: ClassVar[str]
    """A saved model's description has this name under "network"."""
    default_beam: ClassVar[int]
    must_be_in_source: Tensor
    feedback: nn.Linear | None
    pointer_head: PointerHead | None

    def __init__(
        self,
        config: NetworkConfig,
        vocabulary: Vocabulary,
        vector_width: int,
        contextual: ContextualEncoder | None,
        tied_output: bool = True,
    ) -> None:
        super().__init__()
        config.check(vocabulary.config)
        self.config, self.vocabulary = config, vocabulary
        width = config.embed_dim
        self.words = WordEmbedding(vocabulary, width, vector_width, tied_output)
        self.tags = table(len(vocabulary.tags), width, std=0.5) if vocabulary.config.pos else None
        self.shapes = table(SHAPE_COUNT, width, std=0.3) if config.surface_features else None
        self.suffixes = table(SUFFIX_BUCKETS, width, std=0.1) if config.surface_features else None
        marks = vocabulary.config.paragraph_tokens and config.mark_sentence
        self.asides = table(2, width, std=0.5) if marks else None
        self.answers = table(2, width, std=0.5) if vocabulary.config.answer_aware else None
        # The encoder is not a module, so it is neither saved, trained nor put in training mode.
        self.contextual = contextual
        self.layer_mix = LayerMix(contextual.spec, width) if contextual else None
        barred = torch.tensor(vocabulary.must_be_in_source())
        self.register_buffer("must_be_in_source", barred, persistent=False)

    @property
    def device(self) -> torch.device:
        return self.must_be_in_source.device

    @abstractmethod
    def encode(self, sources: Tensor, contextual: Tensor | None = None) -> Memory:
        """Encode [B, S, feature] sources, with any [B, S, layer, width] contextual vectors."""

    def empty_past(self, memory: Memory) -> Past:
        """Return the decoder's state before the first step, with one beam for each source."""
        unused = torch.zeros_like(memory.visible[:, None])
        return Past({} if self.pointer_head is None else {"used": unused}, {})

    @abstractmethod
    def decode(self, prefixes: Tensor, memory: Memory, past: Past | None = None) -> Prediction:
        """Predict the word after each of [B, K, T] extended ids, or with `past` after the last."""

    def inputs(self, sources: Sequence[Source]) -> tuple[Tensor, Tensor | None]:
        """Return the arguments of `encode` for these sources."""
        length = padded_length(sources)
        padded = pad_sources([source.features for source in sources], length).to(self.device)
        if self.contextual is None:
            return padded, None
        return padded, self.contextual([source.tokens for source in sources], self.device, length)

    def encode_sources(self, sources: Sequence[Source]) -> Memory:
        return self.encode(*self.inputs(sources))

    def barred(self, memory: Memory) -> Tensor:
        """Return a [B, W] mask of the ids that search may not choose, as they print as no word."""
        batch, length = memory.extended_ids.shape
        barred = F.pad(self.must_be_in_source, (0, length)).repeat(batch, 1)
        barred.scatter_(1, memory.extended_ids, False)
        barred[:, [BOS, PAD, UNK]] = True
        return barred

    def _drop(self, states: Tensor) -> Tensor:
        return dropout(states, self.config.dropout if self.training else 0)

    def _embed_source(self, sources: Tensor, contextual: Tensor | None) -> Tensor:
        """Embed the sources as [B, S, D]. The sum equals the papers' projected concatenation."""
        word_ids, _, *features = sources.unbind(dim=-1)
        states = self.words(word_ids)
        tables = (self.tags, self.shapes, self.suffixes, self.answers, self.asides)
        for embedding, ids in zip(tables, features, strict=True):
            if embedding is not None:
                states = states + embedding(ids)
        if self.layer_mix is not None:
            states = states + self.layer_mix(contextual)
        return self._drop(states)

    def _embed_question(self, latest: Tensor, memory: Memory) -> Tensor:
        """Embed [B, N] extended ids as [B, N, D]."""
        slots = latest - self.vocabulary.output_size
        # Without a pointer, such an id replaced an unknown word, and training showed it as one.
        copying = self.vocabulary.config.copying
        copied = memory.word_ids.gather(1, slots.clamp_min(0)) if copying else UNK
        inputs = self.words(torch.where(slots < 0, latest, copied))
        if self.feedback is not None:
            is_last = latest[..., None] == memory.extended_ids[:, None]
            places = (is_last & memory.visible[:, None]).to(memory.states.dtype)
            shares = places / places.sum(dim=-1, keepdim=True).clamp_min(1)
            inputs = inputs + self.feedback(shares @ memory.states)
        return self._drop(inputs)
