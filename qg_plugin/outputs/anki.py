"""An Anki deck."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from html import escape
from itertools import count
from pathlib import Path
from time import time
from zipfile import ZIP_DEFLATED, ZipFile
from zlib import crc32

import genanki

from ..files.writing import staged
from ..records import Question
from .quizzes import asked, evidence, key, lettered, one_line

# Anki finds its own markup, such as [sound:...] and {{c1::...}}, in a field's HTML.
_ANKI_MARKUP = str.maketrans({mark: f"&#{ord(mark)};" for mark in "[{"})
_MODEL = genanki.Model(
    1830417752,  # Decks that share it share one note type.
    "qg-plugin question",
    fields=[{"name": name} for name in ("Question", "Choices", "Answer", "Passage", "Source")],
    templates=[
        {
            "name": "Card",
            "qfmt": '<p>{{Question}}</p><p class="choices">{{Choices}}</p>',
            "afmt": '{{FrontSide}}<hr id="answer"><p><b>{{Answer}}</b></p>'
            '<p class="from">{{Passage}}<br><i>{{Source}}</i></p>',
        }
    ],
    css=".card { font: 20px/1.4 sans-serif; } .from { font-size: 15px; opacity: .75; }",
)


def _field(text: str | None) -> str:
    # MathJax would start at "\(" or "\[", but not across an element.
    return escape(one_line(text)).translate(_ANKI_MARKUP).replace("\\", "<span>\\</span>")


def write_deck(questions: Iterable[Question], path: Path, title: str) -> None:
    """A question keeps its identity, so importing a deck again adds no duplicates."""
    name = one_line(title).replace("::", ":")  # That would make it a sub-deck.
    deck = genanki.Deck(2**30 + crc32(name.encode(errors="replace")) % 2**30, name)
    for number, one in asked(questions):
        choices = "<br>".join(f"{letter}. {_field(text)}" for letter, text in lettered(one))
        fields = [
            _field(one.question),
            choices,
            *map(_field, (key(one), evidence(one), one.source)),
        ]
        guid = genanki.guid_for(*map(one_line, (one.question, one.answer)), bool(one.choices))
        deck.add_note(genanki.Note(_MODEL, fields, guid=guid, due=number))
    path = path.resolve()
    with staged(path.parent) as scratch:
        # genanki's own write_to_file leaves a copy of the deck in the temporary folder.
        with (
            closing(sqlite3.connect(database := scratch / f"{path.name}.db")) as connection,
            connection,
        ):
            now = time()
            genanki.Package(deck).write_to_db(connection.cursor(), now, count(int(now * 1000)))
        with ZipFile(scratch / path.name, "w", ZIP_DEFLATED) as package:
            package.write(database, "collection.anki2")
            package.writestr("media", "{}")
        database.unlink()
