"""Measure decoding speed beside fairseq's and CTranslate2's.

docs/reference/figures.md has the method.
"""

import argparse
import os
import re
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import contestants
import interfaces
import torch
import workspace
from contest import Maker, contest, own_process, product_rate
from contestants import Setting
from exactness import exactness
from report import HEADLINE, contest_tables, plot

from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.tables import markdown_table

PARTS = ("transformer", "lstm", "generate", "ask", "start", "exactness")
_SETTINGS = [Setting(*values) for values in product(("sentences", "paragraphs"), (5, 1), (64, 1))]
_GENERATED, _ASKED, _FOR_VOCABULARY = 2048, 100_000, 20_000


def _machine() -> str:
    described = Path("/proc/cpuinfo").read_text()
    name = "".join(re.findall(r"model name\s*: (.*)", described)[:1])
    features = [
        flag for flag in ("avx2", "avx512f", "avx512_vnni", "amx_int8") if flag in described
    ]
    return f"{torch.get_num_threads()} cores of {name} ({', '.join(features)})"


def _transformers(folder: Path) -> dict[str, Maker]:
    """Return a factory for each Transformer decoder to time, under its label."""
    makers: dict[str, Maker] = {
        "Ours": partial(contestants.ours, model="copy"),
        "Ours, --no-int8": partial(contestants.ours, model="copy", int8=False),
        "Stock search on our model": partial(contestants.stock_on_ours, model="copy"),
    }
    for name, size in workspace.VOCABULARIES.items():
        with own_process() as process:
            products = process.submit(contestants.stock_products, folder / str(size)).result()
        model: dict[str, Any] = {"folder": folder / str(size), "products": products}
        if name == "word-level":
            makers[f"fairseq transformer, {name}"] = partial(contestants.stock_transformer, **model)
        for dtype in ("float32", "int8"):
            makers[f"CTranslate2 {dtype}, {name}"] = partial(
                contestants.ctranslate2, **model, dtype=dtype
            )
    return makers


def _sections(args: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Run the chosen parts of the benchmark, and yield each one's section in Markdown."""
    texts = {
        "sentences": workspace.distinct(workspace.column(args.du, "valid", "sentence")),
        "paragraphs": workspace.distinct(workspace.column(args.du, "valid", "context")),
    }
    many = workspace.all_sentences(args.du)
    generated = texts["sentences"][: args.most or _GENERATED]
    with own_process() as process:
        peaks = {int8: process.submit(product_rate, int8).result() for int8 in (False, True)}
        if {"transformer", "generate"} & {*args.parts}:
            words_from = many[:_FOR_VOCABULARY]
            process.submit(workspace.make_stock_models, folder, generated, words_from).result()
        if "generate" in args.parts:
            process.submit(workspace.make_copy_checkpoint, folder, generated).result()
    libraries = ", ".join(f"{n} {version(n)}" for n in ("torch", "onnxruntime", "ctranslate2"))
    yield (
        f"# Decoding benchmark\n\n{_machine()}; {libraries}. Large matrix products run at "
        f"{peaks[False] / 5e8:.0f} GFLOPS in fp32 and {peaks[True] / 5e8:.0f} in int8.\n\n"
        "The contests give texts per second and, in brackets, how many times as fast ours is. "
        "Memory and the share of the product rate are those of the first column."
    )

    turns = {
        s: 1 if args.most else 6 if s[:2] == HEADLINE[:2] else 3 if s.batch == 1 else 1
        for s in _SETTINGS
    }
    if "transformer" in args.parts:
        results = contest(_transformers(folder), texts, turns, peaks)
        picture = args.output.with_suffix(".png")
        plot(results, picture, f"Texts per second on {_machine()}")
        yield f"## `copy`\n\n{contest_tables(results)}\n\n![The same as bars]({picture.name})"
    for model in args.lstm if "lstm" in args.parts else ():
        makers: dict[str, Maker] = {
            "Ours": partial(contestants.ours, model=str(model)),
            "Stock search": partial(contestants.stock_on_ours, model=str(model)),
        }
        fewer = {setting: max(1, count // 2) for setting, count in turns.items()}
        yield f"## `{model.stem}`\n\n{contest_tables(contest(makers, texts, fewer, peaks))}"

    timed = {
        "generate": interfaces.fairseq_generate(folder),
        "ask": interfaces.ask(folder, many[: args.most or _ASKED]),
        "start": interfaces.start_up(folder, generated[0]),
    }
    if rows := [row for part in timed if part in args.parts for row in timed[part]]:
        table = markdown_table(["", "Ours", "Against", "Ratio"], rows)
        yield f"## Interfaces, with `copy`\n\n{table}"
    if "exactness" in args.parts:
        for model in ("copy", *args.lstm[:1]):
            checks = markdown_table(["", ""], exactness(args.du, str(model), args.most))
            yield f"## Exactness of `{Path(model).stem}` on Du's dev set\n\n{checks}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("du", type=Path, help="the folder that preprocess/du_split.py wrote")
    parser.add_argument("-o", "--output", type=Path, default=Path("decoding.md"))
    parser.add_argument(
        "--lstm",
        type=Path,
        nargs="+",
        default=[],
        metavar="MODEL",
        help="ACNNs to time; the first's exactness is checked too",
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--most", type=int, metavar="N", help="a trial, on about N texts a part")
    parser.add_argument("--cores", type=int, choices=range(1, 7), default=2)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.cores])
    os.environ["OMP_NUM_THREADS"] = str(len(os.sched_getaffinity(0)))
    torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"]))
    with TemporaryDirectory() as folder:
        sections = []
        for section in _sections(args, Path(folder)):
            print(section, end="\n\n", flush=True)
            sections.append(section)
            args.output.write_text("\n\n".join(sections) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run_reported(main)
