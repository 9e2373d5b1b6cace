"""Raw texts to the tokens that a given model reads."""

from collections.abc import Sequence
from itertools import islice

from .tagging import tag_texts
from .tokens import Token, iter_tokens, join
from .vocabulary import Vocabulary


def read_sources(
    vocabulary: Vocabulary, texts: Sequence[str]
) -> tuple[list[list[Token]], list[int]]:
    """The tokens of each text, tagged if the model needs that, and the indices of those cut."""
    limit = vocabulary.config.max_source_tokens
    sources = [list(islice(iter_tokens(text), limit + 1)) for text in texts]
    cut = [index for index, tokens in enumerate(sources) if len(tokens) > limit]
    if vocabulary.needs_tagger:
        sources = tag_texts([join(tokens) for tokens in sources])
    return [tokens[:limit] for tokens in sources], cut
