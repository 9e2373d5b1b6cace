"""What each `qg` subcommand does with its arguments."""

from argparse import Namespace
from itertools import count, groupby
from pathlib import Path

from ..errors import QGError


def ask(args: Namespace) -> None:
    from tqdm import tqdm

    from ..formats.files import refuse_overwrite, text_output
    from ..formats.inputs import expand, is_jsonl, read_input
    from ..formats.jsonl import format_jsonl

    # Everything is read first, so that a bad file is reported at once and nothing is half done.
    paths = list(expand(args.inputs))
    refuse_overwrite([args.output] if args.output else [], paths)
    inputs = [(path, read_input(path, args.lines)) for path in paths]
    as_jsonl = args.format == "jsonl" if args.format else args.output and is_jsonl(args.output)

    from ..pipeline.generator import QuestionGenerator

    generator = QuestionGenerator.load(args.model, beam=args.beam)
    numbers = count(1)

    def one_question_each(read: tuple[Path, object]) -> bool:
        return args.lines or (is_jsonl(read[0]) and not args.n)

    with (
        text_output(args.output) as output,
        tqdm(unit=" sentences", delay=3, leave=False, disable=None) as progress,
    ):
        generator.on_progress = progress.update
        # Neighbouring files of one kind are asked together, so that small ones fill a batch.
        for one_each, group in groupby(inputs, one_question_each):
            records = [record for _, in_file in group for record in in_file]
            questions = (
                generator.ask_records(records, numbers)
                if one_each
                else generator.ask_documents(records, args.n, numbers)
            )
            for question in questions:
                if output.isatty():
                    progress.clear()
                print(format_jsonl(question) if as_jsonl else question.question, file=output)


def prepare(args: Namespace) -> None:
    from ..pipeline.prepare import prepare

    splits = {name: path for name in ("train", "valid", "test") if (path := getattr(args, name))}
    prepare(splits, args.output, tags=not args.no_tags)


def score(args: Namespace) -> None:
    import json

    from ..formats.files import read_lines
    from ..formats.generate_output import read_generate_output

    files = [args.sources, args.references, args.hypotheses]
    if any(files) if args.generated else not all(files):
        raise QGError("give fairseq-generate's output, or --sources, --references and --hypotheses")
    columns = read_generate_output(args.generated) if args.generated else map(read_lines, files)

    from ..evaluation.report import score

    scores = score(*columns)
    print(json.dumps(vars(scores)) if args.json else scores)


def export(args: Namespace) -> None:
    from ..nets.storage import export_network, load_network

    export_network(load_network(args.checkpoint), args.output, half=args.half)
