"""Imports point one way, and the heavy libraries stay where they belong."""

import ast

import pytest
from helpers import ROOT, run

MAY_IMPORT = {
    "text": set(),
    "formats": {"text"},
    "compiling": {"torch"},
    "nets": {"text", "formats", "torch"},
    "search": {"text", "compiling", "nets", "torch"},
    "pretrained": {"text", "formats", "nets", "search", "torch"},
    "evaluation": {"text", "formats"},
    "fairseq_ext": {
        *"text formats compiling nets search pretrained evaluation torch fairseq".split()
    },
    "pipeline": {"text", "formats", "nets", "search", "pretrained", "evaluation", "torch"},
    "corpus": {"formats", "nets", "pipeline", "torch"},
    "server": {"formats", "pipeline"},
    "cli": {"formats", "nets", "search", "evaluation", "pipeline", "corpus", "server"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level != 1 and node.module:
            yield node.module.split(".")[0]


@pytest.mark.parametrize(
    "package",
    [path.parent for path in ROOT.glob("qg_plugin/*/__init__.py")],
    ids=lambda path: path.name,
)
def test_imports_point_down(package):
    used = {name for path in package.rglob("*.py") for name in imported(path)}
    assert used & {*MAY_IMPORT, "torch", "fairseq"} <= MAY_IMPORT[package.name]


def test_help_loads_no_heavy_library(tmp_path):
    loaded = run("python -X importtime -m qg_plugin --help", tmp_path).stderr.split()
    assert "qg_plugin.cli.main" in loaded
    assert {"torch", "spacy", "fairseq", "numpy"}.isdisjoint(loaded)
