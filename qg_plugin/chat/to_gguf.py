"""Converts a SmolLM model to llama.cpp's GGUF with 4-bit layers, for a GPU."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from tqdm import tqdm

from .smollm import SmolLM

# llama.cpp has a name for each architecture, and another for its pre-tokeniser.
_ARCHITECTURES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
# The model's own template writes today's date, which would change the questions from day to day.
_TEMPLATE = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' }}"
    "{% if m.role == 'assistant' %}{{ 'OPENING' }}{% endif %}"
    "{{ m.content + '<|im_end|>\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\nOPENING' }}{% endif %}"
)
_F32, _Q4, _Q8 = (gguf.GGMLQuantizationType[name] for name in ("F32", "Q4_0", "Q8_0"))


def _add_settings(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, file: Path, pre_tokenizer: str) -> None:
    tokenizer = json.loads(file.read_bytes())
    added = {one["id"]: one for one in tokenizer["added_tokens"]}
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()}
    tokens |= {index: one["content"] for index, one in added.items()}
    types = {
        index: gguf.TokenType.CONTROL if one["special"] else gguf.TokenType.USER_DEFINED
        for index, one in added.items()
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([tokens[index] for index in range(len(tokens))])
    writer.add_token_types([types.get(n, gguf.TokenType.NORMAL) for n in range(len(tokens))])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in merges])
    writer.add_eos_token_id(next(n for n, token in tokens.items() if token == "<|im_end|>"))
    writer.add_add_bos_token(False)


def _quantized(model: SmolLM, name: str, precision: Any) -> np.ndarray:
    parts, size = model.rows(name), model.head_size
    if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbouring pairs.
        heads = model.rows(name, at_once=size)
        parts = (head.reshape(2, size // 2, -1).swapaxes(0, 1).reshape(size, -1) for head in heads)
    return np.concatenate([gguf.quantize(part, precision) for part in parts])


def convert(model: SmolLM, path: Path) -> None:
    architecture, pre_tokenizer = _ARCHITECTURES[model.config["model_type"]]
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    _add_settings(writer, model.config)
    _add_tokenizer(writer, model.tokenizer_file, pre_tokenizer)
    writer.add_chat_template(_TEMPLATE.replace("OPENING", model.reply_opening))
    names, planned = gguf.get_tensor_name_map(architecture, model.config["num_hidden_layers"]), []
    for name, tensor in model.tensors.items():
        precision = _F32 if len(tensor.shape) == 1 else _Q8 if "embed" in name else _Q4
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, precision)
        new_name = str(names.get_name(name, [".weight"]))
        writer.add_tensor_info(new_name, shape, np.dtype(np.uint8), int(np.prod(shape)), precision)
        planned.append((name, precision))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, precision in tqdm(planned, desc="converting", unit=" tensors", leave=False):
        writer.write_tensor_data(_quantized(model, name, precision))
    writer.close()
