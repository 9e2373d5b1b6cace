"""Writes an ONNX model. The numbers are those of the fields in onnx.proto.

The `onnx` package would do it, but takes longer to import than all the rest of loading a model.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
_IR_VERSION = 8
_OPERATOR_SETS = {"": 18, "com.microsoft": 1}
_OUTPUTS = {"TopK": 2, "LSTM": 3, "GroupQueryAttention": 3}

Attribute = int | float | str | Sequence[int]


class Node(NamedTuple):
    """One use of an ONNX operator, with its inputs' names and its attributes."""

    operator: str
    inputs: tuple[str, ...]
    attrs: tuple[tuple[str, Attribute], ...]


class External(NamedTuple):
    """A constant that is stored in a file beside the model."""

    shape: tuple[int, ...]
    dtype: str
    file: str
    offset: int


def outputs_of(name: str, operator: str) -> list[str]:
    """Return the names of a node's outputs. The first has the node's own name."""
    return [name, *(f"{name}.{place}" for place in range(1, _OUTPUTS.get(operator, 1)))]


def write_model(
    nodes: Mapping[str, Node],
    constants: Mapping[str, np.ndarray | External],
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
) -> bytes:
    """Serialise a model. Inputs and outputs map to their element types, and take any shape."""
    graph = _message(
        *((1, _node(*named)) for named in nodes.items()),
        (2, "traced"),
        *((5, _tensor(*named)) for named in constants.items()),
        *((11, _declared(*named)) for named in inputs.items()),
        *((12, _declared(*named)) for named in outputs.items()),
    )
    sets = [(8, _message((1, name), (2, number))) for name, number in _OPERATOR_SETS.items()]
    return _message((1, _IR_VERSION), (7, graph), *sets)


def _varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | float | str | bytes]) -> bytes:
    """Encode a protobuf message from its (field number, value) pairs."""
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


def _tensor(name: str, array: np.ndarray | External) -> bytes:
    sizes = [(1, size) for size in array.shape]
    head = _message(*sizes, (2, ELEMENT_TYPES[np.dtype(array.dtype).name]), (8, name))
    if not isinstance(array, External):
        return head + _message((9, array.tobytes()))
    place = {"location": array.file, "offset": str(array.offset)}
    return head + _message(*((13, _message((1, k), (2, v))) for k, v in place.items()), (14, 1))


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, float | int | str):
        type_code = 1 if isinstance(value, float) else 2 if isinstance(value, int) else 3
        return _message((1, name), (20, type_code), (type_code + 1, value))
    return _message((1, name), (20, 7), *((8, number) for number in value))


def _node(name: str, node: Node) -> bytes:
    domain, _, operator = node.operator.rpartition(".")
    inputs, attrs = [(1, n) for n in node.inputs], [(5, _attribute(*s)) for s in node.attrs]
    outputs = [(2, output) for output in outputs_of(name, operator)]
    return _message(*inputs, *outputs, (3, name), (4, operator), *attrs, (7, domain))
