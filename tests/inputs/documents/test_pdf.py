"""Reading PDF files."""

import pypdfium2
import pytest
from reading import FOLDER, read, saved, sentences, sources

from qg_plugin import QGError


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
