"""Finds a pretrained model's files, and fetches them if need be."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import QGError, first_line
from ..files.digests import file_digest
from ..nets.transformers_loading import load_pretrained

# Only these files are fetched, so neither pickles nor code are.
_FILES = ["*.json", "*.safetensors", "*.model", "*.txt"]
_OF_FOLDER = "sha256:"


class Pretrained(NamedTuple):
    """A pretrained model, pinned to one version of its files."""

    name: str
    """This is a name on the Hugging Face hub, or a folder."""
    revision: str
    """This is the hub's commit, or a digest of the folder's weights."""

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        """Pin a name, so that it means the same files from any folder and at any later time."""
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), _digest(Path(name).resolve()))
        return cls(name, _fetched(name, None).name)

    def folder(self) -> Path:
        """Return the folder with the files, fetching them or checking that they are unchanged."""
        if not self.revision.startswith(_OF_FOLDER):
            return _fetched(*self)
        if _digest(Path(self.name)) != self.revision:
            raise QGError(
                f"{self.name} no longer has the base model's weights; if they have moved, give "
                "their place in an exported model's model.json, under base"
            )
        return Path(self.name)

    def load(self, auto_class: str) -> tuple[Any, Any]:
        """Return the model, in fp32, and its tokeniser."""
        refusal = f"{self.name}: not a model for {auto_class}"
        model, tokenizer, _ = load_pretrained(
            self.folder(), auto_class, refusal, use_safetensors=True, dtype="float32"
        )
        return model.eval(), tokenizer


@cache
def _digest(folder: Path) -> str:
    return _OF_FOLDER + file_digest(sorted(folder.glob("*.safetensors")))[:32]


@cache
def _fetched(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    # The client has many exceptions, for the network, the disk and the name.
    except Exception as error:
        raise QGError(
            f"{name} is not a folder, and fetching it from the Hugging Face hub failed "
            f"({first_line(error)}); --model copy needs no download"
        ) from None
