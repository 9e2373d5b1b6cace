"""Loads a Hugging Face model without running any code that its files name."""

from pathlib import Path
from typing import Any, NamedTuple

from ..errors import QGError, first_line


class Loaded(NamedTuple):
    """A Hugging Face model with its tokeniser."""

    model: Any
    tokenizer: Any
    missing: set[str]
    """These weights are not in the model's files, and are drawn anew on each load."""


def load_pretrained(
    place: str | Path, auto_class: str, refusal: str, add_prefix_space: bool = False, **options: Any
) -> Loaded:
    """Load a model and its tokeniser. On failure, the error's message starts with `refusal`."""
    import transformers

    transformers.logging.set_verbosity_error()
    no_code = {"trust_remote_code": False}
    spacing = {"add_prefix_space": True} if add_prefix_space else {}
    try:
        config = transformers.AutoConfig.from_pretrained(place, **no_code)
        # transformers would fetch and run a kernel that the settings name.
        config._attn_implementation = config._experts_implementation = None
        model, report = getattr(transformers, auto_class).from_pretrained(
            place, config=config, output_loading_info=True, **no_code, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, **no_code, **spacing)
    except Exception as error:  # A wrong folder can fail anywhere in there, with any exception.
        raise QGError(f"{refusal}: {first_line(error)}") from None
    if not tokenizer.is_fast:
        raise QGError(f"{refusal}: its tokeniser has no form for the tokenizers library")
    return Loaded(model, tokenizer, set(report["missing_keys"]))
