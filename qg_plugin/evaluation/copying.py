"""Computes Scialom et al.'s measures of copying.

docs/guides/analysis.md gives our reading of each.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from ..text.keys import fold, keys, placeholders
from ..text.tokens import Token
from .words import Origin, Word


@dataclass(frozen=True)
class VocabularySaving:
    """The number of distinct words, without and with placeholders for named entities."""

    words: int
    words_with_placeholders: int
    saved_percent: float

    def __str__(self) -> str:
        return (
            f"{self.words} distinct words, {self.words_with_placeholders} with placeholders: "
            f"{self.saved_percent:.1f}% fewer"
        )


@dataclass(frozen=True)
class Copying:
    """How well, and by which mechanism, a system reproduces the rare words of its sources."""

    copy_percent: float
    """This is the share of the references' rare source words that the questions have too."""
    rare_words_written: dict[str, int]
    """This counts the rare source words in the questions by their origin."""

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {origin}" for origin, count in self.rare_words_written.items())
        return f"copy {self.copy_percent:.1f}%\nrare source words written: {counts}"


def vocabulary_saving(pairs: Iterable[tuple[Sequence[Token], Sequence[Token]]]) -> VocabularySaving:
    """Count the distinct words of (sentence, question) pairs, without and with placeholders."""
    plain: set[str] = set()
    replaced: set[str] = set()
    for sentence, question in pairs:
        plain.update(keys([*sentence, *question], {}))
        replaced.update(keys([*sentence, *question], placeholders(sentence)))
    return VocabularySaving(len(plain), len(replaced), 100 * (1 - len(replaced) / len(plain)))


def copying(
    groups: Iterable[tuple[Sequence[Token], Iterable[Sequence[Token]], Sequence[Word]]],
    question_words: Container[str],
) -> Copying:
    """Measure copying from each sentence, its references and the system's question.

    A word is rare if it is an entity's, or not among the training questions' `question_words`.
    No model's vocabulary comes into that, so that all systems are held to the same words.
    """
    wanted = found = 0
    origins: Counter[Origin] = Counter()
    for sentence, references, question in groups:
        rare = {word for word in keys(sentence, {}) if word not in question_words}
        rare.update(placeholders(sentence))
        origins.update(word.origin for word in question if fold(word.text) in rare)
        written = {fold(word.text) for word in question}
        for reference in references:
            used = rare.intersection(keys(reference, {}))
            wanted, found = wanted + len(used), found + len(used & written)
    return Copying(
        100 * found / max(1, wanted), {origin.value: origins[origin] for origin in Origin}
    )
