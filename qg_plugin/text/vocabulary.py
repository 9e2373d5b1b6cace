"""Defines a model's vocabulary, and chooses it from the training pairs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from ..errors import QGError
from .keys import fold, is_function_word, is_placeholder, keys, placeholders
from .subwords import Pieces, learn_pieces
from .tokens import Token

# These have the same ids as in a fairseq dictionary. Their capitals set them apart from folded
# words.
SPECIALS = ("<BOS>", "<PAD>", "<EOS>", "<UNK>")
BOS, PAD, EOS, UNK = range(len(SPECIALS))

# Rarer training words must earn a frozen vector as any other word does, by rank in the vector
# file. Training then meets unknown words about as often as new text does.
_MIN_COUNT_FOR_VECTOR = 4
# A name that this share of the questions bring in is part of their wording, not a fact.
_SHARE_OF_STOCK_NAME = 0.02


@dataclass
class VocabularyConfig:
    """The settings that decide which words a model reads and writes."""

    # This is not named `copy`, which is a method of fairseq's config objects.
    copying: bool = field(default=True, metadata={"help": "copy source words with a pointer"})
    placeholders: bool = field(
        default=True, metadata={"help": "replace named entities with PERSON_1, DATE_1, ..."}
    )
    pos: bool = field(default=True, metadata={"help": "embed each word's part of speech"})
    generate_names: bool = field(
        default=True, metadata={"help": "let names and numbers be written that the source lacks"}
    )
    output_vocab_size: int = field(
        default=2048, metadata={"help": "words that the model can write without copying"}
    )
    rank_by_frequency: bool = field(
        default=False,
        metadata={"help": "rank output words by all their uses, even those that copying covers"},
    )
    source_vocab_size: int = field(
        default=12000, metadata={"help": "words with a learned embedding, output words included"}
    )
    vector_vocab_size: int = field(
        default=32000, metadata={"help": "words with a frozen vector, given --word-vectors"}
    )
    max_source_tokens: int = field(default=256, metadata={"help": "longer sources are cut"})
    paragraph_tokens: int = field(
        default=0, metadata={"help": "read a window this long around the sentence; 0 for none"}
    )
    answer_aware: bool = field(
        default=False, metadata={"help": "learn to ask for a given answer too; epochs double"}
    )
    subwords: bool = field(
        default=False, metadata={"help": "read and write sentencepiece pieces, not words"}
    )


@dataclass(frozen=True)
class Vocabulary:
    """A model's words and tags, in the order of their ids."""

    config: VocabularyConfig
    words: list[str]
    """The order is specials, output words, other learned words, then words with only a vector."""
    output_size: int
    learned_size: int
    tags: list[str]
    spellings: dict[str, str]
    """This maps a word to its usual form inside a sentence, where that is not the word itself."""
    subword_model: str = ""
    """With `subwords`, this is sentencepiece's model, and `words` names its pieces."""

    @cached_property
    def pieces(self) -> Pieces | None:
        return Pieces(self.subword_model) if self.subword_model else None

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def tag_ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.tags)}

    @property
    def needs_tagger(self) -> bool:
        return self.config.placeholders or self.config.pos

    def must_be_in_source(self) -> list[bool]:
        """Tell for each output word whether it may be written only if the source has it."""
        return [is_placeholder(word) for word in self.words[: self.output_size]]


def build_vocabulary(
    config: VocabularyConfig,
    examples: Iterable[tuple[Sequence[Token], Iterable[Sequence[Token]]]],
    vector_forms: Mapping[str, str] | None = None,
) -> Vocabulary:
    """Choose a vocabulary from each distinct source with its questions.

    `vector_forms` maps the words that have a vector, most frequent first, to their usual form.
    """
    if config.subwords and (config.placeholders or vector_forms):
        raise QGError("--subwords needs --no-placeholders, and no --word-vectors")
    vector_forms = vector_forms or {}
    overall: Counter[str] = Counter()
    generated: Counter[str] = Counter()
    forms: Counter[str] = Counter()
    tags: set[str] = set()
    openers: set[str] = set()
    question_count = 0
    for source, questions in examples:
        mapping = placeholders(source) if config.placeholders else {}
        source_keys = keys(source, mapping)
        # Windows overlap, so a word counts only in the one that asks about its sentence.
        overall.update([k for k, token in zip(source_keys, source, strict=True) if not token.aside])
        forms.update([token.text for token in source[1:]])
        openers.update(
            [token.text for token in source[:1] if not is_function_word(fold(token.text))]
        )
        tags.update([token.tag for token in source])
        # What the pointer can supply needs no place in the output layer. As in the paper,
        # placeholders can always be generated too.
        discounted = config.copying and not config.rank_by_frequency
        copyable = set(source_keys).difference(mapping.values()) if discounted else set()
        for question in questions:
            question_count += 1
            question_keys = keys(question, mapping)
            overall.update(question_keys)
            generated.update([key for key in question_keys if key not in copyable])
            forms.update([token.text for token in question[1:]])

    # A capital that opens a sentence counts only for a word that was never seen elsewhere.
    usual = {fold(form): form for form in reversed(_ranked(forms))}
    usual = {**{fold(form): form for form in sorted(openers)}, **vector_forms, **usual}
    tag_list = sorted(tags | {""})
    if config.subwords:
        model = learn_pieces(overall, config.output_vocab_size)
        pieces = [*SPECIALS, *islice(Pieces(model).names(), len(SPECIALS), None)]
        spellings = _spellings(_ranked(overall)[: config.source_vocab_size], usual)
        return Vocabulary(config, pieces, len(pieces), len(pieces), tag_list, spellings, model)
    if not config.generate_names:
        for word, form in usual.items():
            is_name = form != form.lower() or any(map(str.isdigit, form))
            if is_name and generated[word] < _SHARE_OF_STOCK_NAME * question_count:
                del generated[word]

    words = dict.fromkeys(SPECIALS)

    def fill(size: int, candidates: Iterable[str]) -> int:
        """Add new candidates to `words` until it has `size`, and return its length."""
        new = (word for word in candidates if word not in words)
        for word in islice(new, max(0, size - len(words))):
            words[word] = None
        return len(words)

    output_size = fill(config.output_vocab_size, _ranked(generated))
    # A word seen once stays unknown, so that the unknown word's embedding is trained.
    learned_size = fill(config.source_vocab_size, _ranked(overall, min_count=2))
    frequent = (word for word in _ranked(overall, _MIN_COUNT_FOR_VECTOR) if word in vector_forms)
    fill(config.vector_vocab_size, chain(frequent, vector_forms))

    spellings = _spellings(words, usual)
    return Vocabulary(config, list(words), output_size, learned_size, tag_list, spellings)


def _spellings(words: Iterable[str], usual: Mapping[str, str]) -> dict[str, str]:
    return {word: usual[word] for word in words if usual.get(word, word) != word}


def _ranked(counts: Counter[str], min_count: int = 1) -> list[str]:
    """Rank words by count, then by spelling, so that the order of the pairs does not matter."""
    kept = (word for word, count in counts.items() if count >= min_count)
    return sorted(kept, key=lambda word: (-counts[word], word))
