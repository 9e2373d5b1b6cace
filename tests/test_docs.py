"""The docs' commands and Python examples run, and their links lead somewhere.

docs/development.md describes the comments that mark a block.
"""

import gzip
import io
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pyarrow
import pytest
from helpers import ROOT, TINY, Parrot, run, toy_pairs, write_jsonl
from pyarrow import parquet
from scripted_chat import Scripted

from qg_plugin.backends import BACKENDS
from qg_plugin.cli.main import _parser

DOCS, SAMPLES = ROOT / "docs", ROOT / "tests/inputs/documents/samples"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *ROOT.glob("qg_plugin/models/*/*.md")])
# These share a folder, as each uses what an earlier one has made.
RESEARCH = [DOCS / "start/researcher.md"] + [
    DOCS / f"guides/{name}.md" for name in ("training", "scoring", "data", "analysis")
]
RUN = [
    ROOT / "README.md",
    DOCS / "reference/python.md",
    *sorted(DOCS.glob("start/*.md")),
    *sorted(DOCS.glob("guides/*.md")),
]
NEVER_RUN = (["qg", "serve"], ["pytest"])  # One never ends, and the other would run this file.
FENCED = re.compile(r"(?ms)^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$")


class Block(NamedTuple):
    mark: str
    language: str
    text: str


class Command(NamedTuple):
    words: list[str]
    stdin: str | None
    stdout: str | None


class StandIn(Parrot):
    """Takes the place of the default models, which are slow and must be fetched."""

    can_sample, engine = True, Scripted()

    def __init__(self, model):
        super().__init__()
        self.model, self.is_chat_model = model, model.name == "tutor"

    @classmethod
    def accepts(cls, model):
        return model.name in ("tutor", "t5")

    def fingerprint(self):
        return "stand-in"

    def _items(self, *passage):
        return [item._replace(score=1.0) for item in super()._items(*passage)]

    def sample(self, draws):
        return [self.write_one_each(one.requests) for one in draws]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return [Block(*found) for found in FENCED.findall(page.read_text(encoding="utf-8"))]


def commands(block):
    """Yield each line's command, without `scripts/run` before it."""
    for line in block.text.replace("\\\n", " ").splitlines():
        words, files = shlex.split(line, comments=True), dict.fromkeys("<>")
        while len(words) > 2 and words[-2] in files:
            *words, sign, files[sign] = words
        words = words[words.index("scripts/run") + 1 :] if "scripts/run" in words else words
        yield Command(words, *files.values())


@pytest.fixture
def stand_ins(tmp_path):
    """Puts small files under the names that the docs use, and a stand-in for the default model."""
    for folder in ("data/du", "notes", "scifact"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("examples", "qg_plugin"):
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copy(SAMPLES / "article.pdf", tmp_path / "chapter.pdf")
    shutil.copy(SAMPLES / "article.docx", tmp_path / "notes")
    shutil.copy(ROOT / "examples/lighthouse.txt", tmp_path / "notes")
    for seed, (split, count) in enumerate({"train": 100, "valid": 10, "test": 10}.items()):
        for folder in (tmp_path, tmp_path / "data/du"):
            write_jsonl(folder / f"{split}.jsonl", toy_pairs(count, seed))

    pairs = toy_pairs(100, seed=3)
    texts, questions = ([pair[field] for pair in pairs] for field in ("context", "question"))
    corpus = [{"_id": f"d{number}", "text": text} for number, text in enumerate(texts[:5])]
    plain = write_jsonl(tmp_path / "scifact/corpus.jsonl", corpus)
    (tmp_path / "corpus.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    parquet.write_table(pyarrow.Table.from_pylist(corpus), tmp_path / "corpus.parquet")
    generated = [
        f"S-{n}\t{text}\nT-{n}\t{question}\nH-{n}\t-1\t{text}\nD-{n}\t-1\t{text}"
        for n, (text, question) in enumerate(zip(texts[:5], questions, strict=False))
    ]
    for names, lines in {
        "sentences.txt base.txt": texts,
        "references.txt full.txt": questions,
        "reviews.csv": ["body", *(f'"{text}"' for text in texts[:5])],
        "seed1.txt seed2.txt seed3.txt ours.txt theirs.txt": generated,
    }.items():
        for name in names.split():
            (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    BACKENDS.insert(0, StandIn)
    yield
    BACKENDS.remove(StandIn)


@pytest.fixture
def follow(stand_ins, qg, monkeypatch, tmp_path):
    """Does what a page tells its reader to do, in a scratch folder."""

    def run_command(words, stdin, stdout):
        given = Path(stdin).read_bytes() if stdin else b""
        if words[0] == "qg":
            monkeypatch.setattr(
                sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(given)))
            )
            printed = qg(*words[1:]).out
        else:
            toy_sizes = f" {TINY} --max-update 12" * (words[0] == "fairseq-train")
            printed = run(shlex.join(words) + toy_sizes, tmp_path, given.decode()).stdout
        if stdout:
            Path(stdout).write_text(printed, encoding="utf-8")
        return printed

    def follow_page(page):
        printed, names = None, {}
        for block in blocks(page):
            if block.mark.startswith("save as: "):
                Path(block.mark.removeprefix("save as: ")).write_text(block.text, encoding="utf-8")
            elif block.mark == "printed":
                assert printed == block.text
            elif block.mark:
                assert block.mark.startswith("not run: ")
            elif block.language == "python":
                exec(compile(block.text, name_of(page), "exec"), names)
            elif block.language == "sh":
                for command in commands(block):
                    if command.words[:2] not in NEVER_RUN:
                        printed = run_command(*command)

    return follow_page


@pytest.mark.parametrize("page", [page for page in RUN if page not in RESEARCH], ids=name_of)
def test_a_pages_examples_run(follow, page):
    follow(page)


def test_the_examples_from_pairs_to_a_model_run_in_order(follow):
    for page in RESEARCH:
        follow(page)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_qg_command_parses_even_if_it_is_not_run(page):
    for block in blocks(page):
        assert block.language or page not in RUN, "without a language, the block would not be run"
        for words, *_ in commands(block) if block.language == "sh" else ():
            if words[0] == "qg":
                _parser().parse_args(words[1:])


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Yield the file and the anchor of each relative link."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Return the names that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {path for path, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in DOCS.rglob("*.md")} <= linked
