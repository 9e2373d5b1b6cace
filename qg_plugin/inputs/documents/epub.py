"""EPUB books."""

import posixpath
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ...errors import QGError
from ...files.text import decode
from ...records import Block
from .archives import open_archive
from .file import DocumentFile
from .html import read_html


def read_epub(archive: ZipFile) -> list[Block]:
    def parsed(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    package_name = parsed("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package, folder = parsed(package_name), posixpath.dirname(package_name)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href"))))
        for item in package.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (names.get(entry.get("idref")) for entry in package.iterfind("{*}spine/{*}itemref"))
    chapters = list(dict.fromkeys(filter(None, spine)))
    if (encryption := "META-INF/encryption.xml") in archive.namelist():  # Often only of fonts.
        ciphers = parsed(encryption).iterfind(".//{*}CipherReference")
        if any(unquote(cipher.get("URI", "")) in chapters for cipher in ciphers):
            raise QGError("it is locked by DRM, so its text cannot be read")
    return [block for name in chapters for block in read_html(decode(archive.read(name)))]


def read(file: DocumentFile) -> list[Block]:
    archive = open_archive(file.data, file.most_unpacked)
    return read_epub(archive)
