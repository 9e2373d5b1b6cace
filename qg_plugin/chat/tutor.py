"""`tutor`: SmolLM3-3B, fetched and converted on first use."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from ..errors import QGError, first_line
from ..pretrained.cache import cache_folder, cached
from ..pretrained.hub import Pretrained
from .engine import Engine

logger = logging.getLogger(__name__)

TUTOR = Pretrained("HuggingFaceTB/SmolLM3-3B", "fcdab600285a1a9288ed2b08a38e2499bb9cca79")
_FILES = ["config.json", "tokenizer.json", "*.safetensors"]
_FORMAT_VERSION = 1


def _fetched(downloads: Path) -> Path:
    """Use the hub's own cache if it has the model. Else fetch it, going on after any kill."""
    from huggingface_hub import snapshot_download

    with suppress(Exception):  # The client has many exceptions for what it lacks.
        folder = Path(
            snapshot_download(
                TUTOR.name, revision=TUTOR.revision, allow_patterns=_FILES, local_files_only=True
            )
        )
        shards = list(folder.glob("*.safetensors"))
        count = shards[0].stem.partition("-of-")[2] or "1"
        if len(shards) == int(count) and (folder / "tokenizer.json").exists():
            return folder
    logger.info(
        "fetching %s (6.2 GB, Apache-2.0) from Hugging Face; 2.3 GB stay, once it is converted. "
        "--model t5 needs 1.3 GB, and --model copy nothing",
        TUTOR.name,
    )
    try:
        snapshot_download(
            TUTOR.name, revision=TUTOR.revision, allow_patterns=_FILES, local_dir=downloads
        )
    except Exception as error:
        raise QGError(
            f"fetching {TUTOR.name} from the Hugging Face hub failed ({first_line(error)}); the "
            "same command goes on, and --model copy needs no download"
        ) from None
    return downloads


def load_tutor(may_use_gpu: bool) -> Engine:
    """On a CPU, ONNX Runtime is over twice as fast as llama.cpp's portable build."""
    from . import llama_engine, onnx_engine, smollm, to_gguf, to_onnx

    on_gpu = may_use_gpu and llama_engine.has_gpu()
    name = f"{Path(TUTOR.name).name}-{TUTOR.revision[:16]}"
    downloads = cache_folder() / f"{name}.download"
    convert = to_gguf.convert if on_gpu else to_onnx.convert
    path = cached(
        f"{name}-{_FORMAT_VERSION}{'.gguf' if on_gpu else ''}",
        TUTOR.name,
        lambda draft: convert(smollm.SmolLM(_fetched(downloads)), draft),
    )
    shutil.rmtree(downloads, ignore_errors=True)
    try:
        return llama_engine.LlamaEngine(path, True) if on_gpu else onnx_engine.OnnxEngine(path)
    except (QGError, MemoryError):
        raise
    except Exception as error:  # Each library has its own exceptions for a damaged file.
        raise QGError(f"{path}: {first_line(error)}; delete it to have it made again") from None
