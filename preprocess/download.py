"""Downloads a file whole or not at all."""

import shutil
import urllib.request
from pathlib import Path

from tqdm import tqdm

from qg_plugin import QGError
from qg_plugin.files.writing import staged


def download(url: str, path: Path) -> None:
    """Download `url` to `path`, unless that file exists."""
    if path.exists():
        return
    try:
        with (
            urllib.request.urlopen(url, timeout=60) as response,
            staged(path.parent) as scratch,
            open(scratch / path.name, "wb") as file,
        ):
            size = getattr(response, "length", None)
            with tqdm.wrapattr(file, "write", size, desc=path.name, delay=3) as counted:
                shutil.copyfileobj(response, counted)
            if getattr(response, "length", None):
                raise OSError("the connection closed early")
    except OSError as error:
        raise QGError(f"{path} is missing, and fetching {url} failed: {error}") from None
