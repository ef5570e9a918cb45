"""The training loop: play, learn, measure, save."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.scripted import SCRIPTED, ScriptedAgent
from doublecross.agents.specs import Player
from doublecross.arena.exam.questions import Question
from doublecross.arena.matches.match import play_match
from doublecross.env import DoublecrossError
from doublecross.storage import Document, user_path
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.evaluation import check_score, evaluate, small_exam
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.from_agent import FromAgent, source_agent
from doublecross.training.imitation.from_games import FromGames
from doublecross.training.inputs import open_with_inputs
from doublecross.training.method import Method, Workshop
from doublecross.training.opponents import fixed_opponents
from doublecross.training.rollout import DivergedError
from doublecross.training.run import directory
from doublecross.training.run.curves import Curves
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.record import record_start
from doublecross.training.run.start import AT_TEMPERATURE_ONE
from doublecross.training.run.state import Snapshot, State
from doublecross.training.run.team import Team
from doublecross.training.selfplay import SelfPlay
from doublecross.training.stopwatch import Stopwatch
from doublecross.training.styles import load_style

_UPDATE_STREAM = 101  # keeps training's games apart from evaluation's and the arena's

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """Where a run stands.

    Attributes:
        done: The share of the budget that is spent.
        scalars: The latest value of everything that TensorBoard is given.
        notes: What its method of learning has found.
    """

    counters: schedule.Counters
    done: float
    scalars: dict[str, float]
    notes: Document


def run_loop(
    config: TrainConfig,
    on_update: Callable[[Report], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
    team: Team | None = None,
    *,
    games: Demonstrations | None = None,
    is_last_stage: bool = True,
) -> Report:
    """Train in `config.out`, resuming whatever run is there.

    It saves and returns once the budget is spent, or after an update at which `should_stop` is
    true in any process. Only the leader calls `on_update`, and every process returns its report.

    Args:
        games: Those of `imitate.games`, if the caller has read and copied them already.
        is_last_stage: False if the command has more to do, even when this run is finished.
    """
    run, team = user_path(config.out), team or Team.from_environment()
    style = load_style(config.style)
    with (
        Hardware.choose(config, team).in_use() as hardware,
        fixed_opponents(config.opponents) as fixed,
        source_agent(config) as source,
        ExitStack() as held,
    ):
        exam: list[Question] = []

        def start() -> tuple[Snapshot, Demonstrations | None]:
            scored = config.evaluation.score.lower().startswith("exam")
            if scored:
                exam.extend(small_exam(config))
                check_score(config, exam)
            opened = held.enter_context(
                open_with_inputs(run, config, fixed, source, games, is_last_stage)
            )
            if not scored:  # it can take seconds, which a refusal should not wait for
                exam.extend(small_exam(config))
            return opened

        snapshot, games = team.from_leader(start)
        hardware = held.enter_context(hardware.for_network(snapshot.weights.shape, config))
        method: Callable[[Workshop], Method] = partial(SelfPlay, style=style)
        if games:
            method = partial(FromGames, games=games)
        elif source:
            method = partial(FromAgent, source=source)
        trainer = _Trainer(config, run, hardware, fixed, snapshot, exam, method)
        try:
            report = trainer.train(on_update, should_stop)
        except DivergedError as error:
            raise DoublecrossError(
                f"{error} after step {trainer.state.counters.step:,}, so that update was not "
                "saved; resume with a lower ppo.learning_rate"
            ) from None
        return team.from_leader(lambda: report)


class _Trainer:
    def __init__(
        self,
        config: TrainConfig,
        run: Path,
        hardware: Hardware,
        fixed: list[Player],
        start: Snapshot,
        exam: list[Question],
        method: Callable[[Workshop], Method],
    ) -> None:
        self.config, self.run, self.hardware, self.team = config, run, hardware, hardware.team
        self.start, self.exam = start, exam
        self.fixed = [
            player.as_in_training() if spec in start.config[AT_TEMPERATURE_ONE] else player
            for spec, player in zip(config.opponents.fixed, fixed, strict=True)
        ]
        self.state, self.stopwatch = State.restore(start, hardware), Stopwatch()
        agents, self._make_method = [player.agent for player in self.fixed], method
        self.method = method(Workshop(config, hardware, self.state, agents, self.stopwatch))

    def train(self, on_update: Callable[[Report], None], should_stop: Callable[[], bool]) -> Report:
        config, counters, leads = self.config, self.state.counters, self.team.leads
        if schedule.finished(config, counters):
            if counters.checkpoint_step != counters.step or self.method.is_unfinished:
                self.method.at_checkpoint()  # its budget was cut
                self.method.finish()
                self._mark_checkpoint()
                if leads:
                    self._save(checkpoint=True)
            scalars = evaluate(config, self.state, self.exam, self.team)
            return Report(counters, 1.0, scalars, self.state.notes)

        curves = self._begin() if leads else None
        self._compile()
        self.team.gather(0)  # the clock starts when all are ready

        latest: dict[str, float] = {}
        started, saved_at = perf_counter() - counters.seconds, counters.seconds
        while True:
            scalars = self._learn()
            counters.seconds = self.team.gather(perf_counter() - started)[0]
            stop = any(self.team.gather(should_stop()))
            last = schedule.finished(config, counters)
            measure = last or schedule.evaluation_due(config, counters)
            checkpoint = last or schedule.checkpoint_due(config, counters)
            with self.stopwatch("evaluation"):
                scalars |= self.method.at_checkpoint() if checkpoint else {}
                if last:
                    self.method.finish()
                if measure:
                    counters.evaluation_step = counters.step
                    scalars |= evaluate(config, self.state, self.exam, self.team)
                    self.method.after_evaluation(scalars)
            if checkpoint:
                self._mark_checkpoint()

            if curves:
                scalars |= {f"time/{k}": share for k, share in self.stopwatch.shares().items()}
                if measure or schedule.curves_due(counters):
                    with directory.writing(self.run):
                        curves.add(counters.step, scalars)
                if checkpoint or stop or counters.seconds - saved_at >= config.save_seconds:
                    # A stop's checkpoint stays out of the pool, so that it changes nothing later.
                    self._save(checkpoint=checkpoint or stop)
                    saved_at = counters.seconds

            latest = latest | scalars
            done = schedule.budget_spent(config, counters)
            report = Report(replace(counters), done, latest, self.state.notes)
            if leads:
                on_update(report)
            if last or stop:
                self.team.gather(0)  # torchrun ends the leader as soon as another process leaves
                return report

    def _begin(self) -> Curves:
        step = self.state.counters.step
        for spec, player in zip(self.config.opponents.fixed, self.fixed, strict=True):
            if not isinstance(player.agent, ScriptedAgent):
                _log.info("the opponent %s is %s", spec, player)
        if step:
            _log.info("resuming %s from step %s", self.run, f"{step:,}")
        with directory.writing(self.run):
            record_start(self.run, self.start, self.hardware)
            return Curves(self.run / "tensorboard", step)

    def _compile(self) -> None:
        """Rehearse on a copy. A first start compiles for longer than a short run's whole budget."""
        config, hardware = self.config, replace(self.hardware, team=Team())
        # With no fixed opponent, which may be an engine; and at its end, where every teacher works.
        config = replace(config, opponents=replace(config.opponents, fixed_share=0), steps=1)
        copy = Snapshot(
            {}, self.state.weights(config.board), schedule.Counters(1), kept=self.state.kept
        )
        shop = Workshop(config, hardware, State.restore(copy, hardware), [], Stopwatch())
        self._make_method(shop).learn(1, np.random.default_rng(0))
        play_match(NeuralAgent(self.start.weights), SCRIPTED["hard"], games=1, board=config.board)

    def _learn(self) -> dict[str, float]:
        """Make one update, and count it."""
        config, counters, team = self.config, self.state.counters, self.team
        started = perf_counter()
        rng = np.random.default_rng([config.seed, _UPDATE_STREAM, counters.updates, team.rank])
        games = schedule.games_in_update(config, counters, self.method.most_games, team.size)
        scalars = self.method.learn(games, rng)
        moves = games * team.size * config.board.num_lines
        counters.step += moves
        counters.updates += 1
        return scalars | {"speed/moves_per_second": moves / (perf_counter() - started)}

    def _mark_checkpoint(self) -> None:
        state = self.state
        state.counters.checkpoint_step = state.counters.step
        state.pool[:] = [each for each in state.pool if each.step != state.counters.step]
        state.pool.append(state.bot(self.config.board))
        del state.pool[: -self.config.opponents.pool_size]

    def _save(self, *, checkpoint: bool) -> None:
        snapshot = self.state.snapshot(self.start.config, self.config.board)
        if not all(np.isfinite(tensor).all() for tensor in snapshot.weights.tensors.values()):
            raise DivergedError("the weights are not finite")
        with self.stopwatch("saving"), directory.writing(self.run):
            directory.save(self.run, snapshot, checkpoint=checkpoint)
