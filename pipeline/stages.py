"""Training, calibration and export, as one call."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from doublecross.arena.ladder.build import build_ladder, checked_config
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.guests import Guests
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.export.bundle import BUNDLE, Exported, export_bundle
from doublecross.pipeline.people import find_groups, train_groups
from doublecross.storage import Document
from doublecross.training.config import CurriculumConfig, ImitateConfig, TrainConfig, run_directory
from doublecross.training.curriculum import train_curriculum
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
    curriculum: CurriculumConfig | None = None,
) -> PipelineResult | None:
    """Train in `config.out`, and write `curriculum`, `ladder` and `bundle` there.

    What `progress` is told starts with the stage, as in `train: `. Under torchrun the leading
    process goes on alone after that one, and the others return None.
    """
    out, levels, tell = run_directory(config), checked_config(ladder), progress or quietly
    if not isinstance(lower := curriculum or CurriculumConfig(), CurriculumConfig):
        raise DoublecrossError(f"expected a CurriculumConfig, got {quote(curriculum)}")

    def during(stage: str) -> Progress:
        return lambda doing, done: tell(f"{stage}: {doing}", done)

    if leads := Team.from_environment().leads:
        LADDER.check_destination(out / "ladder")  # now, and not after hours of training
        BUNDLE.check_destination(out / "bundle")
        Guests.invite(levels)
    main, groups = config, {}
    if config.imitate.games:  # the people give some of the levels, and self-play the rest
        main = replace(config, imitate=ImitateConfig())
        groups = find_groups(config, during("people")) if leads else {}
    trained = train(main, progress=during("train"), should_stop=should_stop)
    if not leads:
        return None
    if groups:
        train_groups(config, groups, during("people"), should_stop)
    train_curriculum(config, lower, during("curriculum"), should_stop)
    during("ladder")("reading the checkpoints", 0)
    built = build_ladder(
        out, out / "ladder", config=levels, seed=config.seed, progress=during("ladder")
    )
    exported = export_bundle(built, out / "bundle", progress=during("export"))
    return PipelineResult(trained, built, exported)
