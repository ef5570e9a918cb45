"""Training a bot, as one call."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from doublecross.agents.runs import checkpoint_path
from doublecross.agents.scripted import SCRIPTED
from doublecross.core.errors import DoublecrossError, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.storage import Document
from doublecross.training.config import TrainConfig, run_directory
from doublecross.training.loop import Report, run_loop

OnMetrics = Callable[[int, dict[str, float]], object]


class StoppedError(DoublecrossError):
    """A run was told to stop. It is saved, and the same config resumes it."""


@dataclass(frozen=True)
class TrainResult:
    """A finished run.

    Attributes:
        wins: The share that its last checkpoint won, of `games` against each scripted bot and
            each of `opponents.fixed`.
        score: The last value of the curve that `evaluation.score` names.
        cores_busy: The processor time that it used, over the time that it took. Runs that were
            finished before version 0.4.0 have none.
        imitation: For an imitation, how it compares with its source.
    """

    out: Path
    checkpoint: Path
    steps: int
    seconds: float
    games: int
    wins: dict[str, float]
    score: float
    imitation: Document | None = None
    cores_busy: float | None = None

    def to_json(self) -> Document:
        found = {key: value for key, value in vars(self).items() if value is not None}
        return found | {"out": str(self.out), "checkpoint": str(self.checkpoint)}


@refusing_system_errors()
def train(
    config: TrainConfig,
    *,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] = lambda: False,
    on_metrics: OnMetrics | None = None,
) -> TrainResult:
    """Train in `config.out` until the budget is spent, resuming whatever run is there.

    `on_metrics` is given the step and the other figures of each new row of `metrics.jsonl`.

    Raises:
        StoppedError: If `should_stop`, which is asked after each update, says so.
    """
    return train_stage(
        config, progress or quietly, should_stop, is_last_stage=True, on_metrics=on_metrics
    )


def train_stage(
    config: TrainConfig,
    progress: Progress,
    should_stop: Callable[[], bool],
    *,
    is_last_stage: bool,
    on_metrics: OnMetrics | None = None,
) -> TrainResult:
    """As `train`, for a command that may have more to do afterwards."""
    out = run_directory(config)

    def on_update(now: Report) -> None:
        if on_metrics and now.logged:
            on_metrics(now.counters.step, now.logged)
        progress(_status(config, now), now.done)

    report = run_loop(config, on_update, should_stop, is_last_stage=is_last_stage)
    counters = report.counters
    if report.done < 1 or should_stop():
        raise StoppedError(f"saved {out} at step {counters.step:,}; the same out resumes it")
    return TrainResult(
        out=out,
        checkpoint=checkpoint_path(out, counters.checkpoint_step),
        steps=counters.step,
        seconds=round(counters.seconds, 1),
        games=config.evaluation.games,
        wins={
            spec: report.scalars[c]
            for c, (spec, on) in config.matches.items()
            if on == config.board
        },
        score=report.scalars[config.score_curve],
        cores_busy=report.cores_busy,
        imitation=report.notes.get("imitation"),
    )


def _status(config: TrainConfig, report: Report) -> str:
    scalars = report.scalars
    status = f"{report.counters.step:,} steps, {scalars['speed/moves_per_second']:,.0f}/s"
    status += f", {scalars['speed/cores_busy']:.1f} cores busy"
    curve = config.score_curve if config.score_curve in config.matches else "wins/hard"
    if curve not in scalars:
        return status
    spec, board = config.matches[curve]
    name = SCRIPTED[spec].name if spec in SCRIPTED else spec
    beaten = name if board == config.board else f"{name} on {board}"
    measured = report.counters.evaluation_step
    return f"{status}; at step {measured:,} it beat {beaten} in {scalars[curve]:.0%} of games"
