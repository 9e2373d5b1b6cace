"""Implements `qg analyze` and `qg explain`: what placeholders save, and what a model copies."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import QGError
from ..search.decoding import Draft, Searcher
from ..text.encoding import encode_source
from ..text.keys import keys
from ..text.reading import in_window, read_sentences
from ..text.tokens import Token, join_line
from ..training.prepared import Paragraph, read_paragraphs, read_questions
from .copying import Copying, VocabularySaving, copying, vocabulary_saving
from .origins import trace
from .words import Word


def _tagged_pairs(folder: Path, split: str) -> Iterator[tuple[Paragraph, list[Token]]]:
    """Yield each paragraph of a prepared split with its question. Refuse data without tags."""
    questions = read_questions(folder, split)
    count = 0
    for count, paragraph in enumerate(read_paragraphs(folder, split), 1):
        if paragraph.tokens and not paragraph.tokens[0].tag:
            raise QGError(f"{folder} was prepared with --no-tags, but this needs its entities")
        if count <= len(questions):
            yield paragraph, questions[count - 1]
    if not count or count != len(questions):
        raise QGError(f"{folder}: {split} has {count} sources and {len(questions)} questions")


def measure_vocabulary(folder: Path) -> VocabularySaving:
    """Measure how far entity placeholders shrink the training set's vocabulary."""
    pairs = _tagged_pairs(folder, "train")
    return vocabulary_saving((p.tokens[slice(*p.sentence)], question) for p, question in pairs)


def _ask_and_trace(
    searcher: Searcher, texts: Sequence[Sequence[Token]]
) -> tuple[list[Draft], list[list[Word]]]:
    """Return a question for each text, and the origin of each of its words."""
    sources = [encode_source(searcher.network.vocabulary, tokens) for tokens in texts]
    drafts = searcher.write_questions(sources)
    return drafts, trace(searcher.network, sources, drafts)


def measure_copying(searcher: Searcher, folder: Path, split: str) -> tuple[Copying, list[str]]:
    """Return the measures of copying on a split, and the model's question for each line."""
    question_words = {
        word for tokens in read_questions(folder, "train") for word in keys(tokens, {})
    }
    size = searcher.network.vocabulary.config.paragraph_tokens
    references: dict[tuple[Token, ...], list[list[Token]]] = {}
    lines = []
    for paragraph, question in _tagged_pairs(folder, split):
        lines.append(tuple(in_window(paragraph.tokens, paragraph.sentence, size)))
        references.setdefault(lines[-1], []).append(question)
    drafts, traced = _ask_and_trace(searcher, list(references))
    sentences = ([token for token in source if not token.aside] for source in references)
    groups = zip(sentences, references.values(), traced, strict=True)
    draft_of = dict(zip(references, drafts, strict=True))
    return copying(groups, question_words), [draft_of[source].text for source in lines]


def explain(searcher: Searcher, sentences: Sequence[str]) -> list[tuple[str, list[Word]]]:
    """Return each sentence, as far as the model read it, with the words of its question."""
    texts = read_sentences(searcher.network.vocabulary, sentences)
    return list(zip(map(join_line, texts), _ask_and_trace(searcher, texts)[1], strict=True))
