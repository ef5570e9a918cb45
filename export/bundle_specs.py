"""Bundles as the rest of the project meets them: by path, as `shipped`, and as `BUNDLE:NAME`."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import sample
from doublecross.agents.specs import Player
from doublecross.arena.ladder.directory import SHIPPED_BUNDLE, Ladder
from doublecross.arena.ladder.specs import SHIPPED
from doublecross.core.errors import MoveError
from doublecross.core.manifest import MANIFEST
from doublecross.core.progress import Progress, quietly
from doublecross.env import Board, DoublecrossError, Positions
from doublecross.export import packaged
from doublecross.storage import digest, user_path

if TYPE_CHECKING:  # every spec passes through this module, and few need onnxruntime
    from doublecross.export.runtime import Bundle
    from doublecross.export.runtime.model import Mix, Model


@dataclass(frozen=True)
class BundleAgent:
    """An exported bot, played by the runtime that servers use."""

    name: str
    board: Board
    model: "Model | Mix"
    fingerprint: str

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        if positions.board != self.board:
            raise DoublecrossError(
                f"{self.name} was exported for the {self.board} board, not for {positions.board}"
            )
        return self.model.run(positions.lines, positions.lead)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)

    def close(self) -> None:
        self.model.close()


def open_bundle(text: str, progress: Progress = quietly) -> "Bundle":
    """Load and check a bundle directory, or for the word `shipped` the packaged bots."""
    return _shipped(progress) if text.lower() == SHIPPED else _load(user_path(text))


def resolve(spec: str) -> Player | None:
    place, colon, name = spec.rpartition(":")
    if not colon or place.lower() == SHIPPED:
        return None
    if not os.path.isfile(user_path(place) / MANIFEST):  # noqa: PTH113 (pathlib may raise)
        return None

    from doublecross.export.runtime.model import Mix

    bundle = open_bundle(place)
    try:
        name, level, model = bundle.name(name), bundle.level(name), bundle.model(name)
    except MoveError as error:
        raise DoublecrossError(f"in the bundle {place}, {error}") from None
    bots = bundle.bots[math.floor(level) - 1 : math.ceil(level)]
    hashes = [bot.fingerprint for bot in bots]
    fingerprint = digest([*hashes, model.weight]) if isinstance(model, Mix) else hashes[0]
    agent = BundleAgent(name, Board(bundle.rows, bundle.cols), model, fingerprint)
    names = " and ".join(bot.name for bot in bots)
    return Player(agent, f"{names}, level {level:g} of the bundle {place}")


def _load(directory: Path) -> "Bundle":
    from doublecross.export.runtime import load_bundle

    return load_bundle(directory)


def _shipped(progress: Progress) -> "Bundle":
    ladder = Ladder.shipped()
    if packaged.is_export_of(ladder):
        return _load(SHIPPED_BUNDLE)

    from doublecross.export.bundle import write_bundle

    with TemporaryDirectory() as fresh:  # someone has put a ladder of their own in its place
        write_bundle(ladder, Path(fresh), progress)
        return _load(Path(fresh))
