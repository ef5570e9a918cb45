"""Bundles as the rest of the project meets them: by path, as `shipped`, and as `BUNDLE:NAME`."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import sample
from doublecross.agents.specs import Player
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.shipped import (
    SHIPPED,
    board_named,
    place_on,
    shipped_boards,
    shipped_bundle,
)
from doublecross.core.board_folders import expand
from doublecross.core.errors import MoveError
from doublecross.core.manifest import MANIFEST
from doublecross.core.progress import Progress, quietly
from doublecross.core.solver.engine import SEARCH_VERSION, Judge
from doublecross.env import Board, DoublecrossError, Positions
from doublecross.export import packaged
from doublecross.storage import digest, user_path

if TYPE_CHECKING:  # every spec passes through this module, and few need onnxruntime
    from doublecross.export.runtime import Bundle
    from doublecross.export.runtime.model import Playing, Searcher


@dataclass(frozen=True)
class BundleAgent:
    """An exported bot, played by the runtime that servers use."""

    name: str
    board: Board
    model: "Playing"
    fingerprint: str
    searcher: "Searcher | str"  # or why it cannot search

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        if positions.board != self.board:
            raise DoublecrossError(
                f"{self.name} was exported for the {self.board} board, not for {positions.board}"
            )
        return self.model.run(positions.lines, positions.lead)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)

    def searching(self, evaluations: int) -> "BundleAgent":
        if isinstance(self.searcher, str):
            raise DoublecrossError(self.searcher)
        fingerprint = digest([self.fingerprint, {"search": evaluations, "version": SEARCH_VERSION}])
        model = replace(self.searcher, evaluations=evaluations)
        return replace(self, model=model, fingerprint=fingerprint)

    def close(self) -> None:
        self.model.close()


def open_bundle(text: str, progress: Progress = quietly) -> "Bundle":
    """Load and check a bundle directory, or for `shipped` and `shipped/7x7` a packaged one."""
    board = board_named(text)
    return _shipped(board, progress) if board else _load(user_path(text))


def bundle_places(texts: Iterable[str]) -> list[str]:
    """A directory with a bundle for each board stands for them all, and so does `shipped`."""
    places: list[str] = []
    for text in texts:
        if text.lower() == SHIPPED:
            places += [place_on(text, board) for board in shipped_boards()]
        else:
            found = expand(user_path(text), MANIFEST)
            places += [text] if found == [user_path(text)] else map(str, found)
    return places


def resolve(spec: str) -> Player | None:
    place, colon, name = spec.rpartition(":")
    if not colon or board_named(place):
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
    try:
        searcher: Searcher | str = cast("Searcher", bundle.model(name, search=1))
    except DoublecrossError as error:
        searcher = str(error)
    agent = BundleAgent(name, bundle.board, model, fingerprint, searcher)
    names = " and ".join(bot.name for bot in bots)
    return Player(agent, f"{names}, level {level:g} of the bundle {place}")


@cache
def shipped_judge(board: Board) -> Judge:
    """The strongest shipped bot, as a judge of positions. On a shipped board it needs no torch."""
    if board in shipped_boards():
        return _shipped(board, quietly).coach().judge

    from doublecross.agents.network.agent import judge_with
    from doublecross.agents.network.bot_files import main_network

    ladder = Ladder.shipped()
    return judge_with(main_network(ladder.agent(ladder.levels[-1])), board)


def _load(directory: Path) -> "Bundle":
    from doublecross.export.runtime import load_bundle

    return load_bundle(directory)


def _shipped(board: Board, progress: Progress) -> "Bundle":
    ladder = Ladder.shipped(board)
    if packaged.is_export_of(ladder):
        return _load(shipped_bundle(board))

    from doublecross.export.bundle import write_bundle

    with TemporaryDirectory() as fresh:  # someone has put a ladder of their own in its place
        write_bundle(ladder, Path(fresh), progress)
        return _load(Path(fresh))
