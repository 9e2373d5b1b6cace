"""An extractive reader: a model that answers a question with a span of its passage, or declines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..pretrained.classifier import MAX_PIECES, TokenClassifier
from ..pretrained.hub import Pretrained
from ..text.answers import overlap_f1
from ..text.sentences import Span

READER = Pretrained("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
_QUESTION_PIECES, _MAX_ANSWER_PIECES = 64, 64
_SPANS_KEPT = 20
_UNWRAP = str.maketrans("\r\n\t", "   ")


class ReaderAnswer(NamedTuple):
    """The reader's answer to one question, as a distribution over spans of the context."""

    context: str
    spans: list[tuple[Span, float]]
    """These are the likeliest spans and their probabilities. Most of the rest goes to no answer."""

    def agreement(self, answer: str) -> float:
        """Return the expected F1 between the reader's answer and this one."""
        return min(1.0, sum(p * overlap_f1(self.context[slice(*s)], answer) for s, p in self.spans))

    @property
    def answer(self) -> Span | None:
        """The likeliest span, or None if the reader more likely finds no answer."""
        return self.spans[0][0] if sum(p for _, p in self.spans) > 0.5 else None


class Reader:
    """Answers questions from their contexts, with a model trained on SQuAD 2.0."""

    def __init__(self, device: torch.device, int8: bool, base: Pretrained = READER) -> None:
        self._model = TokenClassifier(
            base, "AutoModelForQuestionAnswering", "qa_outputs", device, int8
        )

    def can_take(self, context: str) -> bool:
        """Tell whether the whole context fits in the model's input beside any question of ours."""
        return len(self._model.tokenizer.encode(context)) <= MAX_PIECES - _QUESTION_PIECES

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[ReaderAnswer]:
        """Answer each (question, context) pair."""
        # The model was trained on text without line breaks, so they become spaces.
        encodings = [self._model.tokenizer.encode(q, text.translate(_UNWRAP)) for q, text in pairs]
        return [
            ReaderAnswer(context, _spans(context, encoding, logits))
            for (_, context), encoding, logits in zip(
                pairs, encodings, self._model.logits(encodings), strict=True
            )
        ]


def _spans(context: str, encoding: Any, logits: np.ndarray) -> list[tuple[Span, float]]:
    """Return the likeliest spans of the context, with their probabilities.

    One softmax covers all spans and "no answer", which is the span of the first sub-word piece.
    """
    places = [place for place, part in enumerate(encoding.sequence_ids) if part == 1]
    if not places:
        return []
    starts, ends = logits[:, places].astype(np.float64) - logits[:, :1]
    weights = np.tril(np.triu(np.exp(starts[:, None] + ends)), _MAX_ANSWER_PIECES - 1).ravel()
    kept = np.argpartition(-weights, min(_SPANS_KEPT, len(weights) - 1))[:_SPANS_KEPT]
    offsets, total, spans = encoding.offsets, weights.sum() + 1, []
    for index in sorted(kept.tolist(), key=lambda index: -weights[index]):
        first, last = divmod(index, len(places))
        start, end = offsets[places[first]][0], offsets[places[last]][1]
        if text := context[start:end].strip():
            start = context.index(text, start)
            spans.append(((start, start + len(text)), float(weights[index] / total)))
    return spans
