"""What each `qg` subcommand does with its arguments."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import QGError

if TYPE_CHECKING:
    from ..search.decoding import Searcher

_MOST_EXPLAINED = 200


def _load_searcher(args: Namespace) -> "Searcher":
    from ..nets.storage import read_model
    from ..search.decoding import Searcher

    return Searcher.load(read_model(args.model), args.beam, args.device or "cpu", not args.no_int8)


def _model_options(args: Namespace) -> dict[str, Any]:
    names = ("model", "beam", "device", "endpoint")
    return {name: getattr(args, name) for name in names} | {"int8": not args.no_int8}


def ask(args: Namespace) -> None:
    from ..files.text import STDIN
    from ..runs.run import ask_corpus

    names = "n samples kind seed about level lines pages text_field format ray workers".split()
    options = {name: getattr(args, name) for name in names} | _model_options(args)
    summary = ask_corpus(args.inputs or STDIN, args.output, **options)
    unread = [f"{summary.bad_files} of {summary.files} files"] * bool(summary.bad_files)
    if count := summary.bad_records:
        unread.append(f"{count:,} record{'s' * (count > 1)}")
    if unread:
        raise QGError(f"{' and '.join(unread)} could not be read; the rest are done")


def read(args: Namespace) -> None:
    from ..files.jsonl import json_line
    from ..files.text import STDIN
    from ..files.writing import text_output
    from ..inputs.preview import UNREADABLE, Excerpt, read_passages, write_preview

    reasons = Counter[str | None]()

    def excerpts() -> Iterator[Excerpt]:
        for one in read_passages(
            args.inputs or STDIN, pages=args.pages, text_field=args.text_field
        ):
            reasons[one.left_out] += 1
            yield one

    with text_output() as output:
        if args.format == "jsonl":
            output.writelines(json_line(vars(one)) for one in excerpts())
        else:
            write_preview(excerpts(), output)
    if count := reasons[UNREADABLE]:
        raise QGError(f"{count:,} of the files or records {UNREADABLE}; the rest are shown")


def serve(args: Namespace) -> None:
    from ..asking.generator import QuestionGenerator
    from ..server.running import listen, run

    with listen(args.port) as listener:
        run(QuestionGenerator.load(**_model_options(args)), listener)


def prepare(args: Namespace) -> None:
    from ..training.prepare import prepare

    splits = {name: path for name in ("train", "valid", "test") if (path := getattr(args, name))}
    prepare(splits, args.output, not args.no_tags, args.text_field)


def _print_result(result: Any, as_json: bool) -> None:
    import json
    from dataclasses import asdict

    from ..files.writing import text_output

    with text_output() as output:
        parts = result.as_json() if hasattr(result, "as_json") else asdict(result)
        print(json.dumps(parts) if as_json else result, file=output)


def score(args: Namespace) -> None:
    from ..evaluation.generate_output import read_generate_output
    from ..files.text import display_name
    from ..inputs.pairs import check_lined_up, read_column

    files = [args.sources, args.references, args.hypotheses]
    if any(files) if args.generated else not all(files):
        raise QGError("give fairseq-generate's output, or --sources, --references and --hypotheses")
    if not args.generated:
        sources = read_column(args.sources, False, args.text_field)
        references = read_column(args.references, True, args.text_field)
        check_lined_up(sources, references)

    def read_run(path: Path) -> tuple[str, list[str], list[str], list[str]]:
        if args.generated:
            return display_name(path), *read_generate_output(path)
        hypotheses = read_column(path, True, args.text_field)
        for other in (sources, references):
            check_lined_up(other, hypotheses)
        return hypotheses.name, sources.texts, references.texts, hypotheses.texts

    ours, theirs = (
        list(map(read_run, paths)) for paths in (args.generated or args.hypotheses, args.against)
    )

    from ..evaluation.runs import Outputs, summarise

    _print_result(summarise([Outputs(*r) for r in ours], [Outputs(*r) for r in theirs]), args.json)


def analyze(args: Namespace) -> None:
    from ..evaluation.analysis import measure_copying, measure_vocabulary
    from ..files.writing import output_file, refuse_overwrite, text_output

    if not args.model:
        if args.output:
            raise QGError("-o saves a model's questions, so it needs --model")
        _print_result(measure_vocabulary(args.data), args.json)
        return
    inputs = [*args.data.glob("*.src"), *args.data.glob("*.tgt"), *args.data.glob("dict.txt")]
    refuse_overwrite([output_file(args.output)] if args.output else [], inputs)
    searcher = _load_searcher(args)
    if args.contextual_cache and searcher.network.contextual:
        searcher.network.contextual.cache_in(args.contextual_cache)
    copying, questions = measure_copying(searcher, args.data, args.split)
    if args.output:
        with text_output(Path(args.output)) as output:
            output.writelines(f"{question}\n" for question in questions)
    _print_result(copying, args.json)


def explain(args: Namespace) -> None:
    from ..evaluation.picture import draw_origins
    from ..files.text import display_name
    from ..files.writing import output_file, refuse_overwrite, text_output
    from ..inputs.pairs import read_column

    if output_file(args.output).suffix.lower() != ".svg":
        raise QGError(f"{args.output}: the picture is an SVG file, so its name must end in .svg")
    refuse_overwrite([Path(args.output)], [args.input])
    sentences = list(filter(str.strip, read_column(args.input, questions=False).texts))
    if not 1 <= len(sentences) <= _MOST_EXPLAINED:
        raise QGError(
            f"{display_name(args.input)}: a picture holds 1 to {_MOST_EXPLAINED} sentences, "
            f"one per line, not {len(sentences)}"
        )

    from ..evaluation.analysis import explain

    explained = explain(_load_searcher(args), sentences)
    with text_output(Path(args.output)) as output:
        output.write(draw_origins(explained))


def rate_sheets(args: Namespace) -> None:
    from ..evaluation.sheets import write_study
    from ..evaluation.study import draw_study, rater_order
    from ..inputs.pairs import check_lined_up, read_column

    if len(dict(args.systems)) < len(args.systems):
        raise QGError("two systems have the same name; give each as NAME=FILE")
    sources, systems = read_column(args.sources, questions=False), {}
    for name, path in args.systems:
        check_lined_up(sources, questions := read_column(path, questions=True))
        systems[name] = questions.texts
    study = draw_study(sources.texts, systems, args.n, args.seed)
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
