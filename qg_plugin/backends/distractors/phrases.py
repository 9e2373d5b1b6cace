"""Wrong choices for an answer that is a name or a phrase, in the answer's own form."""

import re

from ...languages import ENGLISH
from ...languages.language import any_of
from ...text.keys import content_words, fold, is_function_word

_CAPITAL_INSIDE = re.compile(
    r" [A-Z]|^(?!The |An? |It |In |This )[A-Z]\w+ (?:is|was|has|had|\w+ed)\b"
)
_ARTICLE = re.compile(rf"(?i)(?:({any_of(ENGLISH.articles | ENGLISH.possessives)}) )?(.*)")
_OPENER = re.compile(
    r"(?i)(?:because(?: of)?|due to|so that|in order to|to|by|in"
    r"|on|at|with|from|for|as|through|when|if|after|before|during) "
)
_WELL_FORMED = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '’-]|, |(?<=\b[A-Z])\.)*")
_TAKE_ANY_NOUN = ("in ", "at ", "on ", "from ", "with ")
_NAMED_KINDS = frozenset(
    "Act Airport Bay Bridge Church Desert Empire Highway Island Islands Mountains Museum Ocean "
    "Park River Road Sea Stadium Station Street University Valley War".split()
)
_STEM, _SURNAME = 5, 6


def may_have_name(sentence: str) -> bool:
    return bool(_CAPITAL_INSIDE.search(sentence))


def with_article(sentence: str, start: int, end: int) -> str:
    return "the " * fold(f" {sentence[:start]}").endswith(" the ") + sentence[start:end]


def uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if text.split()[0].istitle() else text


def _parts(text: str) -> tuple[str, str, str]:
    """Return the opening preposition or conjunction, the article, and the rest."""
    opener = found[0] if (found := _OPENER.match(text)) else ""
    article, core = _ARTICLE.fullmatch(text[len(opener) :]).groups("")  # type: ignore[union-attr]
    return opener, article.lower(), core


def core_of(text: str) -> str:
    return _parts(text)[2]


def is_name(text: str) -> bool:
    words = core_of(text).split()
    return bool(words) and words[0][0].isupper() and words[-1][0].isupper()


def _shape(core: str) -> tuple[bool, ...]:
    words = core.split()
    head = re.split(r" (?:of|in|for|on|to|with|from|that) ", core)[0].split()[-1]
    is_plural = head.islower() and head.endswith("s") and not head.endswith(("ss", "us", "is"))
    is_list = "and" in words or "or" in words or "," in core
    return is_list, core.isupper(), is_plural, words[0].islower() and words[0].endswith("ed")


def _is_short_for(short: str, text: str) -> bool:
    """Tell whether `short` is the initials of the text, or a part of it."""
    letters, initials = (
        fold(core_of(short)).replace(".", ""),
        "".join(word[0] for word in content_words(text)),
    )
    return letters == initials or (len(letters) > 3 and letters in fold(text))


def overlaps(first: str, second: str) -> bool:
    """Tell whether one may be just another way to write the other."""
    ours, theirs = (
        {word[:_STEM].removesuffix("s") for word in content_words(text)} for text in (first, second)
    )
    if ours <= theirs or theirs <= ours or 2 * len(ours & theirs) > max(len(ours), len(theirs)):
        return True
    # As in "Mr Smeaton" and "John Smeaton".
    last, other_last = (fold(text.split()[-1]) for text in (first, second))
    is_same_person = (
        is_name(first)
        and last[:_SURNAME] == other_last[:_SURNAME]
        and last.title() not in _NAMED_KINDS
    )
    return is_same_person or _is_short_for(first, second) or _is_short_for(second, first)


def _with_capitals(guess: str, like: str) -> str:
    if like.isupper():
        return guess.upper() if len(guess) <= len(like) + 1 else guess
    return re.sub(r"\b[ivx]+$|\b(?!of\b|and\b|the\b|s\b)\w", lambda part: part[0].upper(), guess)


def _is_alike(core: str, own: str) -> bool:
    words, own_words = core.split(), own.split()
    if not _WELL_FORMED.fullmatch(own) or is_function_word(fold(own_words[-1])):
        return False
    if is_function_word(fold(own_words[0])) != is_function_word(fold(words[0])):
        return False
    # Only another highway is like the Hume Highway.
    if (
        is_name(core)
        and (words[-1] in _NAMED_KINDS or own_words[-1] in _NAMED_KINDS)
        and words[-1] != own_words[-1]
    ):
        return False
    is_as_long = len(words) / 2 <= len(own_words) <= len(words) * 2
    return is_as_long and is_name(own) == is_name(core) and _shape(own) == _shape(core)


def _article_for(article: str, own_article: str, own: str, is_guess: bool) -> str | None:
    """Return the candidate's article, or None if it cannot take the same as the answer."""
    if article in ("a", "an"):
        if own_article in ("a", "an"):
            return own_article
        return ("an" if own[0].lower() in "aeiou" else "a") if is_guess else None
    if is_name(own):
        return article if bool(article) == bool(own_article) else None
    is_plural = _shape(own)[2]
    return article if article or not own_article or is_plural else None


def in_form_of(answer: str, candidate: str, is_guess: bool) -> str | None:
    """Give the candidate the answer's grammar and capitals, or return None if it would stand out.

    A guess has no capitals of its own.
    """
    opener, article, core = _parts(answer)
    own_opener, own_article, own = _parts(" ".join(candidate.split()).rstrip(".,;:"))
    if is_guess and is_name(core) and own.islower():
        own = _with_capitals(own, core)
    if not core or not own or not _is_alike(core, own):
        return None
    if opener.lower() != own_opener.lower() and (
        own_opener or opener.lower() not in _TAKE_ANY_NOUN
    ):
        return None
    if (fitting := _article_for(article, own_article, own, is_guess)) is None:
        return None
    return " ".join(f"{opener}{fitting} {own}".split())
