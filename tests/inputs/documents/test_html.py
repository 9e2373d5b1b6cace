"""Reading web pages."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from markup_reading import headings, kept, left_out, terms
from reading import read, sentences, sources

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA
from qg_plugin.inputs.documents.markup.parsing import read_html
from qg_plugin.records import Omission

OWLS, BATS = "Barn owls hunt mice at night.", "Most bats find moths by their echoes."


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


@pytest.mark.parametrize(
    "page",
    [
        f"<!DOCTYPE html><meta charset=utf-8><title>T</title><article><p>{OWLS}<p>{BATS}",
        f"<html><body><p>{OWLS}</p></body></html>\n<html><body><p>{BATS}</p></body></html>",
        f"<p>Barn <code>owls hunt mice at night.</p><p>{BATS}</p>",
        f'<head><title/><script src="a.js"/></head><p><a id="p1"/>{OWLS}</p><p>{BATS}</p>',
        f'<div class="recipe cookies"><p>{OWLS}</div><p>{BATS}',
        f'<div class="menu"><p>{OWLS}</div><p>{BATS}',
        f"<div role=tabpanel>{OWLS}</div><div role=tabpanel hidden>{BATS}</div>",
        f"<main><p>{OWLS}</main><main><p>{BATS}</main>",
        f"<table><tr><td>{OWLS}<td>{BATS}</table>",
        f"{'<div>' * 3000}{OWLS}<p>{BATS}",
        f"<script>{'if (a<b) c();' * 20_000}</script><p>{OWLS}<p>{BATS}",
    ],
    ids=range(11),
)
def test_what_a_browser_shows_is_read(page):
    assert kept("a.html", page) == [OWLS, BATS]


@pytest.mark.parametrize(
    ("element", "reason"),
    [
        ("<s>{}</s>", Omission.DELETED),
        ("<strike>{}</strike>", Omission.DELETED),
        ('<p style="text-decoration: underline line-through">{}</p>', Omission.DELETED),
        ('<span style="text-decoration-line:line-through">{}</span>', Omission.DELETED),
        ("<style>.c3{{text-decoration:line-through}}</style><p class=c3>{}</p>", Omission.DELETED),
        ("<span class=msoDel>{}</span>", Omission.DELETED),
        ('<p style="mso-hide:all">{}</p>', Omission.HIDDEN),
        ("<pre>{}</pre>", Omission.CODE),
        ("<svg><text>{}</text></svg>", Omission.FIGURE),
        ('<aside epub:type="footnote">{}</aside>', Omission.FOOTNOTE),
        ("<section role=doc-bibliography>{}</section>", Omission.REFERENCE),
        ("<div class=toctree-wrapper>{}</div>", Omission.CONTENTS),
        ("<div id=cookieBanner>{}</div>", Omission.FURNITURE),
        ("<div class=sidebar><a href=/>{}</a></div>", Omission.FURNITURE),
    ],
)
def test_what_is_set_aside_keeps_its_text_and_reason(element, reason):
    page = f"{element.format(OWLS)}<p>{BATS}"
    assert (kept("a.html", page), left_out("a.html", page)) == ([BATS], [(reason, OWLS)])


def test_a_correction_leaves_its_sentence_whole():
    page = "<p>The fee is <del>40</del> <ins>50</ins> pounds."
    assert kept("a.html", page) == ["The fee is 50 pounds."]


@pytest.mark.parametrize("tag", ["main", "article"])
def test_text_outside_the_main_part_is_furniture(tag):
    page = f"<div><p>{OWLS}</p><{tag}><h1>Bats</h1><p>{BATS}</{tag}></div>"
    assert left_out("a.html", page) == [(Omission.FURNITURE, OWLS)]


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ('<meta charset="windows-1250">', "cp1250", "Lech Wałęsa led the strike."),
        ('<meta charset="windows-1250">', "utf-8", "Lech Wałęsa led the strike."),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>', "iso8859_2", "Lech Wałęsa led the strike."),
        ('<meta charset="iso-8859-1">', "cp1252", "The café’s door is red."),
        ("", "cp1252", "The café’s door is red."),
    ],
)
def test_a_declared_encoding_is_honoured(head, encoding, text):
    assert kept("a.html", f"{head}<p>{text}".encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("<math><mi>x</mi><mo>=</mo><mn>2</mn></math>", "x=2"),
        ("<m:math><m:mfrac><m:mn>1</m:mn><m:mn>2</m:mn></m:mfrac></m:math>", FORMULA),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10⁶"),
        (r'<math alttext="\alpha_1"><mi>a</mi></math>', "α₁"),
        (
            '<span class=katex><math><annotation encoding="application/x-tex">n^2</annotation>'
            "</math><span class=katex-html>n2</span></span>",
            "n²",
        ),
        (r'<script type="math/tex">\sqrt{2}</script>', FORMULA),
        (r"\(3 \times 10^{-8}\)", "3 × 10⁻⁸"),
        (r"$\frac{a}{b}$", FORMULA),
        ("2<sup>n-1</sup>", "2^(n-1)"),
        ('<span class=MathJax>n2</span><script type="math/tex">n^2</script>', "n²"),
        ("<span class=MathJax>n2</span>", FORMULA),
        ('<img src="x.png">', FORMULA),
        ("$5 or $10", "$5 or $10"),
        ("$HOME/$name", "$HOME/$name"),
    ],
)
def test_a_formula_is_plain_text_or_a_hole(formula, text):
    assert kept("a.html", f"<p>It is {formula} here.") == [f"It is {text} here."]


def test_a_displayed_formula_spoils_only_a_sentence_that_runs_through_it():
    page = rf"<p>{OWLS} $$a^b$$ {BATS} The energy is given by</p>\[E=m\]<p>where m is the mass."
    assert sentences(read("a.html", page)) == [OWLS, BATS]


def test_bold_and_defined_terms_are_kept():
    page = """<p>An <dfn>owl</dfn> is a <b>bird of <i>prey</i>,</b> with a
    <span style="font-weight:700">beak</span>.<p><b>All of this sentence is bold.</b>
    <dl><dt>Talon<dd>It is a claw.</dl>"""
    assert terms("a.html", page) == ["owl", "bird of prey", "beak", "Talon"]


@pytest.mark.parametrize(
    ("rows", "facts"),
    [
        ("<tr><th>Planet<th>Moons<tr><td><a href=m>Mars</a><td>2", ["Planet: Mars; Moons: 2"]),
        ("<tr><td><b>Key</b><td><b>Use</b><tr><td><code>q</code><td>quit", ["Key: q; Use: quit"]),
        ("<tr><td>City<td>River<td>Size<tr><td>Ely<td><td>9", ["River", "City: Ely; Size: 9"]),
        (
            f"<tr><th>Name<th>Habit<th>Eggs<th>Note<tr><td>Owl<td>{OWLS} It sleeps by day.<td>4"
            f"<td>{BATS} Owls cannot.",
            [
                f"Name: Owl; Eggs: 4; Habit: {OWLS} It sleeps by day.",
                f"Name: Owl; Note: {BATS} Owls cannot.",
            ],
        ),
        ("<tr><td><th>Moons<tr><th>Mars<td>2", ["Mars; Moons: 2"]),
        (
            "<tr><th rowspan=2>City<th colspan=2>People<tr><th>1900<th>2000"
            "<tr><td>Ely<td>7<td>15<tr><td>Rye<td colspan=2>4",
            ["City: Ely; People 1900: 7; People 2000: 15", "City: Rye; People 1900, 2000: 4"],
        ),
        (
            "<tr><th>Planet<th>Moon<tr><td rowspan=2>Mars<td>Phobos<tr><td>Deimos",
            ["Planet: Mars; Moon: Phobos", "Planet: Mars; Moon: Deimos"],
        ),
        (
            "<tr><th colspan=2>Wales<tr><th>Capital<td>Cardiff<tr><th>Tongues<td>Welsh<br>English",
            ["Wales:", "Capital: Cardiff", "Tongues: Welsh, English"],
        ),
        ("<tr><td>Name<td>Ada<tr><td>Born<td>1815", ["Name: Ada", "Born: 1815"]),
        ("<tr><th>Born<td>1815<th>Died<td>1852", ["Born: 1815; Died: 1852"]),
        (
            "<tr><th>Item<th>Cost<tr><td>Tea<td>2<tr><td><b>Sum</b><td><b>2</b>",
            ["Item: Tea; Cost: 2", "Item: Sum; Cost: 2"],
        ),
        (f"<tr><td><a href=/>Home</a><td><h2>Owls</h2><p>{OWLS}<p>{BATS}", [OWLS, BATS]),
    ],
)
def test_a_row_is_one_fact_with_its_headers(rows, facts):
    assert kept("a.html", f"<h1>Facts</h1><table>{rows}</table>") == facts


def test_remark_slides_are_read_from_their_markdown():
    page = f"""<textarea id="source">\nclass: center\n#Owls\n.left[\n{OWLS}\n]\n???
Owls see .red[very] well [1].\n---\nname: bats\n# Bats\n--\n{BATS}\n</textarea>"""
    assert headings("a.html", page) == ["Owls", "Bats"]
    assert kept("a.html", page) == [OWLS, "Owls see very well [1].", BATS]


def test_a_terminals_colour_codes_are_dropped():
    assert kept("a.html", "<p>The test \x1b[1;32mpassed\x1b[0m.") == ["The test passed."]


@pytest.mark.parametrize("name", ["a.html", "a.ipynb"])
def test_a_file_that_is_not_text_is_named(name):
    with pytest.raises(QGError, match=f"^{name}: not a text file"):
        read(name, bytes(range(256)))


def test_endless_nesting_is_refused():
    with pytest.raises(QGError, match="nest more than 10,000 deep"):
        read("a.html", "<div>Some words " * 20_000)


TAGS = "p b a dt li h2 pre del nav main table tr td th dfn aside summary".split()
PIECES = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "<br>", "<td rowspan=2>"]


@seed(1)
@given(st.lists(st.sampled_from([*PIECES, *["word"] * 20]), max_size=40))
def test_no_word_vanishes_and_each_term_is_a_slice(pieces):
    words = {n: f"Word{n}x" for n, piece in enumerate(pieces) if piece == "word"}
    blocks = read_html(" ".join(words.get(n, piece) for n, piece in enumerate(pieces)))
    assert all(any(word in block.text for block in blocks) for word in words.values())
    assert all(term in block.text for block in blocks for term in block.terms)
