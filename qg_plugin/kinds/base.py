"""What every kind of item must say and do."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..chat.conversation import Conversation
from ..chat.engine import Engine
from ..checks.marking import right_answer, score_of
from ..checks.rules import LOSES_OWNER, NEEDS_PASSAGE, loses_owner, needs_passage, topic_stems
from ..languages import ENGLISH
from ..records import Item, Request
from ..text.spans import locate
from .prompting import LEVELS, conversation, key_term, shown, task

if TYPE_CHECKING:
    from ..backends.base import Backend

Checked = Sequence[tuple[Request, list[Item]]]
"""Requests, each with those of its items that passed the checks."""

UNFINISHED = "is not in the form that was asked for"
_LONGEST_CONTEXT = 2600
# A chat model's items are long, and a later "these" refers to something in the item itself.
_OPENING_WORDS = 10


class Kind:
    """A form of quiz item. A chat model composes it, and some can be shaped from `t5`'s pairs."""

    label: str
    """What the page and `--help` call it."""
    also_needs = ""
    """Ends the message "no more passed the checks" with what else an item needed."""
    one_per_sentence = False
    """Whether a second item from a sentence would be given away by the first."""
    has_answer_line = False
    """Whether a printed quiz leaves a line to write the answer on."""
    answer_is_span: bool | None = False
    """Whether its answer is a slice of its context, or None if it only may be."""
    is_marked_by_hand = False
    """Whether its answer is a model answer, which a typed one need not match."""
    wants_term = False
    """Whether it is made around a key term, which the model picks if none is marked."""
    variants: tuple[str, ...] = ("",)
    """Its forms, which are used equally often. Each is the last line of a chat model's task."""

    # A chat model is given these, and replies with a "Name: value" line for each field.
    instruction = ""
    examples: tuple[tuple[str, str], ...] = ()
    fields: tuple[str, ...] = ("Question", "Answer")
    max_tokens = 80

    def suits(self, backend: "Backend") -> bool:
        """Tell whether the backend can make items of this kind."""
        return backend.is_chat_model and bool(self.instruction)

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        """Return the items for each request, without the pairs that do not make one."""
        raise NotImplementedError

    def draft(self, request: Request, *fields: str) -> Item:
        """Make an item from a chat model's fields, with a `flaw` if it breaks a rule."""
        raise NotImplementedError

    def verify(self, chat: Conversation, request: Request, item: Item, fields: list[str]) -> Item:
        """Have the model mark the item. Return it with its score, mended if that is needed."""
        raise NotImplementedError

    def conversation(self, engine: Engine, request: Request) -> Conversation:
        return conversation(engine, request, self.instruction, self.examples, self.wants_term)

    def compose(self, engine: Engine, request: Request) -> Item:
        """Have a chat model write an item and mark it. One that breaks a rule is written again."""
        chat, term = self.conversation(engine, request), request.term
        given = request.answer and request.passage.paragraph[slice(*request.answer)]
        lines = [
            f'The answer must be "{given}".' * bool(given),
            LEVELS.get(request.level or "", ""),
            self.variants[request.variant],
        ]
        needs_term = self.wants_term and not (term or given or request.level == "understand")
        if needs_term and not (term := key_term(chat, request)) and not request.is_required:
            return Item(request.passage, "", score=0.0, flaw="has no key term")
        for _ in range(2):
            # The sentence of a marked term is found without being repeated.
            wanted = task("" if request.term else request.passage.sentence, term, *lines)
            fields = chat.fields(wanted, self.fields, self.max_tokens)
            item = self.draft(request, *map(_without_preamble, fields))
            item = item._replace(flaw=item.flaw or _broken_rule(item))
            if not item.flaw or item.flaw == UNFINISHED:
                break
            lines.append(f'"{item.question}" will not do, as it {item.flaw}. Write a better one.')
        if item.flaw and not (request.is_required and item.question and item.answer_text):
            return item._replace(score=0.0)
        return self.verify(chat, request, item, fields)


class OpenAnswerKind(Kind):
    """A kind with no choices, whose one check is that its answer is right."""

    def verify(self, chat: Conversation, request: Request, item: Item, fields: list[str]) -> Item:
        return marked(item, right_answer(chat, item.question, item.answer_text or ""))


def _without_preamble(text: str) -> str:
    rest = ENGLISH.passage_preamble.sub("", text).strip()
    return rest if rest == text else rest[:1].upper() + rest[1:]


def _broken_rule(item: Item) -> str | None:
    if needs_passage(item.question, _OPENING_WORDS):
        return NEEDS_PASSAGE
    if ENGLISH.asks_two_things.search(item.question):
        return "asks two things"
    return LOSES_OWNER if loses_owner(item) else None


def grounded(request: Request, question: str, answer: str, as_span: bool = False) -> Item:
    """Make an item whose passage is the sentence that supports it best, as its evidence."""
    statements = shown(request)
    block = [one.passage for one in statements if one.block is request.statement.block]
    text, words = request.passage.paragraph, topic_stems(f"{question} {answer}")
    context = (0, len(text)) if len(text) <= _LONGEST_CONTEXT else (block[0].start, block[-1].end)
    spans = {one: locate(answer, one.sentence, None) if as_span else None for one in block}
    passage = max(
        [request.passage, *block],
        key=lambda one: (bool(spans[one]), len(words & topic_stems(one.sentence))),
    )
    span = request.answer if as_span else None
    if not span and (found := spans[passage]):
        span = passage.start + found[0], passage.start + found[1]
    reworded = None if as_span else answer
    flaw = None if question and answer else UNFINISHED
    if as_span and not span and not flaw:
        flaw = "has an answer that is not copied exactly from the passage"
    told = topic_stems(answer)
    seen = " ".join(f"{one.heading} {one.passage.sentence}" for one in statements)
    is_new = len(told & topic_stems(seen)) < len(told) / 2
    if is_new and not (flaw or as_span or request.level in ("understand", "apply")):
        flaw = "has an answer that the passage does not give"
    return Item(passage, question, span, context=context, reworded_answer=reworded, flaw=flaw)


def marked(item: Item, margin: float) -> Item:
    """Give the item its score, and a flaw if the margin of its weakest check is negative."""
    flaw = item.flaw or (None if margin >= 0 else "failed the model's marking")
    return item._replace(score=score_of(margin), merit=margin, flaw=flaw)
