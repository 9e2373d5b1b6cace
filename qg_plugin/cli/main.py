"""The arguments of `qg`."""

import gc
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.prompting import LEVELS
from ..outputs import FORMATS
from . import commands
from .reporting import run_reported

_OWN_NETWORK = "copy, an exported folder or a checkpoint"
_SPLITS = ("train", "valid", "test")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    return (name, Path(path)) if path and not Path(text).exists() else (Path(text).stem, Path(text))


class _Once(Action):
    """Stores a file's option, and refuses a second, which would silently replace the first."""

    def __call__(self, _parser: Any, args: Namespace, value: Any, _flag: Any = None) -> None:
        if getattr(args, self.dest) is not None:
            raise ArgumentError(self, "it is given twice, but takes only one")
        setattr(args, self.dest, value)


def _add_text_field(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--text-field", metavar="NAME", help="the field or column that has each record's text"
    )


def _add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="a document, such as a PDF, Word, PowerPoint, HTML, Markdown or text file; records in "
        "CSV, JSONL, Parquet or SQuAD's JSON; or a folder of them (default: standard input)",
    )
    parser.add_argument(
        "--pages", metavar="A-B", help="of a PDF or slide deck, such as 3-9 or 1-4,8"
    )
    _add_text_field(parser)


def _add(group: Any, name: str, summary: str, run: object) -> ArgumentParser:
    parser: ArgumentParser = group.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def _add_model(parser: ArgumentParser, about: str, default: str | None = None) -> None:
    parser.add_argument("--model", default=default, help=about)
    parser.add_argument(
        "--beam", type=_positive, metavar="K", help="beam width (default: the model's own)"
    )
    parser.add_argument(
        "--device", help="cpu, cuda or cuda:N (default: cpu; a chat model takes a GPU if it can)"
    )
    parser.add_argument(
        "--no-int8", action="store_true", help="use fp32 weights on a CPU; slower, and exact"
    )


def _add_any_model(parser: ArgumentParser) -> None:
    _add_model(
        parser,
        "tutor, t5, copy, a .gguf file, an exported folder, a checkpoint, or a name on --endpoint "
        "(default: tutor; t5 for --lines, --samples and short questions about records)",
    )
    parser.add_argument(
        "--endpoint", metavar="URL", help="an OpenAI-compatible server; its key is in QG_API_KEY"
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _add_ask(group: Any) -> None:
    ask = _add(group, "ask", "write questions about text", commands.ask)
    _add_inputs(ask)
    _add_any_model(ask)
    amount = ask.add_mutually_exclusive_group()
    amount.add_argument(
        "-n", type=_positive, help="questions per document (default: all worth asking)"
    )
    amount.add_argument("--lines", action="store_true", help="exactly one question for each line")
    ask.add_argument(
        "--samples",
        type=_positive,
        metavar="K",
        help="K unchecked questions for each record or document, drawn at random",
    )
    ask.add_argument(
        "--kind",
        metavar="KIND[,KIND...]",
        default=DEFAULT_KIND,
        help=f"{', '.join(KINDS)}, or a mix (default: {DEFAULT_KIND})",
    )
    ask.add_argument("--about", metavar="TEXT", help="a topic, an objective or a list of terms")
    ask.add_argument("--level", choices=LEVELS, help="how deep a chat model's items go")
    ask.add_argument(
        "--seed", type=int, default=0, help="another gives other questions (default: 0)"
    )
    ask.add_argument(
        "--format",
        choices=FORMATS,
        help="default: by -o's ending, else text",
    )
    ask.add_argument(
        "-o", "--output", action=_Once, metavar="PATH", help="default: standard output"
    )
    ask.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="run on Ray: local to start it here, or a cluster's HOST:PORT, or auto",
    )
    ask.add_argument(
        "--workers", type=_positive, metavar="N", help="on Ray (default: one for each CPU or GPU)"
    )


def _add_read(group: Any) -> None:
    summary = "show the passages that would be asked about, and what is left out and why"
    read = _add(group, "read", summary, commands.read)
    _add_inputs(read)
    read.add_argument("--format", choices=("text", "jsonl"), default="text", help="default: text")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def _add_serve(group: Any) -> None:
    serve = _add(group, "serve", "open a page and an HTTP API on this machine", commands.serve)
    _add_any_model(serve)
    serve.add_argument(
        "--port", type=_port, default=8000, help="0 for any free one (default: 8000)"
    )


def _add_prepare(group: Any) -> None:
    summary = "turn pairs in SQuAD JSON, JSONL, CSV or Parquet into text for fairseq-preprocess"
    prepare = _add(group, "prepare", summary, commands.prepare)
    for split in _SPLITS:
        prepare.add_argument(
            f"--{split}", action=_Once, type=Path, metavar="FILE", required=split == "train"
        )
    prepare.add_argument("-o", "--output", action=_Once, type=Path, metavar="FOLDER", required=True)
    _add_text_field(prepare)
    prepare.add_argument(
        "--no-tags",
        action="store_true",
        help="skip the tagger, which transformer_lite_qg and the LSTMs do without",
    )


def _add_score(group: Any) -> None:
    summary = "score questions by Du's protocol, sacreBLEU and rouge-score"
    score = _add(group, "score", summary, commands.score)
    files: dict[str, Any] = {"type": Path, "metavar": "FILE"}
    score.add_argument(
        "generated", nargs="*", **files, help="what fairseq-generate printed; a file per seed"
    )
    for name in ("sources", "references"):
        score.add_argument(f"--{name}", action=_Once, **files, help="one per line, or records")
    score.add_argument(
        "--hypotheses",
        action="extend",
        nargs="+",
        **files,
        help="one per line, or records; a file per seed",
    )
    score.add_argument(
        "--against",
        action="extend",
        nargs="+",
        default=[],
        **files,
        help="another system's files of the same kind, to compare by paired bootstrap",
    )
    _add_text_field(score)
    _add_json(score)


def _add_export(group: Any) -> None:
    summary = "save a checkpoint's model as safetensors and JSON"
    export = _add(group, "export", summary, commands.export)
    export.add_argument("checkpoint", type=Path)
    export.add_argument("-o", "--output", action=_Once, type=Path, metavar="FOLDER", required=True)
    export.add_argument(
        "--half", action="store_true", help="store 16-bit weights; a few questions may change"
    )


def _add_analyze(group: Any) -> None:
    summary = "count the words that placeholders save or, with --model, what a model copies"
    analyze = _add(group, "analyze", summary, commands.analyze)
    analyze.add_argument("data", type=Path, metavar="FOLDER", help="what `qg prepare` wrote")
    _add_model(analyze, _OWN_NETWORK)
    analyze.add_argument("--split", choices=_SPLITS, default="valid", help="(default: valid)")
    analyze.add_argument(
        "--contextual-cache", type=Path, metavar="FOLDER", help="of a frozen encoder's vectors"
    )
    analyze.add_argument(
        "-o", "--output", action=_Once, metavar="FILE", help="save the questions, one per line"
    )
    _add_json(analyze)


def _add_explain(group: Any) -> None:
    summary = "draw which words of a question were generated, copied or a placeholder"
    explain = _add(group, "explain", summary, commands.explain)
    explain.add_argument(
        "input",
        nargs="?",
        type=Path,
        default=Path("-"),
        metavar="FILE",
        help="one sentence per line (default: standard input)",
    )
    _add_model(explain, f"{_OWN_NETWORK} (default: copy)", "copy")
    explain.add_argument("-o", "--output", action=_Once, metavar="PICTURE.svg", required=True)


def _add_rate(group: Any) -> None:
    rate = _add(group, "rate", "have people rate several systems' questions, blind", None)
    steps = rate.add_subparsers(required=True, metavar="STEP")
    sheets = _add(
        steps, "sheets", "write a sheet for each rater, and the key", commands.rate_sheets
    )
    sheets.add_argument(
        "systems",
        nargs="+",
        type=_named_file,
        metavar="[NAME=]FILE",
        help="a system's questions, one for each line of --sources",
    )
    sheets.add_argument(
        "--sources", action=_Once, type=Path, metavar="FILE", required=True, help="one per line"
    )
    sheets.add_argument("-n", type=_positive, default=100, help="sources to sample (default: 100)")
    sheets.add_argument("--raters", type=_positive, default=3, help="(default: 3)")
    sheets.add_argument("--seed", type=int, default=1, help="(default: 1)")
    sheets.add_argument("-o", "--output", action=_Once, type=Path, metavar="FOLDER", required=True)
    report = _add(steps, "report", "print means, t-tests and agreement", commands.rate_report)
    report.add_argument("key", type=Path, help="the study's key.json")
    report.add_argument(
        "sheets", nargs="+", type=Path, metavar="SHEET", help="filled in; CSV, .xlsx, .xls or .ods"
    )
    _add_json(report)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="qg", description="Question generation: text in, questions out.")
    parser.add_argument("--version", action="version", version=f"qg-plugin {__version__}")
    group = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (
        _add_ask,
        _add_read,
        _add_serve,
        _add_prepare,
        _add_score,
        _add_export,
        _add_analyze,
        _add_explain,
        _add_rate,
    ):
        add(group)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    gc.set_threshold(50_000)  # The default collects all through the import of torch and spaCy.
    run_reported(lambda: args.run(args))
