"""Implements `qg prepare`, which writes text that `fairseq-preprocess` binarises without loss."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tqdm import tqdm

from ..errors import QGError
from ..files.writing import refuse_overwrite, refuse_read_only, staged
from ..inputs.pairs import read_pairs
from ..records import Record
from ..text.sentences import Span, split_sentences
from ..text.tagging import require_tagger, tag_sentences
from ..text.tokens import Token, tokenize
from . import prepared
from .workers import process_pool

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 20_000
"""This limits a question, the part asked about, and the context on either side of that."""
_SENTENCES_PER_JOB = 500
_DROPPED_SHOWN = 10


@dataclass(frozen=True)
class _Pair:
    """A record whose context is cut into sentences, ready to be tagged."""

    before: Sequence[str]
    asked: Sequence[str]
    after: Sequence[str]
    answer: Span | None
    question: str


def _replaceable(folder: Path, inputs: Iterable[Path]) -> list[Path]:
    """Return the files of an earlier run, and refuse a folder where they are someone else's."""
    names = [f"{split}.{side}" for split in prepared.SPLITS for side in ("src", "tgt")]
    earlier = list(filter(Path.exists, (folder / n for n in (*names, "dict.txt", "dropped.txt"))))
    refuse_overwrite(earlier, inputs)
    if earlier and not prepared.is_prepared(folder):
        raise QGError(f"{earlier[0]}: `qg prepare` did not write it; name a new folder")
    for path in earlier:
        refuse_read_only(path)
    return earlier


def prepare(
    splits: Mapping[str, Path], folder: Path, tags: bool = True, text_field: str | None = None
) -> None:
    """Write `SPLIT.src`, `SPLIT.tgt`, `dict.txt` and `dropped.txt` into `folder`."""
    earlier = _replaceable(folder, splits.values())
    if tags:
        require_tagger()
    records = {split: read_pairs(path, text_field) for split, path in splits.items()}
    judged = [(row, _flaw(row)) for row in records["train"]]
    dropped = [(row, why) for row, why in judged if why]
    records["train"] = [row for row, why in judged if not why]
    for split, rows in records.items():
        if not rows:
            cause = f" ({dropped[0][0].place}: {dropped[0][1]})" if dropped else ""
            raise QGError(f"{splits[split]}: no usable pairs{cause if split == 'train' else ''}")
    with staged(folder) as scratch:
        pairs = {split: [_cut(row) for row in rows] for split, rows in records.items()}
        tokens = _annotate((pair for rows in pairs.values() for pair in rows), tags)
        counts: Counter[str] = Counter()
        for split, cut_rows in pairs.items():
            counts.update(_write_split(scratch / split, cut_rows, tokens))
        with open(scratch / "dict.txt", "w", encoding="utf-8", newline="\n") as dictionary:
            dictionary.write(f"{prepared.FORMAT_SYMBOL} 0\n")
            dictionary.writelines(f"{symbol} {count}\n" for symbol, count in counts.most_common())
        report = "".join(f"{row.place}: {why}\n" for row, why in dropped)
        (scratch / "dropped.txt").write_text(report, encoding="utf-8")
        for path in earlier:
            if not (scratch / path.name).exists():
                path.unlink()
                logger.warning("%s: deleted, as the new dictionary does not cover it", path)
    _report(records, dropped, folder)


def _flaw(record: Record) -> str | None:
    """Return the reason why a record is unfit for training, or None."""
    if not record.context.strip():
        return "empty context"
    if not record.question.strip():
        return "empty question"
    if not record.answerable:
        return "marked as unanswerable"
    return record.mismatch()


# The questions of one paragraph come together and share most of these calls.
_sentences = lru_cache(maxsize=256)(split_sentences)


def _cut(record: Record) -> _Pair:
    """Split a record's context into the sentences before, in and after the part asked about."""
    context = record.context
    start, end = record.sentence_span()
    first = max(0, start - MAX_CHARACTERS)
    end_kept = min(end, start + MAX_CHARACTERS)
    last = min(len(context), end_kept + MAX_CHARACTERS)
    question = record.question.strip()
    if first or end_kept < end or last < len(context) or len(question) > MAX_CHARACTERS:
        logger.warning("%s: text past %d characters was cut", record.place, MAX_CHARACTERS)
    # White space belongs to the piece after it.
    start = first + len(context[first:start].rstrip())
    end = start + len(context[start:end_kept].rstrip())
    answer = record.answer_span
    kept = answer and first <= answer[0] and answer[1] <= last
    return _Pair(
        before=_sentences(context[first:start]),
        asked=_sentences(context[start:end]),
        after=_sentences(context[end:last]),
        answer=(answer[0] - first, answer[1] - first) if answer and kept else None,
        question=question[:MAX_CHARACTERS],
    )


def _tokenize_all(sentences: Sequence[str]) -> list[list[Token]]:
    return list(map(tokenize, sentences))


def _annotate(pairs: Iterable[_Pair], tags: bool) -> dict[str, list[Token]]:
    """Tokenise and tag each distinct sentence, on all cores."""
    sentences = list(dict.fromkeys(s for p in pairs for s in (*p.before, *p.asked, *p.after)))
    jobs = [
        sentences[start : start + _SENTENCES_PER_JOB]
        for start in range(0, len(sentences), _SENTENCES_PER_JOB)
    ]
    shared: dict[Token, Token] = {}
    annotated = {}
    tokenize("spaCy loads once here, not in each forked worker")
    with (
        process_pool(len(jobs)) as pool,
        tqdm(
            total=len(sentences),
            desc="tagging" if tags else "tokenising",
            unit=" sentences",
            mininterval=1,
        ) as progress,
    ):
        results = pool.map(tag_sentences if tags else _tokenize_all, jobs)
        for job, result in zip(jobs, results, strict=True):
            for sentence, tokens in zip(job, result, strict=True):
                annotated[sentence] = [shared.setdefault(token, token) for token in tokens]
            progress.update(len(job))
    return annotated


def _write_split(
    prefix: Path, pairs: Iterable[_Pair], tokens: Mapping[str, list[Token]]
) -> Counter[str]:
    """Write a split's .src and .tgt files, and return the count of each symbol in them."""
    counts: Counter[str] = Counter()
    with (
        open(prefix.with_suffix(".src"), "w", encoding="utf-8", newline="\n") as sources,
        open(prefix.with_suffix(".tgt"), "w", encoding="utf-8", newline="\n") as targets,
    ):
        for pair in pairs:
            before, asked, after = (
                [token for sentence in part for token in tokens[sentence]]
                for part in (pair.before, pair.asked, pair.after)
            )
            span = len(before), len(before) + len(asked)
            paragraph = prepared.Paragraph(before + asked + after, span, pair.answer)
            for file, symbols in (
                (sources, prepared.paragraph_to_symbols(paragraph)),
                (targets, list(map(prepared.to_symbol, tokenize(pair.question)))),
            ):
                file.write(" ".join(symbols) + "\n")
                counts.update(symbols)
    return counts


def _report(
    records: Mapping[str, list[Record]], dropped: list[tuple[Record, str]], folder: Path
) -> None:
    for record, why in dropped[:_DROPPED_SHOWN]:
        logger.warning("%s: dropped, %s", record.place, why)
    if dropped:
        reasons = Counter(why for _, why in dropped).most_common()
        summary = "; ".join(f"{why}: {count}" for why, count in reasons)
        logger.warning("training rows dropped (%s); all are in %s", summary, folder / "dropped.txt")
    for split, rows in records.items():
        flawed = Counter(filter(None, map(_flaw, rows)))
        notes = "".join(f"; kept though {why}: {count}" for why, count in flawed.most_common())
        logger.info("%s: %d pairs%s", split, len(rows), notes)
