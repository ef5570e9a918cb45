"""The play page's files. `server/` and `site/` each add a `bots.js`, which gives the moves."""

from importlib.resources import files
from typing import Literal

_WEB = __name__.partition(".")[0] + ".web"
MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "json": "application/json",
    "png": "image/png",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}


def page_files(bots: Literal["server", "site"]) -> dict[str, bytes]:
    """Each file by name, for a page whose bots run on the server or in the browser."""
    return {
        file.name: file.read_bytes()
        for folder in (files(_WEB), files(_WEB) / "learn", files(_WEB) / bots)
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in MEDIA_TYPES
    }
