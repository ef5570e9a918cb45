"""Training, calibration and export, as one call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path

from doublecross.agents.players import try_out
from doublecross.arena.ladder import boards
from doublecross.arena.ladder.build import checked_config, from_runs, lower_levels
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.references import load_references
from doublecross.arena.ladder.games.table import Context
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.export.bundle import BUNDLE, Exported, write_bundle
from doublecross.parallel.workers import Workers
from doublecross.pipeline.people import People
from doublecross.storage import Document
from doublecross.training.config import CurriculumConfig, ImitateConfig, TrainConfig, run_directory
from doublecross.training.curriculum import Curriculum
from doublecross.training.inputs import is_finished
from doublecross.training.run import directory
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.trainer import TrainResult, train_stage

_CORES_OF_A_RUN = 2  # with this many or fewer, a stage beside the main run would only slow it


@dataclass(frozen=True)
class PipelineResult:
    """`ladder` and `bundle` are for the run's own board. `boards` has those of every board."""

    train: TrainResult
    ladder: Ladder
    bundle: Exported
    boards: dict[str, tuple[Ladder, Exported]]

    def to_json(self) -> Document:
        stages = {name: getattr(self, name).to_json() for name in ("train", "ladder", "bundle")}
        boards = {
            board: {"ladder": str(ladder.directory), "bundle": bundle.to_json()}
            for board, (ladder, bundle) in self.boards.items()
        }
        return stages | {"score": self.train.score, "boards": boards}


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

    if not ProcessGroup.from_environment().is_rank_zero:
        train_stage(_self_play(config), during("train"), should_stop, is_last_stage=False)
        return None
    # All is checked now, and not after hours of training.
    wanted, is_several = [config.board, *(levels.boards or ())], bool(levels.boards)
    ladders = boards.folders(LADDER, out / "ladder", wanted, is_several)
    bundles = boards.folders(BUNDLE, out / "bundle", wanted, is_several)
    references, kept = load_references(levels), lower_levels(levels, config.board)
    for (spec, agent), board in product(references.items(), ladders):
        try_out(spec, agent, board)
    is_done = _is_finished(config, bundles.values())
    people = People.read(config, during("people"), is_done) if config.imitate.games else None
    with Workers() as workers:
        for _ in range(min(workers.count, _CORES_OF_A_RUN)):  # while the main run starts up too
            workers.submit(partial(_load, Curriculum))
        stages = Curriculum(config, lower, workers, horizons=not kept)

        @cache
        def accepted() -> None:
            """Called once the main run has passed its checks. Nothing is written before."""
            if people:
                people.keep()
            if workers.count > _CORES_OF_A_RUN:
                stages.begin()

        def training(doing: str, done: float) -> None:
            accepted()
            during("train")(doing, done)

        trained = train_stage(_self_play(config), training, should_stop, is_last_stage=is_done)
        accepted()
        if people:
            people.train(during("people"), should_stop)
        stages.finish(during("curriculum"), should_stop)
        during("ladder")("reading the checkpoints", 0)
        context = Context(config.seed, workers, during("ladder"), levels.cap, references)
        made = {
            str(each.board): (
                each,
                write_bundle(each, bundles[each.board], during("export"), workers),
            )
            for each in from_runs(context, levels, [out], out / "ladder", config.board)
        }
    return PipelineResult(trained, *made[str(config.board)], made)


def _is_finished(config: TrainConfig, bundles: Iterable[Path]) -> bool:
    """Whether the main run's budget is spent, and the bundles have been written from it."""
    out = run_directory(config)
    state, manifests = out / directory.STATE, [bundle / BUNDLE.manifest for bundle in bundles]
    if not all(path.exists() for path in (state, *manifests)):
        return False
    is_current = all(each.stat().st_mtime >= state.stat().st_mtime for each in manifests)
    return is_current and is_finished(_self_play(config), directory.load(out)[0])


def _load(_: type) -> None:
    """In a worker, unpickling the class imports all that it needs."""


def _self_play(config: TrainConfig) -> TrainConfig:
    """A site's people give some of the levels, and self-play the rest."""
    return replace(config, imitate=ImitateConfig()) if config.imitate.games else config
