"""The play page's files. The page gets its moves from whichever module is named `bots.js`."""

from importlib.resources import files
from typing import Literal

MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}


def page_files(bots: Literal["server", "browser"]) -> dict[str, bytes]:
    """Each file by name, for a page whose bots run on the server or in the browser."""
    folder = files(__name__)
    shared = {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in MEDIA_TYPES and not file.name.startswith("bots-")
    }
    return shared | {"bots.js": (folder / f"bots-{bots}.js").read_bytes()}
