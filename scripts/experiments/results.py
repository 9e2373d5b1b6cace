"""One run's result file: its command, its scores, and its resamples for later comparisons."""

import argparse
import json
import os
import shlex
from dataclasses import asdict
from pathlib import Path

from qg_plugin import QGError
from qg_plugin.cli.reporting import run_reported
from qg_plugin.formats.files import read_lines, text_output

FORMAT_VERSION = 1


def record(result: Path, run: Path, command: str) -> None:
    from qg_plugin.evaluation import du
    from qg_plugin.evaluation.report import score
    from qg_plugin.evaluation.significance import resample

    paths = Path("du/test.sources.txt"), Path("du/test.references.txt"), run / "questions.txt"
    columns = list(map(read_lines, paths))
    seconds = (run / "seconds").read_text().replace(",", ".").split()
    fields = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "cores": os.cpu_count(),
        # Unlike the time on the clock, this leaves out pauses.
        "processor_minutes": round(sum(map(float, seconds)) / 60, 1),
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
    elif json.loads(args.result.read_text())["command"] != command:
        raise QGError(f"{args.result} is from other flags; delete it, or use another work folder")


if __name__ == "__main__":
    run_reported(main)
