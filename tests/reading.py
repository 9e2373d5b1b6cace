"""Ways to read a document in a test."""

import io
import zipfile

from helpers import ROOT

from qg_plugin.inputs.documents import read_document
from qg_plugin.inputs.documents.pages import Pages
from qg_plugin.inputs.passages import statements

FOLDER = ROOT / "tests/inputs/documents/samples"


def read(name, data=None, pages=None, **limits):
    data = (FOLDER / name).read_bytes() if data is None else data
    data = data.encode() if isinstance(data, str) else data
    return read_document(data, name, Pages.parse(pages), **limits)


def sentences(document):
    return [one.passage.sentence for one in statements(document)]


def sources(document):
    return {
        one.passage.sentence: one.source("f", one.passage.start) for one in statements(document)
    }


def saved(pdf):
    pdf.save(data := io.BytesIO())
    return data.getvalue()


def zipped(name, changes):
    with zipfile.ZipFile(FOLDER / name) as source:
        entries = {entry: source.read(entry) for entry in source.namelist()} | changes
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, content in entries.items():
            archive.writestr(entry, content)
    return data.getvalue()
