"""The archive of XML parts that a Word, PowerPoint or OpenDocument file is."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from ....errors import QGError
from ..archives import MARKUP_SHARE, open_archive
from ..file import DocumentFile

Element = Any
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
# Strict Open XML is the same markup in other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


@lru_cache(maxsize=1024)
def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def children(element: Element) -> Iterator[tuple[str, Element]]:
    """Yield each child with its local name. Of alternative forms, only the first is read."""
    for child in element:
        if (name := local_name(child.tag)) != "AlternateContent":
            yield name, child
        elif len(child):
            yield from children(child[0])


class Relationship(NamedTuple):
    kind: str
    part: str


class Package:
    """Parses the parts that are asked for, and counts the objects that cannot be read."""

    def __init__(self, file: DocumentFile) -> None:
        self.archive = open_archive(file.data, file.most_unpacked)
        self.names = {name.lower(): name for name in self.archive.namelist()}
        self.unread: Counter[str] = Counter()
        self._allowance = file.most_unpacked * MARKUP_SHARE
        self._relationships: dict[str, dict[str, Relationship]] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self.names

    def parse(self, part: str) -> Element:
        data = self.archive.read(self.names.get(part.lower(), part))
        self._allowance -= len(data)
        if self._allowance < 0:  # A small archive can refer to one part any number of times.
            raise QGError("its text unpacks to more than the limit, as it repeats its parts")
        if b"purl.oclc.org" in data[:2000]:
            data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
        return etree.fromstring(data, parser)

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Return the parts of this archive that a part refers to, by their ids."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            found = self._relationships[part] = {}
            for one in self.parse(listing) if listing in self else ():
                path = posixpath.normpath(posixpath.join("/", folder, one.get("Target", "")))[1:]
                if (path := path if path in self else unquote(path)) in self:
                    found[one.get("Id")] = Relationship(posixpath.basename(one.get("Type")), path)
        return self._relationships[part]

    def related(self, part: str, *kinds: str) -> list[str]:
        return [one.part for one in self.relationships(part).values() if one.kind in kinds]

    def main_part(self, root_name: str) -> tuple[str, Element]:
        """Return the name and root of an Open XML file's main part."""
        for part in self.related("", "officeDocument"):
            if local_name((root := self.parse(part)).tag) == root_name:
                return part, root
        raise ValueError(f"it holds no {root_name}")


def unread_notes(counts: Mapping[str, int]) -> list[str]:
    """Say how many objects of each kind could not be read."""
    return [f"{n} {kind}{'s' * (n > 1)} could not be read" for kind, n in counts.items() if n]
