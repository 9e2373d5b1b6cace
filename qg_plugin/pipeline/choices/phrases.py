"""Wrong choices for an answer that is a name or a phrase, in the answer's own form."""

import re
from collections.abc import Iterator

from ...text.keys import content_words, fold, is_function_word

_CAPITALISED = r"[A-ZÀ-Þ][\w-]*(?:(?<=\b[A-Z])\.)?"
_NAME = re.compile(
    rf"(?:\b[Tt]he )?\b{_CAPITALISED}(?: (?:(?:of|de|van|von|of the) )?{_CAPITALISED})*"
)
_ARTICLE = re.compile(r"(?i)(?:(an?|the|his|her|its|their) )?(.*)")
_OPENER = re.compile(
    r"(?i)(?:because(?: of)?|due to|so that|in order to|to|by|in"
    r"|on|at|with|from|for|as|through|when|if|after|before|during) "
)
_WELL_FORMED = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '’-]|, |(?<=\b[A-Z])\.)*")
_STEM = 5


def names(sentence: str) -> Iterator[str]:
    for found in _NAME.finditer(sentence):
        words = found[0].split()
        if (
            found.start() == 0
            and words[0] != "The"
            and (len(words) == 1 or is_function_word(fold(words[0])))
        ):
            words = words[1:]  # Any word has a capital there.
        if content_words(" ".join(words)):
            yield " ".join(words)


def _parts(text: str) -> tuple[str, str, str]:
    """The opening preposition or conjunction, the article, and the rest."""
    opener = found[0] if (found := _OPENER.match(text)) else ""
    article, core = _ARTICLE.fullmatch(text[len(opener) :]).groups("")  # type: ignore[union-attr]
    return opener, article.lower(), core


def is_name(text: str) -> bool:
    words = _parts(text)[2].split()
    return bool(words) and words[0][0].isupper() and words[-1][0].isupper()


def _shape(core: str) -> tuple[bool, ...]:
    words = core.split()
    head = re.split(r" (?:of|in|for|on|to|with|from|that) ", core)[0].split()[-1]
    is_plural = head.islower() and head.endswith("s") and not head.endswith(("ss", "us", "is"))
    is_list = "and" in words or "or" in words or "," in core
    return is_list, core.isupper(), is_plural, words[0].islower() and words[0].endswith("ed")


def overlaps(first: str, second: str) -> bool:
    """Whether one may be just another way to write the other."""
    ours, theirs = (
        {word[:_STEM].removesuffix("s") for word in content_words(text)} for text in (first, second)
    )
    initials = ["".join(word[0] for word in content_words(text)) for text in (second, first)]
    is_short_form = any(
        fold(text).replace(".", "") == short
        for text, short in zip((first, second), initials, strict=True)
    )
    same_surname = (
        is_name(first)
        and first.split()[-1] == second.split()[-1]
        and first.split()[0][0] == second.split()[0][0]
    )
    return (
        ours <= theirs
        or theirs <= ours
        or is_short_form
        or same_surname
        or 2 * len(ours & theirs) > max(len(ours), len(theirs))
    )


def in_form_of(answer: str, candidate: str, is_guess: bool) -> str | None:
    """So that no choice stands out by its grammar, capitals or length. None if it would.

    A guess has no capitals of its own.
    """
    candidate = " ".join(candidate.split()).rstrip(".,;:")
    opener, article, core = _parts(answer)
    own_opener, own_article, own = _parts(candidate)
    if not core or not _WELL_FORMED.fullmatch(own) or is_function_word(fold(own.split()[-1])):
        return None
    if is_function_word(fold(own.split()[0])) != is_function_word(fold(core.split()[0])):
        return None
    if is_name(answer) and is_guess and own.islower():
        own = (
            own.upper()
            if core.isupper()
            else re.sub(r"\b(?!of\b|and\b|the\b|s\b)\w", lambda first: first[0].upper(), own)
        )
    elif core[0].isupper() and not opener + article and not is_name(answer):
        own = own[0].upper() + own[1:]
    words, own_words = len(core.split()), len(own.split())
    if is_name(own) != is_name(core) or not words / 2 <= own_words <= words * 2 + (words > 1):
        return None
    if _shape(own) != _shape(core) or core[0].isupper() != own[0].isupper():
        return None
    if opener.lower() != own_opener.lower() and (
        own_opener or opener.lower().split()[0] not in ("in", "at", "on", "from", "with")
    ):
        return None
    if article in ("a", "an"):
        if own_article not in ("a", "an") and not is_guess:
            return None
        article = (
            own_article
            if own_article in ("a", "an")
            else "an"
            if own[0].lower() in "aeiou"
            else "a"
        )
    elif is_name(own) and article and not own_article:
        return None
    elif not article and own_article and not is_name(own) and not _shape(own)[2]:
        return None  # It needs its article.
    text = f"{opener}{article} {own}".replace("  ", " ").strip()
    return text[0].upper() + text[1:] if answer[0].isupper() else text
