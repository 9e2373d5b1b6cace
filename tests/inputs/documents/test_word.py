"""Reading Word files."""

import zipfile

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from office import OPEN_XML, archive, docx, outline, part
from reading import FOLDER, read, sentences, zipped

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA

BOLD = "<w:b/>"
FACT = "The tower was built of granite."
PICTURE = "<w:r><w:drawing><wp:inline/></w:drawing></w:r>"


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, properties="", style=None):
    properties += f'<w:pStyle w:val="{style}"/>' * bool(style)
    content = "".join(one if one.startswith("<") else run(one) for one in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def style(key, properties="", name=None, base="", kind="paragraph"):
    return (
        f'<w:style w:type="{kind}" w:styleId="{key}"><w:name w:val="{name or key}"/>'
        f'<w:basedOn w:val="{base}"/><w:rPr>{properties}</w:rPr></w:style>'
    )


def cell(content="", properties=""):
    content = content if content.startswith(("<w:p>", "<w:tbl>")) else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def table(*rows):
    cells = (
        "".join(c if c.startswith(("<w:tc>", "<w:trPr>")) else cell(c) for c in r) for r in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def opened_field(instruction):
    return f"{mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('separate')}"


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def equation(content):
    return f"<m:oMath>{content}</m:oMath>"


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def lines(body, styles="", **parts):
    return outline("a.docx", docx(body, styles=part("w:styles", styles), **parts))


def test_a_word_file_with_a_formula_has_no_sentence_with_a_hole():
    with zipfile.ZipFile(FOLDER / "article.docx") as archive:
        xml = archive.read("word/document.xml").decode()
    formula = '</w:t></w:r><m:oMath xmlns:m="m"/><w:r><w:t>'
    found = sentences(
        read("a.docx", zipped("article.docx", {"word/document.xml": xml.replace("72", formula)}))
    )
    assert (len(found), "feet high" in str(found)) == (24, False)


@pytest.mark.parametrize(
    ("aside", "reason"),
    [
        (run("1907", "<w:vanish/>"), "HIDDEN"),
        (run("1907", '<w:rStyle w:val="Answer"/>'), "HIDDEN"),
        (run("1907", "<w:strike/>"), "DELETED"),
        (run("1907", '<w:dstrike/><w:strike w:val="0"/>'), "DELETED"),
        (run("1907", '<w:rStyle w:val="Wrong"/>'), "DELETED"),
        ("<w:del><w:r><w:delText>1907</w:delText></w:r></w:del>", "DELETED"),
        (f"<w:moveFrom>{run('1907')}</w:moveFrom>", "DELETED"),
    ],
)
def test_hidden_and_struck_text_is_set_aside(aside, reason):
    styles = style("Secret", "<w:vanish/>", kind="character")
    styles += style("Answer", base="Secret", kind="character")
    styles += style("Wrong", "<w:dstrike/>", kind="character")
    body = paragraph("It opened in ", aside, f"<w:ins>{run('1908.')}</w:ins>")
    assert lines(body, styles) == ["It opened in 1908.", f"{reason}: 1907"]


@pytest.mark.parametrize("properties", ['<w:vanish w:val="0"/>', '<w:rStyle w:val="Again"/>'])
def test_a_run_can_undo_its_paragraphs_style(properties):
    styles = style("Key", "<w:vanish/>", base="Key") + style(
        "Again", "<w:vanish/>", kind="character"
    )
    body = paragraph("Secret", run(FACT, properties), style="Key")
    assert lines(body, styles) == [FACT, "HIDDEN: Secret"]


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    body = paragraph("The tower was ", properties="<w:rPr><w:del/></w:rPr>")
    assert lines(body + paragraph("built of granite.")) == [FACT]


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        ("<w:r><w:object/></w:r>", FORMULA),
        (PICTURE, FORMULA),
        (
            mark("begin") + "<w:r><w:instrText>EQ \\f(1,2)</w:instrText></w:r>" + mark("end"),
            FORMULA,
        ),
        (equation(f"<m:f><m:num>{maths(1)}</m:num><m:den>{maths(2)}</m:den></m:f>"), FORMULA),
        ('<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>', FORMULA),
        ('<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>', "α"),
        (run("2p", '<w:rFonts w:ascii="Symbol"/>'), "2π"),
        (equation(f"<m:sSup><m:e>{maths('mc')}</m:e><m:sup>{maths(2)}</m:sup></m:sSup>"), "mc²"),
        (equation(f"<m:sSub><m:e>{maths('x')}</m:e><m:sub>{maths('i')}</m:sub></m:sSub>"), "xᵢ"),
        (equation(f"{maths('f')}<m:d><m:e>{maths('x')}</m:e></m:d>"), "f(x)"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10⁶"),
        (run("2") + run("n", '<w:vertAlign w:val="superscript"/>'), "2^n"),
        (run("4") + run("th", '<w:vertAlign w:val="superscript"/>'), "4th"),
        (run("low,") + run("1,2", '<w:vertAlign w:val="superscript"/>'), "low,"),
        (run("low") + run("[3]", '<w:vertAlign w:val="subscript"/>'), "low"),
        (opened_field("DOCPROPERTY Level") + run("low") + mark("end"), "low"),
        (control(run("low")), "low"),
    ],
)
def test_what_stands_inside_a_sentence_is_read_or_marked_as_a_hole(inside, text):
    body = paragraph("The energy is ", inside, " in every frame.")
    assert lines(body) == [f"The energy is {text} in every frame."]


def test_a_picture_beside_a_sentence_leaves_no_hole():
    floating = "<w:r><w:drawing><wp:anchor/></w:drawing></w:r>"
    body = paragraph(PICTURE, "The tower ", floating, "was built of granite.", PICTURE)
    assert lines(body + paragraph(PICTURE, " after a bullet")) == [FACT, "after a bullet"]


def test_a_sentence_that_runs_through_a_displayed_formula_is_not_asked_about():
    body = paragraph(f"{FACT} The energy of the whole body equals")
    body += paragraph(f"<m:oMathPara>{equation(maths('E'))}</m:oMathPara>")
    body += paragraph("where the mass is given in grams.")
    assert sentences(read("a.docx", docx(body))) == [FACT]


def test_an_unfilled_control_is_a_hole():
    body = paragraph("The rent is ", control(run("Click here"), "<w:showingPlcHdr/>"), " a month.")
    assert lines(body) == [f"The rent is {FORMULA} a month.", "FURNITURE: Click here"]


def test_contents_and_bibliographies_are_set_aside():
    entry = opened_field("PAGEREF a") + run("3") + mark("end")
    gallery = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
    body = paragraph(opened_field("TOC \\o"), "Towers ", entry) + paragraph("Rocks", mark("end"))
    body += control(paragraph("Lamps"), gallery) + paragraph("Reefs", style="Verzeichnis1")
    body += control(paragraph(FACT))
    body += paragraph(opened_field("ADDIN ZOTERO_BIBL"), "Smeaton 1791", mark("end"))
    assert lines(body, style("Verzeichnis1", name="toc 1")) == [
        *(f"CONTENTS: {entry}" for entry in ("Towers 3", "Rocks", "Lamps", "Reefs")),
        FACT,
        "REFERENCE: Smeaton 1791",
    ]


def test_headings_items_and_captions():
    clause = "The keeper shall trim the candles every half hour, and shall polish the glass of the "
    clause += "lantern each morning."
    styles = style("U1", name="heading 1") + style("Mine", base="U1") + style("Caption", BOLD)
    body = paragraph("Towers", style="Mine") + paragraph(clause, style="U1")
    body += paragraph("Figure 1: View from the sea", style="Caption")
    body += paragraph(f"Figure 2. {FACT}", style="Caption") + paragraph(run("Lamps", BOLD))
    body += paragraph(run("Oil", BOLD), properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
    assert lines(body, styles) == [
        "# Towers",
        clause,
        "FIGURE: Figure 1: View from the sea",
        FACT,
        "# Lamps",
        "Oil",
    ]


def test_a_text_box_is_read_once_after_its_paragraph():
    def box(text):
        content = f"<w:pict><w:txbxContent>{paragraph(text)}</w:txbxContent></w:pict>"
        forms = f"<mc:Choice><w:drawing><wp:anchor>{content}</wp:anchor></w:drawing></mc:Choice>"
        forms += f"<mc:Fallback>{content}</mc:Fallback>"
        return f"<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>"

    body = paragraph("The lamp ", box(FACT), box("North"), "burned oil.")
    assert lines(body) == ["The lamp burned oil.", FACT, "FIGURE: North"]


def test_notes_and_headers_are_listed_and_charts_are_reported():
    chart = "<wp:inline><a:graphicData><c:chart/></a:graphicData></wp:inline>"
    body = paragraph(FACT, '<w:r><w:footnoteReference w:id="2"/></w:r>')
    body += paragraph(f"<w:r><w:drawing>{chart}</w:drawing></w:r>") + "<w:altChunk/>"
    parts = {
        "footnotes": part("w:footnotes", f'<w:footnote w:id="2">{paragraph("Ibid.")}</w:footnote>'),
        "header": part("w:hdr", paragraph("Draft")),
    }
    assert lines(body, **parts) == [FACT, "FOOTNOTE: Ibid.", "FURNITURE: Draft"]
    assert read("a.docx", docx(body)).notes == (
        "1 chart could not be read",
        "1 embedded document could not be read",
    )


HEADER = "<w:trPr><w:tblHeader/></w:trPr>"
WIDE = '<w:gridSpan w:val="2"/>'


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [["Planet", "Moons"], ["Mars", "2"], ["Earth", "1"]],
            ["Planet: Mars; Moons: 2", "Planet: Earth; Moons: 1"],
        ),
        ([["Name", "Ada"], ["Born", "1815"]], ["Name: Ada", "Born: 1815"]),
        ([[HEADER, "Year", "1"], ["1759", "a"]], ["Year: 1759; 1: a"]),
        ([[run("Year", BOLD), run("1", BOLD)], ["1759", "a"]], ["Year: 1759; 1: a"]),
        ([["", "1990", "2000"], ["Wheat", "4", "5"]], ["Wheat; 1990: 4; 2000: 5"]),
        ([["Height", "22 m"], ["Builder", "Smeaton"]], ["Height: 22 m", "Builder: Smeaton"]),
        ([["Name:", "Mars"], ["Colour:", "red"]], ["Name: Mars", "Colour: red"]),
        ([[run("Name", BOLD), "Mars", run("Moons", BOLD), "2"]], ["Name: Mars; Moons: 2"]),
        (
            [
                [cell("Planets", '<w:gridSpan w:val="3"/>')],
                [cell("Name", '<w:vMerge w:val="restart"/>'), cell("Moon", WIDE)],
                [cell("", "<w:vMerge/>"), "name", "size"],
                [cell("Mars", '<w:vMerge w:val="restart"/>'), "Phobos", "22"],
                [cell("", "<w:vMerge/>"), "Deimos", "12"],
                ["Venus", cell("none", WIDE)],
            ],
            [
                "Planets",
                "Name: Mars; Moon name: Phobos; Moon size: 22",
                "Name: Mars; Moon name: Deimos; Moon size: 12",
                "Name: Venus; Moon name, size: none",
            ],
        ),
        (
            [
                [HEADER, "Planet", "Moons"],
                ["<w:trPr><w:del/></w:trPr>", "Pluto", "5"],
                ["Mars", "2"],
            ],
            ["DELETED: Pluto", "DELETED: 5", "Planet: Mars; Moons: 2"],
        ),
        ([[FACT, "The lamp burned whale oil."]], [FACT, "The lamp burned whale oil."]),
        ([[paragraph(FACT) + table(["Height", "22 m"])]], [FACT, "Height: 22 m"]),
        (
            [["Option", "Effect"], [run("-q", '<w:rFonts w:ascii="Courier"/>'), "is quiet"]],
            ["Option: -q; Effect: is quiet"],
        ),
    ],
)
def test_a_row_is_one_fact_unless_its_table_is_only_layout(rows, expected):
    assert lines(paragraph("Data", style="Title") + table(*rows))[1:] == expected


def test_bold_words_are_terms():
    body = paragraph(
        run("Hydraulic", BOLD), " ", run("lime:", BOLD), " a ", run("m", BOLD), "ortar."
    )
    body += paragraph(run(FACT, BOLD)) + table([run("Reef", BOLD), "a ridge of rock"])
    terms = [block.terms for block in read("a.docx", docx(body)).blocks]
    assert terms == [("Hydraulic lime",), (), ("Reef",)]


def test_strict_open_xml_is_read():
    with zipfile.ZipFile(FOLDER / "article.docx") as source:
        entries = {name: source.read(name).decode() for name in source.namelist()}
    for kind in ("wordprocessingml", "officeDocument"):
        old, new = f"{OPEN_XML}/{kind}/2006/", f"http://purl.oclc.org/ooxml/{kind}/"
        entries = {name: content.replace(old, new) for name, content in entries.items()}
    assert outline("a.docx", archive(entries)) == outline("article.docx", None)


def test_an_entity_cannot_bring_in_another_file(tmp_path):
    (other := tmp_path / "other.txt").write_text(FACT)
    declaration = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    main = declaration + part("w:document", paragraph("&e;"))
    with pytest.raises(QGError, match="damaged"):
        read("a.docx", zipped("article.docx", {"word/document.xml": main}))


WORDS = st.sampled_from(["granite", "tower", "1759", "lamp.", "oil:"])
RUNS = st.lists(
    st.tuples(WORDS, st.sampled_from(["", BOLD, "<w:vanish/>", "<w:strike/>"])), max_size=3
)


@seed(1)
@given(
    st.lists(
        st.lists(st.tuples(RUNS, st.sampled_from(["", WIDE, "<w:vMerge/>"])), max_size=4),
        max_size=4,
    )
)
def test_no_word_of_a_table_vanishes_and_no_hidden_word_is_kept(rows):
    shown, hidden, made = set(), set(), []
    for row in rows:
        made.append([])
        for runs, merge in row:
            content = []
            for word, properties in runs:
                name = f"w{len(shown) + len(hidden)}x"
                (shown if properties in ("", BOLD) else hidden).add(name)
                content.append(run(f"{name}{word} ", properties))
            made[-1].append(cell(paragraph(*content), merge))
    document = read("a.docx", docx(table(*made)))
    body, whole = (" ".join(b.text for b in one) for one in (document.body, document.blocks))
    assert all(name in body for name in shown)
    assert all(name in whole and name not in body for name in hidden)
    assert all(term in block.text for block in document.blocks for term in block.terms)


def test_an_outline_level_makes_no_heading_of_a_list_item_or_a_sentence():
    level, item = '<w:outlineLvl w:val="0"/>', '<w:numPr><w:numId w:val="1"/></w:numPr>'
    body = paragraph(run("Aims", BOLD), properties=level + item)
    body += paragraph("Explain how towers are built", properties=level + item)
    body += paragraph("Stone", properties=level) + paragraph(FACT, properties=level)
    assert lines(body) == ["# Aims", "Explain how towers are built", "# Stone", FACT]


def test_a_smiley_is_no_hole():
    smiley = '<w:r><w:sym w:font="Wingdings" w:char="F04A"/></w:r>'
    assert lines(paragraph("The tower still stands ", smiley)) == ["The tower still stands ☺"]
