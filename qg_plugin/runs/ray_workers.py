"""Does a run's chunks on Ray Data, which schedules them and retries those of a worker that dies."""

import logging
import os
import pickle
import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Any

import torch

from .. import __version__
from ..asking.chunks import Outcome, ask_chunk
from ..errors import QGError, cause, first_line, require
from ..inputs.sources import Inputs
from .spec import RunSpec, chunk_digest

logger = logging.getLogger(__name__)

LOCAL = "local"
_LOOPBACK_SWITCH = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
OFFLINE = {
    # Ray then listens on the loopback address alone.
    _LOOPBACK_SWITCH: "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Even so, it would ask the clouds' metadata services where it is. This proxy has no host, so
    # such a request fails before it is sent. Models are fetched over HTTPS.
    "http_proxy": "http://",
}
"""The environment of a Ray instance that is to stay on this machine."""
# Ray Data logs an error about its own arguments whenever it starts a worker.
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal"}
_STORE_BYTES, _STORE_BYTES_A_WORKER = 128 << 20, 16 << 20

Batch = dict[str, Any]


def _row(value: object) -> Batch:
    return {"pickled": [pickle.dumps(value)]}


def _value(batch: Batch) -> Any:
    (pickled,) = batch["pickled"]
    return pickle.loads(pickled)


def check_for_ray(address: str, inputs: Inputs, device: str) -> None:
    require("ray", "--ray", "ray")
    if address.startswith("ray://"):
        raise QGError("--ray must run on a node of the cluster, so give its HOST:PORT, or auto")
    if device not in ("cpu", "cuda"):
        raise QGError("with --ray the device is cpu or cuda; Ray gives each worker its GPU")
    if not inputs.can_be_read_again:
        raise QGError("--ray reads files, not a pipe; save the input first")


def _read(_: Batch, inputs: Inputs, spec: RunSpec, saved: frozenset[bytes]) -> Iterator[Batch]:
    # The command reads the same files to put the chunks in order, and reports what is wrong.
    with suppress(QGError, OSError):
        keyed = ((chunk_digest(chunk), chunk) for chunk in spec.chunks(inputs))
        yield from (_row(pair) for pair in keyed if pair[0] not in saved)


class _Worker:
    def __init__(self, spec: RunSpec, version: str) -> None:
        torch.set_num_threads(1)
        self._spec, self._version = spec, version
        self._messages: SimpleQueue[logging.LogRecord] = SimpleQueue()
        logging.getLogger("qg_plugin").addHandler(QueueHandler(self._messages))

    def __call__(self, batch: Batch) -> Batch:
        """Do one chunk. Messages and errors of ours go back to where the command was typed."""
        try:
            if self._version != __version__:
                raise QGError(f"a Ray worker has qg-plugin {__version__}, not {self._version}")
            key, chunk = _value(batch)
            result: Any = key, list(ask_chunk(self._spec.loaded, chunk, self._spec.options))
        except (QGError, OSError) as error:
            result = QGError(cause(error))
        return _row((result, [self._messages.get().msg for _ in range(self._messages.qsize())]))


def _connect(address: str) -> bool:
    """Connect to Ray and return True, unless the caller has a connection already."""
    imported = sys.modules.get("ray")
    if imported and imported.is_initialized():
        return False
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == LOCAL:
        if imported and os.environ.get(_LOOPBACK_SWITCH) != "0":  # Ray reads it on import.
            raise QGError(
                "Ray is imported already, and would listen beyond this machine; call ray.init "
                f"yourself, or set {_LOOPBACK_SWITCH}=0 before you import it"
            )
        options["include_dashboard"] = False
        os.environ.update(OFFLINE)
    os.environ.update(_QUIET | dict(os.environ))
    import ray

    try:
        ray.init(address, **options)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise QGError(f"cannot use Ray at {address}: {first_line(error)}") from None
    return True


def _dataset(inputs: Inputs, spec: RunSpec, saved: frozenset[bytes], workers: int | None) -> Any:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "The minimum number of concurrent actors")
    needed = "GPU" if spec.backend.model.device == "cuda" else "CPU"
    if not (workers := workers or int(ray.cluster_resources().get(needed, 0))):
        raise QGError(f"Ray has no {needed} to work on; if it adds nodes by itself, give --workers")
    logger.info("starting %d Ray workers, each once a %s is free", workers, needed)
    context = ray.data.DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # So each chunk is a block, and a task, of its own.
    context.execution_no_progress_timeout_s = -1  # A book is one chunk, and may take hours.
    # Or it would read ahead until half of the whole cluster's store is used, all on this node.
    context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(
        object_store_memory=_STORE_BYTES + workers * _STORE_BYTES_A_WORKER
    )
    with ray.data.DataContext.current(context):
        # The files are read where the command runs, so that no other node needs them.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        read = partial(_read, inputs=inputs, spec=spec, saved=saved)
        tasks = ray.data.from_items([0]).map_batches(read, num_cpus=0, label_selector=here)
        return tasks.map_batches(
            _Worker,
            batch_size=1,
            fn_constructor_args=(spec, __version__),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
            num_gpus=int(needed == "GPU"),
        )


def finished_chunks(
    inputs: Inputs, spec: RunSpec, saved: frozenset[bytes], address: str, workers: int | None
) -> Generator[tuple[bytes, list[Outcome]], None, None]:
    """Yield the digest and outcomes of each chunk that is not among the `saved`, as it is done."""
    is_ours = _connect(address)
    import ray

    try:
        dataset = _dataset(inputs, spec, saved, workers)
        # Fetching ahead would hold a finished chunk back until the next one is done.
        for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
            result, messages = _value(batch)
            for message in messages:
                logger.warning("%s", message)
            if isinstance(result, QGError):
                raise result
            yield result
        raise QGError("the input changed while it was being read")  # More were expected.
    except ray.exceptions.RayError as error:
        raise QGError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
    finally:
        if is_ours:
            ray.shutdown()
