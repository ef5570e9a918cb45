"""The checkpoints that a ladder may be built from."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doublecross.agents.mixture import Mixture
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.bot_files import Bot, as_bot, main_network, networks_of
from doublecross.agents.players import CALLERS_OWN
from doublecross.agents.policy import SHARP
from doublecross.agents.runs import (
    WHOLE_GAME,
    find_runs,
    list_groups,
    list_stages,
    whole_checkpoints,
)
from doublecross.agents.specs import Player
from doublecross.arena.ladder.directory import MIN_TEMPERATURE
from doublecross.arena.ladder.specs import LevelPlayer
from doublecross.env import Board, DoublecrossError

_TEMPERATURES = 0.2, 0.25, SHARP, 0.35, 0.42, 0.5, 0.6, 0.75, 1.0, 1.3


@dataclass(frozen=True)
class Candidate:
    """A checkpoint at some temperature, or a mix of such. Two are equal if they are the same bot.

    Attributes:
        run: Its run's name; for a stage of a curriculum, `RUN/STAGE`.
        swept: Whether it is one of a series of temperatures, and not of checkpoints.
        is_close: Whether it was fitted between limits so near that they take more games to tell.
    """

    agent: Bot = field(compare=False)
    run: str = field(compare=False)
    swept: bool = field(default=False, compare=False)
    is_close: bool = field(default=False, compare=False)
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
        """The one that it was trained on."""
        return main_network(self.agent).weights.board

    @property
    def origin(self) -> str:
        """Where it came from, in words."""
        if isinstance(self.agent, Mixture):
            return "a setting of the dial"
        if source := self.agent.weights.imitates:
            return f"an imitation of {source}"
        return "the curriculum" if "/" in self.run else "self-play"

    def at(self, temperature: float) -> "Candidate":
        return replace(self, agent=main_network(self.agent).at(round(temperature, 3)))

    @property
    def is_mix(self) -> bool:
        return isinstance(self.agent, Mixture)

    def mixed_with(self, other: "Candidate", share: float) -> "Candidate":
        """The two main networks, with this share for the other's."""
        mix = Mixture.between(
            main_network(self.agent), main_network(other.agent), round(share, 3), None
        )
        return replace(other if share > 0.5 else self, agent=mix)

    def sweep(self) -> list["Candidate"]:
        """Each of its networks at each of a series of temperatures."""
        each = [replace(self, agent=agent, swept=True) for agent, _ in networks_of(self.agent)]
        return [own.at(temperature) for own in each for temperature in _TEMPERATURES]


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


def load_candidates(runs: Sequence[Path], board: Board | None = None) -> list[Candidate]:
    """The runs' checkpoints and stages, which must share one board: `board`, if it is given."""
    candidates, names = [], []
    for run in dict.fromkeys(run.resolve() for run in find_runs(runs)):
        names.append(run.name)
        name = run.name if (count := names.count(run.name)) == 1 else f"{run.name} #{count}"
        candidates += _checkpoints(run, name)
        for stage in list_stages(run):
            found = _checkpoints(stage, f"{name}/{stage.name}")
            candidates += found if stage.name == WHOLE_GAME else found[-1].sweep()
    boards = {candidate.board: candidate.run for candidate in candidates}
    if len(boards := boards | ({board: "the ladder"} if board else {})) > 1:
        listed = ", ".join(f"{run} on {board}" for board, run in boards.items())
        raise DoublecrossError(f"a ladder is for one board, but these differ: {listed}")
    return candidates


def load_imitations(runs: Sequence[Path]) -> list[Candidate]:
    """What a pipeline made of each group of a site's people."""
    groups = {g.resolve(): run for run in find_runs(runs) for g in list_groups(run)}
    return [
        Candidate(
            NeuralAgent(next(whole_checkpoints(group))[1]), f"{run.resolve().name}/{group.name}"
        )
        for group, run in groups.items()
    ]


def _checkpoints(run: Path, name: str) -> list[Candidate]:
    whole = [weights for _, weights in whole_checkpoints(run)]
    return [Candidate(NeuralAgent(weights), name) for weights in reversed(whole)]
