"""Formats the benchmark's tables and its plot."""

from collections.abc import Mapping
from pathlib import Path

from contest import Measurement
from contestants import Setting

from qg_plugin.files.tables import markdown_table

Results = Mapping[Setting, Mapping[str, Measurement]]
HEADLINE = Setting("sentences", 5, 64)


def _label(setting: Setting) -> str:
    return f"{setting.texts.capitalize()}, beam {setting.beam}, batch {setting.batch}"


def contest_tables(results: Results) -> str:
    """Return the results in Markdown, with each decoder measured against the first."""
    names = list(results[HEADLINE])

    def cell(by_name: Mapping[str, Measurement], name: str) -> str:
        rate = by_name[name].rate
        return f"{rate:.0f}" + f" ({by_name[names[0]].rate / rate:.2f}x)" * (name != names[0])

    rows = [
        [
            name,
            *(cell(by_name, name) for by_name in results.values()),
            f"{results[HEADLINE][name].gigabytes:.2f}",
            f"{results[HEADLINE][name].share:.0%}",
        ]
        for name in names
    ]
    return markdown_table(["", *map(_label, results), "Peak GB", "Share of the product rate"], rows)


def plot(results: Results, path: Path, title: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, 6), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(2, len(results) // 2, sharey=True)
    for axes, (setting, by_name) in zip(panels.flat, results.items(), strict=True):
        colours = ["#1f6fb4" if name.startswith("Ours") else "#a6a6a6" for name in by_name]
        bars = axes.barh(list(by_name), [result.rate for result in by_name.values()], color=colours)
        axes.bar_label(bars, fmt="%.0f", padding=2)
        axes.set(title=_label(setting), xticks=[], xmargin=0.22)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0, 0].invert_yaxis()
    figure.savefig(path, dpi=90, metadata={"Software": None})
