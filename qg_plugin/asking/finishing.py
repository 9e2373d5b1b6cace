"""Turns a kept item into the `Question` that users get."""

from ..records import NO_ID, Document, Evidence, Item, Question, Record, Request
from ..text.sentences import sentences_around


def finished(origin: Document | Record, request: Request, item: Item) -> Question:
    """A record keeps its whole text as the context, and a lead is never part of one."""
    statement, (paragraph, first, last) = request.statement, item.passage
    is_whole = request.is_required or (isinstance(origin, Document) and origin.is_whole_record)
    start, end = (0, len(paragraph)) if is_whole else item.context_span
    start = max(start, len(statement.lead))
    source = origin.source and statement.source(origin.source, (item.answer or (first,))[0])
    # The reader may have found the answer in another sentence of the paragraph.
    if item.answer and not first <= item.answer[0] < item.answer[1] <= last:
        first, last = sentences_around(paragraph, item.answer)
    return Question(
        id=NO_ID if origin.id is None else origin.id,
        source=source,
        question=item.question,
        answer=item.answer_text,
        answer_start=item.answer and item.answer[0] - start,
        context=paragraph[start:end],
        score=item.score,
        choices=item.choices,
        title=origin.title,
        kind=request.kind,
        evidence=(Evidence(source, paragraph[first:last]),) if item.question else (),
    )
