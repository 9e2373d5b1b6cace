"""The arguments of `qg`."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..search.settings import SearchSettings
from . import commands
from .reporting import run_reported


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="qg", description="Question generation: text in, questions out.")
    parser.add_argument("--version", action="version", version=f"qg-plugin {__version__}")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> ArgumentParser:
        subparser = subcommands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run=getattr(commands, name))
        return subparser

    ask = add("ask", "write questions about text")
    ask.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="plain text, .jsonl or a folder (default: standard input)",
    )
    ask.add_argument(
        "--model", default="copy", help="copy (the default), an exported folder or a checkpoint"
    )
    amount = ask.add_mutually_exclusive_group()
    amount.add_argument(
        "-n", type=_positive, help="questions per document (default: all worth asking)"
    )
    amount.add_argument("--lines", action="store_true", help="exactly one question for each line")
    ask.add_argument(
        "--beam",
        type=_positive,
        default=SearchSettings.beam,
        metavar="K",
        help="beam width (default: %(default)s)",
    )
    ask.add_argument(
        "--format", choices=("text", "jsonl"), help="default: jsonl if -o ends so, else text"
    )
    ask.add_argument("-o", "--output", type=Path, metavar="PATH", help="default: standard output")

    prepare = add(
        "prepare", "turn pairs in SQuAD JSON, JSONL or CSV into text for fairseq-preprocess"
    )
    for split in ("train", "valid", "test"):
        prepare.add_argument(f"--{split}", type=Path, metavar="FILE", required=split == "train")
    prepare.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True)
    prepare.add_argument(
        "--no-tags",
        action="store_true",
        help="skip the tagger, which transformer_lite_qg does without",
    )

    score = add("score", "score questions by Du's protocol, sacreBLEU and rouge-score")
    score.add_argument(
        "generated", nargs="?", type=Path, metavar="FILE", help="what fairseq-generate printed"
    )
    for name in ("sources", "references", "hypotheses"):
        score.add_argument(f"--{name}", type=Path, metavar="FILE", help="one per line")
    score.add_argument("--json", action="store_true", help="print one JSON object")

    export = add("export", "save a checkpoint's model as safetensors and JSON")
    export.add_argument("checkpoint", type=Path)
    export.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True)
    export.add_argument(
        "--half", action="store_true", help="store 16-bit weights; a few questions may change"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    run_reported(lambda: args.run(args))
