"""Wraps our networks and adapters as the models that fairseq's trainer expects."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import torch
from fairseq.models import BaseFairseqModel
from torch import Tensor, nn

from ..errors import QGError
from ..nets.batch import shift_right
from ..nets.network import Network
from ..pretrained.adapter import SEQ2SEQ, AdapterSpec, adapter_parameters, add_adapter
from ..pretrained.spelling import PieceCodec
from .exits import one_line_errors

NO_LABEL = -100


class PluginModel(BaseFairseqModel):
    """A model that maps a batch to its summed negative log likelihood and smoothing term."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        # fairseq's trainer takes all absent biases for one shared parameter, and logs each.
        for module in network.modules():
            if module._parameters.get("bias", True) is None:
                del module.bias
                vars(module)["bias"] = None


class QuestionModel(PluginModel):
    """Wraps one of our copying networks."""

    network: Network

    def forward(self, sample: dict[str, Any]) -> tuple[Tensor, Tensor]:
        targets = sample["extended_targets"]
        memory = self.network.encode(sample["sources"], sample.get("contextual"))
        return self.network.decode(shift_right(targets), memory).losses(targets.flatten(1))


class AdapterModel(PluginModel):
    """Wraps a frozen pretrained model with a trainable LoRA adapter."""

    network: Any

    def __init__(self, spec: AdapterSpec) -> None:
        network, tokenizer = spec.pretrained.load(SEQ2SEQ)
        add_adapter(network, spec.rank)
        super().__init__(network)
        self.spec, self.codec = spec, PieceCodec(tokenizer.backend_tokenizer, tokenizer.unk_token)

    def train(self, mode: bool = True) -> "AdapterModel":
        """Set the mode, but leave the base's dropout off: it is slow, and an adapter is small."""
        self.training = mode
        return self

    def precision(self) -> Any:
        """Use bf16 where it is native, as T5 overflows in fp16. A CPU uses it only to train."""
        device = self.network.device.type
        if device == "cuda":
            is_native = torch.cuda.is_bf16_supported(False)
        else:
            is_native = self.training and torch.cpu._is_avx512_bf16_supported()
        return torch.autocast(device, torch.bfloat16) if is_native else nullcontext()

    def forward(self, sample: dict[str, Any]) -> tuple[Tensor, Tensor]:
        labels = sample["labels"]
        shifted = self.network.prepare_decoder_input_ids_from_labels(labels)
        with self.precision():
            logits = self.network(
                **sample["prompts"], decoder_input_ids=shifted, use_cache=False
            ).logits
        log_probs = logits[labels != NO_LABEL].log_softmax(dim=-1, dtype=torch.float32)
        picked = log_probs.gather(1, labels[labels != NO_LABEL][:, None])
        return -picked.sum(), -log_probs.mean(dim=1).sum()

    def state_dict(self, *_args: Any, **_options: Any) -> dict[str, Tensor]:
        """Return the adapter's weights, without the base model's."""
        return {name: value.detach() for name, value in adapter_parameters(self).items()}

    @torch.no_grad()
    @one_line_errors()
    def load_state_dict(self, state: Mapping[str, Tensor], *_args: Any, **_options: Any) -> None:
        own = adapter_parameters(self)
        if {n: value.shape for n, value in own.items()} != {n: v.shape for n, v in state.items()}:
            raise QGError(f"the checkpoint's adapter does not fit {self.spec.base}")
        for name, value in own.items():
            value.copy_(state[name])
