"""Defines the networks' sizes and parts. The defaults are those of the two papers."""

from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import QGError
from ..text.vocabulary import UNK, VocabularyConfig


def with_default(config: type, name: str, default: Any) -> Any:
    """Return an inherited dataclass field with a new default and the same help text."""
    inherited = next(option for option in fields(config) if option.name == name)
    return field(default=default, metadata=inherited.metadata)


def _refuse(faults: dict[str, object]) -> None:
    """Raise the first message whose condition is true."""
    for message, is_so in faults.items():
        if is_so:
            raise QGError(message)


@dataclass
class NetworkConfig:
    """The settings that the Transformer and the LSTM share."""

    embed_dim: int = field(default=256, metadata={"help": "width of the embeddings"})
    dropout: float = field(default=0.1, metadata={"help": "dropout on inputs and between layers"})
    frequent_words: int = field(
        default=256,
        metadata={"help": "words on the first level of the output softmax; 0 for a plain one"},
    )
    surface_features: bool = field(
        default=False, metadata={"help": "embed each word's shape and last three letters"}
    )
    pointer_head: bool = field(
        default=False, metadata={"help": "point with a head that sees what was copied so far"}
    )
    copy_feedback: bool = field(
        default=False, metadata={"help": "feed a copied word's encoder states to the decoder"}
    )
    mark_sentence: bool = field(
        default=True, metadata={"help": "with --paragraph-tokens, show where the sentence is"}
    )

    def check(self, words: VocabularyConfig) -> None:
        """Refuse settings that are out of range, or that cannot work with this vocabulary."""
        self._check_positive("embed_dim")
        _refuse(
            {
                f"--frequent-words must be over {UNK}, or 0 for a plain softmax": (
                    self.frequent_words and self.frequent_words <= UNK
                ),
                "--dropout must be at least 0 and below 1": not 0 <= self.dropout < 1,
                "--paragraph-tokens must be from 0 to --max-source-tokens": (
                    not 0 <= words.paragraph_tokens <= words.max_source_tokens
                ),
            }
        )

    def _check_positive(self, *names: str) -> None:
        _refuse(
            {f"--{n.replace('_', '-')} must be at least 1": getattr(self, n) < 1 for n in names}
        )


@dataclass
class TransformerConfig(NetworkConfig):
    """The Transformer's settings, with the defaults of Scialom et al. (2019)."""

    ffn_embed_dim: int = field(default=512, metadata={"help": "width of the feed-forward layers"})
    attention_heads: int = field(default=2, metadata={"help": "attention heads per layer"})
    encoder_layers: int = field(default=2, metadata={"help": "encoder layers"})
    decoder_layers: int = field(default=2, metadata={"help": "decoder layers"})
    convolution_width: int = field(
        default=0, metadata={"help": "odd width of a convolution over the source; 0 for none"}
    )
    global_pointer: bool = field(
        default=False, metadata={"help": "point with a global attention of its own, as Luong's"}
    )

    def check(self, words: VocabularyConfig) -> None:
        super().check(words)
        self._check_positive("ffn_embed_dim", "attention_heads", "encoder_layers", "decoder_layers")
        span = self.convolution_width
        _refuse(
            {
                "--embed-dim must be a multiple of --attention-heads": (
                    self.embed_dim % self.attention_heads
                ),
                "--convolution-width must be odd, or 0 for none": span < 0 or span % 2 == 0 != span,
                "--global-pointer needs --copying and --no-pointer-head": (
                    self.global_pointer and (self.pointer_head or not words.copying)
                ),
            }
        )


@dataclass
class LSTMConfig(NetworkConfig):
    """The LSTM's settings, with the defaults of Lu and Guo's ACNN."""

    embed_dim: int = with_default(NetworkConfig, "embed_dim", 300)
    dropout: float = with_default(NetworkConfig, "dropout", 0.3)
    frequent_words: int = with_default(NetworkConfig, "frequent_words", 2048)
    hidden_size: int = field(
        default=600, metadata={"help": "width of the LSTMs; the encoder's two directions share it"}
    )
    lstm_layers: int = field(default=2, metadata={"help": "layers of each LSTM"})
    source_attention: bool = field(default=True, metadata={"help": "attend to the source"})
    tanh_attention: bool = field(
        default=True, metadata={"help": "bound the attention scores with tanh"}
    )
    input_feeding: bool = field(
        default=False, metadata={"help": "feed each step's attentional state to the next; slower"}
    )
    replace_unknown: bool = field(
        default=False, metadata={"help": "write the most attended source word for an unknown one"}
    )
    paragraph_hidden_size: int = field(
        default=0,
        metadata={"help": "width of a paragraph encoder that only starts the decoder; 0 for none"},
    )
    tied_output: bool = field(
        default=False, metadata={"help": "use the embeddings as the output layer"}
    )

    def check(self, words: VocabularyConfig) -> None:
        super().check(words)
        self._check_positive("hidden_size", "lstm_layers")
        aside = self.paragraph_hidden_size
        _refuse(
            {
                "--hidden-size must be even": self.hidden_size % 2,
                "--paragraph-hidden-size must be even, or 0 for none": aside < 0 or aside % 2,
                "--paragraph-hidden-size needs --paragraph-tokens and --no-copying": (
                    aside and (words.copying or not words.paragraph_tokens)
                ),
                "--copying, --input-feeding and --replace-unknown need --source-attention": (
                    not self.source_attention
                    and (words.copying or self.input_feeding or self.replace_unknown)
                ),
                "--replace-unknown needs --no-copying and whole words": (
                    self.replace_unknown and (words.copying or words.subwords)
                ),
            }
        )
