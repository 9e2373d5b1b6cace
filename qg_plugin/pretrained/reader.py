"""An extractive reader. It answers a question from its passage, or finds that it cannot."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch
from ctranslate2 import Device, Encoder

from ..text.answers import overlap_f1
from ..text.sentences import Span
from .converted import Parts, converted, device_errors
from .hub import Pretrained

READER = Pretrained("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
_MAX_PIECES, _QUESTION_PIECES, _MAX_ANSWER_PIECES = 512, 64, 64
_BATCH_SIZE = 8
_SPANS_KEPT = 20
_UNWRAP = str.maketrans("\r\n\t", "   ")


class Reading(NamedTuple):
    context: str
    spans: list[tuple[Span, float]]
    """The likeliest answers and their probabilities. Most of what is left is for no answer."""

    def agreement(self, answer: str) -> float:
        """The F1 that the reader's own answer is expected to have with this one."""
        return min(1.0, sum(p * overlap_f1(self.context[slice(*s)], answer) for s, p in self.spans))

    @property
    def answer(self) -> Span | None:
        return self.spans[0][0] if sum(p for _, p in self.spans) > 0.5 else None


def _parts(base: Pretrained) -> Parts:
    model, tokenizer = base.load("AutoModelForQuestionAnswering")
    # Its bias is the same for every place, and so changes no probability.
    return Parts(model.base_model, tokenizer, {"head": model.qa_outputs.weight.detach().numpy()})


class Reader:
    def __init__(self, device: torch.device, int8: bool, base: Pretrained = READER) -> None:
        model = converted(base, lambda: _parts(base), int8)
        self._encoder, self._head = model.open(Encoder, device), model.array("head")
        self._tokenizer, _ = model.tokenizer()
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_PIECES)

    def can_take(self, context: str) -> bool:
        """Whole, beside any question of ours."""
        return len(self._tokenizer.encode(context)) <= _MAX_PIECES - _QUESTION_PIECES

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """From (question, context) pairs."""
        # It learned from text that was not wrapped.
        encodings = [self._tokenizer.encode(q, context.translate(_UNWRAP)) for q, context in pairs]
        order = sorted(range(len(pairs)), key=lambda index: -len(encodings[index]))
        workers = self._encoder.num_encoders
        size = max(1, min(_BATCH_SIZE, ceil(len(pairs) / workers)))
        batches = [
            [encodings[i].ids for i in order[s : s + size]] for s in range(0, len(order), size)
        ]
        with device_errors(), ThreadPoolExecutor(workers) as pool:
            rows = [row for logits in pool.map(self._logits, batches) for row in logits]
        logits = dict(zip(order, rows, strict=True))
        return [
            Reading(context, _spans(context, encodings[index], logits[index]))
            for index, (_, context) in enumerate(pairs)
        ]

    def _logits(self, batch: list[list[int]]) -> np.ndarray:
        states = self._encoder.forward_batch(batch).last_hidden_state.to_device(Device.cpu)
        # Not BLAS, whose threads would compete with the other workers.
        return np.einsum("bsd,kd->bks", np.asarray(states), self._head)


def _spans(context: str, encoding: Any, logits: np.ndarray) -> list[tuple[Span, float]]:
    """One softmax over all spans of the context and no answer, which is the first piece's span."""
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
