"""Finds the names in a sentence, and tells people from places and organisations."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch

from .classifier import TokenClassifier
from .hub import Pretrained

TAGGER = Pretrained("dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc")
_LABELS = "O B-MISC I-MISC B-PER I-PER B-ORG I-ORG B-LOC I-LOC".split()


class Name(NamedTuple):
    """A named entity, as a character span of its sentence."""

    type: str
    """This is PER, LOC, ORG or MISC."""
    start: int
    end: int


class NameFinder:
    """Finds named entities with a pretrained tagger."""

    def __init__(self, device: torch.device, int8: bool) -> None:
        self._device, self._int8 = device, int8

    @cached_property
    def _classifier(self) -> TokenClassifier:
        """The tagger, which is fetched on first use, as only multiple choice needs it."""
        return TokenClassifier(
            TAGGER, "AutoModelForTokenClassification", "classifier", self._device, self._int8
        )

    def find(self, sentences: Sequence[str]) -> dict[str, list[Name]]:
        """Return the names in each distinct sentence."""
        if not (distinct := list(dict.fromkeys(sentences))):
            return {}
        encodings = list(map(self._classifier.tokenizer.encode, distinct))
        return dict(
            zip(distinct, map(_names, encodings, self._classifier.logits(encodings)), strict=True)
        )


def _names(encoding: Any, logits: np.ndarray) -> list[Name]:
    """Join labelled words into names. A word has the label of its first piece."""
    names: list[Name] = []
    is_open = False
    for word in dict.fromkeys(word for word in encoding.word_ids if word is not None):
        place, _, name_type = _LABELS[
            logits[:, encoding.word_to_tokens(word)[0]].argmax()
        ].partition("-")
        start, end = encoding.word_to_chars(word)
        if is_open and place == "I":
            names[-1] = names[-1]._replace(end=end)
        elif name_type:
            names.append(Name(name_type, start, end))
        is_open = bool(name_type)
    return names
