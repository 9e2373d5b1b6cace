"""Ties the tensors of one example run to the values of a graph."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .graph import Graph
from .onnx_format import ELEMENT_TYPES, Setting


def element(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def only(is_so: object, supported: str) -> None:
    if not is_so:
        raise NotImplementedError(f"the CPU search can trace only {supported}")


class Recording:
    def __init__(self, int8: bool) -> None:
        self.graph, self.int8 = Graph(), int8
        # The tensors are kept, so that their ids are not used again.
        self._traced: dict[int, tuple[Tensor, str]] = {}

    def trace(self, tensor: Tensor, name: str) -> Tensor:
        self._traced[id(tensor)] = tensor, name
        return tensor

    def is_traced(self, value: object) -> bool:
        return id(value) in self._traced

    def name(self, value: Any) -> str:
        """Of a name, a traced tensor or a constant."""
        if isinstance(value, str):
            return value
        if self.is_traced(value):
            return self._traced[id(value)][1]
        return self.graph.constant(np.asarray(value))

    def __call__(self, operator: str, *arguments: Any, **settings: Setting) -> str:
        return self.graph.add(operator, *map(self.name, arguments), **settings)

    def cast(self, value: Any, dtype: torch.dtype) -> str:
        if not self.is_traced(value):
            return self.name(torch.as_tensor(value, dtype=dtype))
        if value.dtype == dtype:
            return self.name(value)
        return self("Cast", value, to=ELEMENT_TYPES[element(dtype)])

    def size(self, value: Any, dim: int) -> str:
        """A vector of one number. Traced sizes are all such, though torch sees them as scalars."""
        return self("Shape", value, start=dim, end=dim + 1)

    def sizes(self, *numbers: Any) -> str:
        """One vector, from whole numbers and traced sizes."""
        if all(isinstance(number, int) for number in numbers):
            return self.name(np.array(numbers, np.int64))
        parts = [self.sizes(n) if isinstance(n, int) else self.name(n) for n in numbers]
        return self("Concat", *parts, axis=0) if parts[1:] else parts[0]
