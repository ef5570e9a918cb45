"""Learning by PPO from the network's own games, with its teachers."""

from dataclasses import replace

import numpy as np

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.training import ppo, schedule
from doublecross.training.config import StageConfig
from doublecross.training.horizons import within_horizon
from doublecross.training.method import Method, Scalars, Workshop
from doublecross.training.opponents import draw_seating
from doublecross.training.rollout import Batch, Played, collect
from doublecross.training.run.state import ANCHOR
from doublecross.training.styles import Style
from doublecross.training.teachers import drills
from doublecross.training.teachers.search import advise
from doublecross.training.teachers.solver import Teacher


class SelfPlay(Method):
    def __init__(self, shop: Workshop, style: Style | None) -> None:
        super().__init__(shop)
        config = self.config
        self._style, self._playing, teaching = style, config.ppo, config.teacher
        if style:  # it may well prefer to leave a box, or to win by less
            self._playing = replace(config.ppo, skip_forced=0)
            teaching = replace(teaching, exact_lines=0)
        self._teacher = Teacher(teaching, config.board, self.hardware.pool)
        self._anchor = NeuralAgent(self.state.kept[ANCHOR]) if config.ppo.hold else None

    def learn(self, games: int, rng: np.random.Generator) -> Scalars:
        config, state, hardware, board = self.config, self.state, self.hardware, self.board
        with self.stopwatch("opponents"):
            pool = [weights for weights in state.pool if weights.step < state.counters.step]
            seating = draw_seating(config.opponents, games, self.fixed, pool, rng)
        shortest = schedule.shortest_opening(config, state.counters)
        rules = replace(self._playing, shortest_opening=shortest)
        playing = state.network, board, seating, rules, rng, self.stopwatch
        opener = self._anchor or SCRIPTED["medium"]
        batch, played = collect(*playing, hardware.mixed, opener, self._style)
        if isinstance(config, StageConfig):
            batch = within_horizon(batch, board, config.horizon)
        wait_for_lessons = self._teacher.begin(played, rng)
        advice = None
        if schedule.search_due(config, state.counters):
            with self.stopwatch("search"):
                advice = advise(state.network, board, batch, config.teacher, rng, hardware.mixed)
        with self.stopwatch("learning"):
            drilled = self._drills(batch, played, rng)
            scalars = ppo.update(state, batch, config, rng, hardware, advice, drilled)
            state.move_mean(board, schedule.share_of_mean(config, state.counters))
        with self.stopwatch("teacher"):
            lessons = wait_for_lessons()
            shared = hardware.team.share(lessons)
            state.lessons = state.lessons.extended(shared, config.teacher.memory)
        if len(lessons.lead):
            scalars["teacher/horizon"] = float((lessons.lines == 0).sum(axis=1).max())
            scalars["teacher/lessons"] = len(lessons.lead) / games
        return scalars

    def after_evaluation(self, scalars: Scalars) -> None:
        if (
            curve := self.config.evaluation.score.lower()
        ) in scalars:  # only the leader has an exam
            self.state.offer_best(self.board, curve, scalars[curve])

    def _drills(
        self, batch: Batch, played: Played, rng: np.random.Generator
    ) -> drills.Drills | None:
        """A held or styled bot has ways of its own, so it is not taught the basics."""
        teacher, moves = self.config.teacher, len(batch.actions)
        if self._anchor:
            anchor = self._anchor.evaluate
            return drills.hold(anchor, self.board, played, moves, self.config.ppo.hold, rng)
        if teacher.enabled and teacher.basics and not self._style:
            return drills.basics(self.board, played, moves, teacher.basics, rng)
        return None
