"""The training loop: play, learn, measure, save.

Three stages run at once. While the learner makes update k, the actors play the games of update
k + 1, and the teacher solves the games of update k. The learner runs in the calling thread.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import torch

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.scripted import SCRIPTED, ScriptedAgent
from doublecross.agents.specs import Player
from doublecross.arena.exam.questions import Question
from doublecross.arena.matches.match import play_match
from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage import Document, user_path
from doublecross.training import schedule
from doublecross.training.actors import Actors
from doublecross.training.config import TrainConfig
from doublecross.training.evaluation import check_score, evaluate, small_exam
from doublecross.training.extra_loss import ExtraLoss
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.early_boxes import EarlyBoxes
from doublecross.training.imitation.from_agent import FromAgent, source_agent
from doublecross.training.imitation.from_games import FromGames
from doublecross.training.inputs import open_with_inputs
from doublecross.training.method import Assignment, Context, Method
from doublecross.training.opponents import fixed_opponents
from doublecross.training.rollout import DivergedError
from doublecross.training.run import directory
from doublecross.training.run.curves import Curves
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.metrics import Metrics
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.run.record import record_start
from doublecross.training.run.start import AT_TEMPERATURE_ONE
from doublecross.training.run.state import Snapshot, State
from doublecross.training.selfplay import SelfPlay
from doublecross.training.stopwatch import Stopwatch
from doublecross.training.styles import load_style

_STREAM = 101  # keeps the learner's random numbers apart from all others
_BUSY = "busy_seconds"  # in the notes: the processor time, and the time over which it was used

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """Where a run stands.

    Attributes:
        done: The share of the budget that is spent.
        scalars: The latest value of everything that TensorBoard is given.
        notes: What its method of learning has found.
        logged: What this update added to `metrics.jsonl`, if anything.
    """

    counters: schedule.Counters
    done: float
    scalars: dict[str, float]
    notes: Document
    logged: dict[str, float] | None = None

    @property
    def cores_busy(self) -> float | None:
        """The processor time that training has used, over the time that it took."""
        used, seconds = self.notes.get(_BUSY, (0, 0))
        return round(used / seconds, 2) if seconds else None


def run_loop(
    config: TrainConfig,
    on_update: Callable[[Report], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
    group: ProcessGroup | None = None,
    *,
    games: Demonstrations | None = None,
    is_last_stage: bool = True,
) -> Report:
    """Train in `config.out`, resuming whatever run is there.

    It saves and returns once the budget is spent, or after an update at which `should_stop` is
    true in any process. Only rank 0 calls `on_update`, and every process returns its report.

    Args:
        games: Those of `imitate.games`, if the caller has read and copied them already.
        is_last_stage: False if the command has more to do, even when this run is finished.
    """
    run, group = user_path(config.out), group or ProcessGroup.from_environment()
    style = load_style(config.style)
    extra_loss = ExtraLoss.load(config.ppo.extra_loss) if config.ppo.extra_loss else None
    with (
        Hardware.choose(config, group).in_use() as hardware,
        fixed_opponents(config.opponents) as fixed,
        source_agent(config) as source,
        ExitStack() as held,
    ):
        exam: list[Question] = []

        def start() -> tuple[Snapshot, Demonstrations | None]:
            scored = config.score_curve.startswith("exam")
            if scored:
                exam.extend(small_exam(config))
                check_score(config, exam)
            opened = held.enter_context(
                open_with_inputs(run, config, fixed, source, games, is_last_stage)
            )
            if not scored:  # it can take seconds, which a refusal should not wait for
                exam.extend(small_exam(config))
            return opened

        snapshot, games = group.from_rank_zero(start)
        hardware = held.enter_context(hardware.for_network(snapshot.weights.shape, config))
        method: Callable[[Context], Method[Any]] = partial(
            SelfPlay, style=style, extra_loss=extra_loss
        )
        if games:
            early_boxes = EarlyBoxes.like(games, config.seed)
            method = partial(FromGames, games=games, early_boxes=early_boxes)
        elif source:
            method = partial(FromAgent, source=source)
        trainer = _Trainer(config, run, hardware, fixed, snapshot, exam, method)
        try:
            report = trainer.train(on_update, should_stop)
        except DivergedError as error:
            trainer.actors.stop()
            suspect = f"check the extra loss {extra_loss.spec}, or " if extra_loss else ""
            raise DoublecrossError(
                f"{error} after step {trainer.state.counters.step:,}, so that update was not "
                f"saved; {suspect}resume with a lower ppo.learning_rate"
            ) from None
        except Exception:
            trainer.actors.stop()
            raise
        finally:
            trainer.method.context.is_over.set()  # a second Ctrl-C does not wait for the actors
        return group.from_rank_zero(lambda: report)


@contextmanager
def _failures_in_one_line(step: int) -> Iterator[None]:
    try:
        yield
    except (DoublecrossError, torch.OutOfMemoryError):
        raise
    except Exception as error:
        raise DoublecrossError(
            f"training failed after step {step:,} with {quote(error, 200)}; "
            "the same out resumes it from its last save"
        ) from error


class _Trainer:
    def __init__(
        self,
        config: TrainConfig,
        run: Path,
        hardware: Hardware,
        fixed: list[Player],
        start: Snapshot,
        exam: list[Question],
        method: Callable[[Context], Method[Any]],
    ) -> None:
        self.config, self.run, self.hardware, self.group = config, run, hardware, hardware.group
        self.start, self.exam = start, exam
        self.fixed = [
            player.as_in_training() if spec in start.config[AT_TEMPERATURE_ONE] else player
            for spec, player in zip(config.opponents.fixed, fixed, strict=True)
        ]
        self.state, self.stopwatch = State.restore(start, hardware), Stopwatch()
        agents, self._make_method = [player.agent for player in self.fixed], method
        self.method = method(Context(config, hardware, self.state, agents, self.stopwatch))
        self.actors = Actors(self.method)

    def train(self, on_update: Callable[[Report], None], should_stop: Callable[[], bool]) -> Report:
        config, counters, is_rank_zero = self.config, self.state.counters, self.group.is_rank_zero
        if schedule.finished(config, counters):
            if counters.checkpoint_step != counters.step or self.method.is_unfinished:
                self.method.at_checkpoint()  # its budget was cut
                self.method.finish()
                self._mark_checkpoint()
                if is_rank_zero:
                    self._save(checkpoint=True)
            return Report(counters, 1.0, self._evaluate(), self.state.notes)

        curves = self._begin() if is_rank_zero else None
        with _failures_in_one_line(counters.step):
            self._compile()
        self.group.gather(0)  # the clock starts when all are ready

        latest: dict[str, float] = {}
        started, saved_at = perf_counter() - counters.seconds, counters.seconds
        resumed_at, (busy, timed) = counters.seconds, self.state.notes.get(_BUSY, (0, 0))
        busy_before = process_time()
        while True:
            scalars = self._learn()
            counters.seconds = self.group.gather(perf_counter() - started)[0]
            seconds = counters.seconds - resumed_at
            used = sum(self.group.gather(process_time() - busy_before))
            self.state.notes[_BUSY] = busy + used, timed + seconds
            scalars["speed/cores_busy"] = used / seconds
            stop = any(self.group.gather(should_stop()))
            last = schedule.finished(config, counters)
            measure = last or schedule.evaluation_due(config, counters)
            checkpoint = last or schedule.checkpoint_due(config, counters)
            if last or stop:
                self.actors.stop()
            with self.stopwatch("evaluation"):
                scalars |= self.method.at_checkpoint() if checkpoint else {}
                if last:
                    self.method.finish()
                if measure:
                    counters.evaluation_step = counters.step
                    scalars |= self._evaluate()
                    self.method.after_evaluation(scalars)
            if checkpoint:
                self._mark_checkpoint()

            logged = None
            if curves:
                shares = self.stopwatch.shares(perf_counter() - started - resumed_at)
                scalars |= {f"time/{phase}": share for phase, share in shares.items()}
                if measure or schedule.curves_due(counters):
                    logged = {"seconds": counters.seconds} | scalars
                    with directory.writing(self.run):
                        for each in curves:
                            each.add(counters.step, logged)
                if checkpoint or stop or counters.seconds - saved_at >= config.save_seconds:
                    # A stop's checkpoint stays out of the pool, so that it changes nothing later.
                    self._save(checkpoint=checkpoint or stop)
                    saved_at = counters.seconds

            latest = latest | scalars
            done = schedule.budget_spent(config, counters)
            report = Report(replace(counters), done, latest, self.state.notes, logged)
            if is_rank_zero:
                on_update(report)
            if last or stop:
                self.group.gather(0)  # torchrun ends rank 0 as soon as another process leaves
                return report

    def _begin(self) -> tuple[Curves, Metrics]:
        step = self.state.counters.step
        _log.info("training on %s", self.hardware)
        for spec, player in zip(self.config.opponents.fixed, self.fixed, strict=True):
            if not isinstance(player.agent, ScriptedAgent):
                _log.info("the opponent %s is %s", spec, player)
        if step:
            _log.info("resuming %s from step %s", self.run, f"{step:,}")
        with directory.writing(self.run):
            record_start(self.run, self.start, self.hardware.to_json(self.config))
            return Curves(self.run / "tensorboard", step), Metrics(self.run, step)

    def _compile(self) -> None:
        """Rehearse on a copy. A first start compiles for longer than a short run's whole budget."""
        config, hardware = self.config, replace(self.hardware, group=ProcessGroup())
        # With no fixed opponent, which may be an engine; and at its end, where every teacher works.
        config = replace(config, opponents=replace(config.opponents, fixed_share=0), steps=1)
        copy = Snapshot(
            {}, self.state.weights(config.board), schedule.Counters(1), kept=self.state.kept
        )
        method = self._make_method(Context(config, hardware, State.restore(copy, hardware), []))
        rng, assignment = np.random.default_rng(0), Assignment(1, copy.weights, copy.counters, [])
        experience = method.act(assignment, rng)
        for _ in range(2):  # the second time, it has solved positions
            method.learn(experience, rng)
        play_match(NeuralAgent(self.start.weights), SCRIPTED["hard"], games=1, board=config.board)

    def _learn(self) -> dict[str, float]:
        """Make one update, and count it."""
        config, counters, group = self.config, self.state.counters, self.group
        started = perf_counter()
        rng = np.random.default_rng([config.seed, _STREAM, counters.updates, group.rank])
        with _failures_in_one_line(counters.step):
            experience, moves = self.actors.take()
            scalars = self.method.learn(experience, rng)
        counters.step += moves
        counters.updates += 1
        return scalars | {"speed/moves_per_second": moves / (perf_counter() - started)}

    def _evaluate(self) -> dict[str, float]:
        fixed = self.method.context.fixed
        if not all(isinstance(agent, ScriptedAgent) for agent in fixed):
            with _failures_in_one_line(self.state.counters.step):
                self.actors.wait()  # a user's opponent is called from one thread at a time
        return evaluate(self.config, self.state, fixed, self.exam, self.group)

    def _mark_checkpoint(self) -> None:
        state = self.state
        state.counters.checkpoint_step = state.counters.step
        state.pool[:] = [each for each in state.pool if each.step != state.counters.step]
        state.pool.append(state.bot(self.config.board))
        del state.pool[: -self.config.opponents.pool_size - 2]  # the actors are two behind at most

    def _save(self, *, checkpoint: bool) -> None:
        snapshot = self.state.snapshot(self.start.config, self.config.board)
        if not all(np.isfinite(tensor).all() for tensor in snapshot.weights.tensors.values()):
            raise DivergedError("the weights are not finite")
        with self.stopwatch("saving"), directory.writing(self.run):
            directory.save(self.run, snapshot, checkpoint=checkpoint)
