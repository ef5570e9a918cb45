"""The ladder directory: `ladder.json` and one weights file a level. It outlives its runs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import TYPE_CHECKING, Annotated

from doublecross.agents.policy import MAX_TEMPERATURE
from doublecross.arena.games.habits import ALL_HABITS
from doublecross.arena.ladder.config import Criteria, check_name
from doublecross.arena.ladder.entries import (
    Doubt,
    Guest,
    Miss,
    Pair,
    RoundRobin,
    Source,
    SurveyPoint,
)
from doublecross.arena.ladder.shipped import shipped_folder
from doublecross.core.checks import check_range
from doublecross.core.dial import read_dial
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Board
from doublecross.storage import (
    Count,
    DirectoryFormat,
    Document,
    Number,
    Range,
    Share,
    Whole,
    reading,
    validated,
)

if TYPE_CHECKING:
    from doublecross.agents.network.bot_files import Bot

LADDER = DirectoryFormat("ladder", "ladder.json", listing="levels", version=1, also="guests")
MIN_TEMPERATURE = 0.01
SHIPPED_ORIGIN = "the shipped ladder"


@dataclass(frozen=True)
class Level:
    """One rated bot. `docs/formats.md` explains each field."""

    level: int
    name: str
    file: str
    temperature: Annotated[float, Range(MIN_TEMPERATURE, MAX_TEMPERATURE)]
    fingerprint: str
    source: Source
    elo: Number
    interval: list[Number]
    target: str
    target_met: bool
    misses: list[Miss]
    skills: dict[str, Share]
    habits: dict[str, int | float] = field(default_factory=dict)  # 0.1.0 measured none

    def __post_init__(self) -> None:
        check_name(self.name)
        check_range(f"the number of ends of {self.name}'s interval", len(self.interval), 2, 2)
        if self.habits:
            check_range(f"{self.name}'s games for its habits", self.habits.get("games"), 1)
            for habit in ALL_HABITS.keys() & self.habits.keys():
                check_range(f"{self.name}'s {habit}", self.habits[habit], 0, 1)

    def answers_to(self, name: str) -> bool:
        return str(name).strip().lower() in (self.name.lower(), f"level{self.level}")


@dataclass(frozen=True)
class Ladder:
    """The levels, and the games that they were rated and judged by."""

    directory: Path
    board: Annotated[Board, Whole()]
    levels: list[Level]
    round_robin: RoundRobin = field(repr=False)
    panel: list[Pair] = field(repr=False)
    survey: list[SurveyPoint] = field(repr=False)
    criteria: Criteria = field(default_factory=Criteria)
    dial: list[list[float]] = field(default_factory=list, repr=False)
    guests: list[Guest] = field(default_factory=list, repr=False)
    most_games: Count | None = field(default=None, repr=False)
    doubts: list[Doubt] = field(default_factory=list, repr=False)

    @classmethod
    def load(cls, directory: Path) -> "Ladder":
        document = LADDER.read(directory)
        with reading(directory / LADDER.manifest, "ladder manifest"):
            criteria = Criteria.stored(document.get("criteria"))
            dial = read_dial(document.get("dial"), len(document["levels"]))
            ladder = validated(
                cls, document | {"directory": directory, "criteria": criteria, "dial": dial}
            )
            if not ladder.levels:
                raise ValueError("it lists no levels")
            if not all(0 <= ladder.score(*pairing) <= 1 for pairing in ladder.pairs):
                raise ValueError("a match has more points than games")
            return ladder

    @classmethod
    def shipped(cls, board: Board | str | None = None) -> "Ladder":
        """By default, that of 5x5."""
        return cls.load(shipped_folder(board))

    def save(self, weights: Mapping[str, bytes]) -> None:
        LADDER.write(self.directory, self.to_json(), weights)

    def to_json(self) -> Document:
        return {key: value for key, value in asdict(self).items() if key != "directory"}

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Document]:
        """Every published match, as the arena gives it."""
        return {(pair["a"], pair["b"]): pair for pair in (*self.round_robin["pairs"], *self.panel)}

    @property
    def targets(self) -> dict[str, str]:
        return {level.name: level.target for level in self.levels}

    @property
    def usual_games(self) -> int:
        """The number of games that most pairs played."""
        return int(mode(pair["games"] for pair in self.pairs.values()))

    def score(self, a: str, b: str) -> float:
        """The published score of `a` against `b`."""
        pair = self.pairs.get((a, b)) or self.pairs[b, a]
        score = float(pair["wins"] + pair["draws"] / 2) / max(int(pair["games"]), 1)
        return score if pair["a"] == a else 1 - score

    def find(self, name: str) -> Level | None:
        return next((level for level in self.levels if level.answers_to(name)), None)

    def require(self, name: str) -> Level:
        if level := self.find(name):
            return level
        names = ", ".join(level.name for level in self.levels)
        raise DoublecrossError(f"the ladder has no bot {quote(name)}; it has {names}")

    def agent(self, level: Level) -> "Bot":
        """Load a level's bot, which must be the very one that was rated."""
        # Imported late, because a ladder's names are looked up by commands that need no torch.
        from doublecross.agents.network.agent import NeuralAgent
        from doublecross.agents.network.bot_files import load_bot, main_network

        agent = load_bot(self.directory / level.file, self.board)
        if isinstance(agent, NeuralAgent):
            agent = agent.at(level.temperature)
        temperature = main_network(agent).temperature
        if (agent.fingerprint, temperature) != (level.fingerprint, level.temperature):
            raise DoublecrossError(
                f"{level.name} in {self.directory} is not the bot that was rated: "
                "its weights or its temperature have changed"
            )
        return agent
