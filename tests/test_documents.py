"""Reading documents. LibreOffice saved those in documents/, but for the Markdown."""

import io
import zipfile

import pypdfium2
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from qg_plugin import QGError
from qg_plugin.formats.documents import from_chunk, from_text, read_document
from qg_plugin.formats.documents.pages import Pages
from qg_plugin.formats.records import Record
from qg_plugin.pipeline.passages import is_in_english, statements

FOLDER = ROOT / "tests/documents"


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


@pytest.mark.parametrize("ending", ["txt", "html", "pdf", "docx", "pptx", "epub"])
def test_every_format_gives_the_same_passages(ending):
    def passages(name):
        return [(one.passage, one.heading) for one in statements(read(name))]

    assert passages(f"article.{ending}") == passages("article.md")


def test_the_article_keeps_its_prose_items_and_cells_and_nothing_else():
    found = sentences(read("article.md"))
    assert len(found) == 27
    assert {
        "The lantern glass was polished each morning",
        "A fire consumed the second tower",
    } < set(found)
    assert not any(word in " ".join(found) for word in ("print(", "flash(", "1791", "Harbour"))


def test_the_pdf_has_what_needs_mending():
    text = "".join(
        page.get_textpage().get_text_range()
        for page in pypdfium2.PdfDocument(FOLDER / "article.pdf")
    )
    assert text.count("\ufffe") + text.count("\x02") >= 3
    assert text.count("Harbour Society") == 4


def test_a_source_has_the_page_and_heading_and_pages_pick_a_part():
    helipad = next(s for s in sentences(read("article.md")) if "helipad" in s)
    assert sources(read("article.pdf"))[helipad] == "f, page 3, The present tower"
    assert sources(read("article.pptx"))[helipad] == "f, slide 3, The present tower"
    assert {s.split(", ")[1] for s in sources(read("article.pdf", pages="2")).values()} == {
        "page 2"
    }
    assert "Harbour" not in str(read("article.pdf", pages="2").blocks)
    assert len(sentences(read("article.pptx", pages="1,3-"))) == 27 - 9
    with pytest.raises(QGError, match="ends at page 4, so it has no page 9"):
        read("article.pdf", pages="9-12")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_pdf_whose_text_is_turned_reads_the_same(degrees):
    pdf = pypdfium2.PdfDocument(FOLDER / "article.pdf")
    for page in pdf:
        for drawn in list(page.get_objects()):
            drawn.transform(
                pypdfium2.PdfMatrix().translate(-150, -170).rotate(degrees).translate(150, 170)
            )
        page.set_rotation(360 - degrees)
        page.gen_content()
    assert sentences(read("turned.pdf", saved(pdf))) == sentences(read("article.md"))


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


def test_a_web_page_loses_all_that_is_around_its_text():
    page = """<body class="has-sidebar"><header><p>We have served readers since 1990.</p></header>
    <nav>Go to the start page now.</nav><div class="wy-nav-content">
    <h1>Owls<a class="headerlink">¶</a></h1><ul><li><a href="/a">Ten birds you must see</a></ul>
    <p>Barn owls hunt <b>mice</b> over 10<sup><i>6</i></sup> square&nbsp;metres.<sup>[1]</sup>
    <p>Tawny owls nest in hol&shy;low trees<br>Snowy owls live on the tundra
    <p hidden>This text is never shown.</p><script>var owls = "are not here at all";</script>
    <pre>The code is not prose.</pre><p class="tag-cookies">An owl can turn its head a long way
    round, as its neck has many bones.</div><div class="cookie-notice">This site stores some
    cookies.</div><footer>We keep all the rights.</footer>"""
    document = read("a.html", page)
    assert sentences(document)[:3] == [
        "Barn owls hunt mice over 10⁶ square metres.",
        "Tawny owls nest in hollow trees",
        "Snowy owls live on the tundra",
    ]
    assert list(sources(document).values()) == ["f, Owls"] * 4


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


def test_a_word_file_with_a_formula_has_no_sentence_with_a_hole():
    with zipfile.ZipFile(FOLDER / "article.docx") as archive:
        xml = archive.read("word/document.xml").decode()
    formula = '</w:t></w:r><m:oMath xmlns:m="m"/><w:r><w:t>'
    found = sentences(
        read("a.docx", zipped("article.docx", {"word/document.xml": xml.replace("72", formula)}))
    )
    assert (len(found), "feet high" in str(found)) == (26, False)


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
    for make in (from_text, from_chunk):
        for one in statements(make(Record("", text))):
            assert one.block.text in text
            assert one.passage.paragraph.endswith(one.block.text)
            assert len(one.lead) <= one.passage.start < one.passage.end
