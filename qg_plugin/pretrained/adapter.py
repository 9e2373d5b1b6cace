"""A LoRA adapter (Hu et al., 2021) on every linear layer of a sequence-to-sequence model."""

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
    base: str
    revision: str
    rank: int

    @classmethod
    def described(cls, description: Mapping[str, Any]) -> "AdapterSpec":
        return cls(**description["config"])

    def describe(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "network": ADAPTER, "config": asdict(self)}

    @property
    def pretrained(self) -> Pretrained:
        return Pretrained(self.base, self.revision)


def add_adapter(model: Any, rank: int) -> None:
    """Freezes all else."""
    require("peft", "fine-tuning a pretrained model", "finetune")
    from peft import LoraConfig, inject_adapter_in_model

    config = LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules="all-linear")
    inject_adapter_in_model(config, model)


def adapter_parameters(model: Any) -> dict[str, Tensor]:
    """Under the names that peft saves them by."""
    named = model.named_parameters()
    return {name.replace(".default.", "."): value for name, value in named if ".lora_" in name}


@torch.no_grad()
def merge_adapter(model: Any, weights: Mapping[str, Tensor]) -> None:
    """Into a model that has none, which then runs at its own speed and without peft."""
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
