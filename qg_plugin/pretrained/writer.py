"""Runs the adapted model, which proposes answers and writes questions."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from ctranslate2 import Translator

from ..nets.storage import Stored
from ..records import Passage
from ..search.settings import SHARDS
from ..text.sentences import Span
from ..text.spans import locate
from . import prompts
from .adapter import SEQ2SEQ, AdapterSpec, merge_adapter
from .converted import ModelParts, converted, device_errors
from .settings import LENGTH_PENALTY, PATIENCE
from .spelling import MAX_OUTPUT_PIECES, PieceCodec

_BATCH_SIZE = 8
_PROPOSALS, _OPENINGS = 4, 5


class Proposal(NamedTuple):
    """An answer that the model proposes, with the type of question that would ask for it."""

    answer: Span
    """This is a span of the paragraph."""
    question_type: str


class Completion(NamedTuple):
    """A text that the model wrote."""

    text: str
    log_prob: float
    """This is the mean over its pieces."""


def _batch_size(count: int) -> int:
    """Return a size that cuts `count` texts into equal batches, as many for each shard."""
    return max(1, ceil(count / (SHARDS * ceil(max(1, count) / (SHARDS * _BATCH_SIZE)))))


def _drawn(random: np.random.Generator, drafts: Sequence[Completion]) -> list[str]:
    """Return the texts in the order of a draw by their probabilities, without replacement."""
    keys = np.array([draft.log_prob for draft in drafts]) + random.gumbel(size=len(drafts))
    return [drafts[index].text for index in np.argsort(-keys)]


class Writer:
    """A base model with its adapter merged in, running in CTranslate2."""

    def __init__(self, stored: Stored, beam: int, device: torch.device, int8: bool) -> None:
        base = AdapterSpec.described(stored.description).pretrained

        def merged() -> ModelParts:
            model, tokenizer = base.load(SEQ2SEQ)
            merge_adapter(model, stored.weights)
            return ModelParts(model, tokenizer, {})

        model = converted(base, merged, int8, safetensors.torch.save(stored.weights))
        self.beam, self.codec = beam, PieceCodec(*model.tokenizer())
        self._translator = model.open(Translator, device)

    def _search(
        self, texts: Sequence[str], openings: Sequence[str] | None, **options: Any
    ) -> list[list[Completion]]:
        """Return each prompt's completions, best first. Each starts with its opening, if given."""
        # An opening's last piece is the one that would end the text.
        prefixes = [self.codec.pieces(text)[:-1] or None for text in openings or ()]
        defaults = {
            "max_batch_size": _batch_size(len(texts)),
            "max_decoding_length": MAX_OUTPUT_PIECES,
        }
        with device_errors():
            results = self._translator.translate_batch(
                list(map(self.codec.pieces, texts)),
                prefixes if any(prefixes) else None,
                return_scores=True,
                **defaults | options,
            )
        return [
            [
                Completion(self.codec.spell(pieces, text), score)
                for pieces, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for text, result in zip(texts, results, strict=True)
        ]

    def questions(
        self, asked: Sequence[tuple[Passage, Span | None]], openings: Sequence[str] | None = None
    ) -> list[Completion]:
        """Write one question for each passage, which asks for its answer if it has one."""
        texts = [prompts.question_prompt(*pair) for pair in asked]
        found = self._search(
            texts, openings, beam_size=self.beam, length_penalty=LENGTH_PENALTY, patience=PATIENCE
        )
        return [best for best, *_ in found]

    def samples(self, records: Sequence[tuple[Sequence[Passage], int]]) -> list[list[Completion]]:
        """Sample a question for each passage, by its record's seed. Records share no batch."""
        with ThreadPoolExecutor(self._translator.num_translators) as pool:
            return list(pool.map(lambda record: self._sample(*record), records))

    def _sample(self, passages: Sequence[Passage], seed: int) -> list[Completion]:
        """Draw each question's first word, which decides what it asks, and go on greedily.

        CTranslate2's own sampler is not used, as it has one seed for all.
        """
        random, distinct = np.random.default_rng(seed), list(dict.fromkeys(passages))
        count = max([_OPENINGS, *Counter(passages).values()])
        # The sentence alone is enough for this, and a third as long.
        alone = [Passage(one.sentence, 0, len(one.sentence)) for one in distinct]
        firsts = self._search(
            [prompts.question_prompt(one, None) for one in alone],
            None,
            beam_size=count,
            num_hypotheses=count,
            max_decoding_length=1,
            max_batch_size=_BATCH_SIZE,
        )
        openings = {
            one: iter(_drawn(random, listed)) for one, listed in zip(distinct, firsts, strict=True)
        }
        found = self._search(
            [prompts.question_prompt(one, None) for one in passages],
            [next(openings[one]) for one in passages],
            beam_size=1,
            max_batch_size=_BATCH_SIZE,
        )
        return [best for best, *_ in found]

    def answers(
        self, passages: Sequence[Passage], question_type: str | None = None
    ) -> list[list[Proposal]]:
        """Propose spans of each sentence, likeliest first, for any type of question or one."""
        found = self._search(
            list(map(prompts.answer_prompt, passages)),
            [prompts.answer_target(question_type, "")] * len(passages) if question_type else None,
            beam_size=_PROPOSALS,
            num_hypotheses=_PROPOSALS,
            # Unless the score is a mean over pieces, the likeliest answers are all one word.
            length_penalty=1,
        )
        return [
            list(filter(None, (_proposal(passage, draft.text) for draft in listed)))
            for passage, listed in zip(passages, found, strict=True)
        ]


def _proposal(passage: Passage, written: str) -> Proposal | None:
    """Find a written answer in the sentence. Return None if it is not there."""
    question_type, answer = prompts.read_answer_target(written)
    if span := locate(answer, passage.sentence, None):
        return Proposal((passage.start + span[0], passage.start + span[1]), question_type)
    return None
