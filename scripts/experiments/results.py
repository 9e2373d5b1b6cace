"""Check or write one run's result file: its command, its scores and its bootstrap resamples."""

import argparse
import json
import re
import shlex
from dataclasses import asdict
from pathlib import Path
from statistics import median

from qg_plugin import QGError
from qg_plugin.cli.reporting import run_reported
from qg_plugin.files.text import read_lines
from qg_plugin.files.writing import text_output

FORMAT_VERSION = 1


def training_minutes(log: str) -> float:
    """Return the minutes of all updates at the median rate, which no pause or restart changes."""
    updates = max(map(int, re.findall(r"num_updates[= ](\d+)", log)))
    rates = re.findall(r" ups=([\d.]+)", log) or re.findall(r" ups ([\d.]+)", log)
    return updates / max(0.01, median(map(float, rates))) / 60


def check(result: Path, command: str) -> None:
    """Refuse a command that differs from its row's in more than the seed, as they are averaged."""
    for path in result.parent.glob(f"{result.name.partition('.')[0]}.*.json"):
        finished = json.loads(path.read_text())["command"]
        if finished.rpartition(" --seed ")[0] != command.rpartition(" --seed ")[0]:
            raise QGError(f"{path} is from other flags; delete it, or use another work folder")


def record(result: Path, run: Path, command: str) -> None:
    """Score a run's questions, and write its result file."""
    from qg_plugin.evaluation import du
    from qg_plugin.evaluation.report import score
    from qg_plugin.evaluation.significance import resample

    paths = Path("du/test.sources.txt"), Path("du/test.references.txt"), run / "questions.txt"
    columns = list(map(read_lines, paths))
    fields = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "minutes": round(training_minutes((run / "train.log").read_text()), 1),
        **asdict(score(*columns)),
        **json.loads((run / "copying.json").read_text()),
        "bleu4_resamples": resample(du.pool(*columns))["bleu4"].round(3).tolist(),
    }
    lines = (f' "{name}": {json.dumps(v, separators=(",", ":"))}' for name, v in fields.items())
    with text_output(result) as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("record", "check"))
    parser.add_argument("result", type=Path)
    parser.add_argument("--run", type=Path, help="the run's folder, for record")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    command = shlex.join(args.command)
    if args.step == "record":
        record(args.result, args.run, command)
    else:
        check(args.result, command)


if __name__ == "__main__":
    run_reported(main)
