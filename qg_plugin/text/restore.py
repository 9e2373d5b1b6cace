"""Restores a question from extended ids, with its real words, their case and their spacing."""

from collections import defaultdict
from collections.abc import Sequence

from ..languages import ENGLISH
from .encoding import Source
from .keys import fold, is_function_word
from .subwords import CONTINUES
from .tokens import Token
from .vocabulary import EOS, Vocabulary

_JOINS_PREVIOUS = frozenset("? ! . , ; : ) ] } % ' 's 'd 'll 'm 're 've n't - / – … ... °".split())
_JOINS_NEXT = frozenset("( [ { $ £ € ¥ # - / – °".split())
_SENTENCE_ENDS = frozenset(ENGLISH.sentence_ends)


def spell(vocabulary: Vocabulary, source: Source, ids: Sequence[int]) -> dict[int, str]:
    """Return the folded words up to EOS, each under the position in `ids` where it starts."""
    ids = ids[: ids.index(EOS)] if EOS in ids else ids
    size = vocabulary.output_size
    in_source = {} if vocabulary.pieces else {i: word for word, i in source.extended_ids.items()}
    words: dict[int, str] = {}
    start = 0
    for place, index in enumerate(ids):
        if index >= size:
            word = fold(source.tokens[index - size].text)
        else:
            word = in_source.get(index) or vocabulary.words[index]
        start = start if word.startswith(CONTINUES) else place
        words[start] = words.get(start, "") + word.removeprefix(CONTINUES)
    return {place: word for place, word in words.items() if word}


def restore(vocabulary: Vocabulary, source: Source, ids: Sequence[int]) -> list[Token]:
    """Return a cased, spaced token for each word of `spell`, or none for an empty source."""
    if not source.tokens:
        return []
    words = list(spell(vocabulary, source, ids).values())
    source_words = [fold(token.text) for token in source.tokens]
    origins = _align(words, source_words)
    stray_quotes = words.count('"') % 2 > source_words.count('"') % 2
    tokens: list[Token] = []
    in_quotes = False
    after_opener = True
    for index, (word, origin) in enumerate(zip(words, origins, strict=True)):
        if word == '"':
            # The source's curly quote may face the wrong way here, so it becomes a straight one.
            in_quotes = not in_quotes
            gap = " " if in_quotes and not after_opener else ""
            tokens.append(Token("", "") if stray_quotes else Token('"', gap))
            after_opener = after_opener if stray_quotes else in_quotes
            continue
        continues = origin is not None and index > 0 and origins[index - 1] == origin - 1
        continued = origin is not None and origins[index + 1 : index + 2] == [origin + 1]
        if origin is None:
            text = vocabulary.spellings.get(word, word)
        else:
            text = _source_form(vocabulary, source.tokens, origin, continues, continued)
        spaced = not after_opener and word not in _JOINS_PREVIOUS
        opens = word in _JOINS_NEXT
        if origin is not None and continued and _opens_single_quote(source.tokens, origin):
            spaced, opens = not after_opener, True
        elif origin is not None and continues and words[index - 1] != '"':
            spaced = source.tokens[origin].gap != ""
        if index == 0 and text.islower():
            text = text[0].upper() + text[1:]
        tokens.append(Token(text, " " if spaced else ""))
        after_opener = opens
    return tokens


def _opens_single_quote(tokens: Sequence[Token], position: int) -> bool:
    spaced = position == 0 or tokens[position].gap != ""
    return fold(tokens[position].text) == "'" and spaced and tokens[position + 1].gap == ""


def _align(words: Sequence[str], source_words: Sequence[str]) -> list[int | None]:
    """Return each word's position in the source, or None. The longest shared runs choose first."""
    places = defaultdict(list)
    for position, word in enumerate(source_words):
        places[word].append(position)
    # Walking backwards, runs[i, j] counts the words shared from words[i] and source_words[j] on.
    runs: dict[tuple[int, int], int] = {}
    for index in reversed(range(len(words))):
        for position in places.get(words[index], ()):
            runs[index, position] = 1 + runs.get((index + 1, position + 1), 0)
    origins: list[int | None] = [None] * len(words)
    # Among equals, a sentence's first word comes last: its capital says nothing.
    for index, position in sorted(runs, key=lambda at: (-runs[at], at[1] == 0, at)):
        for step in range(runs[index, position]):
            if origins[index + step] is None:
                origins[index + step] = position + step
    return origins


def _source_form(
    vocabulary: Vocabulary, tokens: Sequence[Token], position: int, continues: bool, continued: bool
) -> str:
    """Return the source's spelling, without a capital that it owes only to its position there.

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
    """Tell whether the token is a sentence's first word, after any quotes, brackets or bullets."""
    for token in reversed(tokens[:position]):
        if token.text in _SENTENCE_ENDS or any(map(str.isalnum, token.text)):
            return token.text in _SENTENCE_ENDS
    return True
