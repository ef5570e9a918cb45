"""The play page as a static site: the page, a bundle, and the runtime to play it in a browser."""

import gzip
import json
import shutil
import subprocess
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from doublecross.core.manifest import MANIFEST, name_misses
from doublecross.core.progress import Progress, quietly
from doublecross.env import DoublecrossError
from doublecross.export.bundle_specs import bundle_places, open_bundle
from doublecross.export.runtime import Bundle
from doublecross.server.page import page_files
from doublecross.storage import DirectoryFormat, Document, decode, digest, hashed_name, sha256

SITE = DirectoryFormat("site", "site.json", listing="files", version=2, nested=True)

_SECONDS_TO_FETCH = 600
_PIECE_BYTES = 500_000  # the most that a broken download must fetch again
_AS_APP = b"""\
    <link rel="manifest" href="web/site/app.webmanifest" />
    <link rel="apple-touch-icon" href="web/site/icon.png" />
"""


@dataclass(frozen=True)
class _Package:
    """An npm package, its archive's hash, and the site's names for the files to take from it."""

    spec: str
    sha256: str
    files: dict[str, str]


# `.mjs` becomes `.js`, because many hosts give it a media type that browsers refuse.
_PACKAGES = [
    _Package(
        "onnxruntime-web@1.31.1",
        "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c",
        {
            "onnxruntime.js": "dist/ort.wasm.bundle.min.mjs",
            "onnxruntime.wasm": "dist/ort-wasm-simd-threaded.wasm",
        },
    ),
    _Package(
        "js-sha256@1.1.0",
        "480ee0c0b1c25b938979cba35ca613dfbef1f94b3c6feb3f543bf4464bd2f8e3",
        {"sha256.js": "build/sha256.min.mjs"},
    ),
]


@dataclass(frozen=True)
class Site:
    """A site that was written, with its first bundle's id and its size."""

    directory: Path
    bundle: str
    bytes: int

    def to_json(self) -> Document:
        return vars(self) | {"directory": str(self.directory)}


def export_site(bundle: str, out: Path, progress: Progress = quietly) -> Site:
    """Write the site of a bundle, of a directory with one for each board, or of `shipped`."""
    SITE.check_destination(out)  # before the shipped bots take seconds to export
    opened = [open_bundle(place, progress) for place in bundle_places([bundle])]
    files = write_site(opened, out, progress)
    name_misses([bot for each in opened for bot in each.bots])
    return Site(out, opened[0].id, sum(map(len, files.values())))


def write_site(
    bundles: Sequence[Bundle], out: Path, progress: Progress = quietly
) -> dict[str, bytes]:
    """Create or replace a site, and return its files."""
    SITE.check_destination(out)
    packages: dict[str, bytes] = {}
    for done, package in enumerate(_PACKAGES):
        progress(f"fetching {package.spec}", done / len(_PACKAGES))
        packages |= _fetch(package)
    contents = _lay_out(bundles, packages)
    listed = [{"file": name, "bytes": len(data)} for name, data in contents.items()]
    SITE.write(out, {"bundle": bundles[0].id, "files": listed}, contents)
    return contents


def _lay_out(bundles: Sequence[Bundle], packages: dict[str, bytes]) -> dict[str, bytes]:
    """All that a page loads is named for its contents, so no host or cache can mix two releases.

    The service worker is at the root, since it controls only what lies beneath it. It goes last,
    so that no browser hears of a release whose files are not yet there.
    """
    large = {
        name: data for each in bundles for name, data in each.files.items() if name != MANIFEST
    }
    bulky = {name: packages.pop(name) for name in list(packages) if name.endswith(".wasm")}
    bulky |= {f"{each.id}.json": each.files[MANIFEST] for each in bundles}
    packed = {name: _pack(name, data) for name, data in bulky.items()}
    for pieces in packed.values():
        large |= pieces
    app = page_files("site") | packages
    page, worker = app.pop("index.html"), app.pop("web/site/offline.js")
    release = {
        "listings": [_listing(each, bundles) for each in bundles],
        "large": _hashes(large),
        "packed": {name: list(pieces) for name, pieces in packed.items()},
    }
    app["release.json"] = json.dumps(release).encode()
    folder = "app-" + digest(_hashes(app | {"index.html": page}))[:12]

    page = page.replace(b"  </head>", _AS_APP + b"  </head>").replace(
        b'"web/', f'"{folder}/web/'.encode()
    )
    kept = {f"{folder}/{name}": data for name, data in app.items()} | large | {"index.html": page}
    files = _hashes(kept)
    for each in bundles[1:]:  # a visitor fetches these only on playing that board
        for name in [*packed[f"{each.id}.json"], *each.files]:
            if name not in bundles[0].files:
                files[name].setdefault("boards", []).append(str(each.board))
    constant = json.dumps({"folder": folder, "files": files})
    worker = f"const RELEASE = {constant};\n".encode() + worker
    return kept | {MANIFEST: bundles[0].files[MANIFEST], "offline.js": worker}


def _pack(name: str, data: bytes) -> dict[str, bytes]:
    """Compressed here, since many hosts compress nothing. Some would unpack a file named `.gz`."""
    whole = gzip.compress(data, compresslevel=8, mtime=0)
    pieces = [whole[at : at + _PIECE_BYTES] for at in range(0, len(whole), _PIECE_BYTES)]
    return {hashed_name(Path(name).stem, piece, ".bin"): piece for piece in pieces}


def _hashes(files: dict[str, bytes]) -> Document:
    return {name: {"sha256": sha256(data), "bytes": len(data)} for name, data in files.items()}


def _listing(bundle: Bundle, bundles: Sequence[Bundle]) -> Document:
    """As much of `GET /v1/bots` as the page reads."""
    keys = "level", "name", "elo", "skills"
    return {
        "bundle": bundle.id,
        "bundles": [each.id for each in bundles],
        "boards": [str(each.board) for each in bundles],
        "board": {"rows": bundle.rows, "cols": bundle.cols},
        "bots": [{key: getattr(bot, key) for key in keys} for bot in bundle.bots],
        "scripted": [],
        "coach": bundle.has_coach,
    }


def _fetch(package: _Package) -> dict[str, bytes]:
    """npm does the fetching, because it knows the user's mirror and has a cache."""
    npm = shutil.which("npm")
    if npm is None:
        raise DoublecrossError(f"a site needs {package.spec} from npm: install Node.js")
    command = [npm, "pack", package.spec, "--prefer-offline", "--loglevel=error"]
    with TemporaryDirectory() as scratch:
        try:
            subprocess.run(
                command, cwd=scratch, capture_output=True, check=True, timeout=_SECONDS_TO_FETCH
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            cause = decode(error.stderr or b"no answer", "replace").partition("\n")[0]
            raise DoublecrossError(f"npm could not fetch {package.spec}: {cause}") from None
        archive = next(Path(scratch).glob("*.tgz"))
        if sha256(archive.read_bytes()) != package.sha256:
            raise DoublecrossError(f"the {package.spec} that npm fetched has the wrong SHA-256")
        names = {f"package/{member}": name for name, member in package.files.items()}
        with tarfile.open(archive, "r|gz") as members:
            return {
                names[member.name]: file.read()
                for member in members
                if member.name in names and (file := members.extractfile(member))
            }
