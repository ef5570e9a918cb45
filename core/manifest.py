"""Reading a bundle's `manifest.json`, which says what its bots are and how they are rated."""

import json
import logging
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .board import Board
from .board_folders import why_not
from .checks import read_number
from .dial import read_dial
from .errors import BundleError, printable, quote
from .notation import parse_position

MANIFEST = "manifest.json"
FORMAT = 1
_MAX_FILE_BYTES = 64 << 20
_MAX_TOLERANCE = 1e-3
_NUMBER = (int, float)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bot:
    """A rated bot.

    Attributes:
        interval: The rating's 95% interval.
        target: The scripted bot that it was chosen to match, or `even` or `strongest`.
        target_met: Whether it passed the ladder's tests.
        fingerprint: The hash that its rating belongs to.
        skills: Its chance of a right move, by skill, where that was measured.
    """

    level: int
    name: str
    elo: float
    interval: tuple[float, float]
    target: str | None
    target_met: bool
    file: str
    sha256: str
    fingerprint: str
    temperature: float
    skills: dict[str, float] = field(default_factory=dict, hash=False)

    @classmethod
    def read(cls, entry: Any) -> "Bot":
        file = _field(entry, "file", str)
        if file in ("", ".", "..") or re.search(r"[/\\:\0]", file):
            raise BundleError(f"names a file outside the bundle: {quote(file)}")
        low, high = _field(entry, "interval", list)
        if not all(type(end) in _NUMBER and math.isfinite(end) for end in (low, high)):
            raise ValueError(f"its interval is {quote(entry['interval'])}")
        if (temperature := _field(entry, "temperature", *_NUMBER)) <= 0:
            raise ValueError(f"its temperature is {temperature}")
        skills = entry["skills"] if isinstance(entry.get("skills"), dict) else {}
        return cls(
            level=_field(entry, "level", int),
            name=_field(entry, "name", str),
            elo=_field(entry, "elo", *_NUMBER),
            interval=(low, high),
            target=_field(entry, "target", str) if "target" in entry else None,
            target_met=_field(entry, "target_met", bool),
            file=file,
            sha256=_field(entry, "sha256", str),
            fingerprint=_field(entry, "fingerprint", str),
            temperature=temperature,
            skills={name: n for name, n in skills.items() if type(n) in _NUMBER and 0 <= n <= 1},
        )


@dataclass(frozen=True)
class Golden:
    """Positions, `[N, L]` and `[N]`, and what torch gave for them: `[N, L]` by bot's name."""

    lines: NDArray[np.uint8]
    lead: NDArray[np.float32]
    probs: dict[str, NDArray[np.float64]]
    tolerance: float

    @classmethod
    def read(cls, entry: Any, board: Board, bots: Sequence[Bot]) -> "Golden":
        lines = np.array([parse_position(board, text) for text in _field(entry, "lines", list)])
        lead = np.array(_field(entry, "lead", list), np.float32)
        probs = {bot.name: np.array(_field(entry["probs"], bot.name, list), float) for bot in bots}
        if lead.shape != lines.shape[:1] or not all(
            each.shape == (len(lead), board.num_lines) for each in probs.values()
        ):
            raise ValueError("its golden positions are incomplete")
        return cls(lines, lead, probs, min(_field(entry, "tolerance", *_NUMBER), _MAX_TOLERANCE))


@dataclass(frozen=True)
class Manifest:
    id: str
    board: Board
    bots: tuple[Bot, ...]
    golden: Golden
    dial: list[list[float]]

    @classmethod
    def load(cls, directory: Path) -> "Manifest":
        """For a caller that needs the ratings, and none of the models."""
        path = manifest_path(directory)
        manifest = cls.parse(read_file(path), str(path))
        manifest.check_id(path)
        return manifest

    def check_id(self, path: Path) -> None:
        if bundle_id(self.board, self.bots) != self.id:
            raise BundleError(
                f"{path} was altered: its bots no longer give its id {quote(self.id)}"
            )

    @classmethod
    def parse(cls, data: bytes, name: str) -> "Manifest":
        """`name` is what messages call the file."""
        try:
            return cls._read(json.loads(data, parse_float=read_number))
        except BundleError as error:
            raise BundleError(f"{name} {error}") from None
        except (ArithmeticError, KeyError, RecursionError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise BundleError(f"{name} is damaged or is not a manifest: {cause}") from None

    @classmethod
    def _read(cls, document: Any) -> "Manifest":
        version = _field(document, "format", int)
        if version > FORMAT:
            raise BundleError(
                f"has format {version}, and this release reads up to {FORMAT}; upgrade it"
            )
        if version < 1:
            raise ValueError(f"its format is {version}")
        board = Board(*(_field(document["board"], side, int) for side in ("rows", "cols")))
        bots = tuple(Bot.read(entry) for entry in _field(document, "bots", list))
        if not 0 < len(bots) == len({bot.name.lower() for bot in bots}):
            raise ValueError("it must list at least one bot, and no name twice")
        golden = Golden.read(document["golden"], board, bots)
        dial = read_dial(document.get("dial"), len(bots))
        return cls(_field(document, "id", str), board, bots, golden, dial)


def manifest_path(directory: Path) -> Path:
    if not os.path.lexists(directory / MANIFEST):
        raise BundleError(f"{directory} is not a bundle: {why_not(directory, MANIFEST)}")
    return directory / MANIFEST


def read_file(path: Path) -> bytes:
    """One of a bundle's files."""
    try:
        if not path.is_file():
            raise BundleError(f"{path} is missing, or is not a file")
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise BundleError(f"{path} is larger than {_MAX_FILE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from None


def bundle_id(board: Board, bots: Sequence[Bot]) -> str:
    """A hash of what plays and how it is rated. Whole numbers print alike in every language."""
    text = [str(board)]
    for bot in bots:
        rating = (math.floor(1000 * number + 0.5) for number in (bot.elo, *bot.interval))
        words = bot.level, bot.name, bot.sha256, *rating, int(bot.target_met)
        text.append(" ".join(map(str, words)))
    return sha256("\n".join(text).encode(errors="replace")).hexdigest()[:16]


def name_misses(bots: Sequence[Bot]) -> None:
    """Name the bots that failed a test of their ladder, if any did."""
    if names := ", ".join(printable(bot.name) for bot in bots if not bot.target_met):
        _log.info("The ladder marked %s MISSED; its report.html says why.", names)


def _field(entry: Any, key: str, *kinds: type) -> Any:
    if not isinstance(entry, dict):
        raise ValueError(f"expected an object with {quote(key)}, got {quote(entry)}")
    value = entry[key]
    if type(value) not in kinds or (type(value) in _NUMBER and not abs(value) < 1e12):
        raise ValueError(f"its {key} is {quote(value)}")
    return value
