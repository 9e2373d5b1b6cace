"""Rules for what makes a question not worth asking, even if its answer is right."""

import re
from collections import Counter

from ..languages import ENGLISH
from ..records import Item
from ..text.keys import content_words, fold, stem

GARBLED, NEEDS_PASSAGE = "is garbled", "cannot stand alone"
GIVES_AWAY, LOSES_OWNER = "gives its answer away", "gives a proposal or an opinion as fact"
_WORD = re.compile(r"[^\W_]+")
# A model may copy the marks of its prompt.
_PROMPT_MARK = re.compile(r"\[\[|\]\]|\*\*")
_ENDS_IN_DIGIT = re.compile(r"\d\b")


def topic_words(text: str) -> set[str]:
    """Return the words that say what a question or an answer is about."""
    return set(content_words(text)) - ENGLISH.stock_words


def topic_stems(text: str) -> set[str]:
    return set(map(stem, topic_words(text)))


def mostly_in(words: set[str], others: set[str]) -> bool:
    return len(words & others) > len(words) / 2


def gives_away(question: str, answer: str) -> bool:
    """Tell whether the question has most of what its answer says."""
    told = topic_words(answer) or set(_WORD.findall(fold(answer)))
    return mostly_in(told, set(_WORD.findall(fold(question)))) or not told


def _dangles(word: str, before: list[str]) -> bool:
    """Tell whether the word refers to something that the words before it have not named."""
    has_name = any(earlier[0].isupper() for earlier in before[1:])
    if word in ENGLISH.not_pronouns and (len(word) > 1 or has_name):
        return False
    word = word.lower()
    if word in ENGLISH.personal_pronouns:
        return not has_name and not ENGLISH.asks_for_person.match(" ".join(before))
    if word in ENGLISH.impersonal_pronouns:  # "What do plants keep in their roots?" is clear.
        return not topic_words(" ".join(before))
    return word in ENGLISH.pointing_words


def needs_passage(text: str, within: int | None = None) -> bool:
    """Tell whether an item speaks of its passage, or of something that only the passage names.

    Only the first `within` words are searched for a pronoun that has nothing to refer to.
    """
    if ENGLISH.mentions_the_text.search(text) or _PROMPT_MARK.search(text):
        return True
    words = _WORD.findall(ENGLISH.dummy_pronoun.sub("", text))[:within]
    return any(_dangles(word, words[:place]) for place, word in enumerate(words))


def stands_alone(question: str) -> bool:
    """Tell whether someone who does not have the passage in view knows what is asked."""
    names_enough = len(topic_words(question)) >= (3 if ENGLISH.only_a_verb.match(question) else 2)
    return names_enough and not needs_passage(question)


def loses_owner(item: Item) -> bool:
    """Tell whether the item gives a proposal, an opinion or a supposition as plain fact."""
    cue = ENGLISH.not_asserted.search(item.passage.paragraph, *item.passage[1:])
    if not cue or (item.answer and item.answer[1] <= cue.start()):
        return False
    told = f"{item.question} {item.answer_text}"
    return not (ENGLISH.not_asserted.search(told) or ENGLISH.hedge.search(told))


def flaw(question: str, answer: str) -> str | None:
    """Return what is wrong with a pair, or None if the rules find nothing."""
    if not question.endswith("?") or "\ufffd" in question:
        return "is not a finished question"
    if gives_away(question, answer):
        return GIVES_AWAY
    if max(Counter(content_words(question)).values(), default=0) > 1:
        return GARBLED
    if ENGLISH.asks_for_year.search(question) and not _ENDS_IN_DIGIT.search(answer):
        return GARBLED
    if ENGLISH.vague_answer.search(answer):
        return "has a vague answer"
    return None if stands_alone(question) else NEEDS_PASSAGE
