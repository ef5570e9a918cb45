"""Training the lower levels on purpose: one short run for each horizon, inside the main run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import WHOLE_GAME, stage_path
from doublecross.core.progress import Progress
from doublecross.training.config import (
    CurriculumConfig,
    EvaluationConfig,
    OpponentsConfig,
    PPOConfig,
    StageConfig,
    TeacherConfig,
    TrainConfig,
    run_directory,
)
from doublecross.training.horizons import HORIZONS
from doublecross.training.loop import Report, run_loop
from doublecross.training.run.team import Team
from doublecross.training.trainer import StoppedError

# One turn ahead needs one layer, and so small a network is also quick to rate and to serve.
_NETWORK = NetworkShape(width=24, layers=1, global_width=24, architecture="joint-graph")
_PPO = PPOConfig(
    games=64,
    first_games=64,
    minibatch=256,
    warmup_updates=2,
    entropy=0,  # it is in the pay
    final_entropy=0,
    opening_share=0.5,
    skip_forced=0.5,
)
_WHOLE_GAME_LENGTH = 3  # in stages


def train_curriculum(
    main: TrainConfig,
    config: CurriculumConfig,
    progress: Progress,
    should_stop: Callable[[], bool],
) -> None:
    """Train or resume each stage in this process alone.

    Raises:
        StoppedError: If `should_stop`, which is asked after each update, says so.
    """
    planned = _stages(main, config) if config.enabled else {}

    def tell(finished: int, name: str, report: Report) -> None:
        progress(f"learning {name}", (finished + report.done) / len(planned))

    for finished, (name, stage) in enumerate(planned.items()):
        if run_loop(stage, partial(tell, finished, name), should_stop, Team()).done < 1:
            raise StoppedError(f"saved {main.out} in its stage {name}; the same out resumes it")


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
            steps=steps,
            precision="float32",
            checkpoint_growth=10,
            network=_NETWORK,
            ppo=_PPO,
            teacher=TeacherConfig(enabled=False),
            opponents=OpponentsConfig(fixed_share=0),
            **common,
        )
        for name in HORIZONS
    }
    if main.init is not None:  # such a run may never pass through the levels just above Hard
        out = stage_path(run, WHOLE_GAME)
        stages[WHOLE_GAME] = TrainConfig(out, steps=_WHOLE_GAME_LENGTH * steps, **common)
    return stages
