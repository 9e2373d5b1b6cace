"""Loads binarised pairs, batched so that questions about one sentence share its encoder pass."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import gcd
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset, data_utils
from numpy.typing import NDArray

from ..errors import QGError
from ..nets.batch import pad_ids, pad_sources
from ..text.encoding import MAX_QUESTION_TOKENS, encode_question, encode_source
from ..text.reading import window
from ..text.sentences import Span
from ..text.tokens import Token
from ..text.vocabulary import EOS, UNK, Vocabulary
from .lexicon import Lexicon

logger = logging.getLogger(__name__)

Indices = NDArray[np.int64]

_MAX_QUESTIONS_PER_SOURCE = 5
# Sources this close in length count as equal, which lets their questions be sorted by length too.
_LENGTH_BUCKET = 2


def load_side(folder: Path, split: str, side: str, lexicon: Lexicon | None) -> Any:
    """Open the binarised sources (`src`) or questions (`tgt`) of a split."""
    prefix = folder / f"{split}.src-tgt.{side}"
    binary = Path(f"{prefix}.bin")
    if binary.exists() and not binary.stat().st_size:
        raise QGError(f"{folder}: the {split} split is empty")
    rows = data_utils.load_indexed_dataset(str(prefix), lexicon)
    if rows is None:
        raise QGError(f"{folder}: no {split} split; make it with fairseq-preprocess -s src -t tgt")
    return rows


def read_rows(
    folder: Path, split: str, lexicon: Lexicon
) -> Iterator[tuple[list[int], Span, list[int]]]:
    """Load the lexicon now, and return an iterator over the split's lines.

    A line is its paragraph's ids, the positions of its sentence's markers, and its question's ids.
    """
    lexicon.load_prepared(folder / "dict.src.txt")
    paragraphs, questions = (load_side(folder, split, side, lexicon) for side in ("src", "tgt"))
    if not len(paragraphs) or len(paragraphs) != len(questions):
        raise QGError(
            f"{folder}: the {split} split has {len(paragraphs)} sources "
            f"and {len(questions)} questions"
        )

    def read(row: int) -> tuple[list[int], Span, list[int]]:
        paragraph, question = paragraphs[row].tolist(), questions[row].tolist()
        span = lexicon.sentence_span(paragraph)
        if UNK in paragraph or UNK in question or span is None:
            raise QGError(
                f"{folder}: {split} line {row + 1} does not match its dictionary; run "
                "fairseq-preprocess on the files and the dict.txt of one `qg prepare` run"
            )
        return paragraph, span, question

    return map(read, range(len(paragraphs)))


def _cut(
    paragraph: list[int], span: Span, markers: set[int], size: int, with_answer: bool
) -> tuple[int, ...]:
    """Cut a paragraph to its sentence, or to a window of `size` tokens around that."""
    start, end = span
    asked = [index for index in paragraph[start:end] if index not in markers]
    kept = asked
    if with_answer and asked:
        # An answer that reaches outside the sentence has its markers moved to the sentence's edges.
        earlier, later = (
            [i for i in part if i in markers]
            for part in (paragraph[:start], paragraph[end + 1 : -1])
        )
        kept = [*earlier, *paragraph[start + 1 : end], *later]
    if not size or not asked:
        return tuple(kept)
    before, after = (
        [i for i in part if i not in markers] for part in (paragraph[:start], paragraph[end:])
    )
    after_asked = len(before) + len(asked)
    first, last = window((len(before), after_asked), size)
    return (*before[first:], paragraph[start], *kept, paragraph[end], *after[: last - after_asked])


class Pairs:
    """One split as lexicon ids: its distinct sentences, and the questions about each.

    Given `paragraph_tokens`, a sentence stands between its markers in a window of its paragraph.
    A line becomes a row with its answer marked, a row without, or both, as `with_answers` lists.
    """

    def __init__(
        self,
        folder: Path,
        split: str,
        lexicon: Lexicon,
        paragraph_tokens: int = 0,
        with_answers: tuple[bool, ...] = (False,),
    ) -> None:
        self.split, self.lexicon = split, lexicon
        self.questions: list[list[int]] = []
        self.sentence_of: list[int] = []
        rows = read_rows(folder, split, lexicon)
        markers = {i for i, symbol in enumerate(lexicon.symbols) if "|" not in symbol}
        sentences: dict[tuple[int, ...], int] = {}
        for paragraph, span, question in rows:
            forms = (_cut(paragraph, span, markers, paragraph_tokens, w) for w in with_answers)
            for sentence in dict.fromkeys(forms):
                self.sentence_of.append(sentences.setdefault(sentence, len(sentences)))
                self.questions.append(question)
        self.sentences = list(sentences)
        self.rows_of: list[list[int]] = [[] for _ in self.sentences]
        for row, number in enumerate(self.sentence_of):
            self.rows_of[number].append(row)

    def lacks_tags(self) -> bool:
        """Tell whether the data is untagged. All is tagged or none, so one sentence decides."""
        return any(
            not token.tag for token in self.lexicon.tokens(next(filter(None, self.sentences), ()))
        )

    def references(self, sentence: int) -> list[list[Token]]:
        """Return the questions about the sentence with this number."""
        return [self.lexicon.tokens(self.questions[row]) for row in self.rows_of[sentence]]

    def examples(self) -> Iterator[tuple[list[Token], list[list[Token]]]]:
        """Yield each distinct sentence with its questions."""
        for number, sentence in enumerate(self.sentences):
            yield self.lexicon.tokens(sentence), self.references(number)


class RowDataset(FairseqDataset):
    """A data set whose items are row numbers, from which the collater makes a batch."""

    sizes: Indices

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, row: int) -> int:
        return int(row)

    def num_tokens(self, row: int) -> int:
        return int(self.sizes[row])

    size = num_tokens

    def filter_indices_by_size(self, rows: Indices, _limits: object) -> tuple[Indices, list[int]]:
        """Keep every row, as long ones are cut rather than skipped."""
        return rows, []


class QuestionDataset(RowDataset):
    """A split encoded in one network's vocabulary, for training or generation."""

    def __init__(self, pairs: Pairs, vocabulary: Vocabulary, is_for_training: bool) -> None:
        self.pairs, self._is_for_training = pairs, is_for_training
        self.epoch = 1
        # Only the ids are kept: they are all that training needs, at a tenth of the memory.
        self.features: list[NDArray[np.int32]] = []
        self.targets: list[list[int]] = [[] for _ in pairs.questions]
        token_counts = []
        for rows, (tokens, questions) in zip(pairs.rows_of, pairs.examples(), strict=True):
            source = encode_source(vocabulary, tokens)
            self.features.append(source.features)
            token_counts.append(len(tokens))
            for row, question in zip(rows, questions, strict=True):
                self.targets[row] = encode_question(vocabulary, source, question)
        self.source_lengths = np.array([len(self.features[s]) for s in pairs.sentence_of])
        self.target_lengths = np.array(list(map(len, self.targets)))
        self.sizes = np.maximum(self.source_lengths, self.target_lengths)
        limit = vocabulary.config.max_source_tokens
        self._report_cuts("sources", [token_counts[s] for s in pairs.sentence_of], limit)
        self._report_cuts("questions", [len(q) - 1 for q in pairs.questions], MAX_QUESTION_TOKENS)

    def _report_cuts(self, side: str, lengths: Sequence[int], limit: int) -> None:
        if cut := [row for row, length in enumerate(lengths) if length > limit]:
            logger.warning(
                "%s: %d %s cut to %d tokens; ids %s",
                self.pairs.split,
                len(cut),
                side,
                limit,
                cut[:20],
            )

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        return not self._is_for_training

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def ordered_indices(self) -> Indices:
        # fairseq seeds NumPy alike for every epoch, which would freeze the batches.
        return np.random.default_rng([np.random.randint(2**31), self.epoch]).permutation(len(self))

    def batch_by_size(
        self,
        rows: Indices,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        required_batch_size_multiple: int = 1,
    ) -> list[Indices]:
        """Make rectangular batches, in which every source has the same number of questions."""
        by_sentence: dict[int, list[int]] = {}
        for row in rows.tolist():
            by_sentence.setdefault(self.pairs.sentence_of[row], []).append(row)
        most = min(_MAX_QUESTIONS_PER_SOURCE, max_sentences or _MAX_QUESTIONS_PER_SOURCE)
        by_count: dict[int, list[list[int]]] = {}
        for siblings in by_sentence.values():
            for start in range(0, len(siblings), most):
                group = siblings[start : start + most]
                by_count.setdefault(len(group), []).append(group)

        batches = []
        for count, listed in sorted(by_count.items()):
            groups = np.array(listed)
            buckets = self.source_lengths[groups[:, 0]] // _LENGTH_BUCKET
            longest = self.target_lengths[groups].max(axis=1)
            # Every other bucket runs backwards, so a batch that spans two still matches in length.
            groups = groups[np.lexsort((np.where(buckets % 2, -longest, longest), buckets))]
            tokens = self.sizes[groups].max(axis=1).astype(np.int64) * count
            chosen = data_utils.batch_by_size(
                np.arange(len(groups)),
                num_tokens_fn=None,
                num_tokens_vec=np.minimum(tokens, max_tokens or tokens),
                max_tokens=max_tokens,
                max_sentences=max_sentences and max_sentences // count,
            )
            batches += [groups[places].flatten() for places in chosen]
        return batches

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        """Build a batch that holds each source once, with its [K, T] questions in extended ids."""
        if not rows:
            return {}
        sentences = [self.pairs.sentence_of[row] for row in rows]
        per_source = gcd(*(len(list(run)) for _, run in groupby(sentences)))
        targets = pad_ids([self.targets[row] for row in rows])
        return {
            **collate_sources(rows, [(*self.pairs.sentences[s], EOS) for s in sentences]),
            "ntokens": int(self.target_lengths[list(rows)].sum()),
            "target": pad_ids([self.pairs.questions[row] for row in rows]),
            "split": self.pairs.split,
            "sources": pad_sources([self.features[s] for s in sentences[::per_source]]),
            "extended_targets": targets.view(-1, per_source, targets.size(1)),
        }


class RawDataset(RowDataset):
    """The lines that fairseq-interactive has just read, as lexicon ids."""

    can_reuse_epoch_itr_across_epochs = False

    def __init__(self, lines: Sequence[Sequence[int]]) -> None:
        self.lines, self.sizes = lines, np.array(list(map(len, lines)))

    def ordered_indices(self) -> Indices:
        return np.argsort(self.sizes, kind="stable")

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        return collate_sources(rows, [self.lines[row] for row in rows])


def collate_sources(rows: Sequence[int], sources: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Return the fields that fairseq expects in every batch."""
    lengths = torch.tensor(list(map(len, sources)))
    return {
        "id": torch.tensor(rows),
        "nsentences": len(rows),
        "net_input": {"src_tokens": pad_ids(sources), "src_lengths": lengths},
    }
