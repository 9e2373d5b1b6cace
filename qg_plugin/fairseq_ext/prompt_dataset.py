"""Turns binarised pairs into prompts and targets for a pretrained model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from fairseq.data import data_utils
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..nets.batch import pad_ids
from ..pretrained import prompts
from ..pretrained.spelling import MAX_OUTPUT_PIECES, PieceCodec
from ..records import Passage
from ..text.questions import question_type
from ..text.sentences import Span
from ..text.tokens import join_line
from ..text.vocabulary import EOS
from ..training.prepared import paragraph_from_symbols
from .dataset import Indices, RowDataset, collate_sources, read_rows
from .lexicon import Lexicon
from .model import NO_LABEL

# Batches are sized before their prompts are tokenised.
_CHARACTERS_PER_PIECE = 4
# These types are repeated: they are among the most useful, and only one in twenty of SQuAD's
# questions.
_REPEATS = {"why": 4, "how": 2}


class Example(NamedTuple):
    """A prompt, and the text that the model should write for it."""

    prompt: str
    target: str
    sentence: list[int]
    question: list[int]
    """`sentence` and `question` are lexicon ids, for fairseq to print."""


def read_examples(
    folder: Path, split: str, lexicon: Lexicon, all_jobs: bool, withhold_answers: bool
) -> Iterator[Example]:
    """Yield one example for each line or, with `all_jobs`, some for each job that it can teach.

    The jobs are to ask about a sentence, to ask for a given answer, and to pick an answer.
    """
    for row, (ids, (start, end), question_ids) in enumerate(read_rows(folder, split, lexicon)):
        paragraph = paragraph_from_symbols(map(lexicon.symbols.__getitem__, ids[:-1]))
        passage, answer = paragraph.passage(), paragraph.answer
        question = join_line(lexicon.tokens(question_ids))
        if all_jobs:
            pairs = list(_training_pairs(passage, answer, question, row % 2 == 0))
        else:
            pairs = [
                (prompts.question_prompt(passage, None if withhold_answers else answer), question)
            ]
        for prompt, target in pairs:
            yield Example(prompt, target, [*ids[start + 1 : end], EOS], question_ids)


def _training_pairs(
    passage: Passage, answer: Span | None, question: str, alone: bool
) -> Iterator[tuple[str, str]]:
    """Yield the prompts and targets that one line gives for training.

    One of its two question prompts shows the sentence without its paragraph, as users give single
    sentences too, and that takes a third of the time.
    """
    yield (
        (_lone_prompt if answer and not alone else prompts.question_prompt)(passage, None),
        question,
    )
    if not answer:
        return
    asks = question_type(question)
    pairs = [((_lone_prompt if alone else prompts.question_prompt)(passage, answer), question)]
    if passage.start <= answer[0] and answer[1] <= prompts.asked_span(passage, None)[1]:
        target = prompts.answer_target(asks, passage.paragraph[slice(*answer)])
        pairs.append((prompts.answer_prompt(passage), target))
    yield from pairs * _REPEATS.get(asks, 1)


def _lone_prompt(passage: Passage, answer: Span | None) -> str:
    """Return the question prompt for the sentence without its paragraph."""
    start, end = prompts.asked_span(passage, answer)
    sentence = Passage(passage.paragraph[start:end], 0, end - start)
    return prompts.question_prompt(sentence, answer and (answer[0] - start, answer[1] - start))


def encode_prompts(codec: PieceCodec, texts: Sequence[str]) -> dict[str, Tensor]:
    """Return the padded ids and the attention mask of some prompts."""
    rows = [torch.tensor(codec.ids(text)) for text in texts]
    return {
        "input_ids": pad_sequence(rows, batch_first=True),
        "attention_mask": pad_sequence(list(map(torch.ones_like, rows)), batch_first=True),
    }


class PromptDataset(RowDataset):
    """A split as prompts and targets, which are tokenised a batch at a time."""

    def __init__(self, examples: Sequence[Example], codec: PieceCodec) -> None:
        self.examples, self.codec = examples, codec
        self.sizes = np.array([len(one.prompt) // _CHARACTERS_PER_PIECE for one in examples])

    def ordered_indices(self) -> Indices:
        shuffled = np.random.permutation(len(self))
        return shuffled[np.argsort(self.sizes[shuffled], kind="stable")]

    def batch_by_size(
        self,
        rows: Indices,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        **_options: Any,
    ) -> list[Indices]:
        """Cut the rows into batches. A prompt over `max_tokens` is a batch of its own."""
        sizes = np.minimum(self.sizes[rows], max_tokens or self.sizes[rows])
        return data_utils.batch_by_size(rows, None, sizes, max_tokens, max_sentences)

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        if not rows:
            return {}
        texts, targets, sentences, questions = zip(
            *(self.examples[row] for row in rows), strict=True
        )
        labels = [torch.tensor(self.codec.ids(text)[:MAX_OUTPUT_PIECES]) for text in targets]
        return {
            **collate_sources(rows, sentences),
            "ntokens": sum(map(len, labels)),
            "target": pad_ids(questions),
            "texts": list(texts),
            "references": list(targets),
            "prompts": encode_prompts(self.codec, texts),
            "labels": pad_sequence(labels, batch_first=True, padding_value=NO_LABEL),
        }
