"""Tags parts of speech and named entities with spaCy's small English pipeline."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import QGError
from .sentences import split_sentences
from .tokens import Token, tokenize

if TYPE_CHECKING:
    from spacy.language import Language

PIPELINE = "en_core_web_sm"


def require_tagger() -> None:
    """Raise an error that says how to install the pipeline, if it is missing."""
    if find_spec(PIPELINE) is None:
        raise QGError(f"tags need spaCy's {PIPELINE}: run `python -m spacy download {PIPELINE}`")


@cache
def _tagger() -> "Language":
    import spacy

    require_tagger()
    return spacy.load(PIPELINE, exclude=["parser", "senter", "attribute_ruler", "lemmatizer"])


def tag_sentences(sentences: Sequence[str]) -> list[list[Token]]:
    """Tokenise each sentence, and give its tokens their tags and entity types."""
    from spacy.tokens import Doc

    tagger = _tagger()
    tokenized = [tokenize(sentence) for sentence in sentences]
    docs = (Doc(tagger.vocab, words=[token.text for token in tokens]) for tokens in tokenized)
    return [
        [
            Token(token.text, token.gap, tagged.tag_, tagged.ent_type_)
            for token, tagged in zip(tokens, doc, strict=True)
        ]
        for tokens, doc in zip(tokenized, tagger.pipe(docs, batch_size=64), strict=True)
    ]


def tag_texts(texts: Sequence[str]) -> list[list[Token]]:
    """Tag each sentence of each text alone, as `qg prepare` does, so neighbours never matter."""
    split = [split_sentences(text) for text in texts]
    tagged = iter(tag_sentences([sentence for sentences in split for sentence in sentences]))
    return [[token for _ in sentences for token in next(tagged)] for sentences in split]
