"""Multiple-choice items: a question, and its answer among three distractors."""

from random import Random
from typing import TYPE_CHECKING

from ..chat.conversation import Conversation
from ..checks import marking
from ..checks.rules import GIVES_AWAY, gives_away
from ..languages import ENGLISH
from ..records import Item, Request
from ..text.answers import answer_words
from .base import Checked, Kind, grounded, marked
from .prompting import task

if TYPE_CHECKING:
    from ..backends.base import Backend

_DISTRACTORS, _MOST_KEY_WORDS = 3, 8
# Among four choices, a key that is only nearly right leaves none that is.
_MIN_READER_SCORE = 0.93


def _tidied(text: str, like: str) -> str:
    """Give a choice the same initial capital as the key, and no full stop."""
    text = text.strip().removesuffix(".")
    text = text.strip('"') if text.count('"') == 2 and text[0] == text[-1] else text
    is_plain_word = text.partition(" ")[0].islower() and len(text) > 3  # "pH" and "kg" are not.
    return text[:1].upper() + text[1:] if like[:1].isupper() and is_plain_word else text


def _is_distinct(text: str, others: list[str]) -> bool:
    words = set(answer_words(text.replace("-", " ")))
    is_new = all(words != set(answer_words(other.replace("-", " "))) for other in others)
    return bool(words) and is_new and not ENGLISH.catch_all_choice.search(text)


class MultipleChoice(Kind):
    label, also_needs = "Multiple choice", " and had three fair wrong choices"
    answer_is_span, wants_term = None, True
    instruction = (
        "First give the answer: the key term, or else a phrase of at most five words. Then write a "
        "question that has only that answer, and four wrong answers of the same sort and length, "
        "which are plausible but clearly false."
    )
    examples = (
        (
            "",
            "Answer: Dew point\nQuestion: What is the temperature at which air becomes saturated "
            "with water vapor called?\nWrong: Boiling point | Heat index | Flash point | Windchill",
        ),
        (
            "",
            "Answer: The federal government\nQuestion: Who should pay for canals, under Albert "
            "Gallatin's proposal of 1808?\nWrong: The individual states | Private companies | "
            "Farmers along the routes | Investors from abroad",
        ),
    )
    fields, max_tokens = ("Question", "Answer", "Wrong"), 140

    def suits(self, backend: "Backend") -> bool:
        return backend.finds_answers

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        """Give each sentence's best pair distractors from the backend's chat model."""
        made: list[list[Item]] = []
        for request, items in checked:
            sure = [item for item in items if (item.score or 0) >= _MIN_READER_SCORE]
            made.append([])
            if best := max(sure, key=lambda item: item.merit, default=None):
                chat = self.conversation(backend.engine, request)
                item = self.verify(chat, request, best, [])
                made[-1] += [] if item.flaw else [item]
        return made

    def draft(self, request: Request, *fields: str) -> Item:
        question, answer = fields[0], _tidied(fields[1], "A")
        item = grounded(request, question, answer, as_span=bool(request.answer))
        if not item.flaw and len(answer.split()) > _MOST_KEY_WORDS and not request.answer:
            return item._replace(flaw="needs too long an answer")
        return item._replace(
            flaw=item.flaw or (GIVES_AWAY if gives_away(question, answer) else None)
        )

    def verify(self, chat: Conversation, request: Request, item: Item, fields: list[str]) -> Item:
        """Mark each choice on its own. Wrong ones that fail are replaced, once."""
        question, key = item.question, item.answer_text or ""
        margins, tried, kept = [marking.right_answer(chat, question, key)], [key], list[str]()
        offers = fields[2] if fields else ""
        for is_mending in (False, True):
            if is_mending and margins[0] >= 0 and len(kept) < _DISTRACTORS:
                wanted = (
                    f"Question: {question}\nAnswer: {key}\nGive only the line of wrong answers."
                )
                unlike = f"Do not use: {' | '.join(tried[1:])}" * (len(tried) > 1)
                [offers] = chat.fields(
                    task(item.passage.sentence, "", wanted, unlike), ["Wrong"], self.max_tokens
                )
            # The longest are tried first, as a model tends to make its key the longest choice.
            for text in sorted((_tidied(one, key) for one in offers.split("|")), key=len)[::-1]:
                if margins[0] >= 0 and len(kept) < _DISTRACTORS and _is_distinct(text, tried):
                    tried.append(text)
                    if (margin := marking.wrong_answer(chat, question, text)) >= 0:
                        kept.append(text)
                        margins.append(margin)
        choices = Random(f"{request.seed} {question}").sample([key, *kept], 1 + len(kept))
        is_whole = len(kept) == _DISTRACTORS
        return marked(item._replace(choices=tuple(choices)), min(margins + [-1] * (not is_whole)))
