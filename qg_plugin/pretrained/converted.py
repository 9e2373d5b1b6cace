"""Converts a pretrained model for CTranslate2 once, and caches it for use without a network."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
import torch
from tokenizers import Tokenizer

from ..errors import QGError
from .cache import cached
from .hub import Pretrained

# This is part of each entry's name. Entries of version 1 may come from a faulty converter.
_CACHE_VERSION = 2
# Under transformers 5, earlier versions convert Flan-T5 wrongly, and raise no error.
_LEAST_CTRANSLATE2 = (4, 9, 1)


class ModelParts(NamedTuple):
    """What a conversion takes: a transformers model, its tokeniser, and any extra arrays."""

    model: Any
    tokenizer: Any
    arrays: dict[str, np.ndarray]
    """These are the weights that CTranslate2 has no place for."""


@contextmanager
def device_errors() -> Iterator[None]:
    """Report CTranslate2's CUDA errors with the advice to use the CPU."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        if not re.search(r"(?i)cuda|cublas", str(error)):
            raise
        raise QGError(f"CTranslate2 failed on the GPU ({error}); try --device cpu") from None


class Converted(NamedTuple):
    """A converted model's folder in the cache."""

    folder: Path
    int8: bool

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Report any error as damage to the folder, as each library has exceptions of its own."""
        try:
            with device_errors():
                yield
        except (QGError, MemoryError):
            raise
        except Exception as error:
            raise QGError(f"{self.folder}: {error}; delete it to have it made again") from None

    def tokenizer(self) -> tuple[Tokenizer, str | None]:
        """Return the tokeniser, and the piece that it uses for unknown text."""
        with self._reporting_errors():
            unknown = json.loads((self.folder / "unknown.json").read_bytes())
            return Tokenizer.from_file(str(self.folder / "tokenizer.json")), unknown

    def array(self, name: str) -> np.ndarray:
        with self._reporting_errors():
            return np.load(self.folder / f"{name}.npy", allow_pickle=False)

    def open(self, engine: type, device: torch.device) -> Any:
        """Load the model into `engine`. Each core takes whole batches, and they share weights."""
        with self._reporting_errors():
            return engine(
                str(self.folder),
                device=device.type,
                device_index=device.index or 0,
                compute_type="int8" if self.int8 else "float32",
                inter_threads=torch.get_num_threads() if device.type == "cpu" else 1,
                intra_threads=1,
            )


def converted(
    base: Pretrained, make: Callable[[], ModelParts], int8: bool, changes: bytes = b""
) -> Converted:
    """Return the cached conversion of what `make` gives, converting it first if need be.

    `changes` goes into the cache key, and must stand for all that `make` does to the base model.
    """
    version = tuple(map(int, re.findall(r"\d+", ctranslate2.__version__)[:3]))
    if version < _LEAST_CTRANSLATE2:
        least = ".".join(map(str, _LEAST_CTRANSLATE2))
        raise QGError(
            f"CTranslate2 {ctranslate2.__version__} converts models wrongly; "
            f'run pip install "ctranslate2>={least}"'
        )
    key = hashlib.sha256(repr((_CACHE_VERSION, version[0], *base, int8)).encode() + changes)
    entry = f"{Path(base.name).name}-{key.hexdigest()[:16]}"
    folder = cached(entry, base.name, lambda draft: _convert(base, make(), draft, int8))
    return Converted(folder, int8)


def _convert(base: Pretrained, parts: ModelParts, folder: Path, int8: bool) -> None:
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):
        """Converts the model in memory, instead of loading one from disk."""

        def load_model(self, *_args: Any, **_options: Any) -> Any:
            return parts.model

        def load_tokenizer(self, *_args: Any, **_options: Any) -> Any:
            return parts.tokenizer

    try:
        Converter(str(base.folder())).convert(str(folder), quantization="int8" if int8 else None)
    except ValueError as error:
        raise QGError(
            f"CTranslate2 cannot run {base.name}: {str(error).partition(' (')[0]}"
        ) from None
    parts.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "unknown.json").write_text(json.dumps(parts.tokenizer.unk_token))
    for name, array in parts.arrays.items():
        np.save(folder / name, array)
