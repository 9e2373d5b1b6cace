"""Has a chat model make a quiz for each document, and saves every item with the time taken.

`--baseline` also does what people do today: it gives the same model the whole document, and asks
once for all the items. Run it again after a stop and it goes on. `report_quizzes.py` reads it.
"""

import argparse
import json
import re
import resource
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from qg_plugin import Question, QuestionGenerator
from qg_plugin.asking.finishing import finished
from qg_plugin.asking.loop import Job, run_batch
from qg_plugin.asking.options import AskOptions
from qg_plugin.backends.base import Backend
from qg_plugin.chat.engine import Engine, Sampling
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.jsonl import json_line
from qg_plugin.files.text import read_lines
from qg_plugin.inputs.reading import ReadOptions
from qg_plugin.inputs.sources import Inputs
from qg_plugin.kinds import KINDS
from qg_plugin.records import Document, Item, Request

PUBLISHERS_SAMPLING = Sampling(temperature=0.6, top_p=0.95)
BASELINE_TASK = """Write {n} multiple-choice questions on the most important ideas of this text, for
students who will not see it. Each has one right answer and three plausible wrong ones. Write each
in exactly this form:

Question: ...
A. ...
B. ...
C. ...
D. ...
Answer: the letter"""
BASELINE_ITEM = re.compile(
    r"(?m)([^\n]+)\s+" + "".join(rf"^\W*{c}[.)] *(.+)\s+" for c in "ABCD") + r"\W*Answer\W+([A-D])"
)
Row = dict[str, Any]


def row(one: Question, **more: object) -> Row:
    names = ("kind", "question", "choices", "answer", "score")
    return {name: getattr(one, name) for name in names} | more


def ours(backend: Backend, document: Document, options: AskOptions) -> Row:
    """Return the kept items, and the drafts that the checks dropped."""
    drafts: list[tuple[Request, Item]] = []

    class Noting:
        def __init__(self, kind: Any) -> None:
            self._kind = kind

        def __getattr__(self, name: str) -> Any:
            return getattr(self._kind, name)

        def compose(self, engine: Engine, request: Request) -> Item:
            drafts.append((request, self._kind.compose(engine, request)))
            return drafts[-1][1]

    kinds = dict(KINDS)
    KINDS.update({name: Noting(kind) for name, kind in kinds.items()})  # type: ignore[misc]
    start, first, kept = perf_counter(), None, list[Question]()
    job = Job(backend, [document], options)
    while not job.is_done:
        run_batch(backend, [job], backend.batch_size)
        kept += [one for _, one in job.new_results() if isinstance(one, Question)]
        first = first or (perf_counter() - start if kept else None)
    KINDS.update(kinds)
    written = [(finished(document, *draft), draft[1].flaw) for draft in drafts]
    dropped = [row(one, dropped=flaw or "repeats") for one, flaw in written if one not in kept]
    items = [*map(row, kept), *dropped]
    return {"seconds": perf_counter() - start, "first_seconds": first, "items": items}


def baseline(backend: Backend, document: Document, options: AskOptions) -> Row:
    text = "\n\n".join(block.text for block in document.body)
    messages = [
        {"role": "system", "content": "You are a helpful assistant."},
        {"role": "user", "content": f"{text}\n\n{BASELINE_TASK.format(n=options.n)}"},
    ]
    start = perf_counter()
    backend.engine.reply(messages, 1)
    read = perf_counter() - start
    reply = backend.engine.reply(messages, 130 * (options.n or 1), PUBLISHERS_SAMPLING)
    seconds, found = perf_counter() - start, list(BASELINE_ITEM.finditer(reply))[: options.n]
    items = [
        {
            "kind": "choice",
            "question": re.sub(r"^\W*(?:Question)?[\W\d]*", "", one[1]).strip("* "),
            "choices": [choice.strip() for choice in one.groups()[1:5]],
            "answer": one[2 + "ABCD".index(one[6])].strip(),
        }
        for one in found
    ]
    # If it were streamed, its first item would arrive after this share of the writing.
    first = read + (seconds - read) * found[0].end() / len(reply) if found else None
    return {"seconds": seconds, "first_seconds": first, "items": items}


def documents(paths: list[Path]) -> Iterator[Document]:
    return (one for one in Inputs(paths, ReadOptions()) if isinstance(one, Document))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a JSONL file of quizzes")
    parser.add_argument("-n", type=int, default=10)
    parser.add_argument("--kind", nargs="+", default=["choice"], help="a quiz is made for each")
    parser.add_argument("--baseline", action="store_true", help="for multiple choice")
    parser.add_argument("--model", default="tutor")
    parser.add_argument("--endpoint")
    args = parser.parse_args()
    saved = map(json.loads, read_lines(args.output)) if args.output.exists() else ()
    done = {(one["system"], one["document"], one["kind"]) for one in saved}
    backend = QuestionGenerator.load(args.model, endpoint=args.endpoint).backend
    for kind in args.kind:
        for document in documents(args.documents):
            for system in [ours, baseline][: 1 + args.baseline]:
                key = system.__name__, Path(document.place).name, kind
                if key in done:
                    continue
                quiz = dict(zip(("system", "document", "kind"), key, strict=True), asked=args.n)
                quiz |= system(backend, document, AskOptions(args.n, kind))
                quiz["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
                with open(args.output, "a", encoding="utf-8") as output:
                    output.write(json_line(quiz))
                print(*key, f"{quiz['seconds']:.0f} s", flush=True)


if __name__ == "__main__":
    run_reported(main)
