"""Reading OpenDocument texts and presentations."""

import pytest
from office import open_document, outline
from reading import read, sources, zipped

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA

FACT = "The tower was built of granite."
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text" style:parent-style-name="{parent}">'
    f"<style:text-properties {properties}/></style:style>"
    for name, parent, properties in [
        ("Bold", "", 'fo:font-weight="bold"'),
        ("Hidden", "", 'text:display="none"'),
        ("Answer", "Hidden", ""),
        ("Struck", "", 'style:text-line-through-style="solid"'),
        ("Raised", "", 'style:text-position="super 58%"'),
    ]
)
STYLES += """<style:style style:name="Skipped" style:family="drawing-page">
<style:drawing-page-properties presentation:visibility="hidden"/></style:style>"""


def paragraph(text):
    return f"<text:p>{text}</text:p>"


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def frame(content, attributes='text:anchor-type="as-char"'):
    return f"<draw:frame {attributes}>{content}</draw:frame>"


def box(text, attributes=""):
    return frame(f"<draw:text-box>{paragraph(text)}</draw:text-box>", attributes)


def lines(body):
    return outline("a.odt", open_document("text", body, STYLES))


@pytest.mark.parametrize("ending", ["odt", "odp", "docx", "pptx"])
def test_the_article_has_its_rows_and_no_code(ending):
    found = outline(f"article.{ending}", None)
    assert (
        "Tower: The first tower was built of timber; Fate: A storm swept the first tower away"
        in found
    )
    assert sum(line.startswith("CODE") for line in found) == 2
    kept = [block.text for block in read(f"article.{ending}").body]
    assert kept == [block.text for block in read("article.rtf").body]


@pytest.mark.parametrize(
    ("aside", "reason"),
    [
        (span("1907", "Answer"), "HIDDEN"),
        (span("1907", "Struck"), "DELETED"),
        ('<text:change text:change-id="c"/>', "DELETED"),
        (
            '<text:change-start text:change-id="c"/>1907<text:change-end text:change-id="c"/>',
            "DELETED",
        ),
        ('<text:hidden-text text:is-hidden="true">1907</text:hidden-text>', "HIDDEN"),
        (
            "<text:note><text:note-citation>1</text:note-citation>"
            f"<text:note-body>{paragraph('1907')}</text:note-body></text:note>",
            "FOOTNOTE",
        ),
    ],
)
def test_hidden_and_struck_text_and_notes_are_set_aside(aside, reason):
    changes = '<text:tracked-changes><text:changed-region text:id="c"><text:deletion>'
    changes += f"{paragraph('1907')}</text:deletion></text:changed-region></text:tracked-changes>"
    found = lines(changes + paragraph(f"It opened in {aside}1908."))
    assert found == ["It opened in 1908.", f"{reason}: 1907"]


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        (frame("<draw:object/><draw:image/>"), FORMULA),
        (frame("<draw:image/>"), FORMULA),
        (f"10{span('6', 'Raised')}", "10⁶"),
        (f"low<office:annotation>{paragraph('Check this')}</office:annotation>", "low"),
        ('very<text:s text:c="999999999"/>low', "very low"),
    ],
)
def test_what_stands_inside_a_sentence_is_read_or_marked_as_a_hole(inside, text):
    assert lines(paragraph(f"The energy is {inside} here.")) == [f"The energy is {text} here."]


def test_contents_hidden_sections_text_boxes_and_terms():
    body = f"<text:table-of-content>{paragraph('Towers 3')}</text:table-of-content>"
    body += (
        f'<text:h>Towers</text:h><text:section text:display="none">{paragraph(FACT)}</text:section>'
    )
    body += paragraph(f"{span('Lime', 'Bold')} is {box(FACT)}a mortar.")
    assert lines(body) == [
        "CONTENTS: Towers 3",
        "# Towers",
        f"HIDDEN: {FACT}",
        "Lime is a mortar.",
        FACT,
    ]
    assert read("a.odt", open_document("text", body, STYLES)).blocks[3].terms == ("Lime",)


def test_merged_and_repeated_cells():
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}>{paragraph(text)}</table:table-cell>"

    rows = [
        cell("Planet") + cell("Moon") + cell("Air") + cell("Water"),
        cell("Mars", 'table:number-rows-spanned="2"') + cell("Phobos"),
        "<table:covered-table-cell/>"
        + cell("Deimos")
        + cell("no", 'table:number-columns-repeated="2"'),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    assert lines(f"<table:table>{body}</table:table>") == [
        "Planet: Mars; Moon: Phobos",
        "Planet: Mars; Moon: Deimos; Air: no; Water: no",
    ]


def test_slides_have_titles_groups_and_notes_and_can_be_chosen():
    first = box(FACT, 'svg:y="5cm"') + box("Towers", 'presentation:class="title"')
    first += box("Spring term", 'presentation:class="footer" svg:y="15cm"')
    group = box("Lamps", 'svg:y="1cm"') + box("The lamp burned whale oil.", 'svg:y="5cm"')
    second = f"<draw:g>{group}</draw:g><presentation:notes>{box('Say so.')}</presentation:notes>"
    body = f"<draw:page>{first}</draw:page><draw:page>{second}</draw:page>"
    body += f'<draw:page draw:style-name="Skipped">{box("Not shown.")}</draw:page>'
    data = open_document("presentation", body, STYLES)
    assert outline("a.odp", data) == [
        *("# Towers", FACT, "FURNITURE: Spring term"),
        *("# Lamps", "The lamp burned whale oil.", "Say so."),
        *("", "HIDDEN: Not shown."),
    ]
    assert sources(read("a.odp", data, "2")) == {"The lamp burned whale oil.": "f, slide 2, Lamps"}


def test_a_gap_left_for_a_small_picture_is_a_hole():
    page = box('The energy is <text:s text:c="6"/>in every frame.')
    page += frame("<draw:object/><draw:image/>", 'svg:y="6cm" svg:height="1cm"')
    data = open_document("presentation", f"<draw:page>{page}</draw:page>")
    assert outline("a.odp", data)[1] == f"The energy is {FORMULA} in every frame."


def test_a_locked_file_or_a_spreadsheet_says_so():
    locked = zipped("article.odt", {"META-INF/manifest.xml": "<m><encryption-data/></m>"})
    with pytest.raises(QGError, match="locked with a password"):
        read("a.odt", locked)
    with pytest.raises(QGError, match="neither text nor slides"):
        read("a.odt", open_document("spreadsheet", ""))
