"""A model's extended ids back to a finished question: real words, their case, their spacing."""

from collections import defaultdict
from collections.abc import Sequence

from .encoding import Source
from .keys import fold, is_function_word
from .tokens import Token
from .vocabulary import EOS, Vocabulary

_JOINS_PREVIOUS = frozenset("? ! . , ; : ) ] } % ' 's 'd 'll 'm 're 've n't - / – … ... °".split())
_JOINS_NEXT = frozenset("( [ { $ £ € ¥ # - / – °".split())
_SENTENCE_ENDS = frozenset(". ! ? …".split())


def restore(vocabulary: Vocabulary, source: Source, ids: Sequence[int]) -> list[Token]:
    """One token per id, up to EOS. A source with no words has no question."""
    if not source.tokens:
        return []
    ids = ids[: ids.index(EOS)] if EOS in ids else ids
    source_ids = source.features[:, 1].tolist()
    origins = _align(ids, source_ids)
    quote = source.extended_ids.get('"', vocabulary.word_ids.get('"', -1))
    stray_quotes = ids.count(quote) % 2 > source_ids.count(quote) % 2
    tokens: list[Token] = []
    in_quotes = False
    after_opener = True
    for index, (word_id, origin) in enumerate(zip(ids, origins, strict=True)):
        if word_id == quote:
            # The source's curly quote may face the wrong way here, so it becomes a straight one.
            in_quotes = not in_quotes
            gap = " " if in_quotes and not after_opener else ""
            tokens.append(Token("", "") if stray_quotes else Token('"', gap))
            after_opener = after_opener if stray_quotes else in_quotes
            continue
        continues = origin is not None and index > 0 and origins[index - 1] == origin - 1
        continued = origin is not None and origins[index + 1 : index + 2] == [origin + 1]
        if origin is None:
            text = vocabulary.spellings.get(vocabulary.words[word_id], vocabulary.words[word_id])
        else:
            text = _source_form(vocabulary, source.tokens, origin, continues, continued)
        word = fold(text)
        spaced = not after_opener and word not in _JOINS_PREVIOUS
        opens = word in _JOINS_NEXT
        if origin is not None and continued and _opens_single_quote(source.tokens, origin):
            spaced, opens = not after_opener, True
        elif origin is not None and continues and ids[index - 1] != quote:
            spaced = source.tokens[origin].gap != ""
        if index == 0 and text.islower():
            text = text[0].upper() + text[1:]
        tokens.append(Token(text, " " if spaced else ""))
        after_opener = opens
    return tokens


def _opens_single_quote(tokens: Sequence[Token], position: int) -> bool:
    spaced = position == 0 or tokens[position].gap != ""
    return fold(tokens[position].text) == "'" and spaced and tokens[position + 1].gap == ""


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
    vocabulary: Vocabulary, tokens: Sequence[Token], position: int, continues: bool, continued: bool
) -> str:
    """The source's spelling, less a capital that it owes only to its place there.

    `continues` and `continued` say that the question has the word before and the word after too.
    """
    text = tokens[position].text
    word = fold(text)
    if not (text[0].isupper() and text[1:] == text[1:].lower()) or word in vocabulary.spellings:
        return text
    if _starts_sentence(tokens, position):
        starts_name = continued and tokens[position + 1].text[0].isupper()
        known = word in vocabulary.word_ids or any(token.text == word for token in tokens)
        return text.lower() if is_function_word(word) or (known and not starts_name) else text
    in_name = continued or (continues and tokens[position - 1].text[0].isupper())
    return text.lower() if is_function_word(word) and not in_name else text


def _starts_sentence(tokens: Sequence[Token], position: int) -> bool:
    """Quotes, brackets and bullets may stand before a sentence's first word."""
    for token in reversed(tokens[:position]):
        if token.text in _SENTENCE_ENDS or any(map(str.isalnum, token.text)):
            return token.text in _SENTENCE_ENDS
    return True
