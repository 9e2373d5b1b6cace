"""Front and back matter, in any format."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qg_plugin.inputs.documents.matter import mark_matter
from qg_plugin.languages import ENGLISH
from qg_plugin.records import Block, Omission

PROSE = "The Nile has two main tributaries, which are the White Nile and the Blue Nile."
ENTRIES = [
    "Thorne, A. (1999). Terns of the north. Journal of Birds, 12(3), 45-67.",
    "[2] M. Mare and A. Thorne. Counting nests. In Proceedings of Birds, pages 1–9, 2004.",
    "Mare M, Thorne AB, Lee C. Gulls are not terns. Ibis 2001;143:20–31.",
    "Mary Mare and Ansel Thorne. 2010. Eggs in summer. Leeds University Press.",
]
NOTICES = [
    "Permission to make digital or hard copies of this work is granted without fee.",
    "This work is licensed under a Creative Commons Attribution 4.0 License.",
    "This is an open access article that anyone may copy.",
    "This research was partly supported by the Coastal Trust.",
    "Received 3 May 2007; accepted 9 June 2007",
    "* Corresponding author. Tel.: 555 0100.",
    "Keywords: terns, gulls, nesting birds of the coast",
    "Acknowledgements. We thank the keepers for their boats.",
    "This page was last edited on 3 May 2020, at 10:15.",
    "Department of Zoology, University of the North, Leeds, England.",
]


def marked(*texts):
    return mark_matter([Block(text.removeprefix("# "), text[0] == "#") for text in texts])


def kept(*texts):
    return [block.text for block in marked(*texts) if not (block.left_out or block.is_heading)]


@pytest.mark.parametrize("heading", [[], ["# References"], ["Sources"], ["# Notes"]])
def test_a_reference_list_is_left_out_with_or_without_a_heading(heading):
    texts = [PROSE, *heading, *ENTRIES[:2], "Leeds, England.", *ENTRIES[2:], PROSE]
    assert kept(*texts) == [PROSE, PROSE]
    assert {block.left_out for block in marked(*texts)} == {None, Omission.REFERENCE}


@pytest.mark.parametrize(
    "texts",
    [
        ["# Sources", PROSE, "John Speke reached Lake Victoria in August, 1858."],
        ["# Sources", "Speke reached the lake in 1858.", "Baker followed in March, 1864."],
        ["# Funding", "The broadcaster is funded by a yearly fee."],
        ["# Acknowledgements", "The receiver acknowledges each segment that it gets."],
        ["# Keywords", "A keyword is a name that the language reserves."],
        ["# Index", "An index speeds up a search."],
        ["# Index", "The index is the first view.", "It lists each post, newest first"],
        ["# Keywords", "The keywords used to find the project."],
        ["# Composers", *(f"J. S. Bach, organist, Leipzig, {n} (1685–1750)." for n in range(4))],
        ["Thorne, A. (1999) showed that terns are faithful to the shore where they hatched."],
        ["Mare et al. (2004) counted the nests.", "Lee et al. (2005) weighed the eggs."] * 2,
        ["Copyright lasts for seventy years.", "Images from the telescope showed two moons."],
        ["Oxford University Press published the first Oxford English Dictionary in 1884."],
        ["Harvard University, MIT and Boston College lie near the Charles River."],
        ["Darwin met Henslow at Christ's College, Cambridge."],
        ["Ann Lee led Yale University."],
        ["Copyright is held by the author of a work from the day of its making."],
        ["Permission to copy a song must come from its owner."],
        ["Licensed under the MIT License, React may be used in paid products."],
        ["The book is published under a pen name.", "This work is released under another title."],
        ["All rights reserved is a phrase that the Buenos Aires Convention required."],
        ["Corresponding authors answer the letters of a journal's readers."],
        ["Correspondence to the king was opened by his secretary."],
        ["Email: a way to send messages over a network"],
        ["Congress accepted July 4, 1776 as the date of independence."],
        ["Downloaded by 1.5 million people, the game made its author rich."],
        ["ISBN 13 has thirteen digits."],
        ["# Imprint", "An imprint is a trade name under which a firm publishes books."],
        ["# Funding", "Patrons paid authors, and none of them lived on sales."],
        ["# Literature", "Goethe published Faust in 1808. Schiller died in 1805."],
        ["Picasso painted Guernica in 1937.", "# Abstract", "Abstract art shows no objects."],
    ],
)
def test_prose_that_looks_like_matter_stays(texts):
    assert kept(*texts) == [text for text in texts if text[0] != "#"]


@pytest.mark.parametrize("notice", NOTICES)
def test_small_print_is_left_out(notice):
    assert [block.left_out for block in marked(notice, PROSE)] == [Omission.FRONT_MATTER, None]


def test_a_notice_is_cut_from_the_end_of_an_abstract():
    text = f"{PROSE} © 2008 Acme. All rights reserved."
    block = Block(text, pages=((0, "page 1"), (20, "page 2")), terms=("Nile", "Acme"))
    prose, notice = mark_matter([block])
    assert prose == block._replace(text=PROSE, terms=("Nile",))
    assert (notice.left_out, notice.pages) == (Omission.FRONT_MATTER, ((0, "page 2"),))


def test_what_comes_before_the_abstract_and_the_credits_after_the_text_are_left_out():
    front = ["# Terns", "Ansel Thorne, with help from Mary Mare", "# Abstract"]
    back = ["# Acknowledgments", "We thank the keepers.", "Mary Mare drew the maps."]
    assert kept(*front, PROSE, *back, "# Appendix", PROSE) == [PROSE, PROSE]


def test_only_the_text_of_a_project_gutenberg_book_is_kept():
    start, end = (
        f"*** {word} OF THE PROJECT GUTENBERG EBOOK NILE ***" for word in ("START", "END")
    )
    licence = "You may copy it, give it away or re-use it."
    assert kept(licence, start, PROSE, end, "# Section 1", licence) == [PROSE]


@settings(derandomize=True)
@given(
    st.lists(
        st.builds(
            Block,
            st.sampled_from([PROSE, "References", "Contents", "Funding", *ENTRIES, *NOTICES]),
            st.booleans(),
            left_out=st.sampled_from([None, None, Omission.CODE]),
        )
    )
)
def test_no_text_vanishes_and_no_reason_is_replaced(blocks):
    found = mark_matter(blocks)
    assert " ".join(block.text for block in found) == " ".join(block.text for block in blocks)
    assert [b for b in found if b.left_out is Omission.CODE] == [b for b in blocks if b.left_out]


def test_a_licence_goes_on_after_its_copyright_notice():
    licence = ["Copyright © 2020 Acme", "It comes without any warranty.", "See the License."]
    assert kept(*licence, PROSE, "The dam has a licence.") == [PROSE, "The dam has a licence."]


def test_prose_about_licences_stays_after_a_notice():
    texts = ["A driving licence is needed on public roads.", "A trademark protects a brand."]
    assert kept("Copyright © 2020 Acme", *texts) == texts


def test_prose_stays_in_the_paragraph_of_a_pasted_notice():
    assert kept(f"© 2020 Acme. All rights reserved. {PROSE}") == [PROSE]


def test_a_sentence_about_reserved_rights_is_no_small_print():
    assert not ENGLISH.small_print.search('Books once had to say "all rights reserved".')
    assert ENGLISH.small_print.search("Acme Press, all rights reserved.")


def test_a_language_with_no_word_lists_keeps_ordinary_text():
    texts = ["", "Funding", "Nile", PROSE, "Keywords: terns, gulls, auks", "Speke came in 1858."]
    script = (
        "import qg_plugin.languages as languages\n"
        "languages.ENGLISH = languages.Language()\n"
        "from qg_plugin.inputs.documents.matter import Block, mark_matter\n"
        "from qg_plugin.inputs.documents.pdf.roles import CAPTION\n"
        f"blocks = list(map(Block, {texts!r}))\n"
        "assert mark_matter(blocks) == blocks and not CAPTION.match('1. Terns')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
