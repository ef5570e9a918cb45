"""The play page's files. `server/` and `browser/` each add a `bots.js`, which gives the moves."""

from importlib.resources import files
from typing import Literal

MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "json": "application/json",
    "png": "image/png",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}


def page_files(bots: Literal["server", "browser"]) -> dict[str, bytes]:
    """Each file by name, for a page whose bots run on the server or in the browser."""
    return {
        file.name: file.read_bytes()
        for folder in (files(__name__), files(__name__) / bots)
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in MEDIA_TYPES
    }
