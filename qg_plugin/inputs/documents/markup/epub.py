"""EPUB books."""

import posixpath
import re
from html import escape
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ....errors import QGError
from ....records import Block, Omission
from ..archives import open_archive
from ..file import DocumentFile
from .html import decode_html
from .parsing import read_html

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
# The kinds of page in an EPUB 2 guide. Its "toc" may hold chapters too.
_GUIDE = {
    **dict.fromkeys(("index", "loi", "lot"), Omission.CONTENTS),
    **dict.fromkeys(("copyright-page", "colophon", "acknowledgements"), Omission.FRONT_MATTER),
    "bibliography": Omission.REFERENCE,
    "notes": Omission.FOOTNOTE,
}
_CDATA = re.compile(r"(?s)<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>")


def _parsed(archive: ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _spine(archive: ZipFile) -> dict[str, Omission | None]:
    """Return the book's files in reading order, each with any reason to set it aside."""
    # Some books were zipped with their folder around them.
    named = (name for name in archive.namelist() if name.endswith(_CONTAINER))
    container = min(named, key=len, default=_CONTAINER)
    rootfile = _parsed(archive, container).find(".//{*}rootfile")
    package_name = container.removesuffix(_CONTAINER) + rootfile.get("full-path")
    package, folder = _parsed(archive, package_name), posixpath.dirname(package_name)

    def path(element: Any) -> str:
        return posixpath.normpath(posixpath.join(folder, unquote(element.get("href", ""))))

    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    guide = {path(one): _GUIDE.get(one.get("type")) for one in package.iterfind("{*}guide/*")}
    spine: dict[str, Omission | None] = {}
    for entry in package.iterfind("{*}spine/{*}itemref"):
        item = items.get(entry.get("idref"))
        if item is None or "html" not in item.get("media-type", ""):
            continue
        if "nav" in item.get("properties", "").split():
            reason: Omission | None = Omission.CONTENTS
        else:
            reason = Omission.HIDDEN if entry.get("linear") == "no" else None
        spine.setdefault(path(item), reason or guide.get(path(item)))
    # A book that is one file may name that file as its index too.
    return spine if None in spine.values() else dict.fromkeys(spine)


def read(file: DocumentFile) -> list[Block]:
    archive = open_archive(file.data, file.most_unpacked)
    spine, names = _spine(archive), set(archive.namelist())
    if _ENCRYPTION in names:  # Often only the fonts are encrypted.
        ciphers = _parsed(archive, _ENCRYPTION).iterfind(".//{*}CipherReference")
        if any(unquote(cipher.get("URI", "")) in spine for cipher in ciphers):
            raise QGError("it is locked by DRM, so its text cannot be read")
    blocks = []
    for name, reason in spine.items():
        if name not in names:
            file.notes.append(f"{name} is listed in the book, but missing from it")
            continue
        text = decode_html(archive.read(name), f"{file.name}: {name}")
        chapter = read_html(_CDATA.sub(lambda data: escape(data[1]), text))
        if reason and chapter:
            chapter = [Block(" ".join(block.text for block in chapter), left_out=reason)]
        blocks += chapter
    return blocks
