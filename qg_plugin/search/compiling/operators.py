"""Expresses torch's functions in ONNX operators, as far as the networks and search use them.

Each takes the recording and the function's own arguments, and gives the name of its result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .layers import END, LAYERS, matmul, permute
from .onnx_format import ELEMENT_TYPES, outputs_of
from .recording import Recording, element, expect


def _unary(operator: str, r: Recording, x: Tensor, inplace: bool = False) -> str:
    return r(operator, x)


def _binary(operator: str, r: Recording, left: Any, right: Any) -> str:
    dtype = torch.result_type(left, right)
    return r(operator, r.cast(left, dtype), r.cast(right, dtype))


def _divide(whole: bool, r: Recording, left: Any, right: Any) -> str:
    """Record a division. ONNX rounds integers towards zero, so

    must not get negative ones.
    """
    expect(
        torch.result_type(left, right).is_floating_point != whole, "/ of floats and // of integers"
    )
    return _binary("Div", r, left, right)


def _reduce(operator: str, r: Recording, x: Any, dim: int, keepdim: bool = False) -> str:
    return r(operator, x, r.sizes(dim), keepdims=int(keepdim))


def _where(r: Recording, condition: Tensor, chosen: Any, other: Any) -> str:
    dtype = torch.result_type(chosen, other)
    return r("Where", condition, r.cast(chosen, dtype), r.cast(other, dtype))


def _logsumexp(r: Recording, x: Tensor, dim: int) -> str:
    """Record logsumexp from simpler operators, as ReduceLogSumExp is not vectorised."""
    largest = _reduce("ReduceMax", r, x, dim, keepdim=True)
    total = r("ReduceSum", r("Exp", r("Sub", x, largest)), r.sizes(dim))
    return r("Squeeze", r("Add", r("Log", total), largest), r.sizes(dim))


def _slice(r: Recording, x: Any, dim: int, start: Any, stop: Any) -> str:
    bounds = 0 if start is None else start, END if stop is None else stop
    return r("Slice", x, *map(r.sizes, bounds), r.sizes(dim))


def _index(r: Recording, x: Tensor, index: Any) -> str:
    parts = list(index) if isinstance(index, tuple) else [index]
    skipped = x.dim() - sum(part is not None and part is not ... for part in parts)
    name, dim = r.name(x), 0
    added: list[int] = []
    for part in parts:
        if part is ...:
            dim += skipped
        elif part is None:
            added.append(dim + len(added))
        elif isinstance(part, int):
            name = r("Gather", name, np.int64(part), axis=dim)
        else:
            expect(
                isinstance(part, slice) and part.step is None,
                "whole numbers and plain slices as indices",
            )
            is_whole = part.start is None and part.stop is None
            name = name if is_whole else _slice(r, name, dim, part.start, part.stop)
            dim += 1
    return r("Unsqueeze", name, r.sizes(*added)) if added else name


def _flatten(r: Recording, x: Tensor, start: int = 0, end: int = -1) -> str:
    if (start, end, x.dim()) == (0, 1, 3):
        return r("Flatten", x, axis=2)
    after = [r.size(x, dim) for dim in range(end % x.dim() + 1, x.dim())]
    return r("Reshape", x, r.sizes(*[0] * start, -1, *after))


def _unflatten(r: Recording, x: Tensor, dim: int, sizes: Any) -> str:
    after = [r.size(x, later) for later in range(dim % x.dim() + 1, x.dim())]
    return r("Reshape", x, r.sizes(*[0] * (dim % x.dim()), *sizes, *after))


def _transpose(r: Recording, x: Tensor, first: int, second: int) -> str:
    order = list(range(x.dim()))
    order[first], order[second] = order[second], order[first]
    return permute(r, x, *order)


def _expand(r: Recording, x: Tensor, *sizes: Any) -> str:
    return r("Expand", x, r.sizes(*(1 if isinstance(n, int) and n == -1 else n for n in sizes)))


def _pad(r: Recording, x: Tensor, pad: Any, mode: str = "constant", value: Any = None) -> str:
    expect(mode == "constant", "padding with a constant")
    axes = r.sizes(*range(-1, -1 - len(pad) // 2, -1))
    return r("Pad", x, r.sizes(*pad[::2], *pad[1::2]), r.cast(value or 0, x.dtype), axes)


def _eye(r: Recording, size: Tensor, dtype: torch.dtype, device: object) -> str:
    ones = r("EyeLike", r("ConstantOfShape", r.sizes(size, size)))
    return r("Cast", ones, to=ELEMENT_TYPES[element(dtype)])


def _arange(r: Recording, size: Tensor, device: object) -> str:
    return r("Range", np.int64(0), r("Squeeze", size), np.int64(1))


def _sum(r: Recording, x: Tensor, dim: int, keepdim: bool = False) -> str:
    return _reduce("ReduceSum", r, r.cast(x, x.sum().dtype), dim, keepdim)


def _topk(r: Recording, x: Tensor, count: int) -> list[str]:
    return outputs_of(r("TopK", x, r.sizes(count)), "TopK")


def _scatter(r: Recording, x: Tensor, dim: int, index: Tensor, source: Tensor, how: str) -> str:
    reduction = {"sum": "add", "prod": "mul", "replace": "none"}[how]
    return r("ScatterElements", x, index, source, axis=dim, reduction=reduction)


def _take_along_dim(r: Recording, x: Tensor, index: Tensor, dim: int) -> str:
    expect((dim, x.dim(), index.size(-1)) == (1, 3, 1), "take_along_dim of whole rows")
    return r("GatherND", x, index, batch_dims=1)


def _index_copy(r: Recording, x: Tensor, dim: int, index: Tensor, source: Tensor) -> str:
    expect(dim == 0, "index_copy of whole rows")
    return r("ScatterND", x, r("Unsqueeze", index, r.sizes(1)), source)


_UNARY = {"exp": "Exp", "log": "Log", "neg": "Neg", "invert": "Not", "relu": "Relu", "tanh": "Tanh"}
_BINARY = {"add": "Add", "sub": "Sub", "mul": "Mul", "remainder": "Mod"}
_BINARY |= {"and": "And", "or": "Or", "eq": "Equal", "lt": "Less", "ge": "GreaterOrEqual"}
_BINARY |= {"gt": "Greater", "clamp_min": "Max", "clamp_max": "Min"}

OPERATORS: dict[str, Callable[..., Any]] = {
    **LAYERS,
    **{name: partial(_unary, operator) for name, operator in _UNARY.items()},
    **{name: partial(_binary, operator) for name, operator in _BINARY.items()},
    "div": partial(_divide, False),
    "floordiv": partial(_divide, True),
    "ne": lambda r, left, right: r("Not", _binary("Equal", r, left, right)),
    # ONNX's own Sigmoid is too inexact in its tails to take the logarithm of.
    "sigmoid": lambda r, x: r("Reciprocal", r("Add", r("Exp", r("Neg", x)), np.float32(1))),
    "where": _where,
    "masked_fill": lambda r, x, mask, value: _where(r, mask, value, x),
    "matmul": matmul,
    "to": lambda r, x, dtype: r.cast(x, dtype),
    "float": lambda r, x: r.cast(x, torch.float32),
    "long": lambda r, x: r.cast(x, torch.int64),
    # These work along a dimension.
    "sum": _sum,
    "amax": partial(_reduce, "ReduceMax"),
    "argmax": lambda r, x, dim: r("ArgMax", x, axis=dim, keepdims=0),
    "logsumexp": _logsumexp,
    "softmax": lambda r, x, dim: r("Softmax", x, axis=dim),
    "log_softmax": lambda r, x, dim: r("LogSoftmax", x, axis=dim),
    "topk": _topk,
    # These make or change shapes.
    "getitem": _index,
    "reshape": lambda r, x, *sizes: r("Reshape", x, r.sizes(*sizes)),
    "view_as": lambda r, x, like: r("Reshape", x, r("Shape", like)),
    "flatten": _flatten,
    "unflatten": _unflatten,
    "squeeze": lambda r, x, dim: r("Squeeze", x, r.sizes(dim)),
    "permute": permute,
    "transpose": _transpose,
    "expand": _expand,
    "expand_as": lambda r, x, like: r("Expand", x, r("Shape", like)),
    "pad": _pad,
    "cat": lambda r, parts, dim: r("Concat", *parts, axis=dim),
    "tril": lambda r, x, diagonal: r("Trilu", x, np.int64(diagonal), upper=0),
    "arange": _arange,
    "unbind": lambda r, x, dim: [r("Gather", x, np.int64(n), axis=dim) for n in range(x.size(dim))],
    "split": lambda r, x, size, dim: [
        _slice(r, x, dim, start, start + size) for start in range(0, x.size(dim), size)
    ],
    "eye": _eye,
    "new_zeros": lambda r, x, *sizes: r("Expand", r.cast(0, x.dtype), r.sizes(*sizes)),
    # These read or write by index.
    "gather": lambda r, x, dim, index: r("GatherElements", x, index, axis=dim),
    "index_select": lambda r, x, dim, index: r("Gather", x, index, axis=dim),
    "take_along_dim": _take_along_dim,
    "index_copy": _index_copy,
    "scatter": partial(_scatter, how="replace"),
    "scatter_add": partial(_scatter, how="sum"),
    "scatter_reduce": _scatter,
    "nonzero": lambda r, x: permute(r, r("NonZero", x), 1, 0),
}
