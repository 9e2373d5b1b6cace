"""What each `qg` subcommand does with its arguments."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import QGError

if TYPE_CHECKING:
    from ..formats.records import Question
    from ..pipeline.generator import QuestionGenerator
    from ..search.decoding import Searcher

_MOST_EXPLAINED = 200


def _load_searcher(args: Namespace) -> "Searcher":
    from ..search.decoding import Searcher

    return Searcher.load(args.model, args.beam, args.device, int8=not args.no_int8)


def _load_generator(args: Namespace) -> "QuestionGenerator":
    from ..pipeline.generator import QuestionGenerator

    return QuestionGenerator.load(
        args.model, beam=args.beam, device=args.device, int8=not args.no_int8
    )


def ask(args: Namespace) -> None:
    from tqdm import tqdm

    from ..formats.documents.pages import Pages
    from ..formats.files import refuse_overwrite
    from ..formats.inputs import Inputs, Reading
    from ..formats.outputs import choose_format, write_questions, written_paths
    from ..pipeline.job import Wish

    # All that can be refused is refused before the model loads.
    wish = Wish(args.n, args.kind, args.seed)
    if args.lines and wish.is_selective:
        raise QGError(f"not every line can be made a {args.kind} item; leave out --lines")
    name = choose_format(args.output, args.format)
    inputs = Inputs(args.inputs, Reading(args.lines, wish.is_selective, Pages.parse(args.pages)))
    refuse_overwrite(written_paths(args.output, name), inputs.paths)
    if name == "text" and inputs.are_all_records and not args.format:
        name = "questions"  # So that the output lines up with the input.
    generator = _load_generator(args)
    with tqdm(unit=" sentences", delay=3, leave=False, disable=None) as progress:
        generator.on_progress = progress.update

        def questions() -> Iterator["Question"]:
            for question in generator.ask_all(inputs, wish):
                if not args.output:
                    progress.clear()
                yield question
            if inputs.failures == len(inputs.paths):  # An earlier output then stays as it is.
                raise QGError("no file could be read")

        write_questions(questions(), args.output, name)
    if inputs.failures:
        raise QGError(f"{inputs.failures} of {len(inputs.paths)} files could not be read")


def serve(args: Namespace) -> None:
    from ..server.running import listen, run

    with listen(args.port) as listener:
        run(_load_generator(args), listener)


def prepare(args: Namespace) -> None:
    from ..pipeline.prepare import prepare

    splits = {name: path for name in ("train", "valid", "test") if (path := getattr(args, name))}
    prepare(splits, args.output, tags=not args.no_tags)


def _print_result(result: Any, as_json: bool) -> None:
    import json
    from dataclasses import asdict

    from ..formats.files import text_output

    with text_output(None) as output:
        parts = result.as_json() if hasattr(result, "as_json") else asdict(result)
        print(json.dumps(parts) if as_json else result, file=output)


def score(args: Namespace) -> None:
    from ..formats.files import display_name, read_lines
    from ..formats.generate_output import read_generate_output
    from ..formats.records import Run

    files = [args.sources, args.references, args.hypotheses]
    if any(files) if args.generated else not all(files):
        raise QGError("give fairseq-generate's output, or --sources, --references and --hypotheses")
    shared = [] if args.generated else [read_lines(args.sources), read_lines(args.references)]

    def read(path: Path) -> Run:
        columns = [*shared, read_lines(path)] if shared else read_generate_output(path)
        return Run(display_name(path), *columns)

    runs, others = (
        list(map(read, paths)) for paths in (args.generated or args.hypotheses, args.against)
    )

    from ..evaluation.runs import summarise

    _print_result(summarise(runs, others), args.json)


def analyze(args: Namespace) -> None:
    from ..formats.files import refuse_overwrite, text_output
    from ..pipeline.analysis import measure_copying, measure_vocabulary

    if not args.model:
        if args.output:
            raise QGError("-o saves a model's questions, so it needs --model")
        _print_result(measure_vocabulary(args.data), args.json)
        return
    inputs = [*args.data.glob("*.src"), *args.data.glob("*.tgt"), *args.data.glob("dict.txt")]
    refuse_overwrite([args.output] if args.output else [], inputs)
    searcher = _load_searcher(args)
    if args.contextual_cache and searcher.network.contextual:
        searcher.network.contextual.cache_in(args.contextual_cache)
    copying, questions = measure_copying(searcher, args.data, args.split)
    if args.output:
        with text_output(args.output) as output:
            output.writelines(f"{question}\n" for question in questions)
    _print_result(copying, args.json)


def explain(args: Namespace) -> None:
    from ..formats.files import display_name, read_lines, refuse_overwrite, text_output
    from ..formats.picture import draw_origins

    if args.output.suffix.lower() != ".svg":
        raise QGError(f"{args.output}: the picture is an SVG file, so its name must end in .svg")
    refuse_overwrite([args.output], [args.input])
    sentences = list(filter(str.strip, read_lines(args.input)))
    if not 1 <= len(sentences) <= _MOST_EXPLAINED:
        raise QGError(
            f"{display_name(args.input)}: a picture holds 1 to {_MOST_EXPLAINED} sentences, "
            f"one per line, not {len(sentences)}"
        )

    from ..pipeline.analysis import explain

    explained = explain(_load_searcher(args), sentences)
    with text_output(args.output) as output:
        output.write(draw_origins(explained))


def rate_sheets(args: Namespace) -> None:
    from ..evaluation.study import draw_study, rater_order
    from ..formats.files import read_lines
    from ..formats.sheets import write_study

    if len(dict(args.systems)) < len(args.systems):
        raise QGError("two systems have the same name; give each as NAME=FILE")
    systems = {name: read_lines(path) for name, path in args.systems}
    study = draw_study(read_lines(args.sources), systems, args.n, args.seed)
    write_study(study, [rater_order(study, rater) for rater in range(args.raters)], args.output)


def rate_report(args: Namespace) -> None:
    from ..evaluation.study import findings
    from ..formats.sheets import read_ratings, read_study

    if len({path.resolve() for path in args.sheets}) < len(args.sheets):
        raise QGError("a sheet is named twice, which would count as two raters who agree")
    study = read_study(args.key)
    _print_result(findings(study, [read_ratings(path, study) for path in args.sheets]), args.json)


def export(args: Namespace) -> None:
    from ..nets.storage import export_model

    export_model(args.checkpoint, args.output, half=args.half)
