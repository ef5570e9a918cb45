"""The shipped ladder's own bundle, which installs with the package.

A model's bytes differ with the versions of torch and onnx that traced it, and a bundle's id is a
hash of them. So the shipped bots are exported once, and have the same id on every host.
"""

from dataclasses import asdict
from pathlib import Path

from doublecross.arena.ladder.directory import Ladder
from doublecross.env import Board
from doublecross.storage import Document, read_document, reading

_RATED = "name", "fingerprint", "elo", "interval", "target_met"


def directory() -> Path:
    return Ladder.shipped().directory / "bundle"


def manifest() -> Document:
    path = directory() / "manifest.json"
    if not path.exists():
        return {"bots": [], "board": None}
    with reading(path, "bundle manifest"):
        return read_document(path, 1)


def is_export_of(ladder: Ladder) -> bool:
    stored = manifest()
    bots = [[bot[key] for key in _RATED] for bot in stored["bots"]]
    levels = [[getattr(level, key) for key in _RATED] for level in ladder.levels]
    return bots == levels and (stored["board"], stored["dial"]) == (
        asdict(ladder.board),
        ladder.dial,
    )


def models(board: Board) -> dict[str, Path]:
    """Its models' files by their bots' fingerprints, if it is for this board."""
    stored, folder = manifest(), directory()
    bots = stored["bots"] if stored["board"] == asdict(board) else []
    return {bot["fingerprint"]: folder / bot["file"] for bot in bots}
