"""The training loop: play, learn, measure, save."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from doublecross.agents.neural import NeuralAgent
from doublecross.agents.runs import checkpoint_path
from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.specs import user_path
from doublecross.agents.storage import write_atomically
from doublecross.arena import play_match
from doublecross.env import DoublecrossError
from doublecross.training import ppo, schedule
from doublecross.training.config import TrainConfig
from doublecross.training.evaluation import evaluate, small_exam
from doublecross.training.opponents import draw_seating
from doublecross.training.rollout import collect
from doublecross.training.state import State, open_run, save_state
from doublecross.training.stopwatch import Stopwatch

_SAVE_EVERY_SECONDS = 30
_UPDATE_STREAM = 101  # keeps training's games apart from evaluation's and the arena's


@dataclass(frozen=True)
class Report:
    """Where a run stands.

    Attributes:
        done: The share of the budget that is spent.
        scalars: The latest value of everything that TensorBoard is given.
    """

    counters: schedule.Counters
    done: float
    scalars: dict[str, float]


def train(config: TrainConfig, on_update: Callable[[Report], None] = lambda _: None) -> Report:
    """Train in `config.out` until the budget is spent, resuming whatever run is there."""
    run = user_path(config.out)
    state = open_run(run, config, _device(config.device))
    exam = small_exam(config)
    counters, stopwatch = state.counters, Stopwatch()
    if schedule.finished(config, counters):
        if counters.checkpoint_step != counters.step:  # it was interrupted, and its budget cut
            _save(run, config, state, checkpoint=True)
        return Report(counters, 1.0, evaluate(config, state, exam))

    # A first start compiles for some ten seconds, which would be most of a short run's budget.
    agent = NeuralAgent(state.weights(config.board))
    play_match(agent, SCRIPTED["hard"], games=1, board=config.board)

    latest: dict[str, float] = {}
    saved_at = counters.seconds
    with SummaryWriter(run / "tensorboard", purge_step=counters.step + 1, flush_secs=10) as writer:
        started = perf_counter() - counters.seconds
        while True:
            scalars = _learn(config, state, run, stopwatch)
            counters.seconds = perf_counter() - started
            last = schedule.finished(config, counters)
            if last or schedule.evaluation_due(config, counters):
                with stopwatch("evaluation"):
                    scalars |= evaluate(config, state, exam)
                    counters.evaluation_step = counters.step
            due = last or schedule.checkpoint_due(config, counters)
            if due or counters.seconds - saved_at >= _SAVE_EVERY_SECONDS:
                with stopwatch("saving"):
                    _save(run, config, state, checkpoint=due)
                saved_at = counters.seconds

            scalars |= {f"time/{phase}": share for phase, share in stopwatch.shares().items()}
            for name, value in scalars.items():
                writer.add_scalar(name, value, counters.step)
            latest = latest | scalars
            report = Report(replace(counters), schedule.budget_spent(config, counters), latest)
            on_update(report)
            if last:
                return report


def _learn(config: TrainConfig, state: State, run: Path, stopwatch: Stopwatch) -> dict[str, float]:
    """Play one update's games and learn from them."""
    counters, started = state.counters, perf_counter()
    rng = np.random.default_rng([config.seed, _UPDATE_STREAM, counters.updates])
    games = schedule.games_in_update(config, counters)
    rate = schedule.learning_rate(config, counters)
    bonus = schedule.entropy_bonus(config, counters)
    state.optimiser.param_groups[0]["lr"] = rate

    with stopwatch("opponents"):
        seating = draw_seating(config.opponents, games, run, counters.step, rng)
    batch = collect(state.network, config.board, seating, config.ppo.gae_lambda, rng, stopwatch)
    with stopwatch("learning"):
        scalars = ppo.update(
            state.network, state.optimiser, config.board, batch, config.ppo, bonus, rng
        )

    moves = games * config.board.num_lines
    counters.step += moves
    counters.updates += 1
    return scalars | {
        "schedule/learning_rate": rate,
        "schedule/entropy_bonus": bonus,
        "speed/moves_per_second": moves / (perf_counter() - started),
    }


def _save(run: Path, config: TrainConfig, state: State, *, checkpoint: bool) -> None:
    """The state goes last, so that it never counts on a checkpoint that is not there."""
    if checkpoint:
        step = state.counters.checkpoint_step = state.counters.step
        write_atomically(checkpoint_path(run, step), state.weights(config.board).to_bytes())
    save_state(run, config, state)


def _device(name: str) -> torch.device:
    if name.lower() == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device, found = torch.device(name.lower()), torch.cuda.device_count()
    if device.type == "cuda" and (device.index or 0) >= found:
        raise DoublecrossError(f"device={name} is not available: torch finds {found} CUDA devices")
    return device
