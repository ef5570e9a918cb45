"""The candidates for a ladder's levels: checkpoints, temperatures and mixes."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doublecross.agents import runs as layout
from doublecross.agents.mixture import Mixture
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.bot_files import Bot, as_bot, main_network, networks_of
from doublecross.agents.players import CALLERS_OWN
from doublecross.agents.policy import SHARP
from doublecross.agents.specs import Player
from doublecross.arena.ladder.config import model_of
from doublecross.arena.ladder.directory import MIN_TEMPERATURE, SHIPPED_ORIGIN, Ladder
from doublecross.arena.ladder.shipped import shipped_boards
from doublecross.arena.ladder.specs import LevelPlayer
from doublecross.env import Board, DoublecrossError

_TEMPERATURES = 0.21, SHARP, 0.42, 0.6, 0.85
_BORROWED = "shipped:"


@dataclass(frozen=True)
class Candidate:
    """A network at some temperature, or a mix of such. Two are equal if they are the same bot.

    Attributes:
        run: Its run's name; for a stage of a curriculum, `RUN/STAGE`.
        is_checkpoint: Whether it is one of a run's series, and so plays much like those beside it.
        mixed: For a mix that was made here, its networks.
    """

    agent: Bot = field(compare=False)
    run: str = field(compare=False)
    is_checkpoint: bool = field(default=False, compare=False)
    mixed: tuple["Candidate", ...] = field(default=(), compare=False)
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fingerprint", self.agent.fingerprint)

    @property
    def step(self) -> int:
        return main_network(self.agent).weights.step

    @property
    def temperature(self) -> float:
        return main_network(self.agent).temperature

    @property
    def board(self) -> Board:
        """The board that it was trained on."""
        return main_network(self.agent).weights.board

    @property
    def is_borrowed(self) -> bool:
        """Whether it is a shipped level that stands in for a curriculum."""
        return self.run.startswith(_BORROWED)

    @property
    def origin(self) -> str:
        """Where it came from, in words."""
        if isinstance(self.agent, Mixture):
            is_borrowed = any(part.is_borrowed for part in self.mixed)
            return f"a mix with {SHIPPED_ORIGIN}" if is_borrowed else "a setting of the dial"
        if source := self.agent.weights.imitates:
            return f"an imitation of {source}"
        if self.is_borrowed:
            return SHIPPED_ORIGIN
        return "the curriculum" if "/" in self.run else "self-play"

    def parts(self) -> dict["Candidate", float]:
        """Its networks, with their shares."""
        agents, shares = zip(*networks_of(self.agent), strict=True)
        parts = self.mixed or [replace(self, agent=agent) for agent in agents]
        return dict(zip(parts, shares, strict=True))

    def main(self) -> "Candidate":
        return max(self.parts().items(), key=lambda part: part[1])[0]

    def at(self, temperature: float) -> "Candidate":
        """Its main network at another temperature."""
        agent = main_network(self.agent).at(max(round(temperature, 3), MIN_TEMPERATURE))
        return replace(self.main(), agent=agent)

    def mixed_with(self, other: "Candidate", share: float) -> "Candidate":
        """A mix of two different networks, in which `other` has this share."""
        mix = Mixture.between(self.agent, other.agent, share, None)
        return Candidate(mix, (other if share > 0.5 else self).run, mixed=(self, other))


Picks = dict[str, Candidate]
"""A bot for each level, by its name."""


def as_candidate(spec: str, player: Player) -> Candidate:
    """A user's own choice, which must be one that a bundle can hold."""
    if (bot := as_bot(player.agent)) is None:
        named = f"py:MODULE:{spec}" if player.origin == CALLERS_OWN else spec
        copy = shlex.quote(f"imitate.agent={named}")
        raise DoublecrossError(
            f"a level is a network, and {spec} is {player}; to train a network that plays like it, "
            f"run: doublecross train {copy} out=DIR"
        )
    if main_network(bot).temperature < MIN_TEMPERATURE:
        raise DoublecrossError(
            f"a level is a checkpoint at a temperature of {MIN_TEMPERATURE} or more, "
            f"and {spec} is {player}"
        )
    if isinstance(player, LevelPlayer):
        return Candidate(bot, player.level.source["run"])
    return Candidate(bot, Path(spec.partition(",temperature")[0]).name)


def load_runs(paths: Sequence[Path]) -> list[Candidate]:
    """The runs' checkpoints, and the end of each stage of their curricula."""
    candidates, names = [], []
    for run in dict.fromkeys(run.resolve() for run in layout.find_runs(paths)):
        names.append(run.name)
        name = run.name if (count := names.count(run.name)) == 1 else f"{run.name} #{count}"
        candidates += _checkpoints(run, name)
        for stage in layout.list_stages(run):
            found = _checkpoints(stage, f"{name}/{stage.name}")
            is_series = stage.name == layout.WHOLE_GAME
            candidates += found if is_series else [replace(found[-1], is_checkpoint=False)]
    return candidates


def load_imitations(paths: Sequence[Path]) -> list[Candidate]:
    """What a pipeline made of each group of a site's people."""
    groups = {g.resolve(): run for run in layout.find_runs(paths) for g in layout.list_groups(run)}
    return [
        replace(_checkpoints(group, f"{run.resolve().name}/{group.name}")[-1], is_checkpoint=False)
        for group, run in groups.items()
    ]


def shared_board(candidates: Iterable[Candidate], ladders: Iterable[Board] = ()) -> Board:
    """The board that all were trained on. With `ladders`, each must be for one of those boards."""
    boards = {each.board: each.run for each in candidates}
    allowed = dict.fromkeys(ladders, "the ladder") or dict([next(iter(boards.items()))])
    if boards.keys() - allowed.keys():
        listed = ", ".join(f"{run} on {board}" for board, run in (boards | allowed).items())
        raise DoublecrossError(f"a ladder is for one board, but these differ: {listed}")
    return next(iter(allowed))


def bots_of(ladder: Ladder) -> Picks:
    return {lv.name: Candidate(ladder.agent(lv), lv.source["run"]) for lv in ladder.levels}


def shipped_lower_levels(board: Board) -> list[Candidate]:
    """The shipped levels up to the last that copies a scripted bot, for this board or else 5x5."""
    ladder = Ladder.shipped(board if board in shipped_boards() else None)
    lower = ladder.levels[: max(level.level for level in ladder.levels if model_of(level.target))]
    return [Candidate(ladder.agent(level), _BORROWED + level.name) for level in lower]


def at_temperatures(bots: Iterable[Candidate]) -> list[Candidate]:
    return [part.at(each) for bot in bots for part in bot.parts() for each in _TEMPERATURES]


def _checkpoints(run: Path, name: str) -> list[Candidate]:
    whole = [weights for _, weights in layout.whole_checkpoints(run)]
    return [Candidate(NeuralAgent(weights), name, is_checkpoint=True) for weights in whole[::-1]]
