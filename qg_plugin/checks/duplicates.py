"""Finds the questions that ask for a fact that an earlier one has."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain

from ..text.answers import overlap_f1
from .rules import mostly_in, topic_stems, topic_words

# Two pairs are the same if their questions have this share in common, and their answers too.
_SIMILAR = 0.5
_SAME_IDEA = 0.62
# Only so many earlier pairs are compared for each word, so that a book takes linear time.
_RECALL = 200


class DuplicateFilter:
    """Takes one document's pairs in turn, and admits those that are new."""

    def __init__(self) -> None:
        self._questions: set[str] = set()
        self._by_answer_word: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)

    def _earlier(self, words: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        """Yield the answers that have one of these words, each with its question's topic."""
        return chain.from_iterable(self._by_answer_word.get(word, [])[-_RECALL:] for word in words)

    def _repeats(self, about: set[str], answer: str) -> bool:
        told = topic_words(answer) or {answer}
        in_other_words = (
            len(about & other) >= _SIMILAR * len(about | other)
            and overlap_f1(answer, other_answer) >= _SIMILAR
            for other_answer, other in self._earlier(told)
        )
        # "Who was born in Warsaw?" and "Where was Curie born?" give each other away.
        turned_round = (
            mostly_in(told, other) and mostly_in(topic_words(other_answer), about)
            for other_answer, other in self._earlier(about)
        )
        return any(in_other_words) or any(turned_round)

    def has_key(self, answer: str) -> bool:
        """Tell whether any item with this answer would be refused."""
        return False

    def admit(self, question: str, answer: str | None) -> bool:
        """Remember the pair and return True, unless it repeats an earlier one."""
        about = topic_words(question)
        if question.casefold() in self._questions or (answer and self._repeats(about, answer)):
            return False
        for word in topic_words(answer) or [answer] if answer else []:
            self._by_answer_word[word].append((answer or "", about))
        self._questions.add(question.casefold())
        return True


class IdeaFilter(DuplicateFilter):
    """Also refuses an item that has an earlier one's key, or mostly its words in any role."""

    def __init__(self) -> None:
        super().__init__()
        self._ideas = deque[tuple[set[str], set[str]]](maxlen=_RECALL)

    def has_key(self, answer: str) -> bool:
        key = topic_stems(answer)
        return bool(key) and any(key == other for other, _ in self._ideas)

    def admit(self, question: str, answer: str | None) -> bool:
        key = topic_stems(answer or "")
        idea = key | topic_stems(question)
        repeats = any(
            len(idea & other) > _SAME_IDEA * min(len(idea), len(other)) for _, other in self._ideas
        )
        if repeats or self.has_key(answer or "") or not super().admit(question, answer):
            return False
        self._ideas.append((key, idea))
        return True
