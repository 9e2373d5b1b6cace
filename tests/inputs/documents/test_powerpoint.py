"""Reading PowerPoint files."""

import pytest
from office import outline, part, pptx
from reading import read, sentences, sources

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA

FACT = "The tower was built of granite."


def run(text, attributes="", settings=""):
    return f"<a:r><a:rPr {attributes}>{settings}</a:rPr><a:t>{text}</a:t></a:r>"


def paragraphs(*texts):
    return "".join(f"<a:p>{text if text.startswith('<') else run(text)}</a:p>" for text in texts)


def shape(*texts, kind=None, top=50, attributes=""):
    placeholder = f'<p:ph type="{kind}" idx="{kind}"/>' * bool(kind)
    place = f'<p:spPr><a:xfrm><a:off x="0" y="{top}"/></a:xfrm></p:spPr>' * (top is not None)
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {attributes}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"{place}<p:txBody>{paragraphs(*texts)}</p:txBody></p:sp>"
    )


def graphic(content):
    data = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f"<p:graphicFrame><p:nvGraphicFramePr/>{data}</p:graphicFrame>"


TITLE = shape("Towers", kind="title")


def lines(*slides, **parts):
    return outline("a.pptx", pptx(*slides, **parts))


def test_an_equation_does_not_remove_its_text_box():
    def equation(content):
        return f"<a:m><m:oMath>{content}</m:oMath></a:m>"

    simple = equation("<m:r><m:t>\u210e=49</m:t></m:r>")
    box = shape(FACT, run("It has ") + simple, run("Its area is ") + equation("<m:rad/>"))
    forms = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{shape(FACT)}</mc:Fallback>"
    assert lines(f"{TITLE}<mc:AlternateContent>{forms}</mc:AlternateContent>") == [
        "# Towers",
        FACT,
        "It has h=49",
        f"Its area is {FORMULA}",
    ]


@pytest.mark.parametrize(("height", "hole"), [(5, f" {FORMULA}"), (40, "")])
def test_a_gap_left_for_a_small_picture_is_a_hole(height, hole):
    frame = f'<a:xfrm><a:off x="0" y="50"/><a:ext cx="9" cy="{height}"/></a:xfrm>'
    slide = TITLE + shape("The energy is       in every frame.", "The mass of it is", FACT)
    assert lines(f"{slide}<p:pic><p:spPr>{frame}</p:spPr></p:pic>")[1:] == [
        f"The energy is{hole} in every frame.",
        f"The mass of it is{hole}",
        FACT,
    ]


def test_struck_text_hidden_shapes_footers_and_code_are_set_aside():
    slide = TITLE + shape(run("It opened in ") + run("1907", 'strike="dblStrike"') + run("1908."))
    slide += shape(FACT, attributes='hidden="1"') + shape("Spring term", kind="ftr")
    slide += shape(run("lamp.on()", settings='<a:latin typeface="Consolas"/>'))
    assert lines(slide)[1:] == [
        "It opened in 1908.",
        "DELETED: 1907",
        f"HIDDEN: {FACT}",
        "FURNITURE: Spring term",
        "CODE: lamp.on()",
    ]


def test_a_hidden_slide_is_set_aside():
    found = lines(TITLE + shape(FACT), attributes='show="0"')
    assert found == ["", "HIDDEN: Towers", f"HIDDEN: {FACT}"]


def test_a_text_box_at_the_foot_of_many_slides_is_a_footer():
    slide = TITLE + shape("Lectures on the history of lighthouses", top=95)
    assert lines(*[slide] * 3)[1] == "FURNITURE: Lectures on the history of lighthouses"
    assert lines(slide)[1] == "Lectures on the history of lighthouses"


@pytest.mark.parametrize(
    ("slide", "expected"),
    [
        (shape(FACT) + shape("Towers", top=5), ["# Towers", FACT]),
        (shape("Unit 2", top=2) + shape(run("Towers", 'sz="4000"')), ["# Towers", "Unit 2"]),
        (shape(FACT, top=5) + shape("Granite"), ["", FACT, "Granite"]),
        (shape("Built of granite", kind="body", top=5), ["", "Built of granite"]),
        (TITLE + shape(run("Granite", 'b="1"'), top=5), ["# Towers", "Granite"]),
    ],
)
def test_a_slide_has_one_title_with_or_without_a_placeholder(slide, expected):
    assert lines(slide) == expected


def test_shapes_are_read_from_the_top_through_groups_and_layouts_and_then_the_notes():
    frame = '<a:off x="0" y="60"/><a:ext cy="10"/><a:chOff x="0" y="0"/><a:chExt cy="10"/>'
    group = f"<p:grpSp><p:nvGrpSpPr/><p:grpSpPr><a:xfrm>{frame}</a:xfrm></p:grpSpPr>"
    group += f"{shape('Fourth', top=9)}{shape('Third', top=1)}</p:grpSp>"
    found = lines(
        group + shape("Second", kind="body", top=None) + shape("First", top=30) + TITLE,
        slideLayout=part("p:sldLayout", shape(kind="body", top=40)),
        notesSlide=part("p:notes", shape("7", kind="sldNum") + shape(FACT, kind="body")),
    )
    assert found == ["# Towers", "First", "Second", "Third", "Fourth", FACT]


def test_smart_art_is_read_in_the_order_of_its_outline():
    nodes = {"c": "Water rises as vapour", "b": "Rain", "a": "Evaporation"}
    model = '<dgm:pt modelId="top" type="doc"/>' + "".join(
        f'<dgm:pt modelId="{key}"><dgm:t>{paragraphs(text)}</dgm:t></dgm:pt>'
        for key, text in nodes.items()
    )
    for source, target, order in [("top", "b", 1), ("top", "a", 0), ("a", "c", 0), ("c", "a", 0)]:
        model += f'<dgm:cxn srcId="{source}" destId="{target}" srcOrd="{order}"/>'
    slide = TITLE + graphic('<dgm:relIds r:dm="diagramData"/>')
    assert lines(slide, diagramData=part("dgm:dataModel", model))[1:] == [
        "Evaporation",
        "Evaporation: Water rises as vapour",
        "Rain",
    ]


def test_a_row_is_read_with_its_headers_and_a_chart_is_reported():
    def row(*texts):
        merged = '<a:tc vMerge="1"/>'
        cells = (
            f"<a:tc><a:txBody>{paragraphs(t)}</a:txBody></a:tc>" if t else merged for t in texts
        )
        return f"<a:tr>{''.join(cells)}</a:tr>"

    rows = row("Planet", "Moon") + row("Mars", "Phobos") + row(None, "Deimos")
    slide = TITLE + graphic(f'<a:tbl><a:tblPr firstRow="1"/>{rows}</a:tbl>') + graphic("<c:chart/>")
    assert lines(slide)[1:] == ["Planet: Mars; Moon: Phobos", "Planet: Mars; Moon: Deimos"]
    assert read("a.pptx", pptx(slide)).notes == ("1 chart could not be read",)


def test_bold_terms_and_symbols():
    arrow = run(" \uf0e0 a hard mortar", settings='<a:sym typeface="Wingdings"/>')
    block = read("a.pptx", pptx(TITLE + shape(run("Lime", 'b="1"') + arrow))).blocks[1]
    assert (block.text, block.terms) == ("Lime → a hard mortar", ("Lime",))


@pytest.mark.parametrize("name", ["a.pptx", "a.ppsx"])
def test_slides_can_be_chosen(name):
    data = pptx(shape("The lamp burned whale oil."), TITLE + shape(FACT))
    assert sources(read(name, data, "2")) == {FACT: "f, slide 2, Towers"}
    assert len(sentences(read(name, data))) == 2
    with pytest.raises(QGError, match="has no page 3"):
        read(name, data, "3")


def test_a_part_that_is_used_again_and_again_counts_towards_the_limit():
    slide = graphic('<dgm:relIds r:dm="diagramData"/>') * 30
    data = pptx(slide, diagramData=part("dgm:dataModel", " " * 100_000))
    with pytest.raises(QGError, match="more than the limit"):
        read("a.pptx", data, most_unpacked=10_000_000)


def test_a_row_of_headers_alone_labels_nothing():
    cells = "".join(
        f"<a:tc><a:txBody>{paragraphs(one)}</a:txBody></a:tc>" for one in ("Tower", "Age", "Site")
    )
    table = graphic(f'<a:tbl><a:tblPr firstRow="1"/><a:tr>{cells}</a:tr></a:tbl>')
    assert lines(TITLE + table) == ["# Towers", "Tower; Age; Site"]


def test_figures_that_are_lined_up_with_tabs_are_not_read_as_one_value():
    slide = TITLE + shape(FACT, "\tGranite blocks:\t\t3\t\t80\t240")
    assert sentences(read("a.pptx", pptx(slide))) == [FACT]
