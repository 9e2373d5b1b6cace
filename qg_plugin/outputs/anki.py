"""An Anki deck."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from html import escape
from itertools import count
from pathlib import Path
from time import time
from typing import Any
from zlib import crc32

from ..records import Question
from ..text.spans import one_line
from .items import asked, evidence, key, lettered

# Anki finds its own markup, such as [sound:...] and {{c1::...}}, in a field's HTML.
_ANKI_MARKUP = str.maketrans({mark: f"&#{ord(mark)};" for mark in "[{"})
_NOTE_TYPE: dict[str, Any] = {
    "model_id": 1830417752,  # Decks that share this number share one note type.
    "name": "qg-plugin question",
    "fields": [{"name": name} for name in ("Question", "Choices", "Answer", "Passage", "Source")],
    "templates": [
        {
            "name": "Card",
            "qfmt": '<p>{{Question}}</p><p class="choices">{{Choices}}</p>',
            "afmt": '{{FrontSide}}<hr id="answer"><p><b>{{Answer}}</b></p>'
            '<p class="from">{{Passage}}<br><i>{{Source}}</i></p>',
        }
    ],
    "css": ".card { font: 20px/1.4 sans-serif; } .from { font-size: 15px; opacity: .75; }",
}
# Anki replaces a note only with a newer one. An unedited question is dated 2020, so that making
# it again never undoes what a learner has changed in Anki.
_LONG_AGO = 1_577_836_800


def _field(text: str | None) -> str:
    # MathJax would start at "\(" or "\[", but not across an element.
    return escape(one_line(text)).translate(_ANKI_MARKUP).replace("\\", "<span>\\</span>")


def write_deck(questions: Iterable[Question], path: Path, title: str) -> None:
    """Name each note by its question's `uid`, so that importing it again adds no duplicates."""
    from zipfile import ZIP_DEFLATED, ZipFile

    import genanki

    name = one_line(title).replace("::", ":")  # That would make it a sub-deck.
    deck = genanki.Deck(2**30 + crc32(name.encode(errors="replace")) % 2**30, name)
    note_type, digests = genanki.Model(**_NOTE_TYPE), dict[str, str]()
    numbered = list(asked(questions))
    originals = {one.uid for _, one in numbered if one.uid == one.digest()}
    for number, one in numbered:
        choices = "<br>".join(f"{letter}. {_field(text)}" for letter, text in lettered(one))
        fields = [
            _field(one.question),
            choices,
            *map(_field, (key(one), evidence(one), one.source)),
        ]
        # A question that was copied and then edited shares its uid, but needs its own note.
        guid = one.digest() if one.uid in digests or one.uid in originals else one.uid
        digests[guid] = one.digest()
        deck.add_note(genanki.Note(note_type, fields, guid=guid, due=number))
    # genanki's own write_to_file leaves a copy of the deck in the temporary folder.
    database, now = path.with_name(f"{path.name}.db"), time()
    with closing(sqlite3.connect(database)) as connection, connection:
        genanki.Package(deck).write_to_db(connection.cursor(), now, count(int(now * 1000)))
        unedited = {guid for guid, digest in digests.items() if guid == digest}
        connection.create_function("is_unedited", 1, unedited.__contains__)
        connection.execute("UPDATE notes SET mod = ? WHERE is_unedited(guid)", (_LONG_AGO,))
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        package.write(database, "collection.anki2")
        package.writestr("media", "{}")
