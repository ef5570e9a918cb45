"""The ladder directory: `ladder.json` and one weights file a level. It outlives its runs."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from doublecross.agents.specs import MAX_TEMPERATURE
from doublecross.agents.storage import DirectoryFormat, Document, reading
from doublecross.env import Board
from doublecross.env.checks import check_range
from doublecross.env.errors import DoublecrossError, quote

if TYPE_CHECKING:
    from doublecross.agents.neural import NeuralAgent

LADDER = DirectoryFormat("ladder", "ladder.json", listing="levels", version=1)


@dataclass(frozen=True)
class Level:
    """One rated bot. `docs/formats.md` explains each field."""

    level: int
    name: str
    file: str
    temperature: float
    fingerprint: str
    source: Document
    elo: float
    interval: list[float]
    target: str
    target_met: bool

    def __post_init__(self) -> None:
        numbers = {"temperature": self.temperature, "elo": self.elo, "level": self.level}
        numbers |= dict(zip(("interval's start", "interval's end"), self.interval, strict=True))
        for key, value in numbers.items():
            if not (isinstance(value, int | float) and math.isfinite(value)):
                raise DoublecrossError(f"a level's {key} must be a number, got {quote(value)}")
        # A name becomes part of a file name.
        if not (isinstance(self.name, str) and self.name.isalnum() and len(self.name) <= 40):
            raise DoublecrossError(f"a level's name is letters and digits, got {quote(self.name)}")
        check_range(f"{self.name}'s temperature", self.temperature, 0.01, MAX_TEMPERATURE)

    def answers_to(self, name: str) -> bool:
        return name.strip().lower() in (self.name.lower(), f"level{self.level}")


@dataclass(frozen=True)
class Ladder:
    """The levels, and the round robin that their ratings come from."""

    directory: Path
    board: Board
    levels: list[Level]
    round_robin: Document

    @classmethod
    def load(cls, directory: Path) -> "Ladder":
        document = LADDER.read(directory)
        with reading(directory / LADDER.manifest, "ladder manifest"):
            levels = [
                Level(**{field.name: entry[field.name] for field in fields(Level)})
                for entry in document["levels"]
            ]
            if not levels:
                raise ValueError("it lists no levels")
            board = Board(document["board"]["rows"], document["board"]["cols"])
            return cls(directory, board, levels, document["round_robin"])

    @classmethod
    def shipped(cls) -> "Ladder":
        return cls.load(Path(str(files("doublecross.checkpoints"))))

    def save(self, weights: Mapping[str, bytes]) -> None:
        LADDER.write(self.directory, self.to_json(), weights)

    def to_json(self) -> Document:
        levels = [asdict(level) for level in self.levels]
        return {"board": asdict(self.board), "levels": levels, "round_robin": self.round_robin}

    def find(self, name: str) -> Level | None:
        return next((level for level in self.levels if level.answers_to(name)), None)

    def agent(self, level: Level) -> "NeuralAgent":
        """Load a level's bot, which must be the very one that was rated."""
        # Imported late, because a ladder's names are looked up by commands that need no torch.
        from doublecross.agents.neural import NeuralAgent
        from doublecross.agents.weights import Weights

        agent = NeuralAgent(Weights.load(self.directory / level.file), level.temperature)
        if agent.fingerprint != level.fingerprint:
            raise DoublecrossError(
                f"{level.name} in {self.directory} is not the bot that was rated: "
                "its weights or its temperature have changed"
            )
        return agent
