"""Exported models and fairseq checkpoints, read without fairseq and without running their code."""

import json
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ..errors import QGError
from ..formats.files import staged
from ..text.vocabulary import Vocabulary, VocabularyConfig
from .acnn import ACNN
from .config import LSTMConfig, TransformerConfig
from .contextual import ContextualEncoder, ContextualSpec
from .network import Network
from .transformer import CopyTransformer

# Version 1 lacks settings that version 2 added, and their defaults are what it meant.
FORMAT_VERSION = 2
NETWORKS: dict[str, tuple[Callable[..., Network], type]] = {
    CopyTransformer.kind: (CopyTransformer, TransformerConfig),
    ACNN.kind: (ACNN, LSTMConfig),
}
TASK_STATE_KEY = "qg_plugin"
_DESCRIPTION, _WEIGHTS = "model.json", "model.safetensors"
_BUNDLED = Path(__file__).parents[1] / "models"


def describe_network(network: Network) -> dict[str, Any]:
    """All but the weights, in plain types that JSON and `weights_only=True` both accept."""
    return {
        "format_version": FORMAT_VERSION,
        "network": network.kind,
        "config": asdict(network.config),
        "vector_width": network.words.vectors.size(1),
        "vocabulary": asdict(network.vocabulary),
        "contextual": network.contextual and asdict(network.contextual.spec),
    }


def _check_version(description: Mapping[str, Any]) -> None:
    if (version := description["format_version"]) > FORMAT_VERSION:
        raise QGError(f"the model has format {version}; upgrade qg-plugin to read it")
    if (kind := description["network"]) not in NETWORKS:
        raise QGError(f"the model is a {kind!r}; upgrade qg-plugin to read it")


def build_network(description: Mapping[str, Any]) -> Network:
    fields = description["vocabulary"]
    vocabulary = Vocabulary(**{**fields, "config": VocabularyConfig(**fields["config"])})
    network, config = NETWORKS[description["network"]]
    spec = description.get("contextual")
    contextual = ContextualEncoder(ContextualSpec(**spec)) if spec else None
    return network(
        config(**description["config"]), vocabulary, description["vector_width"], contextual
    )


@contextmanager
def _blamed_on(path: Path, expected: str) -> Iterator[None]:
    """A damaged file can fail anywhere inside torch or safetensors, with any exception."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except QGError as error:
        raise QGError(f"{path}: {error}") from None
    except Exception as error:
        raise QGError(f"{path}: damaged, or not {expected} ({type(error).__name__})") from error


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The description and the weights."""
    with _blamed_on(path, "a qg-plugin checkpoint"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch remarks on the pickle protocol of foreign files
        # fairseq keeps the settings of its older optimisers, such as SGD, in this bag of values.
        # It stays allowed, as fairseq goes on to load the same file.
        torch.serialization.add_safe_globals([Namespace])
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        weights = {name.removeprefix("network."): value for name, value in state["model"].items()}
        description = state["task_state"][TASK_STATE_KEY]
        _check_version(description)
        return description, weights


def load_network(model: str | Path) -> Network:
    """From a bundled model's name, an exported folder or a fairseq checkpoint."""
    bundled = {path.parent.name: path.parent for path in _BUNDLED.glob(f"*/{_DESCRIPTION}")}
    path = bundled[model] if isinstance(model, str) and model in bundled else Path(model)
    if not path.exists():
        raise QGError(f"{path}: no such checkpoint, folder or bundled model ({', '.join(bundled)})")
    if path.is_dir() and not (path / _DESCRIPTION).exists():
        raise QGError(f"{path}: not an exported model, as it has no {_DESCRIPTION}")
    if path.is_dir():
        with _blamed_on(path, "an exported model"):
            description = json.loads((path / _DESCRIPTION).read_bytes())
            _check_version(description)
            weights = safetensors.torch.load_file(path / _WEIGHTS)
    else:
        description, weights = read_checkpoint(path)
    # Initial weights are drawn only to be replaced; the caller's random state stays as it was.
    with _blamed_on(path, "a qg-plugin model"), torch.random.fork_rng(devices=[]):
        network = build_network(description)
        network.load_state_dict(weights)
    return network.eval()


def export_network(network: Network, folder: Path, half: bool = False) -> None:
    weights = {
        name: value.half() if half and value.is_floating_point() else value
        for name, value in network.state_dict().items()
    }
    with staged(folder) as scratch:
        (scratch / _WEIGHTS).write_bytes(safetensors.torch.save(weights))
        description = json.dumps(describe_network(network), separators=(",", ":"))
        (scratch / _DESCRIPTION).write_text(description + "\n", encoding="ascii")
