"""What each `qg` subcommand does with its arguments."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import QGError

if TYPE_CHECKING:
    from ..search.decoding import Searcher

_MOST_EXPLAINED = 200


def _load_searcher(args: Namespace) -> "Searcher":
    from ..search.decoding import Searcher

    return Searcher.load(**_model_options(args))


def _model_options(args: Namespace) -> dict[str, Any]:
    return {"model": args.model, "beam": args.beam, "device": args.device, "int8": not args.no_int8}


def ask(args: Namespace) -> None:
    from ..files.text import STDIN
    from ..runs.run import ask_corpus

    names = "n samples kind seed lines pages format ray workers".split()
    options = {name: getattr(args, name) for name in names} | _model_options(args)
    summary = ask_corpus(args.inputs or STDIN, args.output, **options)
    unread = [f"{summary.bad_files} of {summary.files} files"] * bool(summary.bad_files)
    if count := summary.bad_records:
        unread.append(f"{count:,} record{'s' * (count > 1)}")
    if unread:
        raise QGError(f"{' and '.join(unread)} could not be read; the rest are done")


def serve(args: Namespace) -> None:
    from ..asking.generator import QuestionGenerator
    from ..server.running import listen, run

    with listen(args.port) as listener:
        run(QuestionGenerator.load(**_model_options(args)), listener)


def prepare(args: Namespace) -> None:
    from ..training.prepare import prepare

    splits = {name: path for name in ("train", "valid", "test") if (path := getattr(args, name))}
    prepare(splits, args.output, tags=not args.no_tags)


def _print_result(result: Any, as_json: bool) -> None:
    import json
    from dataclasses import asdict

    from ..files.writing import text_output

    with text_output(None) as output:
        parts = result.as_json() if hasattr(result, "as_json") else asdict(result)
        print(json.dumps(parts) if as_json else result, file=output)


def score(args: Namespace) -> None:
    from ..evaluation.generate_output import read_generate_output
    from ..evaluation.runs import Run
    from ..files.text import display_name, read_lines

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
    from ..evaluation.analysis import measure_copying, measure_vocabulary
    from ..files.writing import refuse_overwrite, text_output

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
    from ..evaluation.picture import draw_origins
    from ..files.text import display_name, read_lines
    from ..files.writing import refuse_overwrite, text_output

    if args.output.suffix.lower() != ".svg":
        raise QGError(f"{args.output}: the picture is an SVG file, so its name must end in .svg")
    refuse_overwrite([args.output], [args.input])
    sentences = list(filter(str.strip, read_lines(args.input)))
    if not 1 <= len(sentences) <= _MOST_EXPLAINED:
        raise QGError(
            f"{display_name(args.input)}: a picture holds 1 to {_MOST_EXPLAINED} sentences, "
            f"one per line, not {len(sentences)}"
        )

    from ..evaluation.analysis import explain

    explained = explain(_load_searcher(args), sentences)
    with text_output(args.output) as output:
        output.write(draw_origins(explained))


def rate_sheets(args: Namespace) -> None:
    from ..evaluation.sheets import write_study
    from ..evaluation.study import draw_study, rater_order
    from ..files.text import read_lines

    if len(dict(args.systems)) < len(args.systems):
        raise QGError("two systems have the same name; give each as NAME=FILE")
    systems = {name: read_lines(path) for name, path in args.systems}
    study = draw_study(read_lines(args.sources), systems, args.n, args.seed)
    write_study(study, [rater_order(study, rater) for rater in range(args.raters)], args.output)


def rate_report(args: Namespace) -> None:
    from ..evaluation.sheets import read_ratings, read_study
    from ..evaluation.study import findings

    if len({path.resolve() for path in args.sheets}) < len(args.sheets):
        raise QGError("a sheet is named twice, which would count as two raters who agree")
    study = read_study(args.key)
    _print_result(findings(study, [read_ratings(path, study) for path in args.sheets]), args.json)


def export(args: Namespace) -> None:
    from ..nets.storage import export_model

    export_model(args.checkpoint, args.output, half=args.half)
