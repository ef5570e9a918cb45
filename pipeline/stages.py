"""The three stages, as one call."""

from collections.abc import Callable
from dataclasses import dataclass

from doublecross.arena.ladder.build import build_ladder, checked_config
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.progress import Progress, quietly
from doublecross.env.errors import refusing_system_errors
from doublecross.export.bundle import BUNDLE, Exported, export_bundle
from doublecross.storage import Document
from doublecross.training.config import TrainConfig, run_directory
from doublecross.training.run.team import Team
from doublecross.training.trainer import TrainResult, train


@dataclass(frozen=True)
class PipelineResult:
    train: TrainResult
    ladder: Ladder
    bundle: Exported

    def to_json(self) -> Document:
        stages = {name: stage.to_json() for name, stage in vars(self).items()}
        return stages | {"score": self.train.score}


@refusing_system_errors()
def run_pipeline(
    config: TrainConfig,
    ladder: LadderConfig | None = None,
    *,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> PipelineResult | None:
    """Train in `config.out`, and write `ladder` and `bundle` there.

    What `progress` is told starts with the stage: `train: `, `ladder: ` or `export: `. Under
    torchrun the leading process goes on alone after training, and the others return None.
    """
    out, levels, tell = run_directory(config), checked_config(ladder), progress or quietly

    def during(stage: str) -> Progress:
        return lambda doing, done: tell(f"{stage}: {doing}", done)

    LADDER.check_destination(out / "ladder")  # now, and not after hours of training
    BUNDLE.check_destination(out / "bundle")
    trained = train(config, progress=during("train"), should_stop=should_stop)
    if not Team.from_environment().leads:
        return None
    during("ladder")("reading the checkpoints", 0)
    built = build_ladder(
        out, out / "ladder", config=levels, seed=config.seed, progress=during("ladder")
    )
    exported = export_bundle(built, out / "bundle", progress=during("export"))
    return PipelineResult(trained, built, exported)
