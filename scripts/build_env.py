"""Builds environment.yml into a folder, for scripts/run. It needs only Python and its pip."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SPEC = Path(__file__).parents[1] / "environment.yml"
CHANNEL = "conda-forge"
WITH_RATTLER = f"""
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(prefix, *specs):
    records = await solve(["{CHANNEL}"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())

asyncio.run(main(*sys.argv[1:]))
os._exit(0)  # rattler's threads can crash the interpreter as it shuts down.
"""
# One environment serves every checkout, so none is installed: scripts/run puts it on the path.
QG = """#!/usr/bin/env python
from qg_plugin.cli.main import main

if __name__ == "__main__":  # A spawned worker imports this file.
    main()
"""


def read_spec() -> tuple[list[str], list[str]]:
    """The conda packages and the pip packages. No YAML library can be assumed yet."""
    conda, _, pip = SPEC.read_text().partition("dependencies:")[2].partition("- pip:")
    return re.findall(r"- (\S+)", conda), re.findall(r"- (\S+)", pip)


def create(prefix: Path, packages: list[str]) -> None:
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool:
        options = ["--yes", "--quiet", "--override-channels", "--channel", CHANNEL]
        subprocess.run([tool, "create", *options, "--prefix", str(prefix), *packages], check=True)
        return
    with TemporaryDirectory() as tools:
        pip_install(sys.executable, ["--target", tools, "py-rattler"])
        command = [sys.executable, "-c", WITH_RATTLER, str(prefix), *packages]
        subprocess.run(command, check=True, env={**os.environ, "PYTHONPATH": tools})


def pip_install(python: str, arguments: list[str]) -> None:
    environment = {**os.environ, "PYTHONNOUSERSITE": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    environment.pop("PYTHONPATH", None)
    command = [python, "-m", "pip", "install", "--quiet", "--no-warn-script-location", *arguments]
    subprocess.run(command, check=True, env=environment)


def main() -> None:
    prefix = Path(sys.argv[1]).absolute()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / ".ready").exists():  # Another call built it while this one waited.
            return
        print(f"Building the environment in {prefix}. This happens once.", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        conda_packages, pip_packages = read_spec()
        try:
            create(prefix, conda_packages)
            pip_install(str(prefix / "bin/python"), pip_packages)
        except subprocess.CalledProcessError:
            sys.exit("scripts/run: building the environment failed; the cause is above")
        (prefix / "bin/qg").write_text(QG)
        (prefix / "bin/qg").chmod(0o755)
        (prefix / ".ready").touch()


if __name__ == "__main__":
    main()
