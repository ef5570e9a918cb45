"""The play page's files, under the paths that they have in the repository."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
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

# Both distributions install `server/`, `web/` and `export/` side by side, as they lie here.
_ROOT = Path(__file__).parents[1]
_PATTERNS = [
    "export/javascript/*.js",
    *(f"web/*.{kind}" for kind in ("css", "js", "svg")),
    *(f"web/*/*.{kind}" for kind in ("js", "json", "png", "webmanifest")),
]
_LEFT_OUT = {
    "server": {"site", "tests", "node_modules"},
    "site": {"online", "server", "tests", "node_modules"},
}


def page_files(bots: Literal["server", "site"]) -> dict[str, bytes]:
    """Each file by its path, for a page whose bots run on the server or in the browser.

    The two differ in their entry module, `web/server/main.js` or `web/site/main.js`. The page
    itself is `index.html`, at the root.
    """
    paths = sorted(path for pattern in _PATTERNS for path in _ROOT.glob(pattern))
    files = {
        path.relative_to(_ROOT).as_posix(): _read(path)
        for path in paths
        if path.parent.name not in _LEFT_OUT[bots]
    }
    page = _read(_ROOT / "web/index.html")
    return files | {"index.html": page.replace(b"web/server/main", f"web/{bots}/main".encode())}


def _read(path: Path) -> bytes:
    """With LF line ends in any checkout, as a browser has them when it hashes a script."""
    return path.read_bytes() if path.suffix == ".png" else path.read_text("utf-8").encode()


def content_security_policy(page: bytes) -> str:
    """It allows the page's own files, its scripts in line, and the solver's WebAssembly."""
    scripts = re.findall(rb"<script>(.*?)</script>", page, re.S)
    hashes = (f"'sha256-{b64encode(sha256(script).digest()).decode()}'" for script in scripts)
    return f"default-src 'self'; script-src 'self' 'wasm-unsafe-eval' {' '.join(hashes)}"
