"""The formats that are ZIP archives: Word, PowerPoint, OpenDocument and EPUB."""

from io import BytesIO
from zipfile import ZipFile

from ...errors import QGError

# Office keeps a file with a password in the container of its old formats.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
MEDIA = tuple(".png .jpg .jpeg .gif .tif .tiff .bmp .emf .wmf .mp3 .mp4 .m4a .mov .wav".split())
MARKUP_SHARE = 0.2
"""The share of the limit that markup may take, as it grows over tenfold when it is parsed."""


def open_archive(data: bytes, most_unpacked: int) -> ZipFile:
    """Refuse an archive that declares too much. zipfile never unpacks more than is declared."""
    if data.startswith(_OLD_OFFICE):
        raise QGError("it is locked with a password, or in Office's old format; save a plain copy")
    archive = ZipFile(BytesIO(data))
    entries = archive.infolist()
    markup = [entry for entry in entries if not entry.filename.lower().endswith(MEDIA)]
    for part, listed, limit in (
        ("it", entries, most_unpacked),
        ("its text", markup, most_unpacked * MARKUP_SHARE),
    ):
        if sum(entry.file_size for entry in listed) > limit:
            raise QGError(f"{part} unpacks to more than the limit of {limit / 1e6:.0f} MB")
    return archive
