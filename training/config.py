"""What a training run can be told. `docs/training.md` explains each key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.scripted import YARDSTICKS
from doublecross.agents.specs import spec_of
from doublecross.arena.exam.questions import BANDS, SKILLS
from doublecross.core.board import as_board
from doublecross.core.checks import MAX_SEED, check_range, conform
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Board
from doublecross.storage import user_path

_PRECISIONS = ("auto", "float32", "bfloat16")
_SCORES = [f"wins/{name}" for name in YARDSTICKS] + [f"exam/{topic}" for topic in BANDS | SKILLS]


@dataclass(frozen=True)
class PPOConfig:
    """Games and minibatches are for each process. Left unset, they are sized for the device."""

    games: int | None = None
    first_games: int = 8
    minibatch: int | None = None
    epochs: int = 1
    learning_rate: float = 8e-3
    final_learning_rate: float = 1e-4
    matrix_rate_factor: float = 2.0
    weight_decay: float = 0.02
    warmup_updates: int = 15
    clip: float = 0.2
    gae_lambda: float = 0.5
    entropy: float = 0.05
    final_entropy: float = 0.01
    value_weight: float = 0.5
    max_grad_norm: float = 1.0
    win_reward: float = 0.5
    opening_share: float = 0.85
    skip_forced: float = 0.95
    shortest_opening: float = 0.3
    longest_opening: float = 0.5

    def __post_init__(self) -> None:
        conform(self, "ppo.")
        if self.games is not None:
            check_range("ppo.games", self.games, 1, 65_536)
        check_range("ppo.first_games", self.first_games, 1, 65_536)
        if self.minibatch is not None:
            check_range("ppo.minibatch", self.minibatch, 2, 65_536)
        check_range("ppo.epochs", self.epochs, 1, 100)
        check_range("ppo.learning_rate", self.learning_rate, 0, 1, open_low=True)
        check_range("ppo.final_learning_rate", self.final_learning_rate, 0, 1)
        check_range("ppo.warmup_updates", self.warmup_updates, 0)
        check_range("ppo.clip", self.clip, 0, 1, open_low=True)
        check_range("ppo.gae_lambda", self.gae_lambda, 0, 1)
        check_range("ppo.entropy", self.entropy, 0, 10)
        check_range("ppo.final_entropy", self.final_entropy, 0, 10)
        check_range("ppo.value_weight", self.value_weight, 0)
        check_range("ppo.max_grad_norm", self.max_grad_norm, 0, open_low=True)
        check_range("ppo.matrix_rate_factor", self.matrix_rate_factor, 0, 100, open_low=True)
        check_range("ppo.weight_decay", self.weight_decay, 0, 1)
        check_range("ppo.win_reward", self.win_reward, 0, 100)
        check_range("ppo.opening_share", self.opening_share, 0, 1)
        check_range("ppo.shortest_opening", self.shortest_opening, 0, 1)
        check_range("ppo.longest_opening", self.longest_opening, self.shortest_opening, 1)
        check_range("ppo.skip_forced", self.skip_forced, 0, 1)


@dataclass(frozen=True)
class TeacherConfig:
    """The solver's lessons and the search's advice. `work` is in positions for each game."""

    enabled: bool = True
    work: int = 4_000
    lessons_per_move: float = 1.5
    weight: float = 2.0
    memory: int = 250_000
    exact_lines: int = 64
    search_moves: int = 0

    def __post_init__(self) -> None:
        conform(self, "teacher.")
        check_range("teacher.work", self.work, 1, 10_000_000)
        check_range("teacher.lessons_per_move", self.lessons_per_move, 0, 100, open_low=True)
        check_range("teacher.weight", self.weight, 0, 1000, open_low=True)
        check_range("teacher.memory", self.memory, 1, 10_000_000)
        check_range("teacher.exact_lines", self.exact_lines, 0, 64)
        check_range("teacher.search_moves", self.search_moves, 0, 32)


@dataclass(frozen=True)
class OpponentsConfig:
    """Shares of the training games. The current policy plays itself in the rest."""

    pool_share: float = 0.0
    pool_size: int = 8
    fixed_share: float = 0.1
    fixed: list[str] = field(default_factory=lambda: list(YARDSTICKS))

    def __post_init__(self) -> None:
        if isinstance(self.fixed, list | tuple):
            object.__setattr__(self, "fixed", [_spec_if_path(each) for each in self.fixed])
        conform(self, "opponents.")
        check_range("opponents.pool_share", self.pool_share, 0, 1)
        check_range("opponents.fixed_share", self.fixed_share, 0, 1)
        total = round(self.pool_share + self.fixed_share, 9)
        check_range("opponents.pool_share + opponents.fixed_share", total, 0, 1)
        check_range("opponents.pool_size", self.pool_size, 1, 100)
        if self.fixed_share and not self.fixed:
            raise DoublecrossError(
                f"opponents.fixed must list agent specs, as in [hard,juno], got {quote(self.fixed)}"
            )


@dataclass(frozen=True)
class EvaluationConfig:
    games: int = 100
    every_steps: int = 200_000
    exam_positions: int = 100
    score: str = "wins/hard"

    def __post_init__(self) -> None:
        conform(self, "evaluation.")
        check_range("evaluation.games", self.games, 1, 1_000_000)
        check_range("evaluation.every_steps", self.every_steps, 1)
        check_range("evaluation.exam_positions", self.exam_positions, 0, 400)
        _check_choice("evaluation.score", self.score, _SCORES)


@dataclass(frozen=True)
class TrainConfig:
    out: str | Path
    seed: int = 0
    init: str | Path | None = None
    device: str = "cpu"
    precision: str = "auto"
    threads: int | None = None
    minutes: float | None = None
    steps: int | None = None
    default_minutes: float = 3.0
    checkpoint_growth: float = 1.15
    save_seconds: float = 30.0
    board: Board = field(default_factory=Board)
    network: NetworkShape = field(default_factory=NetworkShape)
    ppo: PPOConfig = field(default_factory=PPOConfig)
    teacher: TeacherConfig = field(default_factory=TeacherConfig)
    opponents: OpponentsConfig = field(default_factory=OpponentsConfig)
    evaluation: EvaluationConfig = field(default_factory=EvaluationConfig)

    def __post_init__(self) -> None:
        # From here on they are text, as the run's record stores them.
        object.__setattr__(
            self, "out", fspath(self.out) if isinstance(self.out, PathLike) else self.out
        )
        object.__setattr__(self, "init", _spec_if_path(self.init))
        object.__setattr__(self, "board", as_board(self.board))
        conform(self)
        if not str(self.out).strip():
            raise DoublecrossError("out must name a directory")
        if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,2})?", self.device.lower()):
            raise DoublecrossError(
                f"device must be auto, cpu, cuda or cuda:N, got {quote(self.device)}"
            )
        _check_choice("precision", self.precision, _PRECISIONS)
        if self.threads is not None:
            check_range("threads", self.threads, 1, 1024)
        check_range("seed", self.seed, 0, MAX_SEED)
        if self.minutes is not None:
            check_range("minutes", self.minutes, 0, open_low=True)
        if self.steps is not None:
            check_range("steps", self.steps, 1, MAX_SEED)
        check_range("default_minutes", self.default_minutes, 0, open_low=True)
        check_range("checkpoint_growth", self.checkpoint_growth, 1.01, 10)
        check_range("save_seconds", self.save_seconds, 0)


@dataclass(frozen=True)
class StageConfig(TrainConfig):
    """A run of the curriculum, whose moves are paid for what lies within its `horizon`."""

    horizon: str = field(kw_only=True)


@dataclass(frozen=True)
class CurriculumConfig:
    """The pipeline's runs for the lower levels. `games` is for each of them."""

    enabled: bool = True
    games: int = 4_000

    def __post_init__(self) -> None:
        conform(self, "curriculum.")
        check_range("curriculum.games", self.games, 1, 100_000_000)


def run_directory(config: TrainConfig) -> Path:
    if not isinstance(config, TrainConfig):
        raise DoublecrossError(f"expected a TrainConfig, got {quote(config)}")
    return user_path(config.out)


def _spec_if_path(value: object) -> object:
    return spec_of(value) if isinstance(value, PathLike) else value


def _check_choice(key: str, value: str, choices: Sequence[str]) -> None:
    if value.lower() not in choices:
        raise DoublecrossError(f"{key} must be one of {', '.join(choices)}, got {quote(value)}")


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by the keys that a user types, such as `ppo.clip`."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        is_group = isinstance(value, dict)
        flat |= flatten(value, f"{prefix}{key}.") if is_group else {prefix + key: value}
    return flat
