"""Have a pretrained model write checked pairs for training sentences that have no question.

It sees each sentence alone, as the small model will. After a stop, the same command resumes.
"""

import argparse
import random
from pathlib import Path

from qg_plugin import Question, QuestionGenerator, write_questions
from qg_plugin.checks.checker import MIN_SCORE
from qg_plugin.checks.rules import flaw
from qg_plugin.cli.reporting import run_reported
from qg_plugin.inputs.documents import from_record
from qg_plugin.inputs.pairs import read_pairs
from qg_plugin.inputs.passages import statements

SHARD = 512


def unasked_sentences(path: Path) -> list[str]:
    """Return the training sentences that no question is about, in a fixed random order."""
    records = read_pairs(path)
    asked = {(record.context, record.sentence_span()[0]) for record in records}
    sentences = {
        one.passage.sentence: None
        for record in {record.context: record for record in records}.values()
        for one in statements(from_record(record))
        if (record.context, one.passage.start) not in asked
    }
    return random.Random(0).sample(list(sentences), len(sentences))


def is_sound(one: Question) -> bool:
    """Tell whether a question scores well enough and breaks no rule."""
    return (one.score or 0) >= MIN_SCORE and not flaw(one.question, one.answer or "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="the training pairs")
    parser.add_argument("folder", type=Path, help="for the new pairs, in JSONL files")
    parser.add_argument("--sentences", type=int, required=True, help="how many to ask about")
    parser.add_argument("--model", default="t5")
    args = parser.parse_args()
    sentences = unasked_sentences(args.pairs)[: args.sentences]
    generator = QuestionGenerator.load(args.model, beam=2)
    for start in range(0, len(sentences), SHARD):
        if not (path := args.folder / f"{start:06}.jsonl").exists():
            write_questions(
                [q for q in generator.ask_each(sentences[start : start + SHARD]) if is_sound(q)],
                path,
            )
            print(f"{min(start + SHARD, len(sentences))} of {len(sentences)} sentences", flush=True)


if __name__ == "__main__":
    run_reported(main)
