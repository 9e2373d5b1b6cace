"""Builds a graph of ONNX operators, and runs it with ONNX Runtime on the calling thread."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .onnx_format import Attribute, Node, outputs_of, write_model

# From 1.29 on, ONNX Runtime reports to its makers unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

_ERRORS_ONLY = 3


def _session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _ERRORS_ONLY
    # The optimiser's rewrites differ between releases, and might make a row depend on its batch.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # It would keep a plan for every shape that it meets.
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class Graph:
    """An ONNX graph with named values. Equal nodes are merged, and unused ones dropped."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self._names: dict[object, str] = {}
        self._constants: dict[str, np.ndarray] = {}
        self._inputs: dict[str, str] = {}
        self._lent: dict[str, np.ndarray] = {}

    def _name(self, key: object) -> str:
        return self._names.setdefault(key, f"v{len(self._names)}")

    def input(self, element: str) -> str:
        """Add an input of this element type, and return its name."""
        self._inputs[name := self._name(object())] = element
        return name

    def lend(self, array: np.ndarray) -> str:
        """Add a constant that is passed in on each run, as building it in would copy it."""
        self._lent[name := self.input(array.dtype.name)] = array
        return name

    def constant(self, array: np.ndarray) -> str:
        key = (array.dtype, array.shape, array.tobytes()) if array.size < 16 else object()
        self._constants[name := self._name(key)] = array
        return name

    def add(self, operator: str, *inputs: str, **attrs: Attribute) -> str:
        """Add a node, and return the name of its first output."""
        node = Node(operator, inputs, tuple(attrs.items()))
        self.nodes[name := self._name(repr(node))] = node
        return name

    def compile(
        self, inputs: Sequence[str], outputs: dict[str, str]
    ) -> Callable[[Sequence[np.ndarray]], dict[str, np.ndarray]]:
        """Return a thread-safe function that runs the graph. `outputs` maps names to types."""
        used = set(outputs)
        for name, node in reversed(self.nodes.items()):
            if used.intersection(outputs_of(name, node.operator)):
                used.update([name, *node.inputs])

        def needed(named: dict[str, Any]) -> dict[str, Any]:
            return {name: part for name, part in named.items() if name in used}

        model = write_model(
            needed(self.nodes), needed(self._constants), needed(self._inputs), outputs
        )
        session, lent = (
            _session(model),
            needed(self._lent),
        )
        read, names = [pair for pair in enumerate(inputs) if pair[1] in used], list(outputs)

        def run(arrays: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
            results = session.run(names, {name: arrays[index] for index, name in read} | lent)
            return dict(zip(names, results, strict=True))

        return run
