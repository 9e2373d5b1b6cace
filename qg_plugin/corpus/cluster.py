"""A run's chunks on Ray Data, which schedules them and retries those of a worker that dies."""

import logging
import os
import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from logging.handlers import BufferingHandler
from math import inf
from typing import Any
from unittest.mock import patch

import torch

from .. import __version__
from ..errors import QGError, cause, first_line
from ..formats.inputs import Inputs
from .order import Done, Order, Task

logger = logging.getLogger(__name__)

LOCAL = "local"
OFFLINE = {
    # Ray then listens on the loopback address alone.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Even so, it would ask the clouds' metadata services where it is. This proxy has no host, so
    # such a request fails before it is sent. Models are fetched over HTTPS.
    "http_proxy": "http://",
    "no_proxy": "localhost,127.0.0.1",
}
"""For the processes of a Ray instance that is to stay on this machine."""
# Ray Data logs an error about its own arguments whenever it starts a worker.
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal"}

Batch = dict[str, Any]


def _row(value: object) -> Batch:
    return {"pickled": [pickle.dumps(value)]}


def _value(batch: Batch) -> Any:
    (pickled,) = batch["pickled"]
    return pickle.loads(pickled)


@contextmanager
def _messages() -> Iterator[list[logging.LogRecord]]:
    """Ours, to be shown where the command was typed."""
    handler, ours = BufferingHandler(inf), logging.getLogger("qg_plugin")  # type: ignore[arg-type]
    ours.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        ours.removeHandler(handler)


def _read(_: Batch, inputs: Inputs, order: Order, skipped: int) -> Iterator[Batch]:
    """An error travels as a value, so that the chunks before it are still done and saved."""
    with _messages() as messages:
        try:
            for task in islice(order.tasks(inputs), skipped, None):
                yield _row((task, [one.getMessage() for one in messages]))
                messages.clear()
        except (QGError, OSError) as error:
            yield _row((QGError(cause(error)), []))


class _Worker:
    def __init__(self, order: Order, version: str) -> None:
        torch.set_num_threads(1)
        self._order, self._version = order, version
        self._generator: Any = None

    def __call__(self, batch: Batch) -> Batch:
        task, earlier = _value(batch)
        with _messages() as messages:
            try:
                result = task if isinstance(task, QGError) else self._done(task)
            except (QGError, OSError) as error:
                result = QGError(cause(error))
            return _row((result, earlier + [one.getMessage() for one in messages]))

    def _done(self, task: Task) -> Done:
        if self._version != __version__:
            raise QGError(f"a Ray worker has qg-plugin {__version__}, not {self._version}")
        self._generator = self._generator or self._order.generator()
        return task.done_by(self._generator, self._order.wish)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    with patch.dict(os.environ, _QUIET | dict(os.environ) | (OFFLINE if address == LOCAL else {})):
        import ray

        if ray.is_initialized():  # The caller's own connection.
            yield ray
            return
        options: dict[str, Any] = {"include_dashboard": False} if address == LOCAL else {}
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise QGError(f"cannot use Ray at {address}: {first_line(error)}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _dataset(inputs: Inputs, order: Order, skipped: int, workers: int | None) -> Any:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "The minimum number of concurrent actors")
    needed = "CPU" if order.device == "cpu" else "GPU"
    if not (workers := workers or int(ray.cluster_resources().get(needed, 0))):
        raise QGError(f"Ray has no {needed} to work on; if it adds nodes by itself, give --workers")
    context = ray.data.DataContext.get_current().copy()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # So each chunk is a block, and a task, of its own.
    with ray.data.DataContext.current(context):
        # The files are read where the command runs, so that no other node needs them.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        read = partial(_read, inputs=inputs, order=order, skipped=skipped)
        tasks = ray.data.from_items([0]).map_batches(read, num_cpus=0, label_selector=here)
        return tasks.map_batches(
            _Worker,
            batch_size=1,
            fn_constructor_args=(order, __version__),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
            num_gpus=int(needed == "GPU"),
        )


def on_ray(
    inputs: Inputs, order: Order, skipped: int, address: str, workers: int | None
) -> Iterator[Done]:
    """In the input's order, from after the first `skipped` chunks."""
    with _connected(address) as ray:
        try:
            dataset = _dataset(inputs, order, skipped, workers)
            for batch in dataset.iter_batches(batch_size=1):
                result, messages = _value(batch)
                for message in messages:
                    logger.warning("%s", message)
                if isinstance(result, QGError):
                    raise result
                yield result
        except ray.exceptions.RayError as error:
            raise QGError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
