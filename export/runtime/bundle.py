"""Loading a bundle, checking it, and asking its bots for moves."""

import os
from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.checks import exact_integer
from ...core.coach import Analysis, Coach, Evaluation, Review
from ...core.dial import parse_setting, upper_weight
from ...core.errors import BundleError, MoveError, quote
from ...core.manifest import MANIFEST, Bot, Golden, Manifest, manifest_path, read_file
from ...core.notation import Moves, parse_moves
from ...core.rules import Position, position_to_play
from ...core.solver.engine import MAX_EVALUATIONS
from . import matching
from .draw import draw
from .model import Mix, Model, Playing, Searcher


class Bundle:
    """The bots of a checked bundle, all in memory. Get one from `load_bundle`."""

    def __init__(self, manifest: Manifest, files: dict[str, bytes]) -> None:
        self.id, self.bots, self.board = manifest.id, manifest.bots, manifest.board
        self.rows, self.cols = self.board.rows, self.board.cols
        self.files, self._dial = files, manifest.dial
        self._models = {bot.name.lower(): Model(files[bot.file]) for bot in self.bots}

    def move(
        self,
        bot: str,
        lines: ArrayLike,
        lead: int | None = None,
        seed: int | None = None,
        search: int | None = None,
    ) -> int:
        """Return the line that a bot draws. After a capture it moves again, so ask again.

        Args:
            bot: A name, or a setting of the dial such as `level4.5`.
            lines: A position string, or a sequence with a 1 for each drawn line and a 0 for each
                free one.
            lead: The bot's boxes minus its opponent's. It is needed once a box is claimed.
            seed: Makes the move repeatable, in every runtime. One seed may serve a whole game.
            search: How many positions it may look at first.

        Raises:
            MoveError: If the bot is unknown, the position is impossible or the game is over.
        """
        model, position = self.model(bot, search), position_to_play(self.board, lines, lead)
        return draw(_probabilities(model, position), position, seed)

    def probabilities(
        self, bot: str, lines: ArrayLike, lead: int | None = None, search: int | None = None
    ) -> NDArray[np.float32]:
        """`[L]`: the chance that the bot draws each line."""
        return _probabilities(self.model(bot, search), position_to_play(self.board, lines, lead))

    def evaluate(self, lines: ArrayLike, lead: int | None = None) -> Evaluation:
        """The mover's chance of winning, and its best line: proved, or else estimated.

        Raises:
            BundleError: If the bundle was exported without a coach.
            MoveError: If the position is impossible or the game is over.
        """
        return self.coach().evaluate(position_to_play(self.board, lines, lead))

    def analyze(self, lines: ArrayLike, lead: int | None = None) -> Analysis:
        """The same for every free line, best first."""
        return self.coach().analyze(position_to_play(self.board, lines, lead))

    def review(self, moves: Moves) -> Review:
        """Go over a game, finished or not, given as a text or as a list of moves or lines."""
        return self.coach().review(parse_moves(self.board, moves))

    def next_level(self, results: Iterable[tuple[float | str, float]]) -> float:
        """The setting of the dial at which a person should win about half.

        Args:
            results: Their games, oldest first: the bot's level or name, and their score of 1, 0.5
                or 0.
        """
        return matching.next_level([bot.elo for bot in self.bots], results, self.level)

    @property
    def has_coach(self) -> bool:
        return self._models[self.bots[-1].name.lower()].knows_who_wins

    def coach(self) -> Coach:
        top = self.bots[-1]
        return Coach(self.board, partial(self._guide(top, "coach").judge, top.temperature))

    def _guide(self, bot: Bot, use: str) -> Model:
        if not (model := self._models[bot.name.lower()]).knows_who_wins:
            raise BundleError(
                f"the bundle {self.id} has no {use}: it must be exported again, from its ladder"
            )
        return model

    def close(self) -> None:
        """Give back the memory of the models' sessions. A later move opens its bot's again."""
        for model in self._models.values():
            model.close()

    def name(self, bot: str) -> str:
        """How the bundle spells a bot. A whole number on the dial is that level's name."""
        level = self.level(bot)
        return f"level{level}" if level % 1 else self.bots[int(level) - 1].name

    def level(self, bot: str) -> float:
        """A bot's place on the dial."""
        if isinstance(bot, str):
            if (name := bot.strip().lower()) in self._models:
                return list(self._models).index(name) + 1
            if (level := parse_setting(bot)) and 1 <= level <= len(self.bots):
                return level
        names = ", ".join(each.name for each in self.bots)
        raise MoveError(
            f"unknown bot {quote(bot)}: expected {names}, or from level1 to level{len(self.bots)}"
        )

    def model(self, bot: str, search: int | None = None) -> Playing:
        models, level = list(self._models.values()), self.level(bot)
        index, fraction = int(level) - 1, level % 1
        if search is not None and (evaluations := exact_integer("search", search)):
            if not 0 < evaluations <= MAX_EVALUATIONS:
                raise MoveError(f"search must be from 0 to {MAX_EVALUATIONS}, got {evaluations}")
            if fraction:
                raise MoveError(f"only a single network can search, and level{level} is two")
            own = self.bots[index]
            return Searcher(self._guide(own, "search"), self.board, own.temperature, evaluations)
        if not fraction:
            return models[index]
        return Mix(models[index], models[index + 1], upper_weight(self._dial, level))


def load_bundle(directory: str | os.PathLike[str]) -> Bundle:
    """Load a bundle, and check its hashes and that this machine plays its golden positions right.

    Raises:
        BundleError: If anything is wrong. The message names the file.
    """
    path = manifest_path(Path(os.path.expanduser(directory)))  # noqa: PTH111 (pathlib may raise)
    data = read_file(path)
    try:
        return _load(path, data)
    except BundleError:
        if (newer := read_file(path)) == data:
            raise
        return _load(path, newer)  # an export has just replaced the bundle


def _load(path: Path, data: bytes) -> Bundle:
    manifest = Manifest.parse(data, str(path))
    files = {bot.file: _read_model(path.parent / bot.file, bot) for bot in manifest.bots}
    bundle = Bundle(manifest, files | {MANIFEST: data})
    for bot in bundle.bots:
        _check_golden(path.parent / bot.file, bundle.model(bot.name), manifest.golden, bot)
    manifest.check_id(path)
    return bundle


def _read_model(path: Path, bot: Bot) -> bytes:
    data = read_file(path)
    if sha256(data).hexdigest() != bot.sha256:
        raise BundleError(f"{path} is truncated or altered: its SHA-256 is not the manifest's")
    return data


def _check_golden(path: Path, model: Playing, golden: Golden, bot: Bot) -> None:
    try:
        probs = model.run(golden.lines, golden.lead)
        difference = float(np.abs(probs - golden.probs[bot.name]).max())
    except Exception as error:  # onnxruntime's errors have no common base
        cause = " ".join(str(error).split())[:200]
        raise BundleError(f"onnxruntime cannot run {path}: {cause}") from None
    if not difference <= golden.tolerance or probs[golden.lines == 1].any():
        raise BundleError(
            f"{path} differs from the golden positions in {MANIFEST} by {difference:.2g}"
        )


def _probabilities(model: Playing, position: Position) -> NDArray[np.float32]:
    probs: NDArray[np.float32] = model.run(position.lines[None], np.array([position.lead]))[0]
    return probs
