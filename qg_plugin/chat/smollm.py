"""Reads a SmolLM model's published files, a few rows of weights at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gguf.utility import SafetensorsLocal

_ROWS_AT_ONCE = 4096
# SmolLM3 reasons at length unless its reply starts with empty thoughts.
_REPLY_OPENINGS = {"smollm3": "<think>\n\n</think>\n", "llama": ""}


class SmolLM:
    def __init__(self, folder: Path) -> None:
        self.tokenizer_file = folder / "tokenizer.json"
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.head_size = self.config["hidden_size"] // self.config["num_attention_heads"]
        self.reply_opening = _REPLY_OPENINGS[self.config["model_type"]]
        self.tensors = {
            name: tensor
            for file in sorted(folder.glob("*.safetensors"))
            for name, tensor in SafetensorsLocal(file).tensors.items()
        }

    def rows(self, name: str, at_once: int = _ROWS_AT_ONCE) -> Iterator[np.ndarray]:
        """Yield a tensor in slices of float32. The stored bf16 is the upper half of that."""
        tensor = self.tensors[name]
        halves = tensor.mmap_bytes().view(np.uint16).reshape(tensor.shape)
        for start in range(0, len(halves), at_once):
            yield (halves[start : start + at_once].astype(np.uint32) << 16).view(np.float32)
