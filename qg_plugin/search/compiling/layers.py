"""Expresses torch's layers in ONNX operators.

On the way to an int8 layer, a row must get the same bits whatever else is in its batch: rounding to
8 bits would turn a difference in the last digit into another question.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .onnx_format import outputs_of
from .recording import Recording, expect

END = 2**62
"""As a slice's stop, this means the end of the axis."""
# Without VNNI instructions, x86 adds two products in 16 bits, and 2 * 255 * 63 is what fits.
_WEIGHT_STEPS, _INPUT_STEPS = 63, 127
# Rounding the input of a narrower layer, such as the gate's, costs more than it saves.
_NARROWEST_INT8 = 8
WIDEST_INVARIANT_HEAD = 128
"""In a wider attention head, the order of summation depends on the padded length."""


def _untransposed(r: Recording, x: Any, rank: int) -> tuple[str, Sequence[int]]:
    """Return the value that `x` is a transpose of, or else `x`, with the order of its axes."""
    node = r.graph.nodes.get(name := r.name(x))
    if node and node.operator == "Transpose":
        return node.inputs[0], dict(node.attrs)["perm"]  # type: ignore[return-value]
    return name, range(rank)


def permute(r: Recording, x: Any, *order: int) -> str:
    """Transpose `x`. ONNX copies where torch does not, so two in a row become one or none."""
    name, earlier = _untransposed(r, x, len(order))
    joined = [earlier[dim] for dim in order]
    return name if joined == sorted(joined) else r("Transpose", name, perm=joined)


def matmul(r: Recording, left: Tensor, right: Tensor) -> str:
    name, order = _untransposed(r, right, rank := right.dim())
    if list(order) == [*range(rank - 2), rank - 1, rank - 2]:
        # This way round, where a long sum is split does not depend on the padded length.
        return permute(r, r("com.microsoft.FusedMatMul", name, left, transB=1), *order)
    return r("MatMul", left, right)


def _linear(r: Recording, x: Any, weight: Tensor, bias: Tensor | None = None) -> str:
    """Record a linear layer, quantised to int8 if that is asked for and the layer is wide."""
    expect(not r.is_traced(weight), "a linear layer with fixed weights")
    if r.int8 and len(weight) >= _NARROWEST_INT8:
        # Each input row has a scale of its own, and so do each output's weights.
        scales = weight.abs().amax(dim=1).clamp_min(1e-30) / _WEIGHT_STEPS
        rounded = (weight / scales[:, None]).round().to(torch.int8)
        step, zero = np.float32(1 / _INPUT_STEPS), np.uint8(128)
        largest = r("ReduceMax", r("Abs", x), r.sizes(-1))
        steps = r("QuantizeLinear", r("Div", x, largest), step, zero)
        product = r("com.microsoft.MatMulIntegerToFloat", steps, rounded.T, step, scales, zero)
        product = r("Mul", product, largest)
    else:
        product = r("MatMul", x, weight.T)
    return product if bias is None else r("Add", product, bias)


def _layer_norm(
    r: Recording, x: Tensor, _shape: Any, weight: Tensor, bias: Tensor, eps: float
) -> str:
    expect(weight.dim() == 1, "a layer norm over the last dimension")
    return r("LayerNormalization", x, weight, bias, epsilon=eps)


def _embedding(r: Recording, ids: Tensor, weight: Tensor, **_for_training: Any) -> str:
    expect(not r.is_traced(weight), "an embedding with fixed weights")
    return r("Gather", r.graph.lend(weight.numpy()), ids)


def _attention(r: Recording, queries: Tensor, keys: Tensor, values: Tensor, visible: Tensor) -> str:
    scale = queries.size(-1) ** -0.5
    scores = r("com.microsoft.FusedMatMul", queries, keys, transB=1, alpha=scale)
    scores = r("Add", scores, r("Where", visible, np.float32(0), np.float32(-np.inf)))
    return r("MatMul", r("Softmax", scores), values)


def _depthwise_convolution(
    r: Recording, image: Tensor, weight: Tensor, bias: Tensor, *how: Any
) -> str:
    """Record the convolution as shifted products, as ONNX Runtime's takes a channel at a time."""
    span = weight.size(3)
    same_size = how == ((1, 1), (0, span // 2), (1, 1), len(weight))
    expect(same_size and weight.size(2) == 1, "a depthwise convolution that keeps a row's length")
    row = permute(r, image, 0, 2, 3, 1)
    padded = r("Pad", row, r.sizes(0, 0, span // 2, 0, 0, 0, span // 2, 0))
    ends = [tap - span + 1 or END for tap in range(span)]
    taps = [
        r("Mul", r("Slice", padded, r.sizes(tap), r.sizes(end), r.sizes(2)), weight[:, 0, 0, tap])
        for tap, end in enumerate(ends)
    ]
    return permute(r, reduce(lambda a, b: r("Add", a, b), taps, r.name(bias)), 0, 3, 1, 2)


def _lstm_cell(
    r: Recording, x: Tensor, state: tuple[Tensor, Tensor], *weights: Tensor
) -> list[str]:
    of_input, of_state, input_bias, state_bias = weights
    joined = r("Concat", x, state[0], axis=1)
    by_gate = torch.cat([of_input, of_state], dim=1).chunk(4), (input_bias + state_bias).chunk(4)
    let_in, kept, new, let_out = (_linear(r, joined, *gate) for gate in zip(*by_gate, strict=True))
    added = r("Mul", r("Sigmoid", let_in), r("Tanh", new))
    cell = r("Add", r("Mul", r("Sigmoid", kept), state[1]), added)
    return [r("Mul", r("Sigmoid", let_out), r("Tanh", cell)), cell]


def _lstm(r: Recording, x: Tensor, starts: Any, weights: list[Tensor], *how: Any) -> list[str]:
    expect(how == (True, 1, 0.0, False, True, True), "one bidirectional LSTM layer, batch first")
    # ONNX has the output gate second, not last.
    reordered = [torch.cat([weight.chunk(4)[n] for n in (0, 3, 1, 2)]) for weight in weights]
    of_input, of_state, *biases = (torch.stack(reordered[n::4]) for n in range(4))
    arguments = permute(r, x, 1, 0, 2), of_input, of_state, torch.cat(biases, dim=1), "", *starts
    node = r("LSTM", *arguments, direction="bidirectional", hidden_size=of_state.size(2))
    outputs, hidden, cells = outputs_of(node, "LSTM")
    return [r("Reshape", permute(r, outputs, 2, 0, 1, 3), r.sizes(0, 0, -1)), hidden, cells]


LAYERS: dict[str, Callable[..., Any]] = {
    "linear": _linear,
    "layer_norm": _layer_norm,
    "embedding": _embedding,
    "scaled_dot_product_attention": _attention,
    "conv2d": _depthwise_convolution,
    "lstm": _lstm,
    "lstm_cell": _lstm_cell,
}
