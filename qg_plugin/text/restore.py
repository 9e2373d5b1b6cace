"""A model's extended ids back to a finished question: real words, their case, their spacing."""

from collections import defaultdict
from collections.abc import Sequence

from .encoding import Source
from .keys import fold, is_function_word
from .tokens import Token
from .vocabulary import EOS, Vocabulary

_JOINS_PREVIOUS = frozenset("? ! . , ; : ) ] } % ' 's 'd 'll 'm 're 've n't - / – … ... °".split())
_JOINS_NEXT = frozenset("( [ { $ £ € ¥ # - / – °".split())
_BEFORE_A_SENTENCE = frozenset('. ! ? " ] • * -'.split())


def restore(vocabulary: Vocabulary, source: Source, ids: Sequence[int]) -> list[Token]:
    """One token per id, up to EOS. A source with no words has no question."""
    if not source.tokens:
        return []
    ids = ids[: ids.index(EOS)] if EOS in ids else ids
    source_ids = source.features[:, 1].tolist()
    origins = _align(ids, source_ids)
    tokens: list[Token] = []
    in_quotes = after_opener = False
    previous = ""
    for index, (word_id, origin) in enumerate(zip(ids, origins, strict=True)):
        continues = index > 0 and origin is not None and origins[index - 1] == origin - 1
        continued = origin is not None and origins[index + 1 : index + 2] == [origin + 1]
        if origin is None:
            word = vocabulary.words[word_id]
            text = vocabulary.spellings.get(word, word)
        else:
            word = fold(source.tokens[origin].text)
            text = _source_form(
                vocabulary, source.tokens, origin, continues or continued, continued
            )
        opens = word in _JOINS_NEXT
        if word == '"':
            text = word  # The source's curly quote may face the wrong way here.
            spaced = opens = in_quotes = not in_quotes
        elif (
            word == "'" and continued and origin is not None and _opens_quote(source.tokens, origin)
        ):
            spaced = opens = True
        elif continues and origin is not None and previous != '"':
            spaced = source.tokens[origin].gap != ""
        else:
            spaced = not after_opener and word not in _JOINS_PREVIOUS
        if index == 0:
            text = text[0].upper() + text[1:] if text.islower() else text
        tokens.append(Token(text, " " if spaced and index else ""))
        previous, after_opener = word, opens
    return tokens


def _opens_quote(tokens: Sequence[Token], position: int) -> bool:
    return (position == 0 or tokens[position].gap != "") and tokens[position + 1].gap == ""


def _align(ids: Sequence[int], source_ids: Sequence[int]) -> list[int | None]:
    """Each word's place in the source. The longest shared runs choose first."""
    places = defaultdict(list)
    for position, word_id in enumerate(source_ids):
        places[word_id].append(position)
    # Walking backwards, runs[i, j] counts the words shared from ids[i] and source_ids[j] on.
    runs: dict[tuple[int, int], int] = {}
    for index in reversed(range(len(ids))):
        for position in places.get(ids[index], ()):
            runs[index, position] = 1 + runs.get((index + 1, position + 1), 0)
    origins: list[int | None] = [None] * len(ids)
    # Among equals, a sentence's first word comes last: its capital says nothing.
    for index, position in sorted(runs, key=lambda at: (-runs[at], at[1] == 0, at)):
        for step in range(runs[index, position]):
            if origins[index + step] is None:
                origins[index + step] = position + step
    return origins


def _source_form(
    vocabulary: Vocabulary, tokens: Sequence[Token], position: int, in_run: bool, continued: bool
) -> str:
    """The source's spelling, less a capital that it owes only to its place there."""
    text = tokens[position].text
    word = fold(text)
    if not (text[0].isupper() and text[1:] == text[1:].lower()) or word in vocabulary.spellings:
        return text
    if position == 0 or fold(tokens[position - 1].text) in _BEFORE_A_SENTENCE:
        if is_function_word(word):
            return text.lower()
        starts_name = continued and tokens[position + 1].text[0].isupper()
        known = word in vocabulary.word_ids or any(token.text == word for token in tokens)
        return text.lower() if known and not starts_name else text
    return text.lower() if is_function_word(word) and not in_run else text
