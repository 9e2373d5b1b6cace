"""A graph of ONNX operators, and the ONNX Runtime session that runs it on the calling thread."""

import os
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

# From 1.29 on, ONNX Runtime reports to its makers unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

ELEMENT_TYPES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "int32": 6,
    "int64": 7,
    "bool": 9,
    "float16": 10,
}
_IR_VERSION = 8
_OPERATOR_SETS = {"": 18, "com.microsoft": 1}
_ERRORS_ONLY = 3
# The fields of a GraphProto.
_NODE, _NAME, _CONSTANT, _INPUT, _OUTPUT = 1, 2, 5, 11, 12

Setting = int | float | str | Sequence[int]


class Node(NamedTuple):
    operator: str
    inputs: tuple[str, ...]
    settings: tuple[tuple[str, Setting], ...]


class Graph:
    """A string names a value. Equal nodes are made once, and unused ones are left out."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self._names: dict[object, str] = {}
        self._constants: dict[str, np.ndarray] = {}
        self._inputs: dict[str, str] = {}
        self._lent: dict[str, np.ndarray] = {}

    def _name(self, key: object) -> str:
        return self._names.setdefault(key, f"v{len(self._names)}")

    def input(self, element: str) -> str:
        self._inputs[name := self._name(object())] = element
        return name

    def lend(self, array: np.ndarray) -> str:
        """A constant that is passed in on each run, as building it in would copy it."""
        self._lent[name := self.input(array.dtype.name)] = array
        return name

    def constant(self, array: np.ndarray) -> str:
        key = (array.dtype, array.shape, array.tobytes()) if array.size < 16 else object()
        self._constants[name := self._name(key)] = array
        return name

    def add(self, operator: str, *inputs: str, **settings: Setting) -> str:
        node = Node(operator, inputs, tuple(settings.items()))
        self.nodes[name := self._name(repr(node))] = node
        return name

    def compile(
        self, inputs: Sequence[str], outputs: dict[str, str]
    ) -> Callable[[Sequence[np.ndarray]], dict[str, np.ndarray]]:
        """`outputs` maps names to element types. Several threads may call the result at once."""
        used = set(outputs)
        for name in reversed(self.nodes):
            if name in used or places_of(name) in used:
                used.update([name, *self.nodes[name].inputs])
        graph = _message(
            (_NAME, "traced"),
            *((_NODE, _node(n, node)) for n, node in self.nodes.items() if n in used),
            *((_CONSTANT, _tensor(n, array)) for n, array in self._constants.items() if n in used),
            *((_INPUT, _declared(n, element)) for n, element in self._inputs.items() if n in used),
            *((_OUTPUT, _declared(n, element)) for n, element in outputs.items()),
        )
        sets = [(8, _message((1, name), (2, number))) for name, number in _OPERATOR_SETS.items()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ERRORS_ONLY
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it meets.
        model = _message((1, _IR_VERSION), *sets, (7, graph))
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        lent = {name: array for name, array in self._lent.items() if name in used}
        read, names = [pair for pair in enumerate(inputs) if pair[1] in used], list(outputs)

        def run(arrays: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
            results = session.run(names, {name: arrays[index] for index, name in read} | lent)
            return dict(zip(names, results, strict=True))

        return run


# The `onnx` package would write these messages of onnx.proto, but takes longer to import than all
# the rest of loading a model.


def _varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, Any]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _declared(name: str, element: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, ELEMENT_TYPES[element]))))))


def _tensor(name: str, array: np.ndarray) -> bytes:
    sizes = [(1, size) for size in array.shape]
    return _message(*sizes, (2, ELEMENT_TYPES[array.dtype.name]), (8, name), (9, array.tobytes()))


def _setting(name: str, value: Setting) -> bytes:
    if isinstance(value, float | int | str):
        kind = 1 if isinstance(value, float) else 2 if isinstance(value, int) else 3
        return _message((1, name), (20, kind), (kind + 1, value))
    return _message((1, name), (20, 7), *((8, number) for number in value))


def _node(name: str, node: Node) -> bytes:
    domain, _, operator = node.operator.rpartition(".")
    inputs, settings = [(1, n) for n in node.inputs], [(5, _setting(*s)) for s in node.settings]
    # TopK alone has two outputs.
    outputs = [(2, name), *[(2, places_of(name))] * (operator == "TopK")]
    return _message(*inputs, *outputs, (3, name), (4, operator), *settings, (7, domain))


def places_of(top_k: str) -> str:
    return f"{top_k}.places"
