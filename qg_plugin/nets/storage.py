"""Reads exports and checkpoints without fairseq or running their code, and writes exports."""

import json
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch

from ..errors import QGError
from ..files.writing import refuse_overwrite, staged
from ..text.vocabulary import Vocabulary, VocabularyConfig
from .acnn import ACNN
from .config import LSTMConfig, TransformerConfig
from .contextual import ContextualEncoder, ContextualSpec
from .network import Network
from .transformer import CopyTransformer

FORMAT_VERSION = 3
NETWORKS: dict[str, tuple[Callable[..., Network], type]] = {
    CopyTransformer.network_type: (CopyTransformer, TransformerConfig),
    ACNN.network_type: (ACNN, LSTMConfig),
}
ADAPTER = "adapter"
"""This is the network type of an adapter on a pretrained model, which is no network of ours."""
TASK_STATE_KEY = "qg_plugin"
_DESCRIPTION, _WEIGHTS = "model.json", "model.safetensors"
_BUNDLED = Path(__file__).parents[1] / "models"


def describe_network(network: Network) -> dict[str, Any]:
    """Describe all but the weights, in plain types that JSON and `weights_only=True` accept."""
    return {
        "format_version": FORMAT_VERSION,
        "network": network.network_type,
        "config": asdict(network.config),
        "vector_width": network.words.vectors.size(1),
        "vocabulary": asdict(network.vocabulary),
        "contextual": network.contextual and asdict(network.contextual.spec),
    }


def lora_pairs(weights: Mapping[str, torch.Tensor]) -> dict[str, tuple[torch.Tensor, torch.Tensor]]:
    """Return an adapter's [rank, inputs] and [outputs, rank] weights for each layer."""
    layers = {name.rpartition(".lora_")[0] for name in weights}
    return {n: (weights[f"{n}.lora_A.weight"], weights[f"{n}.lora_B.weight"]) for n in layers}


def _check_adapter(config: Mapping[str, Any], weights: Mapping[str, torch.Tensor]) -> None:
    """Refuse a damaged adapter. Building would check it, but its base may never load again."""
    types = {name: type(value) for name, value in config.items()}
    ranks = {n for down, up in lora_pairs(weights).values() for n in (len(down), up.size(1))}
    finite = all(weight.dim() == 2 and weight.isfinite().all() for weight in weights.values())
    if (
        types != {"base": str, "revision": str, "rank": int}
        or ranks != {config["rank"]}
        or not finite
    ):
        raise QGError("the adapter is damaged")


def _check(description: Mapping[str, Any], weights: Mapping[str, torch.Tensor]) -> None:
    """Refuse a model whose format or network type this release cannot read."""
    if (version := description["format_version"]) > FORMAT_VERSION:
        raise QGError(f"the model has format {version}; upgrade qg-plugin to read it")
    if version < FORMAT_VERSION:
        raise QGError(
            f"the model has format {version}, from before the first release; see the changelog"
        )
    if (network_type := description["network"]) not in (*NETWORKS, ADAPTER):
        raise QGError(f"the model is a {network_type!r}; upgrade qg-plugin to read it")
    if network_type == ADAPTER:
        _check_adapter(description["config"], weights)


def build_network(description: Mapping[str, Any]) -> Network:
    """Build the network that a description names, with untrained weights."""
    fields = description["vocabulary"]
    vocabulary = Vocabulary(**{**fields, "config": VocabularyConfig(**fields["config"])})
    network, config = NETWORKS[description["network"]]
    spec = description["contextual"]
    contextual = ContextualEncoder(ContextualSpec(**spec)) if spec else None
    return network(
        config(**description["config"]), vocabulary, description["vector_width"], contextual
    )


@contextmanager
def _reporting_damage(path: Path, expected: str) -> Iterator[None]:
    """Report any error as damage to `path`, as torch and safetensors can raise any exception."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except QGError as error:
        raise QGError(f"{path}: {error}") from None
    except Exception as error:
        raise QGError(f"{path}: damaged, or not {expected} ({type(error).__name__})") from error


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """Return a fairseq checkpoint's model description and its weights."""
    with _reporting_damage(path, "a qg-plugin checkpoint"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch remarks on the pickle protocol of foreign files.
        # fairseq keeps the settings of its older optimisers, such as SGD, in this bag of values.
        # It stays allowed, as fairseq goes on to load the same file.
        torch.serialization.add_safe_globals([Namespace])
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        weights = {name.removeprefix("network."): value for name, value in state["model"].items()}
        description = state["task_state"][TASK_STATE_KEY]
        _check(description, weights)
        return description, weights


class Stored(NamedTuple):
    """A model as it was read from disk, before any network is built from it."""

    path: Path
    description: dict[str, Any]
    weights: dict[str, torch.Tensor]

    @property
    def is_adapter(self) -> bool:
        return self.description["network"] == ADAPTER

    def digest(self) -> str:
        """Return a hash of the description and the weights."""
        digest = sha256(json.dumps(self.description, sort_keys=True).encode())
        for name, weight in sorted(self.weights.items()):
            digest.update(safetensors.torch.save({name: weight.contiguous()}))
        return digest.hexdigest()


def read_model(model: str | Path) -> Stored:
    """Read a bundled model by its name, an exported folder or a fairseq checkpoint."""
    bundled = {path.parent.name: path.parent for path in _BUNDLED.glob(f"*/{_DESCRIPTION}")}
    path = bundled[model] if isinstance(model, str) and model in bundled else Path(model)
    if not path.exists():
        raise QGError(f"{path}: no such checkpoint, folder or bundled model ({', '.join(bundled)})")
    if path.is_dir() and not (path / _DESCRIPTION).exists():
        raise QGError(f"{path}: not an exported model, as it has no {_DESCRIPTION}")
    if path.is_dir():
        with _reporting_damage(path, "an exported model"):
            description = json.loads((path / _DESCRIPTION).read_bytes())
            weights = safetensors.torch.load_file(path / _WEIGHTS)
            _check(description, weights)
    else:
        description, weights = read_checkpoint(path)
    return Stored(path, description, weights)


def load_network(stored: Stored) -> Network:
    """Build a stored copying network with its weights, in evaluation mode."""
    if stored.is_adapter:
        raise QGError(f"{stored.path}: this needs a copying model, not a pretrained one")
    # Initial weights are drawn only to be replaced; the caller's random state stays as it was.
    with _reporting_damage(stored.path, "a qg-plugin model"), torch.random.fork_rng(devices=[]):
        network = build_network(stored.description)
        network.load_state_dict(stored.weights)
    return network.eval()


def _refuse_other_model(folder: Path, description: bytes) -> None:
    """Refuse a folder with another model than an export of the same network and vocabulary."""
    described, weights = folder / _DESCRIPTION, folder / _WEIGHTS
    is_same = described.is_file() and described.read_bytes().strip() == description
    if not is_same and (described.exists() or weights.exists()):
        raise QGError(f"{folder}: it holds another model; delete that, or name a new folder")


def export_model(model: str | Path, folder: Path, half: bool = False) -> None:
    """Save a model as safetensors and JSON, which need no fairseq."""
    _, description, weights = stored = read_model(model)
    read = stored.path / _WEIGHTS if stored.path.is_dir() else stored.path
    refuse_overwrite([folder / _WEIGHTS, folder / _DESCRIPTION], [read])
    if not stored.is_adapter:
        network = load_network(stored)
        description, weights = describe_network(network), network.state_dict()
    float_type = torch.float16 if half else torch.float32
    weights = {
        name: value.to(float_type) if value.is_floating_point() else value
        for name, value in weights.items()
    }
    text = json.dumps(description, separators=(",", ":")).encode()
    _refuse_other_model(folder, text)
    with staged(folder) as scratch:
        (scratch / _WEIGHTS).write_bytes(safetensors.torch.save(weights))
        (scratch / _DESCRIPTION).write_bytes(text + b"\n")
