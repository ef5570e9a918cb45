"""Training, calibration and export, as one call."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from doublecross.arena.ladder.build import checked_config, publish
from doublecross.arena.ladder.calibration import Calibration
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.guests import Guests
from doublecross.arena.ladder.lower import lower_levels
from doublecross.arena.matches.workers import Workers
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.export.bundle import BUNDLE, Exported, write_bundle
from doublecross.pipeline.people import find_groups, train_groups
from doublecross.storage import Document
from doublecross.training.config import CurriculumConfig, ImitateConfig, TrainConfig, run_directory
from doublecross.training.curriculum import Curriculum
from doublecross.training.run.team import Team
from doublecross.training.trainer import TrainResult, train

_CORES_OF_A_RUN = 2  # with no more, another stage would only take from its minutes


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

    if not Team.from_environment().leads:
        train(_self_play(config), progress=during("train"), should_stop=should_stop)
        return None
    LADDER.check_destination(out / "ladder")  # now, and not after hours of training
    BUNDLE.check_destination(out / "bundle")
    guests, kept = Guests.invite(levels), lower_levels(levels, config.board)
    groups = find_groups(config, during("people")) if config.imitate.games else {}
    with Workers() as workers:
        for _ in range(min(workers.count, _CORES_OF_A_RUN)):  # while the main run starts up too
            workers.submit(partial(_load, Curriculum))
        stages = Curriculum(config, lower, workers, horizons=not kept)

        def training(doing: str, done: float) -> None:
            if workers.count > _CORES_OF_A_RUN:  # and only now that the run has not been refused
                stages.begin()
            during("train")(doing, done)

        trained = train(_self_play(config), progress=training, should_stop=should_stop)
        if groups:
            train_groups(config, groups, during("people"), should_stop)
        stages.finish(during("curriculum"), should_stop)
        during("ladder")("reading the checkpoints", 0)
        calibration = Calibration(levels, config.seed, workers, during("ladder"), guests)
        built = publish(calibration.build([out], out / "ladder"), levels.strict)
        exported = write_bundle(built, out / "bundle", during("export"), workers)
    return PipelineResult(trained, built, exported)


def _load(_: type) -> None:
    """In a worker, unpickling the class imports all that it needs."""


def _self_play(config: TrainConfig) -> TrainConfig:
    """A site's people give some of the levels, and self-play the rest."""
    return replace(config, imitate=ImitateConfig()) if config.imitate.games else config
