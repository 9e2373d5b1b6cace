"""Reading reStructuredText."""

import pytest
from markup_reading import headings, kept, left_out, terms
from reading import read, sentences

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA
from qg_plugin.records import Omission

OWLS = "Barn owls hunt mice at night."


@pytest.mark.parametrize(
    "text",
    [
        f".. note:: {OWLS}",
        ".. seealso:: Barn owls hunt\n   mice at night.",
        f".. versionadded:: 2.0\n   {OWLS}",
        f".. tab-set::\n\n   .. tab-item:: Owls\n      :sync: owls\n\n      {OWLS}",
        f".. py:function:: hunt(prey)\n   :noindex:\n\n   {OWLS}",
        f".. code-block:: text\n   :caption: It is a caption.\n\n   It is only code.\n\n{OWLS}",
        f".. toctree::\n\n   The owls live in barns <owls>\n\n.. It is a comment here.\n\n{OWLS}",
        "Barn |bird| hunt mice at night [#]_.\n\n.. |bird| replace:: owls\n.. [#] It is a note.",
    ],
    ids=range(8),
)
def test_directives_give_their_prose_and_nothing_else(text):
    assert sentences(read("a.rst", text)) == [OWLS]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (":ref:`the guide <install>`", "the guide"),
        (":py:meth:`~owls.Owl.hunt`", "hunt"),
        (":pep:`8`", "PEP 8"),
        ("`the site <https://example.org>`_", "the site"),
        (r":math:`\alpha^2`", "α²"),
        (r":math:`\frac{1}{2}`", FORMULA),
        (r"`\beta`", "β"),
        ("|release|", FORMULA),
    ],
)
def test_roles_are_read_as_sphinx_shows_them(typed, shown):
    assert kept("a.rst", f"We often speak of {typed} here.") == [f"We often speak of {shown} here."]


def test_headings_terms_tables_and_code():
    text = """Owls\n====\n\nAn **owl** has :term:`talons <talon>`::\n\n   grip()

.. list-table::\n   :header-rows: 1\n\n   * - Owl\n     - Eggs\n   * - Barn\n     - 4

.. glossary::\n\n   Pellet\n      It is what an owl coughs up."""
    assert headings("a.rst", text) == ["Owls"]
    assert terms("a.rst", text) == ["owl", "talons", "Pellet"]
    assert "Owl: Barn; Eggs: 4" in kept("a.rst", text)
    assert left_out("a.rst", text) == [(Omission.CODE, "grip()")]


@pytest.mark.parametrize(
    "directive", ["include:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"]
)
def test_no_other_file_is_opened(tmp_path, directive):
    (other := tmp_path / "other.rst").write_text("Most bats find moths by their echoes.")
    document = read("a.rst", f".. {directive.format(other)}\n\n{OWLS}")
    assert sentences(document) == [OWLS]
    assert not any("moths" in block.text for block in document.blocks)


def test_input_past_a_limit_is_refused():
    with pytest.raises(QGError, match="a paragraph is limited"):
        read("a.rst", "*some words " * 5000)
    with pytest.raises(QGError, match="nest too deeply"):
        read("a.rst", "- " * 2000 + OWLS)


def test_a_label_that_stands_for_a_title_loses_its_ending():
    text = "The :ref:`sluice-gate-ref` holds back the water."
    assert sentences(read("a.rst", text)) == ["The sluice gate holds back the water."]
