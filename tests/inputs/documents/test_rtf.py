"""Reading Rich Text Format."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from office import outline
from reading import read

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA

FACT = "The tower was built of granite."
HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Times;}"
    r"{\f1\fcharset238{\*\panose 02}Arial CE;}"
    r"{\f2\fcharset2 Symbol;}{\f3 Courier New;}}{\info{\title Not shown}}"
    r"{\stylesheet{\s0 Normal;}{\s1\b\f1 heading 1;}{\*\cs2 Strong;}{\s3 toc 1;}}"
)


def lines(body):
    return outline("a.rtf", f"{HEAD}{body}}}".encode("latin-1"))


@pytest.mark.parametrize(
    ("aside", "reason"),
    [
        (r"{\v 1907}", "HIDDEN"),
        (r"\strike 1907\strike0 ", "DELETED"),
        (r"\striked1 1907\plain ", "DELETED"),
        (r"{\deleted 1907}", "DELETED"),
        (r"{\mvf 1907}", "DELETED"),
        (r"{\super\chftn{\*\footnote\pard\plain 1907}}", "FOOTNOTE"),
    ],
)
def test_hidden_and_struck_text_and_notes_are_set_aside(aside, reason):
    assert lines(f"It opened in {aside}1908.") == ["It opened in 1908.", f"{reason}: 1907"]


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        (r"{\object\objemb{\*\objdata 01}{\result{\pict 00}}}", FORMULA),
        (r"{\mmath{\*\moMath{\mf{\mnum 1}{\mden 2}}}{\mmathPict{\pict 00}}}", FORMULA),
        (r"{\*\shppict{\pict\bin3 }{}}}{\nonshppict{\pict 00}}", FORMULA),
        (r"{\field{\*\fldinst EQ \\f(1,2)}{\fldrslt}}", FORMULA),
        (r'{\field{\*\fldinst{HYPERLINK "a.html"}}{\fldrslt low}}', "low"),
        (r"10{\super 6}", "10⁶"),
        (r"{\f2 a}", "α"),
        ("caf\\'e9 caf\xe9", "café café"),
        (r"{\f1 Wa\'b3\'easa}", "Wałęsa"),
        (r"Wa\u322\'3f\uc2\u281 ??sa", "Wałęsa"),
        (r"\u-10179?\u-8704?", "\U0001f600"),
        ("\\{lo\r\nw\\}", "{low}"),
    ],
)
def test_what_stands_inside_a_sentence_is_read_or_marked_as_a_hole(inside, text):
    assert lines(f"The energy is {inside} here.") == [f"The energy is {text} here."]


def test_styles_lists_text_boxes_and_terms():
    body = r"{\header Draft\par}\pard\s3 Towers 3\par\pard\s1 Towers\par"
    body += r"\pard\ls1{\listtext\pard 1.\tab}Granite\par\pard{\f3 lamp.on()}\par"
    body += (
        rf"{{\b Lime}} is {{\shp{{\*\shpinst{{\sp{{\sn a}}}}{{\shptxt {FACT}\par}}}}}}a mortar.\par"
    )
    assert lines(body) == [
        "FURNITURE: Draft",
        "CONTENTS: Towers 3",
        "# Towers",
        "Granite",
        "CODE: lamp.on()",
        "Lime is a mortar.",
        f"FIGURE: {FACT}",
    ]
    blocks = read("a.rtf", HEAD + body).blocks
    assert (blocks[3].is_item, blocks[5].terms) == (True, ("Lime",))


def test_a_row_is_read_with_its_headers():
    def row(columns, *cells):
        content = "".join(rf"\pard\intbl {cell}\cell" for cell in cells)
        return rf"\trowd{columns}{content}\row"

    body = row(r"\trhdr\cellx1\cellx2\cellx3", "Planet", "Moon", "Size")
    body += row(r"\clvmgf\cellx1\cellx2\cellx3", "Mars", "Phobos", "22")
    body += row(r"\clvmrg\cellx1\cellx2\cellx3", "", "Deimos", "12")
    body += row(r"\cellx2\cellx3", "All", "34")
    assert lines(rf"{body}\pard {FACT}") == [
        "Planet: Mars; Moon: Phobos; Size: 22",
        "Moon: Deimos; Size: 12",
        "All: 34",
        FACT,
    ]


def test_other_data_or_too_much_is_refused():
    with pytest.raises(QGError, match=r"not a \.rtf file"):
        read("a.rtf", FACT)
    with pytest.raises(QGError, match="larger than the limit of 1 MB"):
        read("a.rtf", HEAD + " " * 1_000_000, most_unpacked=5_000_000)


def test_deep_groups_are_read():
    assert lines("{" * 3000 + FACT) == [FACT]


PIECES = [r"\par ", r"\cell ", r"\row ", r"\intbl ", r"\pard ", r"\trowd\cellx1 ", r"\b ", "{"]


@seed(1)
@given(st.lists(st.sampled_from([*PIECES, r"{\footnote ", "word"]), max_size=20))
def test_no_word_vanishes_from_a_file_that_is_cut_short(pieces):
    named = [f"w{n}x " if piece == "word" else piece for n, piece in enumerate(pieces)]
    text = " ".join(block.text for block in read("a.rtf", HEAD + "".join(named)).blocks)
    assert all(piece.strip() in text for piece in named if piece[0] == "w")
