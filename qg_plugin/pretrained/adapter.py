"""Puts a low-rank (LoRA) adapter (Hu et al., 2021) on each linear layer of a seq2seq model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor

from ..errors import QGError, require
from ..nets.storage import ADAPTER, FORMAT_VERSION, lora_pairs
from .hub import Pretrained

SEQ2SEQ = "AutoModelForSeq2SeqLM"
_SCALE = 2


@dataclass(frozen=True)
class AdapterSpec:
    """What a saved adapter records: its base model, that model's revision, and its rank."""

    base: str
    revision: str
    rank: int

    @classmethod
    def described(cls, description: Mapping[str, Any]) -> "AdapterSpec":
        """Read the settings from a saved model's description."""
        return cls(**description["config"])

    def describe(self) -> dict[str, Any]:
        """Return the description that a saved model stores."""
        return {"format_version": FORMAT_VERSION, "network": ADAPTER, "config": asdict(self)}

    @property
    def pretrained(self) -> Pretrained:
        return Pretrained(self.base, self.revision)


def add_adapter(model: Any, rank: int) -> None:
    """Add a trainable adapter to the model, and freeze all its other weights."""
    require("peft", "fine-tuning a pretrained model", "finetune")
    from peft import LoraConfig, inject_adapter_in_model

    config = LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules="all-linear")
    inject_adapter_in_model(config, model)


def adapter_parameters(model: Any) -> dict[str, Tensor]:
    """Return the adapter's weights, under the names that peft saves them by."""
    named = model.named_parameters()
    return {name.replace(".default.", "."): value for name, value in named if ".lora_" in name}


@torch.no_grad()
def merge_adapter(model: Any, weights: Mapping[str, Tensor]) -> None:
    """Add an adapter into a plain model's weights, so that it runs at full speed without peft."""
    output = model.get_output_embeddings()
    layers = {
        name: layer.weight
        for name, layer in model.named_modules()
        if isinstance(layer, torch.nn.Linear) and layer is not output
    }
    pairs = lora_pairs(weights)
    shapes = {name: (len(up), down.size(1)) for name, (down, up) in pairs.items()}
    if shapes != {name: weight.shape for name, weight in layers.items()}:
        raise QGError("the adapter does not fit its base model's layers")
    for name, (down, up) in pairs.items():
        layers[name].add_(up.float() @ down.float(), alpha=_SCALE)
