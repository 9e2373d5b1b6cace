"""Runs an encoder with a linear head, which scores each sub-word piece of a text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any

import numpy as np
import torch
from ctranslate2 import Device, Encoder

from ..search.settings import SHARDS
from .converted import ModelParts, converted, device_errors
from .hub import Pretrained

MAX_PIECES = 512
_BATCH_SIZE = 8


class TokenClassifier:
    """Runs a pretrained encoder in CTranslate2, and its layer named `head` in NumPy."""

    def __init__(
        self, base: Pretrained, auto_class: str, head: str, device: torch.device, int8: bool
    ) -> None:
        def parts() -> ModelParts:
            model, tokenizer = base.load(auto_class)
            arrays = {
                name: value.numpy() for name, value in getattr(model, head).state_dict().items()
            }
            return ModelParts(model.base_model, tokenizer, arrays)

        model = converted(base, parts, int8, head.encode())
        self._encoder = model.open(Encoder, device)
        self._weight, self._bias = model.array("weight"), model.array("bias")
        self.tokenizer, _ = model.tokenizer()
        self.tokenizer.encode_special_tokens = True
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_PIECES)

    def logits(self, encodings: Sequence[Any]) -> list[np.ndarray]:
        """Return [labels, pieces] logits for each encoding, with any padding at the end."""
        order = sorted(range(len(encodings)), key=lambda index: -len(encodings[index]))
        workers = self._encoder.num_encoders
        size = max(1, min(_BATCH_SIZE, ceil(len(encodings) / SHARDS)))
        batches = [
            [encodings[i].ids for i in order[s : s + size]] for s in range(0, len(order), size)
        ]
        with device_errors(), ThreadPoolExecutor(workers) as pool:
            rows = [row for logits in pool.map(self._run, batches) for row in logits]
        by_index = dict(zip(order, rows, strict=True))
        return [by_index[index] for index in range(len(encodings))]

    def _run(self, batch: list[list[int]]) -> np.ndarray:
        states = self._encoder.forward_batch(batch).last_hidden_state.to_device(Device.cpu)
        # einsum avoids BLAS, whose threads would compete with the other workers.
        return np.einsum("bsd,kd->bks", np.asarray(states), self._weight) + self._bias[:, None]
