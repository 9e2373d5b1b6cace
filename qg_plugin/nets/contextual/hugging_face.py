"""Wraps any Hugging Face text encoder, and averages its sub-word vectors into words."""

from collections.abc import Iterable, Sequence
from math import ceil

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..transformers_loading import load_pretrained

# We take as many layers as ELMo has. They are spread evenly, and the last is the top one.
_LAYERS = 3
_LONGEST_STRETCH = 512


class HuggingFaceEncoder(nn.Module):
    """A Hugging Face encoder with the same interface as `Elmo`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        refusal = f"{name}: neither ELMo's folder nor a Hugging Face model"
        model, self.tokenizer, missing = load_pretrained(
            name, "AutoModel", refusal, add_prefix_space=True
        )
        self._loaded = [value for key, value in model.named_parameters() if key not in missing]
        config = model.config
        self.model = (model.get_encoder() if config.is_encoder_decoder else model).float()
        self.longest = min(
            _LONGEST_STRETCH,
            self.tokenizer.model_max_length,
            getattr(config, "max_position_embeddings", _LONGEST_STRETCH),
        )
        self.layers, self.width = _LAYERS, config.hidden_size

    def own_weights(self) -> Iterable[Tensor]:
        """Return the weights that came from the model's files, without any drawn at random."""
        return self._loaded

    def forward(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """Return [word, layer, width] for each sentence. One that is too long is read in parts."""
        parts = self.tokenizer(
            list(map(list, sentences)),
            is_split_into_words=True,
            split_special_tokens=True,
            truncation=True,
            max_length=self.longest,
            return_overflowing_tokens=True,
        )
        device = self.model.device
        rows = list(map(torch.tensor, parts["input_ids"]))
        ids = pad_sequence(rows, True, self.tokenizer.pad_token_id or 0).to(device)
        mask = pad_sequence(list(map(torch.ones_like, rows)), True).to(device)
        hidden = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        chosen = [hidden[ceil((len(hidden) - 1) * n / _LAYERS)] for n in range(1, _LAYERS + 1)]
        pieces = torch.stack(chosen, dim=2).flatten(0, 1)

        lengths = list(map(len, sentences))
        starts = torch.tensor([0, *lengths]).cumsum(dim=0).tolist()
        spare = starts[-1]  # This extra row collects the special tokens and the padding.
        owners = torch.full(ids.shape, spare)
        for part, sentence in enumerate(parts["overflow_to_sample_mapping"]):
            words = [spare if w is None else starts[sentence] + w for w in parts.word_ids(part)]
            owners[part, : len(words)] = torch.tensor(words)
        owners = owners.flatten().to(device)
        sums = pieces.new_zeros(spare + 1, _LAYERS, self.width).index_add_(0, owners, pieces)
        counts = owners.bincount(minlength=spare + 1).clamp_min(1)
        return list((sums / counts[:, None, None])[:spare].split(lengths))
