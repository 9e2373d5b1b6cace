"""The tracer. test_search.py runs every network through it."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import run
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.search.compiling.tracing import compile_function

WEIGHT = torch.randn(40, 64, generator=torch.Generator().manual_seed(0))
INT8_LAYER = compile_function(lambda x: F.linear(x, WEIGHT), torch.ones(1, 64), int8=True)


def uses_its_sizes(named):
    x = named["x"]
    rows, length = x.size(0), x.size(1)
    shifted = F.pad(x[:, :-1], (1, 0)).reshape(rows * length, 1)
    return [shifted, (x[:, length - 1 : length] * rows, x.transpose(0, 1).softmax(dim=1))]


SIZED = compile_function(uses_its_sizes, {"x": torch.ones(1, 2)}, int8=False)


@given(st.integers(1, 9), st.integers(2, 9))
def test_a_traced_function_takes_other_shapes_than_its_example(rows, length):
    x = torch.randn(rows, length, generator=torch.Generator().manual_seed(rows))
    shifted, pair = SIZED({"x": x.numpy()})
    found = [torch.from_numpy(shifted), tuple(map(torch.from_numpy, pair))]
    torch.testing.assert_close(found, uses_its_sizes({"x": x}))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.size(0) > 1 else -x,
        lambda x: x * len(x),
        lambda x: x * x.shape[0],
        lambda x: x * int(x.sum(0).sum(0)),
        lambda x: x.add_(1),
        lambda x: x[::2],
        lambda x: x.long() / 2,
        lambda x: x // 2,
        lambda x: F.linear(x, x),
        lambda x: F.pad(x, (1, 0), mode="replicate"),
    ],
)
def test_what_would_be_recorded_wrongly_is_refused(function):
    with pytest.raises(NotImplementedError, match="can trace only"):
        compile_function(function, torch.ones(2, 3), int8=False)


@given(st.integers(0, 1000), st.lists(st.sampled_from([0, 1e-6, 1, 1e6]), min_size=1, max_size=20))
def test_an_int8_row_is_close_and_owes_nothing_to_its_batch(seed, scales):
    rows = (np.random.default_rng(seed).normal(size=(len(scales), 64)).T * scales).T
    rows = rows.astype(np.float32)
    together, exact = INT8_LAYER(rows), rows @ WEIGHT.numpy().T
    assert (together == np.concatenate([INT8_LAYER(row[None]) for row in rows])).all()
    assert (np.linalg.norm(together - exact, axis=1) <= 0.03 * np.linalg.norm(exact, axis=1)).all()


def test_the_largest_int8_products_do_not_saturate():
    layer = compile_function(lambda x: F.linear(x, torch.ones(8, 64)), torch.ones(1, 64), int8=True)
    assert layer(np.ones((3, 64), np.float32)) == pytest.approx(np.full((3, 8), 64))


def test_telemetry_is_off_before_onnx_runtime_loads(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    (tmp_path / "onnxruntime.py").write_text(
        "import os\nprint(os.environ['ORT_DISABLE_TELEMETRY'])\nInferenceSession = None\n"
    )
    assert run("python -c 'import qg_plugin.search.decoding'", tmp_path).stdout == "1\n"
