"""Reading documents. LibreOffice saved those in samples/, but for the Markdown."""

import io

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reading import FOLDER, read, saved, sentences, zipped

from qg_plugin import QGError
from qg_plugin.inputs.documents import from_record, from_text
from qg_plugin.inputs.passages import is_in_english, statements
from qg_plugin.records import Record


@pytest.mark.parametrize("ending", "txt html pdf docx pptx epub odt odp rtf".split())
def test_every_format_gives_the_same_passages(ending):
    def passages(name):
        found = [(one.passage, one.heading) for one in statements(read(name))]
        # Saved as text, a table has a cell to a line, and nothing shows its rows.
        cells = ("first tower was built", "storm swept", "core of brick", "fire consumed")
        is_cell = [ending == "txt" and any(c in one.sentence for c in cells) for one, _ in found]
        return [one for one, skipped in zip(found, is_cell, strict=True) if not skipped]

    assert passages(f"article.{ending}") == passages("article.md")


def test_the_article_keeps_its_prose_items_and_rows_and_nothing_else():
    found = sentences(read("article.md"))
    assert len(found) == 25
    assert {
        "The lantern glass was polished each morning",
        "Tower: The second tower had a core of brick; Fate: A fire consumed the second tower",
    } < set(found)
    assert not any(word in " ".join(found) for word in ("print(", "flash(", "1791", "Harbour"))


def test_a_scan_or_a_locked_file_says_so():
    Image.new("L", (200, 200), 200).save(scan := io.BytesIO(), "PDF")
    drm = '<e><CipherReference URI="OEBPS/sections/section0001.xhtml"/></e>'
    for name, data, cause in [
        ("scan.pdf", scan.getvalue(), "as a scan does; run OCR"),
        ("locked.pdf", None, "locked with a password"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "locked with a password"),
        ("a.epub", zipped("article.epub", {"META-INF/encryption.xml": drm}), "locked by DRM"),
        ("a.pptx", (FOLDER / "article.docx").read_bytes(), "not a .pptx file"),
        ("a.pdf", (FOLDER / "article.pdf").read_bytes()[:500], "not a .pdf file"),
    ]:
        with pytest.raises(QGError, match=f"^{name}: .*{cause}"):
            read(name, data)
    mixed = pypdfium2.PdfDocument(FOLDER / "article.pdf")
    mixed.import_pages(pypdfium2.PdfDocument(scan.getvalue()))
    assert "1 of 5 pages" in read("mixed.pdf", saved(mixed)).notes[0]


def test_an_archive_that_unpacks_to_too_much_is_refused():
    data = zipped("article.docx", {"word/document.xml": bytes(3_000_000)})
    with pytest.raises(QGError, match="its text unpacks to more than the limit of 2 MB"):
        read("a.docx", data, most_unpacked=10_000_000)


def test_only_statements_are_asked_about():
    text = (
        "How Plants Make Their Food\n"
        "Plants turn light into sugar in their leaves, and store it in\n"
        "their roots. Why does this matter to farmers? See below.\n\n"
        "- leaves hold green chlorophyll\n2. Kew is in London\n- Founded in 1759\n\n"
        "12 34 56 78\n\n```\nthe code is not prose at all\n```\n"
    )
    assert sentences(read("a.txt", text)) == [
        "Plants turn light into sugar in their leaves, and store it in\ntheir roots.",
        "leaves hold green chlorophyll",
        "Kew is in London",
        "Founded in 1759",
    ]


def test_a_short_item_is_read_under_its_heading_and_its_lead_in():
    notes = "# 2. Kew\n\nThe gardens were:\n\n- opened to visitors in 1840\n\n"
    notes += "# Wisley\n\n- opened to visitors in 1840"
    assert [one.passage.paragraph for one in statements(read("a.md", notes))] == [
        "Kew. The gardens were: opened to visitors in 1840",
        "Wisley: opened to visitors in 1840",
    ]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.md", "# References\n\nA reference is an alias for a variable.", 1),
        ("a.md", "# Sources\n- Coal is burned in power stations\n- Wind turns turbines", 2),
        ("a.md", "The war began in 1914. It killed millions of people. It had three causes:", 2),
        ("a.md", "The <title> element names the page.\n\nStyles change the look of it.", 2),
        (
            "a.txt",
            "mitochondria make atp\nribosomes build long proteins\nlysosomes digest old parts",
            2,
        ),
        ("a.txt", "France\nCapital city: Paris\nCurrency unit: Euro", 2),
        (
            "a.txt",
            "The treaty was signed by Franklin and John Adams in\n\nthe old city of Paris.",
            1,
        ),
        ("a.txt", "Copyright lasts for seventy years.\n\nCopyright 2020 by the Acme company.", 1),
        (
            "a.txt",
            '"I could lick you with one hand," said Tom. The boy ran home. Run, dog, run home!',
            1,
        ),
        ("a.html", "<p><b>Water boils at 100 degrees at sea level</b>", 1),
        ("a.html", "<pre>The whole page is typed like this.</pre>", 1),
        (
            "a.html",
            "<main hidden></main><div class=section id=menu>A menu lists the dishes.</div>",
            1,
        ),
        ("a.html", "<p>A circle has area <math><msup><mi>r</mi><mn>2</mn></msup></math> here.", 0),
    ],
)
def test_what_looks_like_clutter_but_is_not(name, text, count):
    assert len(sentences(read(name, text))) == count


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Le phare a été construit en 1698 sur un rocher.", False),
        ("Der Turm wurde 1759 aus Granit gebaut.", False),
        ("東京は日本の首都です。", False),
        ("Mitochondria produce ATP daily", True),
        ("José María Morelos was born in Valladolid, Michoacán, in 1765.", True),
        ("Escherichia coli, Bacillus subtilis: model organisms", True),
    ],
)
def test_other_languages_are_told_from_english_with_foreign_names(text, is_english):
    document = read("a.txt", text)
    assert (is_in_english(document), bool(sentences(document))) == (is_english, is_english)


PIECES = [
    "The cat ate the fish",
    "Big Title",
    ". ",
    ":",
    "\n",
    "\n\n",
    "\r\n",
    "- ",
    "# ",
    "|",
    "\t",
    "```",
    "===",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_plain_text_gives_slices_of_itself(text):
    for make in (from_text, from_record):
        for one in statements(make(Record("", text))):
            assert one.block.text in text
            assert one.passage.paragraph.endswith(one.block.text)
            assert len(one.lead) <= one.passage.start < one.passage.end
