"""Runs any GGUF chat model in llama.cpp, on a GPU if its build has one."""

import atexit
import os
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import xllamacpp

from ..errors import QGError
from .engine import CONTEXT_TOKENS, thread_count
from .protocol import ProtocolEngine

_PROMPT_CACHE_MEGABYTES = 512


def has_gpu() -> bool:
    return any("GPU" in device["type"].name for device in xllamacpp.get_device_info())


class LlamaEngine(ProtocolEngine):
    def __init__(self, path: Path, use_gpu: bool) -> None:
        with open(path, "rb") as file:
            if file.read(4) != b"GGUF":
                raise QGError(f"{path}: not a GGUF file")
        settings = xllamacpp.CommonParams()
        settings.model.path, settings.n_ctx = str(path), CONTEXT_TOKENS
        settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = thread_count()
        settings.n_gpu_layers = -1 if use_gpu else 0
        settings.cache_ram_mib, settings.enable_reasoning = _PROMPT_CACHE_MEGABYTES, 0
        settings.default_template_kwargs = {"enable_thinking": "false"}
        settings.verbosity, settings.ui, settings.warmup = 0, False, False
        # Requests are made in process, but llama.cpp must listen somewhere. It gets a socket in a
        # private folder where there are such sockets, and a key that nobody is told.
        self._private = TemporaryDirectory(prefix="qg-")
        if os.name == "posix":
            settings.hostnames = [os.path.join(self._private.name, "llama.sock")]
        settings.api_keys = [secrets.token_hex()]
        try:
            self._server = xllamacpp.Server(settings)
        except RuntimeError as error:
            raise QGError(f"{path}: llama.cpp cannot load it ({error})") from None
        self._path, self._lock = path, Lock()
        atexit.register(self._private.cleanup)

    def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            response = self._server.handle_chat_completions(request)
        if "error" in response:
            raise QGError(f"{self._path}: {response['error']['message']}")
        return response["choices"][0]
