"""Finds a pretrained model's files, and fetches them if need be."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import QGError

# Neither pickles nor code.
_FILES = ["*.json", "*.safetensors", "*.model", "*.txt"]


class Pretrained(NamedTuple):
    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None = None

    def folder(self) -> Path:
        return Path(self.name) if Path(self.name).is_dir() else _fetched(*self)

    def pinned(self) -> "Pretrained":
        """The same files, from any working folder and at any later time."""
        folder = self.folder()
        if Path(self.name).is_dir():
            return Pretrained(str(folder.absolute()))
        return Pretrained(self.name, folder.name)

    def load(self, auto_class: str) -> tuple[Any, Any]:
        """The model, in fp32, and its tokeniser."""
        import transformers

        transformers.logging.set_verbosity_error()
        folder = self.folder()
        try:
            model = getattr(transformers, auto_class).from_pretrained(
                folder, trust_remote_code=False, use_safetensors=True, dtype="float32"
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # A wrong folder can fail anywhere in there, with any exception.
            raise QGError(f"{self.name}: not a model for {auto_class}: {_cause(error)}") from None
        if not tokenizer.is_fast:
            raise QGError(f"{self.name}: its tokeniser has no form for the tokenizers library")
        return model.eval(), tokenizer


@cache
def _fetched(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except Exception as error:  # The client has many, for the network, the disk and the name.
        raise QGError(
            f"{name} is not a folder, and fetching it from the Hugging Face hub failed "
            f"({_cause(error)}); --model copy needs no download"
        ) from None


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
