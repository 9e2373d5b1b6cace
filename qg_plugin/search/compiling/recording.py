"""Ties the tensors of one example run to the values of a graph."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .graph import Graph
from .onnx_format import ELEMENT_TYPES, Attribute


def element(dtype: torch.dtype) -> str:
    """Return the name of a tensor's element type, such as "float32"."""
    return str(dtype).removeprefix("torch.")


def expect(is_so: object, supported: str) -> None:
    """Refuse to trace unless the condition holds. `supported` says what can be traced."""
    if not is_so:
        raise NotImplementedError(f"the CPU search can trace only {supported}")


class Recording:
    """A graph under construction, with the name in it of each traced tensor."""

    def __init__(self, int8: bool) -> None:
        self.graph, self.int8 = Graph(), int8
        # The tensors are kept, so that their ids are not used again.
        self._traced: dict[int, tuple[Tensor, str]] = {}

    def trace(self, tensor: Tensor, name: str) -> Tensor:
        """Note that the tensor is the graph's value of this name, and return the tensor."""
        self._traced[id(tensor)] = tensor, name
        return tensor

    def is_traced(self, value: object) -> bool:
        return id(value) in self._traced

    def name(self, value: Any) -> str:
        """Return the graph's name for a traced tensor or a constant. A string is a name already."""
        if isinstance(value, str):
            return value
        if self.is_traced(value):
            return self._traced[id(value)][1]
        return self.graph.constant(np.asarray(value))

    def __call__(self, operator: str, *arguments: Any, **attrs: Attribute) -> str:
        return self.graph.add(operator, *map(self.name, arguments), **attrs)

    def cast(self, value: Any, dtype: torch.dtype) -> str:
        if not self.is_traced(value):
            return self.name(torch.as_tensor(value, dtype=dtype))
        if value.dtype == dtype:
            return self.name(value)
        return self("Cast", value, to=ELEMENT_TYPES[element(dtype)])

    def size(self, value: Any, dim: int) -> str:
        """Record a size as a vector of one number, as all traced sizes are; torch sees a scalar."""
        return self("Shape", value, start=dim, end=dim + 1)

    def sizes(self, *numbers: Any) -> str:
        """Record one vector made of whole numbers and traced sizes."""
        if all(isinstance(number, int) for number in numbers):
            return self.name(np.array(numbers, np.int64))
        parts = [self.sizes(n) if isinstance(n, int) else self.name(n) for n in numbers]
        return self("Concat", *parts, axis=0) if parts[1:] else parts[0]
