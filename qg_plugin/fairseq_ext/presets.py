"""Defines each architecture's flags and their defaults."""

from dataclasses import dataclass, field, make_dataclass
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass

from ..nets.config import LSTMConfig, TransformerConfig, with_default
from ..text.vocabulary import VocabularyConfig


@dataclass
class InputConfig(VocabularyConfig):
    """The flags for what a network reads: its vocabulary and any pretrained vectors."""

    word_vectors: Optional[str] = field(
        default=None, metadata={"help": "frozen word vectors, in GloVe's text format"}
    )
    contextual: Optional[str] = field(
        default=None,
        metadata={"help": "a frozen encoder: ELMo's folder, or a Hugging Face name or folder"},
    )


@dataclass
class CopyConfig(FairseqDataclass, TransformerConfig, InputConfig):
    """The flags of the copy Transformer, with the paper's defaults."""


@dataclass
class _AnyLSTMConfig(FairseqDataclass, LSTMConfig, InputConfig):
    pass


def _preset(name: str, base: type, **defaults: Any) -> type:
    """Make a subclass of the dataclass `base` that has other defaults."""
    options = [
        (key, type(value), with_default(base, key, value)) for key, value in defaults.items()
    ]
    return make_dataclass(name, options, bases=(base,), namespace={"__module__": __name__})


_NO_TAGGER = {"placeholders": False, "pos": False}
_BETTER_COPYING = {
    "generate_names": False,
    "output_vocab_size": 3072,
    "surface_features": True,
    "pointer_head": True,
    "copy_feedback": True,
}

BigConfig = _preset(
    "BigConfig",
    CopyConfig,
    encoder_layers=6,
    decoder_layers=6,
    embed_dim=512,
    ffn_embed_dim=2048,
    attention_heads=8,
)
LiteConfig = _preset(
    "LiteConfig",
    CopyConfig,
    **_NO_TAGGER,
    **_BETTER_COPYING,
    attention_heads=4,
    dropout=0.2,
    convolution_width=5,
)
ACNNConfig = _preset(
    "ACNNConfig",
    _AnyLSTMConfig,
    **_NO_TAGGER,
    output_vocab_size=28_000,
    rank_by_frequency=True,
    source_vocab_size=45_000,
    vector_vocab_size=45_000,
)
SmallACNNConfig = _preset(
    "SmallACNNConfig",
    _AnyLSTMConfig,
    **_NO_TAGGER,
    **_BETTER_COPYING,
    embed_dim=256,
    hidden_size=256,
    lstm_layers=1,
    dropout=0.2,
    frequent_words=256,
    tied_output=True,
    tanh_attention=False,
)


@dataclass
class AdapterConfig(FairseqDataclass):
    """The flags of `pretrained_lora_qg`."""

    base_model: str = field(
        default="google/flan-t5-base",
        metadata={"help": "a sequence-to-sequence model: a Hugging Face name or folder"},
    )
    lora_rank: int = field(default=16, metadata={"help": "rank of the adapter"})
