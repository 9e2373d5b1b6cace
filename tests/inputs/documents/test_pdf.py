"""Reading PDF files."""

import random
from textwrap import wrap

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import FOLDER, read, saved, sentences, sources
from typesetting import SLIDE, at, column, pdf, table

from qg_plugin import QGError
from qg_plugin.inputs.documents import pdf as reader
from qg_plugin.records import Omission

TERNS = [
    "The survey of the island began in the spring and counted a total of 340 nesting pairs of "
    "terns on the northern shore.",
    "The field team was led by Ansel Thorne, who had studied the colony for a decade.",
    "Each nest held about three eggs, and the chicks left the island after no more than 28 days.",
    "The work was paid for by the Coastal Trust, which has owned the island since 1987.",
]
LINES = wrap(" ".join(TERNS), 60)
BODY = column(72, 200, LINES)


def read_pdf(*pages, chosen=None, **options):
    return read("a.pdf", pdf(*pages, **options), chosen)


def left_out(document, reason):
    return [block.text for block in document.blocks if block.left_out is reason]


def headings(document):
    return [block.text for block in document.body if block.is_heading]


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
    assert "Harbour" not in str(read("article.pdf", pages="2").body)
    assert len(sentences(read("article.pptx", pages="1,3-"))) == 25 - 9
    with pytest.raises(QGError, match="ends at page 4, so it has no page 9"):
        read("article.pdf", pages="9-12")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_pdf_whose_text_is_turned_reads_the_same(degrees):
    turned = pypdfium2.PdfDocument(FOLDER / "article.pdf")
    for page in turned:
        for drawn in list(page.get_objects()):
            drawn.transform(
                pypdfium2.PdfMatrix().translate(-150, -170).rotate(degrees).translate(150, 170)
            )
        page.set_rotation(360 - degrees)
        page.gen_content()
    assert sentences(read("turned.pdf", saved(turned))) == sentences(read("article.pdf"))


def test_a_sentence_is_completed_from_the_next_page_and_distant_pages_are_not_joined():
    pages = [[column(72, 200, lines)] for lines in (LINES[:3], LINES[3:5], LINES[5:])]
    assert sentences(read_pdf(*pages)) == TERNS
    assert sentences(read_pdf(*pages, chosen="1,3")) == TERNS[:2]
    second = read_pdf(*pages, chosen="2")
    assert (sentences(second), left_out(second, Omission.CUT)) == (TERNS[2:], TERNS[1:2])


def book(seed, count):
    """Return pages whose prose runs over floats, footnotes and page ends, and its sentences."""
    rng = random.Random(seed)
    names = ["the keeper", "a sailor", "Captain Thorne", "the Coastal Trust", "an engineer"]
    rows, written = [], []
    while len(rows) < 8 * count:
        if rng.random() < 0.1:
            rows += [("", "roman"), (f"The Voyage of {rng.choice(names).title()}", "bold")]
        paragraph = [
            f"In the year {1000 + len(written) + n} {rng.choice(names)} "
            + f"met {rng.choice(names)} and " * rng.randrange(4)
            + "rowed to the island."
            for n in range(rng.randint(2, 7))
        ]
        written += paragraph
        rows += [(line, "roman") for line in ["", *wrap(" ".join(paragraph), 64)]]
    pages = []
    for start in range(0, len(rows), 8):
        page = [at(72, 40, f"A History of Rowing {len(pages) + 1}", size=8)]
        if rng.random() < 0.2:
            page.append(at(72, 100, "Figure 1: The Island", size=9))
        listed = enumerate(rows[start : start + 8])
        page += [at(72, 200 + 12 * n, text, font=font) for n, (text, font) in listed if text]
        if rng.random() < 0.2:
            page.append(at(72, 600, ("1", "roman", 3), f"Boat {start} has since sunk.", size=8))
        pages.append(page)
    return pages, written


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([2, 5, 12, 70]), st.data())
def test_any_choice_of_pages_gives_the_sentences_that_start_on_them(seed, count, data):
    pages, _ = book(seed, count)
    chosen = data.draw(st.sets(st.integers(1, count), min_size=1, max_size=6))
    whole = sources(read_pdf(*pages))
    part = sentences(read_pdf(*pages, chosen=",".join(map(str, chosen))))
    assert part == [s for s, source in whole.items() if int(source.split(",")[1][6:]) in chosen]


@pytest.mark.parametrize("seed", range(3))
def test_prose_is_joined_over_pages_floats_and_footnotes(seed):
    pages, written = book(seed, 40)
    assert sentences(read_pdf(*pages)) == written


def test_a_few_pages_of_a_long_book_do_not_load_the_rest(monkeypatch):
    loaded, read_page = [], reader.read_page
    monkeypatch.setattr(reader, "read_page", lambda *a: loaded.append(a[1]) or read_page(*a))
    assert sentences(read_pdf(*book(0, 400)[0], chosen="200-201"))
    assert len(loaded) <= 50


def test_a_reference_list_is_known_when_its_heading_is_not_on_a_chosen_page():
    first = [BODY, at(72, 400, "References", font="bold")]
    second = [at(72, 200, "Thorne, A. (1999). Terns nest on the northern shore.")]
    assert not sentences(read_pdf(first, second, chosen="2"))


@pytest.mark.parametrize("x", [30, 57, 400])
def test_line_numbers_stay_out_of_the_text(x):
    page = []
    for n, line in enumerate(LINES):
        drawn = [at(x, 200 + 12 * n, str(11 + n)), at(72, 200 + 12 * n, line)]
        page += drawn if x < 72 else drawn[::-1]
    document = read_pdf(page)
    assert sentences(document) == TERNS
    assert left_out(document, Omission.FURNITURE) == ["11 12 13 14 15 16 17"]


def test_line_numbers_are_found_where_no_line_starts_in_lower_case():
    lines = [
        "The survey of the island began in the spring and counted",
        "340 pairs of terns on the shore. The team was led by",
        "Ansel Thorne of Leeds. The chicks left the nest after",
        "28 days of growth in the long northern summer.",
    ]
    page = [
        at(40, 200 + 12 * n, str(n + 1), size=8) + "\n" + at(72, 200 + 12 * n, line)
        for n, line in enumerate(lines)
    ]
    assert " ".join(sentences(read_pdf(page))) == " ".join(lines)


def test_a_page_from_ocr_is_not_code():
    scanned = [column(72, 200, LINES, font="ocr"), at(72, 400, "Gulls nest on the cliffs too.")]
    assert sentences(read_pdf(scanned))[:4] == TERNS


def test_a_papers_front_page_keeps_only_its_prose():
    document = read_pdf(
        [
            at(72, 70, "Terns of Marrow Island", size=18),
            at(72, 95, "Ansel Thorne and Mary de la Mare"),
            at(72, 115, "Department of Zoology, University of the North, Leeds, England."),
            at(72, 180, "Abstract", font="bold"),
            column(72, 200, LINES[:4]),
            at(72, 640, ("1", "roman", 3), "The gulls were counted in another year.", size=8),
            at(320, 680, "Presented at the meeting of the society in Leeds.", size=8),
            column(320, 200, LINES[4:]),
            "BT 0 1 -1 0 30 -500 Tm /roman 10 Tf (This copy was stamped in the margin.) Tj ET",
        ]
    )
    assert sentences(document) == TERNS
    assert left_out(document, Omission.FOOTNOTE) == ["The gulls were counted in another year."]
    assert len(left_out(document, Omission.FRONT_MATTER)) == 3
    assert left_out(document, Omission.FIGURE) == ["This copy was stamped in the margin."]


def test_labels_are_left_out_and_the_paragraph_goes_on_after_the_figure():
    labels = ["nests counted in each plot", "distance from the northern shore"]
    figure = [at(100, 100, labels[0], size=7), at(150, 130, labels[1])]
    caption = at(72, 160, "Figure 2: Nests grow fewer towards the south.", size=9)
    document = read_pdf(
        [column(72, 600, LINES[:3])], [*figure, caption, column(72, 200, LINES[3:])]
    )
    assert sentences(document) == [*TERNS, "Nests grow fewer towards the south."]
    assert left_out(document, Omission.FIGURE) == labels


def test_a_sentence_around_a_displayed_equation_has_a_hole():
    page = [
        BODY,
        at(72, 300, "The density of the nests in a plot is given by"),
        at(180, 325, "d = n / (a + b)", font="italic"),
        at(72, 350, "where n is the number of nests. Plots were ten metres wide."),
    ]
    document = read_pdf(page)
    assert sentences(document) == [*TERNS, "Plots were ten metres wide."]
    assert left_out(document, Omission.FORMULA) == ["d = n / (a + b)"]


def test_half_a_sentence_whose_other_half_is_lost_is_a_fragment():
    lines = [*LINES[1:5], "the island and were seen flying over the"]
    document = read_pdf([at(72, 100, "count(nests)", font="code"), column(72, 200, lines)])
    assert sentences(document) == TERNS[1:3]
    assert len(left_out(document, Omission.FRAGMENT)) == 2


@pytest.mark.parametrize(
    ("before", "script", "rise", "after", "expected"),
    [
        ("Terns eat small fish", "3,5–7", 4, " in summer.", "Terns eat small fish in summer."),
        ("Terns eat small fish.", "12", 4, "", "Terns eat small fish."),
        ("The plot covers 10", "6", 4, " square feet.", "The plot covers 10⁶ square feet."),
        ("The birds exhale CO", "2", -2, " in flight.", "The birds exhale CO₂ in flight."),
        ("Each nest n", "i", -2, " holds eggs.", "Each nest n_i holds eggs."),
        ("The 19", "th", 4, " survey found terns.", "The 19th survey found terns."),
    ],
)
def test_citation_marks_go_and_scripts_stay(before, script, rise, after, expected):
    page = [at(72, 200, before, (script, "roman", rise), after)]
    assert sentences(read_pdf(page)) == [expected]


@pytest.mark.parametrize(
    ("bullet", "font"), [("§", "wingdings"), ("q", "wingdings"), ("I", "msam"), ("•", "roman")]
)
def test_only_a_slides_title_is_a_heading_and_its_bullets_are_markers(bullet, font):
    def slide(number, title, first, second):
        return [
            at(60, 120, bullet, size=24, font=font),
            column(85, 120, first, size=24, font="bold"),
            at(100, 220, bullet, size=16, font=font),
            column(120, 220, second, size=16),
            at(60, 50, title, size=30),
            at(5, 200, "Birds of the north coast", size=6),
            at(60, 395, f"Ansel Thorne lectures on birds {number} / 3", size=9),
        ]

    wrapped = "A colony is a place where many birds of one kind\nnest together"
    document = read_pdf(
        slide(
            1, "Colonies", wrapped, "most colonies lie on islands, far from the foxes of\nEurope"
        ),
        slide(
            2, "Food", "Terns dive for fish", "sand eels make up most of what the young birds eat"
        ),
        slide(3, "Flight", "Terns cross oceans", "some of them fly from one pole to the other"),
        size=SLIDE,
    )
    assert headings(document) == ["Colonies", "Food", "Flight"]
    assert list(sources(document).items())[:3] == [
        (wrapped.replace("\n", " "), "f, page 1, Colonies"),
        ("most colonies lie on islands, far from the foxes of Europe", "f, page 1, Colonies"),
        ("Terns dive for fish", "f, page 2, Food"),
    ]
    assert len(sentences(document)) == 6


def test_a_browsers_header_footer_and_menu_are_furniture():
    page = [
        at(72, 100, "Read more about the birds of the coast"),
        BODY,
        at(24, 22, "3/14/21, 9:26 AM", size=8),
        at(250, 22, "Terns return to the island - The Coast Times", size=8),
        at(24, 775, "https://example.org/terns", size=8),
        at(570, 775, "1/1", size=8),
    ]
    document = read_pdf(page, links=[(70, 90, 260, 103)])
    assert [block.text for block in document.body] == [" ".join(TERNS)]


@pytest.mark.parametrize("shift", [-29, -64, 3])
def test_gibberish_gets_the_advice_to_run_ocr(shift):
    lines = ["".join(chr(max(33, ord(c) + shift)) if c > " " else c for c in x) for x in LINES]
    gibberish = [column(72, 200, lines, font="italic")]
    with pytest.raises(QGError, match=r"comes out as gibberish.*run OCR"):
        read_pdf(gibberish)
    document = read_pdf([BODY], gibberish)
    assert sentences(document) == TERNS
    assert left_out(document, Omission.GARBLED)
    assert "the first is page 2" in document.notes[0]


def test_another_language_is_not_gibberish():
    text = "Die Zählung der Seeschwalben begann im Frühjahr an der nördlichen Küste. " * 5
    document = read_pdf([column(72, 200, wrap(text, 60))])
    assert (document.notes, len(document.body)) == ((), 1)


@pytest.mark.parametrize(
    ("rows", "font", "expected"),
    [
        (
            [("Bird", "Food"), ("Tern", "small fish from\nthe open sea"), ("Gull", "scraps")],
            "bold",
            ["Bird: Tern; Food: small fish from the open sea", "Bird: Gull; Food: scraps"],
        ),
        (
            [("Bird", "Nests", "Eggs"), ("name", "seen", "laid"), ("Tern", "340", "1,020")],
            "roman",
            ["Bird name: Tern; Nests seen: 340; Eggs laid: 1,020"],
        ),
        (
            [("Clutch", "eggs of one nest"), ("Brood", "young of a nest"), ("Roost", "a perch")],
            "roman",
            ["Clutch: eggs of one nest", "Brood: young of a nest", "Roost: a perch"],
        ),
        ([("1.5", "2.5", "7"), ("3.5", "4.5", "8")], "roman", []),
    ],
)
def test_a_tables_row_is_one_fact_with_its_headers(rows, font, expected):
    document = read_pdf([BODY, table([72, 160, 260][: len(rows[0])], 320, rows, font)])
    assert [block.text for block in document.body[1:]] == expected


def test_the_first_row_of_a_table_that_goes_on_from_the_page_before_is_no_header():
    rows = [("Tern", "small fish", "open shingle"), ("Gull", "any scraps", "high ledges")]
    assert ":" not in "".join(
        sentences(read_pdf([table([72, 160, 260], 100, rows, "roman"), BODY]))
    )


def test_a_document_that_does_not_hyphenate_keeps_the_hyphen_at_a_lines_end():
    lines = ["The count of the nests on the shore was checked by a machine-", "learning program."]
    found = sentences(read_pdf([column(72, 100, LINES * 5), column(72, 600, lines)]))
    assert found[-1].endswith("a machine-learning program.")


def test_bold_terms_are_kept_even_across_a_line_end():
    page = [
        at(
            72,
            200,
            "A ",
            ("clutch", "bold", 0),
            " is the set of eggs in a ",
            ("breeding", "bold", 0),
        ),
        at(72, 212, ("season", "bold", 0), ", and a nest has only one."),
        at(72, 250, "This whole sentence is set in bold type.", font="bold"),
    ]
    assert [block.terms for block in read_pdf(page).body] == [("clutch", "breeding season"), ()]


def test_drawn_bullets_part_the_items_of_a_list():
    items = ["terns nest on the open shingle of the shore", "gulls nest on the ledges of cliffs"]
    dots = [f"60 {-199 - 12 * n} 4 4 re f" for n in range(2)]
    assert sentences(read_pdf([*dots, column(72, 200, items)])) == items


def test_a_title_of_several_lines_is_one_heading_and_an_abstract_loses_its_label():
    title = column(72, 70, "Counting Terns\nOn Marrow Island\nIn Spring", size=18)
    document = read_pdf([title, column(72, 200, [f"Abstract—{LINES[0]}", *LINES[1:]])])
    assert headings(document) == ["Counting Terns On Marrow Island In Spring", "Abstract"]
    assert sentences(document) == TERNS


def test_the_steps_of_an_algorithm_are_code():
    steps = [at(72, 330 + 20 * n, f"for each nest in plot {n} count eggs") for n in range(3)]
    document = read_pdf([BODY, at(72, 310, "Algorithm 1 Counting", font="bold"), *steps])
    assert sentences(document) == TERNS
    assert len(left_out(document, Omission.CODE)) == 3


def test_a_wrapped_bullet_is_whole_though_other_slides_are_squeezed():
    def slide(number, step):
        lines = [f"Colony {number} of the terns lies on an island, far from any", "foxes or rats."]
        drawn = [at(85, 150 + step * n, line, size=20) for n, line in enumerate(lines)]
        return [at(60, 50, f"Terns {'I' * number}", size=30), at(60, 150, "•", size=20), *drawn]

    # Bullets at one height that differ only in a number would be running heads on more slides.
    assert sentences(read_pdf(slide(1, 19), slide(2, 25), size=SLIDE)) == [
        f"Colony {n} of the terns lies on an island, far from any foxes or rats." for n in (1, 2)
    ]


def test_a_suspended_hyphen_at_the_end_of_a_line_keeps_its_space():
    lines = ["The survey of the island compared the counts of the boat-", "and land-based teams."]
    assert sentences(read_pdf([column(72, 200, lines)])) == [" ".join(lines)]


def test_a_footnote_in_the_size_of_the_body_does_not_cut_a_sentence():
    note = "2 The count was made from a boat, and may be too low."
    first = [column(72, 600, LINES[:3]), at(72, 660, note)]
    document = read_pdf(first, [column(72, 200, LINES[3:])])
    assert (sentences(document), left_out(document, Omission.FOOTNOTE)) == (TERNS, [note])


@pytest.mark.parametrize(
    ("start", "outline", "rest"),
    [
        (
            "The birds that nest here are",
            (187, 200),
            [(232, 200, ", which fly south in the autumn.")],
        ),
        (
            "The birds that nest on the northern shore of the island are",
            (305, 200),
            [(72, 212, "from the far south.")],
        ),
        (
            "The birds that nest on the northern shore of the island are",
            (72, 212),
            [(118, 212, "from the far south.")],
        ),
    ],
)
def test_a_word_that_is_drawn_as_an_outline_leaves_a_hole(start, outline, rest):
    x, y = outline
    strokes = " ".join(f"{x + n} {7 * (n % 2) - y} l" for n in range(44))
    page = [at(72, 200, start), f"{x} {-y} m {strokes} f", *(at(*one) for one in rest)]
    assert sentences(read_pdf([*page, column(72, 300, LINES)])) == TERNS


def test_a_fraction_in_a_subscript_leaves_a_hole():
    page = [
        at(72, 100, "The critical value of the count is t"),
        at(208, 99, "a", size=5),
        at(208, 104, "2", size=5),
        at(215, 100, "in each of the plots."),
    ]
    assert sentences(read_pdf([*page, BODY])) == TERNS


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (
            "The \1rst \1gures re\1ect a di\1erent e\1ect.",
            ["The first figures reflect a different effect."],
        ),
        (
            "A puffin is rare, and each pu\1n lays one egg.",
            ["A puffin is rare, and each puffin lays one egg."],
        ),
        ("The terns were seen in a \1ght over the shore.", []),
        ("The popula\1on has communi\1es on two islands.", []),
    ],
)
def test_an_unmapped_ligature_is_restored_only_where_it_is_plain(drawn, expected):
    assert sentences(read_pdf([at(72, 100, drawn), BODY])) == expected + TERNS


def test_words_are_joined_where_the_edge_of_the_page_clips_their_hyphens():
    lines = [
        "The colony on the island was counted in a survey of the col",
        "ony by a team that had sailed from the north in the early spr",
        "ing, and in the spring the team then wrote up the whole sur",
        "vey for the trust, which has since made a change in its pol",
        "icy on boats that land on the shore, so that the terns and the",
        "gulls can nest.",
    ]
    text = " ".join(lines)
    for cut in "col ony", "spr ing", "sur vey", "pol icy":
        text = text.replace(cut, cut.replace(" ", ""))
    assert sentences(read_pdf([column(72, 200, lines)])) == [text]


def test_an_accent_that_is_drawn_after_its_line_does_not_cut_the_sentence():
    page = [at(72, 200, LINES[0]), at(100, 200, "\xb4"), column(72, 212, LINES[1:])]
    assert sentences(read_pdf(page)) == TERNS


def test_a_bullet_runs_on_into_a_citation_in_smaller_type():
    page = [
        at(60, 50, "Terns", size=30),
        at(60, 150, "• Terns return to the same island in each spring", size=20),
        at(455, 150, "(Moss, 2020;", size=15),
        at(75, 170, "Reed & Thorne, 2018)", size=15),
    ]
    assert sentences(read_pdf(page, size=SLIDE)) == [
        "Terns return to the same island in each spring (Moss, 2020; Reed & Thorne, 2018)"
    ]


def test_a_table_whose_columns_run_together_gives_no_rows():
    rows = [("Plot Eggs", "Nests", "Chicks"), ("1 11.4", "7.4", "9.1"), ("2 10.5", "7.1", "8.2")]
    assert sentences(read_pdf([BODY, table((72, 200, 300), 400, rows)])) == TERNS
