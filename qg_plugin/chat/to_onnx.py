"""Converts a SmolLM model to an ONNX graph with 4-bit layers, for `onnx_engine`."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from tqdm import tqdm

from ..search.compiling.onnx_format import External, Node, outputs_of, write_model
from .engine import CONTEXT_TOKENS
from .smollm import SmolLM

GRAPH, WEIGHTS, SETTINGS, TOKENIZER = "graph.onnx", "weights.bin", "settings.json", "tokenizer.json"
BLOCK = 32
"""So many weights of a row share one scale."""
_ALIGNMENT = 1 << 16  # Windows maps files only at such offsets.
_INT8_PRODUCTS = 4


def _quantized(rows: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each block's packed levels and its scale. Its largest weight is at level 0."""
    blocks, zero = rows.reshape(len(rows), -1, BLOCK), 1 << bits - 1
    low, high = blocks.min(axis=2, keepdims=True), blocks.max(axis=2, keepdims=True)
    scales = np.where(high > -low, high, low) / np.float32(-zero)
    levels = np.rint(blocks / np.where(scales, scales, 1) + zero).clip(0, 2 * zero - 1)
    levels = levels.astype(np.uint8)
    return levels if bits == 8 else levels[..., ::2] | levels[..., 1::2] << 4, scales.ravel()


class _Graph:
    """Collects nodes, and writes their large weights to a file as it goes."""

    def __init__(self, model: SmolLM, weights: BinaryIO) -> None:
        self._model, self._weights = model, weights
        self.nodes: dict[str, Node] = {}
        self.constants: dict[str, np.ndarray | External] = {}

    def add(self, operator: str, *inputs: str, name: str = "", **settings: Any) -> str:
        name = name or f"node{len(self.nodes)}"
        self.nodes[name] = Node(operator, inputs, tuple(settings.items()))
        return name

    def store(self, name: str, parts: Iterable[np.ndarray]) -> str:
        array = np.concatenate(list(parts))
        offset = self._weights.seek(-self._weights.tell() % _ALIGNMENT, 1)
        self._weights.write(array.data)
        self.constants[name] = External(array.shape, array.dtype.name, WEIGHTS, offset)
        return name

    def linear(self, x: str, *layers: str, bits: int = 4) -> str:
        """Apply several layers to one input as a single product."""
        slices = (rows for layer in layers for rows in self._model.rows(f"{layer}.weight"))
        levels, scales = zip(*(_quantized(rows, bits) for rows in slices), strict=True)
        stored = (
            self.store(f"{layers[0]}.levels", levels),
            self.store(f"{layers[0]}.scales", scales),
        )
        options: dict[str, Any] = {"K": levels[0].shape[1] * BLOCK, "N": sum(map(len, levels))}
        options |= {"bits": bits, "block_size": BLOCK, "accuracy_level": _INT8_PRODUCTS}
        return self.add("com.microsoft.MatMulNBits", x, *stored, **options)

    def norm(self, x: str, layer: str) -> str:
        gain = self.store(layer, self._model.rows(f"{layer}.weight"))
        epsilon = self._model.config["rms_norm_eps"]
        return self.add("SimplifiedLayerNormalization", x, gain, epsilon=epsilon)

    def layer(self, x: str, number: int) -> str:
        config, name = self._model.config, f"model.layers.{number}"
        projections = (f"{name}.self_attn.{part}_proj" for part in "qkv")
        packed = self.linear(self.norm(x, f"{name}.input_layernorm"), *projections)
        is_rotary = config["no_rope_layers"][number] if "no_rope_layers" in config else 1
        attended = self.add(
            "com.microsoft.GroupQueryAttention",
            *(packed, "", "", f"keys{number}", f"values{number}", "last", "length"),
            *("cosines", "sines") * is_rotary,
            name=f"attention{number}",
            num_heads=config["num_attention_heads"],
            kv_num_heads=config["num_key_value_heads"],
            do_rotary=is_rotary,
        )
        x = self.add("Add", x, self.linear(attended, f"{name}.self_attn.o_proj"))
        normed = self.norm(x, f"{name}.post_attention_layernorm")
        gate, up = (self.linear(normed, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        gated = self.add("Mul", self.add("com.microsoft.QuickGelu", gate, alpha=1.0), up)  # SiLU
        return self.add("Add", x, self.linear(gated, f"{name}.mlp.down_proj"))


def convert(model: SmolLM, folder: Path) -> None:
    """Write a graph from embeddings and a cache of keys and values to some tokens' logits."""
    config, size = model.config, model.head_size
    layers = range(config["num_hidden_layers"])
    folder.mkdir()
    with open(folder / WEIGHTS, "wb") as weights:
        graph, x = _Graph(model, weights), "embeddings"
        angles = np.outer(range(CONTEXT_TOKENS), config["rope_theta"] ** -np.arange(0, 1, 2 / size))
        graph.store("cosines", [np.cos(angles).astype(np.float32)])
        graph.store("sines", [np.sin(angles).astype(np.float32)])
        for number in tqdm(layers, desc="converting", unit=" layers", leave=False):
            x = graph.layer(x, number)
        last = graph.norm(graph.add("Gather", x, "scored", axis=1), "model.norm")
        graph.add("Identity", graph.linear(last, "model.embed_tokens", bits=8), name="logits")
    inputs = {"embeddings": "float32", "last": "int32", "length": "int32", "scored": "int64"}
    inputs |= {f"{part}{number}": "float32" for number in layers for part in ("keys", "values")}
    caches = [n for k in layers for n in outputs_of(f"attention{k}", "GroupQueryAttention")[1:]]
    outputs = dict.fromkeys(["logits", *caches], "float32")
    (folder / GRAPH).write_bytes(write_model(graph.nodes, graph.constants, inputs, outputs))
    settings = {
        "cache_shape": [2 * len(layers), 1, config["num_key_value_heads"], CONTEXT_TOKENS, size],
        "reply_opening": model.reply_opening,
        # The embeddings are tied to the output layer, so they are read from its weights.
        "embeddings": [graph.constants[f"model.embed_tokens.{n}"] for n in ("levels", "scales")],
    }
    (folder / SETTINGS).write_text(json.dumps(settings))
    shutil.copyfile(model.tokenizer_file, folder / TOKENIZER)
