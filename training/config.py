"""What a training run can be told. `docs/training.md` explains each key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.scripted import YARDSTICKS
from doublecross.agents.specs import spec_of
from doublecross.arena.exam.questions import BANDS, SKILLS
from doublecross.core.board import as_board
from doublecross.core.checks import MAX_SEED, check_range
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.store_names import safe_name
from doublecross.env import Board
from doublecross.storage import Range, Share, conform, user_path

_PRECISIONS = ("auto", "float32", "bfloat16")
_EXAM_CURVES = [f"exam/{topic}" for topic in BANDS | SKILLS]


def _spec_if_function(key: str, value: object) -> object:
    """A run stores its config, so a function goes by its name."""
    if not callable(value):
        return value
    name = f"{value.__module__}:{getattr(value, '__qualname__', '?')}"
    if not re.fullmatch(r"[\w.]+:[\w.]+", name):
        raise DoublecrossError(f"{key} must be a function at the top of a module")
    return f"py:{name}"


@dataclass(frozen=True)
class PPOConfig:
    """Games and minibatches are for each process. On a GPU they grow, unless `games` is set."""

    games: Annotated[int | None, Range(1, 65_536)] = None
    first_games: Annotated[int, Range(1, 65_536)] = 8
    minibatch: Annotated[int | None, Range(2, 65_536)] = None
    epochs: Annotated[int, Range(1, 100)] = 1
    learning_rate: Annotated[float, Range(0, 1, open_low=True)] = 4e-3
    final_learning_rate: Share = 1e-4
    matrix_rate_factor: Annotated[float, Range(0, 100, open_low=True)] = 2.0
    weight_decay: Share = 0.02
    warmup_updates: Annotated[int, Range(0)] = 15
    clip: Annotated[float, Range(0, 1, open_low=True)] = 0.4
    gae_lambda: Share = 0.5
    entropy: Annotated[float, Range(0, 10)] = 0.05
    final_entropy: Annotated[float, Range(0, 10)] = 0.01
    value_weight: Annotated[float, Range(0)] = 0.5
    max_grad_norm: Annotated[float, Range(0, open_low=True)] = 1.0
    win_reward: Annotated[float, Range(0, 100)] = 0.5
    opening_share: Share = 0.85
    skip_forced: Share = 0.95
    shortest_opening: Share = 0.33
    longest_opening: float = 0.45
    opening_fade: Share = 0.5
    hold: Annotated[float, Range(0, 1000)] = 0.0
    extra_loss: str | None = None
    extra_loss_weight: Annotated[float, Range(0)] = 1.0
    varied_opening: Share = 0.2
    opening_entropy: Share = 0.35

    def __post_init__(self) -> None:
        object.__setattr__(self, "extra_loss", _spec_if_function("ppo.extra_loss", self.extra_loss))
        conform(self, "ppo.")
        check_range("ppo.longest_opening", self.longest_opening, self.shortest_opening, 1)


SHORT_RUN = PPOConfig(learning_rate=8e-3)
"""For the pipeline's runs of a few seconds, which end before the noise of a high rate matters."""


@dataclass(frozen=True)
class TeacherConfig:
    """The solver and the search. `work` is in positions for each game."""

    enabled: bool = True
    work: Annotated[int, Range(1, 10_000_000)] = 1_300
    lessons_per_move: Annotated[float, Range(0, 100, open_low=True)] = 1.2
    weight: Annotated[float, Range(0, 1000, open_low=True)] = 2.0
    fade: Share = 0.9
    memory: Annotated[int, Range(1, 10_000_000)] = 250_000
    exact_lines: Annotated[int, Range(0, 64)] = 64
    search_moves: Annotated[int, Range(0, 32)] = 0
    basics: Annotated[float, Range(0, 1000)] = 4.0

    def __post_init__(self) -> None:
        conform(self, "teacher.")


@dataclass(frozen=True)
class OpponentsConfig:
    """Shares of the training games. The current policy plays itself in the rest."""

    pool_share: Share = 0.0
    pool_size: Annotated[int, Range(1, 100)] = 8
    fixed_share: Share = 0.1
    fixed: list[str] = field(default_factory=lambda: list(YARDSTICKS))

    def __post_init__(self) -> None:
        if isinstance(self.fixed, list | tuple):
            object.__setattr__(self, "fixed", [_spec_if_path(each) for each in self.fixed])
        conform(self, "opponents.")
        total = round(self.pool_share + self.fixed_share, 9)
        check_range("opponents.pool_share + opponents.fixed_share", total, 0, 1)
        if self.fixed_share and not self.fixed:
            raise DoublecrossError(
                f"opponents.fixed must list agent specs, as in [hard,juno], got {quote(self.fixed)}"
            )


@dataclass(frozen=True)
class EvaluationConfig:
    games: Annotated[int, Range(1, 1_000_000)] = 100
    every_steps: Annotated[int, Range(1)] = 400_000
    exam_positions: Annotated[int, Range(0, 400)] = 100
    score: str = "wins/hard"

    def __post_init__(self) -> None:
        conform(self, "evaluation.")


@dataclass(frozen=True)
class ImitateConfig:
    """Whom a run is to copy, in place of playing itself: the players of `games`, or an `agent`.

    Attributes:
        bundle: The bots that those games were played against.
    """

    games: list[str] | None = None
    players: list[str] | None = None
    agent: str | None = None
    bundle: str = "shipped"

    def __post_init__(self) -> None:
        for key in "games", "players":
            if (given := getattr(self, key)) is not None:
                each = given if isinstance(given, list | tuple) else [given]
                object.__setattr__(self, key, [_text_if_path(item) for item in each])
        object.__setattr__(self, "agent", _spec_if_path(self.agent))
        object.__setattr__(self, "bundle", _text_if_path(self.bundle))
        if self.games:  # a run stores its config
            named = [safe_name(g) if isinstance(g, str) else g for g in self.games]
            object.__setattr__(self, "games", named)
        conform(self, "imitate.")
        if [] in (self.games, self.players):
            raise DoublecrossError("imitate.games and imitate.players cannot be empty")
        if self.games and self.agent:
            raise DoublecrossError("give imitate.games or imitate.agent, and not both")
        if self.players and not self.games:
            raise DoublecrossError("imitate.players chooses among imitate.games, so give those too")

    @property
    def is_on(self) -> bool:
        return bool(self.games or self.agent)


@dataclass(frozen=True)
class StyleConfig:
    """A further reward for each move: the name of a built-in one, or `py:module:function`."""

    reward: str | None = None
    weight: Annotated[float, Range(0, 1000)] = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "reward", _spec_if_function("style.reward", self.reward))
        conform(self, "style.")


@dataclass(frozen=True)
class TrainConfig:
    out: str | Path
    seed: Annotated[int, Range(0, MAX_SEED)] = 0
    init: str | Path | None = None
    device: str = "cpu"
    precision: str = "auto"
    threads: Annotated[int | None, Range(1, 1024)] = None
    minutes: Annotated[float | None, Range(0, open_low=True)] = None
    steps: Annotated[int | None, Range(1, MAX_SEED)] = None
    default_minutes: Annotated[float, Range(0, open_low=True)] = 3.0
    checkpoint_growth: Annotated[float, Range(1.01, 10)] = 1.15
    save_seconds: Annotated[float, Range(0)] = 30.0
    board: Board = field(default_factory=Board)
    other_boards: list[str] = field(default_factory=list, kw_only=True)
    other_boards_share: Annotated[float, Range(0, 0.9)] = field(default=0.25, kw_only=True)
    network: NetworkShape = field(default_factory=NetworkShape)
    ppo: PPOConfig = field(default_factory=PPOConfig)
    teacher: TeacherConfig = field(default_factory=TeacherConfig)
    opponents: OpponentsConfig = field(default_factory=OpponentsConfig)
    evaluation: EvaluationConfig = field(default_factory=EvaluationConfig)
    imitate: ImitateConfig = field(default_factory=ImitateConfig)
    style: StyleConfig = field(default_factory=StyleConfig)

    def __post_init__(self) -> None:
        # From here on they are text, as the run's record stores them.
        object.__setattr__(self, "out", _text_if_path(self.out))
        object.__setattr__(self, "init", _spec_if_path(self.init))
        object.__setattr__(self, "board", as_board(self.board))
        if isinstance(self.other_boards, list | tuple):
            object.__setattr__(self, "other_boards", [*map(_other_board, self.other_boards)])
        conform(self)
        if not str(self.out).strip():
            raise DoublecrossError("out must name a directory")
        if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,2})?", self.device.lower()):
            raise DoublecrossError(
                f"device must be auto, cpu, cuda or cuda:N, got {quote(self.device)}"
            )
        _check_choice("precision", self.precision, _PRECISIONS)
        _check_choice("evaluation.score", self.evaluation.score, self._score_curves)
        if self.imitate.is_on and (self.has_own_ways or self.ppo.extra_loss):
            raise DoublecrossError(
                "ppo.extra_loss, ppo.hold and style.reward are for self-play: imitate first, and "
                "then train from that run with init"
            )

    @property
    def boards(self) -> list[Board]:
        """Those that it plays on, its own first. An imitation has only its own."""
        others = [] if self.imitate.is_on else map(Board.parse, self.other_boards)
        return [*dict.fromkeys([self.board, *others])]

    @property
    def matches(self) -> dict[str, tuple[str, Board]]:
        """The opponent and the board of each `wins/` curve, by the curve's name."""
        further = (spec for spec in self.opponents.fixed if spec.lower() not in YARDSTICKS)
        matches = {f"wins/{spec}": (spec, self.board) for spec in (*YARDSTICKS, *further)}
        return matches | {f"wins/hard/{board}": ("hard", board) for board in self.boards[1:]}

    @property
    def score_curve(self) -> str:
        """The curve that `evaluation.score` names, in whatever case that was typed."""
        asked, curves = self.evaluation.score, self._score_curves
        return asked if asked in curves else next(c for c in curves if c.lower() == asked.lower())

    @property
    def _score_curves(self) -> list[str]:
        return [*self.matches, *_EXAM_CURVES]

    @property
    def has_own_ways(self) -> bool:
        """With a KL penalty or a style, a bot errs on purpose, and training leaves that alone."""
        return bool(self.ppo.hold or self.style.reward)


@dataclass(frozen=True)
class StageConfig(TrainConfig):
    """A run of the curriculum, whose moves are rewarded for what lies within its `horizon`."""

    horizon: str = field(kw_only=True)


@dataclass(frozen=True)
class CurriculumConfig:
    """The pipeline's runs for the lower levels. `games` is for each of them."""

    enabled: bool = True
    games: Annotated[int, Range(1, 100_000_000)] = 4_000

    def __post_init__(self) -> None:
        conform(self, "curriculum.")


def run_directory(config: TrainConfig) -> Path:
    if not isinstance(config, TrainConfig):
        raise DoublecrossError(f"expected a TrainConfig, got {quote(config)}")
    return user_path(config.out)


def _other_board(board: Board | str) -> str:
    try:
        return str(as_board(board))
    except DoublecrossError as error:
        raise DoublecrossError(f"other_boards: {error}") from None


def _text_if_path(value: object) -> object:
    return fspath(value) if isinstance(value, PathLike) else value


def _spec_if_path(value: object) -> object:
    return spec_of(value) if isinstance(value, PathLike) else value


def _check_choice(key: str, value: str, choices: Sequence[str]) -> None:
    if value.lower() not in map(str.lower, choices):
        raise DoublecrossError(f"{key} must be one of {', '.join(choices)}, got {quote(value)}")


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by the keys that a user types, such as `ppo.clip`."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        is_group = isinstance(value, dict)
        flat |= flatten(value, f"{prefix}{key}.") if is_group else {prefix + key: value}
    return flat
