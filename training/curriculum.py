"""Training the lower levels on purpose: one short run for each horizon, inside the main run."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import Any

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import WHOLE_GAME, stage_path
from doublecross.core.progress import Progress
from doublecross.parallel.workers import Workers
from doublecross.training.config import (
    SHORT_RUN,
    CurriculumConfig,
    EvaluationConfig,
    OpponentsConfig,
    StageConfig,
    TeacherConfig,
    TrainConfig,
    run_directory,
)
from doublecross.training.horizons import HORIZONS
from doublecross.training.loop import Report, run_loop
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.trainer import StoppedError

# One turn ahead needs one layer, and so small a network is also quick to rate and to serve.
_NETWORK = NetworkShape(width=24, layers=1, global_width=24, architecture="joint-graph")
_PPO = replace(
    SHORT_RUN,
    games=64,
    first_games=64,
    minibatch=256,
    warmup_updates=2,
    entropy=0,  # it is in the return
    final_entropy=0,
    opening_share=0.5,
    opening_fade=0,
    varied_opening=0,
    skip_forced=0.5,
)
_SOON_LEARNT = "some-boxes", "boxes"  # in half the games
# From so many boxes, a bot that drops boxes in the ending is hopeless against the next level up.
_LARGE_BOARD = 40
_WHOLE_GAME_LENGTH = 3  # in stages
_SECONDS_BETWEEN_ASKING = 0.1


class Curriculum:
    """The stages, which train or resume side by side. Ending the `workers` ends them.

    Args:
        horizons: False leaves out the stages for the lower levels.
    """

    def __init__(
        self, main: TrainConfig, config: CurriculumConfig, workers: Workers, horizons: bool = True
    ) -> None:
        planned = _stages(main, config) if config.enabled else {}
        self._planned = {k: stage for k, stage in planned.items() if horizons or k == WHOLE_GAME}
        self._out, self._workers = main.out, workers
        self._running: dict[str, Future[Report]] = {}

    def begin(self) -> None:
        """The last take longest, so they go first."""
        for name, stage in reversed(self._planned.items()):
            if name not in self._running:
                self._running[name] = self._workers.submit(
                    partial(run_loop, stage, group=ProcessGroup())
                )

    def finish(self, progress: Progress, should_stop: Callable[[], bool]) -> None:
        """
        Raises:
            StoppedError: If `should_stop` says so. Each stage resumes from its last save.
        """
        self.begin()
        for name, stage in self._running.items():
            while not stage.done():
                done = sum(each.done() for each in self._running.values())
                progress(f"learning {name}", done / len(self._running))
                if should_stop():
                    raise StoppedError(
                        f"saved {self._out} in its curriculum; the same out resumes it"
                    )
                wait([stage], _SECONDS_BETWEEN_ASKING)
            stage.result()
        if self._running:
            progress("learnt", 1)


def _stages(main: TrainConfig, config: CurriculumConfig) -> dict[str, TrainConfig]:
    run, steps = run_directory(main), config.games * main.board.num_lines
    common: dict[str, Any] = {
        "seed": main.seed,
        "board": main.board,
        "threads": 1,
        "evaluation": EvaluationConfig(games=32, exam_positions=0),
    }
    stages: dict[str, TrainConfig] = {
        name: StageConfig(
            stage_path(run, name),
            horizon=name,
            steps=-(-steps // 2) if name in _SOON_LEARNT else steps,
            precision="float32",
            checkpoint_growth=10,
            network=_NETWORK,
            ppo=_PPO,
            teacher=TeacherConfig(enabled=False),
            opponents=OpponentsConfig(fixed_share=0),
            **common,
        )
        for name in HORIZONS
        if name != ("some-boxes" if main.board.num_boxes >= _LARGE_BOARD else "few-gifts")
    }
    if main.init is not None:  # such a run may never pass through the levels just above Hard
        out = stage_path(run, WHOLE_GAME)
        stages[WHOLE_GAME] = TrainConfig(
            out, steps=_WHOLE_GAME_LENGTH * steps, ppo=SHORT_RUN, **common
        )
    return stages
