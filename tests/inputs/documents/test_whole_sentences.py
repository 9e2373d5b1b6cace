"""What is kept is a whole sentence, bullet or row of the text proper, in any format."""

import pytest
from helpers import facts
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import read, sentences

from qg_plugin.inputs.documents.office.slides import Role, Shape, Slide, slide_blocks
from qg_plugin.inputs.documents.paragraphs import Paragraph, join_broken
from qg_plugin.inputs.passages import review
from qg_plugin.records import Omission

FACT = "The mill was built in 1802."


def page(*paragraphs):
    return read("a.html", "<h1>Mills</h1>" + "".join(f"<p>{one}</p>" for one in paragraphs))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("https://mills.example/wheels/overshot", Omission.FURNITURE),
        ("Learn more at: www.mills.example", Omission.FURNITURE),
        ("Send questions about wheels to ann.moss@mills.example", Omission.FURNITURE),
        ("Prev: Water wheels; Up: Home; Next: Sluice gates", Omission.FURNITURE),
        ("Other kinds of water wheel (cont.)", Omission.FURNITURE),
        ("You may copy, change and share these slides freely.", Omission.FRONT_MATTER),
        ("The print edition of this book is licensed under CC BY 4.0.", Omission.FRONT_MATTER),
        ("Please refer to the mill archive's citation policy", Omission.FRONT_MATTER),
        ("Thanks for reading, and keep the wheel turning.", Omission.FRONT_MATTER),
        ("It comes from the [mill archive](https://mills.example) in Leeds.", Omission.GARBLED),
        ("Table 2: Wheels and their widths", Omission.FIGURE),
        ("wheel = open('mill.txt', 'r')", Omission.CODE),
        ("yum -y install mill tools", Omission.CODE),
        ("pip install mill-tools", Omission.CODE),
        ("(taken from the county survey of mills)", Omission.FRONT_MATTER),
        ("The width of the largest wheel is", Omission.FRAGMENT),
        ("We might want to test the claim that", Omission.FRAGMENT),
        ("(Supplementary Fig. 8b).", Omission.FRAGMENT),
        ("3.1.2 Water Wheels.", Omission.FRAGMENT),
        ("x: 104; y: 1; z: 0", Omission.FRAGMENT),
        ("Opened on 10 May: —", Omission.FRAGMENT),
        ("The main causes of wear in a water wheel are:", Omission.LEAD_IN),
        ("Here is a short table of common wheel sizes:", Omission.LEAD_IN),
        ("Figure 2 : Wheels and their widths", Omission.FIGURE),
        (": these are the wheels that turn slowly.", Omission.FRAGMENT),
        ("This site uses Sieve to reduce spam.", Omission.FRONT_MATTER),
        ("Your email address will not be published.", Omission.FRONT_MATTER),
        ("Moss et al. (1978); Reed & Van Dam (2009, p275)", Omission.REFERENCE),
        ("“What water wheels can and cannot do”, Moss and Reed (2009)", Omission.REFERENCE),
        ("Old mills and how to mend them by Ann Moss and Tom Reed, 2018", Omission.REFERENCE),
        ("Wheels need these parts:", Omission.LEAD_IN),
    ],
)
def test_what_is_no_whole_statement_is_left_out_with_its_reason(text, reason):
    assert [one.left_out for one in review(page(FACT, text))] == [None, reason]


@pytest.mark.parametrize(
    "text",
    [
        "The mill's home page is https://mills.example.",
        "Linux is licensed under the GPL, which lets anyone change it.",
        "=⇒ This wheel is overshot since the water falls on its top",
        "Wheel rebuilt by Ann Moss, 2018",
        "Slow wheels last longer (Moss & Reed, 2017)",
        "There is normally no need to grease your wheel in winter!",
        "The survey of millers asked each to agree with claims such as “I work at night.”",
        "Millers know what the stones are made of",
        "An overshot wheel is turned by the weight of the water:",
        "The flow was measured as described in ref. 18 and in Sec. IV of the survey.",
        "The flow was measured at the weir (see Refs. [3, 4]).",
        "“I never saw the wheel stop,” the miller told the county court at a hearing in 1851.",
        "If we open the sluice gate in a flood, the wheel turns three times as fast as usual!",
    ],
)
def test_a_statement_that_looks_like_those_is_kept_whole(text):
    assert sentences(page(FACT, text)) == [FACT, text]


@pytest.mark.parametrize(
    "parts",
    [
        ["The players argued with the ref.", "I left the ground early that day."],
        ["Use only the mill's own grain.", "(b) Any local grain may be used."],
    ],
)
def test_a_sentence_ends_at_a_word_like_an_abbreviation_or_before_a_lettered_item(parts):
    assert sentences(page(" ".join(parts))) == parts


@pytest.mark.parametrize(
    "parts",
    [
        ["The wheel is turned by the", "weight of the water"],
        ["The miller and the owner of the mill can be the same", "person."],
        ["Flour went to the town (a day's ride", "from the mill)"],
    ],
)
def test_a_paragraph_break_in_mid_sentence_is_mended(parts):
    assert sentences(page(*parts)) == [" ".join(parts)]
    cell = "".join(f"<p>{part}</p>" for part in parts)
    table = f"<table><tr><th>Mill<th>Note<tr><td>Upper<td>{cell}</table>"
    assert sentences(read("a.html", table)) == [f"Mill: Upper; Note: {' '.join(parts)}"]


def test_items_in_lower_case_stay_apart():
    items = ["Sluice gates for holding back the water in a flood", "stones for grinding oats"]
    assert sentences(read("a.md", "".join(f"- {item}\n" for item in items))) == items


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["It is the", "wheel of a", "mill.", "A mill (old", "too)", FACT])))
def test_joining_keeps_every_word_in_order(texts):
    assert " ".join(one.text for one in join_broken([*map(Paragraph, texts)])) == " ".join(texts)


def test_a_short_command_is_read_in_its_sentence_and_a_listing_leaves_a_hole():
    text = "<p>After each harvest,</p><pre>{}</pre><p>will list the sacks in store.</p>"
    assert sentences(read("a.html", text.format("$ mill list"))) == [
        "After each harvest, mill list will list the sacks in store."
    ]
    text = "<p>Millers can list the sacks in store using</p><pre>mill.list()</pre>"
    assert next(review(read("a.html", text))).left_out is Omission.FORMULA


def test_a_command_is_the_subject_of_a_verb_but_does_not_join_a_name():
    text = "<pre>$ mill list</pre><p>shows the sacks in store.</p>"
    text += "<pre>$ mill add</pre><p>mill keeps a record of each sack.</p>"
    assert sentences(read("a.html", text)) == [
        "mill list shows the sacks in store.",
        "mill keeps a record of each sack.",
    ]


def test_a_session_with_a_program_on_a_slide_is_code():
    lines = [Paragraph("Enter the file name: mill.txt"), Paragraph("There were 12 sacks in it")]
    shapes = [Shape([Paragraph("Files")], Role.TITLE, 0, 0), Shape(lines, Role.BOX, 0.5, 0)]
    _, *blocks = slide_blocks([Slide(2, shapes, [])])
    assert [block.left_out for block in blocks] == [Omission.CODE] * 2


def test_a_biography_is_left_out_only_at_the_end_of_a_long_document():
    note, body = "Ann Moss is a senior reporter at the Mill Gazette.", list(facts(45))
    assert note not in sentences(page(*body, note))
    assert note in sentences(page(note, *body))
    assert note in sentences(page(FACT, note))


def test_an_indented_speaker_dash_is_dropped():
    assert sentences(read("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n - {FACT}\n")) == [FACT]


def test_a_letter_with_an_accent_or_an_exponent_is_text():
    assert sentences(read("a.md", r"The mean $\bar{x}$ takes one of $2^b$ values.")) == [
        "The mean x\u0304 takes one of 2ᵇ values."
    ]


@pytest.mark.parametrize(
    "title", ["2.2 Scope of the first repairs", "STEP 2 - Grinding, in pairs (30 min)"]
)
def test_a_numbered_title_with_no_style_is_a_heading(title):
    document = page(FACT, title, "The wheel was mended in 1850.")
    assert [block.text for block in document.body if block.is_heading] == ["Mills", title]


def test_the_steps_of_a_list_are_no_headings():
    steps = ["Step 1: Open the sluice gate slowly", "Step 2: Pour the grain into the hopper"]
    assert sentences(page(*steps, FACT)) == [*steps, FACT]


def test_an_answer_in_lower_case_is_parted_from_its_question():
    answer = "millctl opens the sluice gate."
    assert sentences(page(f"What does that command do? {answer}")) == [answer]
