"""The Transformer's size and parts. The defaults are those of Scialom et al. (2019)."""

from dataclasses import dataclass, field


@dataclass
class TransformerConfig:
    embed_dim: int = field(default=256, metadata={"help": "width of the hidden states"})
    ffn_embed_dim: int = field(default=512, metadata={"help": "width of the feed-forward layers"})
    attention_heads: int = field(default=2, metadata={"help": "attention heads per layer"})
    encoder_layers: int = field(default=2, metadata={"help": "encoder layers"})
    decoder_layers: int = field(default=2, metadata={"help": "decoder layers"})
    dropout: float = field(default=0.1, metadata={"help": "dropout on inputs and residuals"})
    frequent_words: int = field(
        default=256,
        metadata={"help": "words on the first level of the output softmax; 0 for a plain one"},
    )
    surface_features: bool = field(
        default=False, metadata={"help": "embed each word's shape and last three letters"}
    )
    convolution_width: int = field(
        default=0, metadata={"help": "odd width of a convolution over the source; 0 for none"}
    )
    pointer_head: bool = field(
        default=False,
        metadata={"help": "point with a head of its own, not the last layer's attention"},
    )
    copy_feedback: bool = field(
        default=False, metadata={"help": "feed a copied word's encoder states to the decoder"}
    )
