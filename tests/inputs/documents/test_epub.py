"""Reading EPUB books."""

import io
import zipfile

from markup_reading import kept, left_out
from reading import read

from qg_plugin.records import Omission

OWLS, BATS = "Barn owls hunt mice at night.", "Most bats find moths by their echoes."


def book(chapters, second="", guide=""):
    """Build a book of two chapters. `second` has attributes for the second's place in the spine."""
    items = "".join(f'<item id="c{n}" href="c%20{n}" media-type="text/html"/>' for n in (0, 1))
    spine = f'<spine><itemref idref="c0"/><itemref idref="c1" {second}/></spine>'
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="O/p.opf"/></c>')
        archive.writestr("O/p.opf", f"<p><manifest>{items}</manifest>{spine}{guide}</p>")
        for number, chapter in enumerate(chapters):
            archive.writestr(f"O/c {number}", chapter)
    return data.getvalue()


def test_what_is_outside_the_reading_order_is_set_aside():
    assert left_out("a.epub", book([OWLS, BATS], 'linear="no"')) == [(Omission.HIDDEN, BATS)]
    guide = '<guide><reference type="copyright-page" href="c%200"/></guide>'
    assert left_out("a.epub", book([OWLS, BATS], guide=guide)) == [(Omission.FRONT_MATTER, OWLS)]


def test_chapters_are_read_as_xhtml():
    first = '<title/><p>Barn owls <span epub:type="pagebreak"/>hunt <![CDATA[mice]]> at night.</p>'
    second = '<?xml version="1.0" encoding="windows-1250"?><p>Lech Wałęsa led the strike.</p>'
    assert kept("a.epub", book([first, second.encode("cp1250")])) == [
        OWLS,
        "Lech Wałęsa led the strike.",
    ]


def test_a_missing_chapter_is_reported():
    document = read("a.epub", book([OWLS]))
    assert [block.text for block in document.blocks] == [OWLS]
    assert "O/c 1 is listed in the book, but missing" in document.notes[0]


def test_a_book_that_was_zipped_with_its_folder_is_read():
    with zipfile.ZipFile(io.BytesIO(book([OWLS, BATS]))) as plain:
        entries = {f"Book/{name}": plain.read(name) for name in plain.namelist()}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for entry in entries.items():
            archive.writestr(*entry)
    assert kept("a.epub", data.getvalue()) == [OWLS, BATS]
