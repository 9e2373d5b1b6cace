"""Reading web pages."""

from reading import read, sentences, sources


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
