"""Write one table in Markdown, ours beside the paper's, from the result files next to it."""

import argparse
import json
import shlex
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from qg_plugin.cli.reporting import run_reported
from qg_plugin.evaluation.picture import FILLS
from qg_plugin.evaluation.significance import paired_difference
from qg_plugin.evaluation.words import Origin
from qg_plugin.files.tables import markdown_table
from qg_plugin.files.writing import text_output

COLUMNS = {
    **{f"bleu{order}": f"BLEU-{order}" for order in range(1, 5)},
    "rouge_l": "ROUGE-L",
    "copy_percent": "Copy %",
}
OFFICIAL = {"--word-vectors": ("GloVe", "glove.840B.300d.txt"), "--contextual": ("ELMo", "elmo")}
MARKS = {"GloVe": "†", "ELMo": "‡"}
LEGEND = """\
Each cell has our figure on Du's test set, then the published one in brackets; ± is the standard
deviation over seeds. The difference in BLEU-4 has a 95% interval from a paired bootstrap, which
covers the choice of test sentences but not of seeds. Minutes are those of training, at the run's
median rate. Our copy % counts every entity word as rare, so without placeholders it is far above
the published one and cannot be compared with it."""


@dataclass(frozen=True)
class TableRow:
    """One model of a table, with its published figures and our result for each seed."""

    label: str
    compared_with: str
    published: list[str]
    runs: list[dict[str, Any]]

    def column(self, name: str) -> list[Any]:
        return [run[name] for run in self.runs]

    def cell(self, name: str, published: str | None) -> str:
        """Format our mean and deviation of one figure, with the published one in brackets."""
        values, digits = self.column(name), 1 if name == "copy_percent" else 2
        ours = f"{fmean(values):.{digits}f}" if values else "not run"
        spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
        return ours + spread + (f" ({published})" if published else "")

    def against(self, other: "TableRow | None") -> str:
        """Format the difference in BLEU-4 from another row, with its 95% interval."""
        if other is None or not (self.runs and other.runs):
            return ""
        gap = paired_difference(self.column("bleu4_resamples"), other.column("bleu4_resamples"))
        noise = ", within the noise" if gap.low <= 0 <= gap.high else ""
        return f"{gap.difference:+.2f} ({gap.low:+.2f} to {gap.high:+.2f}) on {other.label}{noise}"

    def stand_ins(self) -> dict[str, str]:
        """Return what was used in place of each of the paper's official vector files."""
        return {
            OFFICIAL[flag][0]: value
            for run in self.runs
            for flag, value in pairwise(shlex.split(run["command"]))
            if flag in OFFICIAL and Path(value).name != OFFICIAL[flag][1]
        }


def markdown(title: str, rows: dict[str, TableRow], figure: str | None) -> str:
    header, table = ["Model", *COLUMNS.values(), "Difference in BLEU-4", "Seeds", "Minutes"], []
    for row in rows.values():
        minutes = row.column("minutes")
        table.append(
            [
                row.label
                + " " * bool(row.stand_ins())
                + "".join(MARKS[n] for n in row.stand_ins()),
                *(row.cell(*pair) for pair in zip_longest(COLUMNS, row.published)),
                row.against(rows.get(row.compared_with)),
                str(len(row.runs)),
                f"{fmean(minutes):.1f}" if minutes else "",
            ]
        )
    stand_ins = sorted({pair for row in rows.values() for pair in row.stand_ins().items()})
    commands = [f"# {row.label}\n{row.runs[0]['command']}" for row in rows.values() if row.runs]
    parts = [
        f"# {title}",
        markdown_table(header, table),
        *(f"{MARKS[name]} `{used}` stands in for {name}." for name, used in stand_ins),
        LEGEND,
        *([f"![Rare source words written, by mechanism]({figure})"] if figure else []),
        "Each command also takes `--user-dir qg_plugin`.",
        "\n".join(["```", *commands, "```"]),
    ]
    return "\n\n".join(parts) + "\n"


def plot_mechanisms(rows: list[TableRow], path: Path) -> None:
    """Draw Scialom et al.'s Figure 1: the rare words written, by their origin."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 1.4 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    counts = [
        [fmean(c[origin.value] for c in row.column("rare_words_written")) for origin in Origin]
        for row in rows
    ]
    labels = [f"{row.label} ({sum(c):,.0f})" for row, c in zip(rows, counts, strict=True)]
    shares = [[100 * count / max(1, sum(in_row)) for count in in_row] for in_row in counts]
    for index, origin in enumerate(Origin):
        widths, starts = [s[index] for s in shares], [sum(s[:index]) for s in shares]
        bars = axes.barh(labels, widths, left=starts, label=origin.value, color=FILLS[origin])
        axes.bar_label(bars, [f"{w:.0f}" if w >= 3 else "" for w in widths], label_type="center")
    axes.invert_yaxis()
    axes.set(xlim=(0, 100), xlabel="% of the rare source words written (their number in brackets)")
    figure.legend(loc="outside upper right", ncols=len(Origin), frameon=False)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--title", required=True)
    parser.add_argument("--figure", action="store_true", help="plot the mechanisms of copying too")
    parser.add_argument(
        "--row", nargs=4, action="append", metavar=("NAME", "LABEL", "COMPARED_WITH", "PUBLISHED")
    )
    args = parser.parse_args()
    rows = {}
    for name, label, compared_with, published in args.row:
        files = sorted(args.output.parent.glob(f"{name}.*.json"))
        runs = [json.loads(path.read_text()) for path in files]
        rows[name] = TableRow(label, compared_with, published.strip("-").split(), runs)
    finished = [row for row in rows.values() if row.runs]
    figure = args.output.with_suffix(".png") if args.figure and finished else None
    if figure:
        plot_mechanisms(finished, figure)
    with text_output(args.output) as file:
        file.write(markdown(args.title, rows, figure and figure.name))
    print(args.output)


if __name__ == "__main__":
    run_reported(main)
