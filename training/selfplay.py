"""Learning by PPO from the network's own games, with its teachers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from doublecross.agents.mirror import MIRROR
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.fused.passes import Term
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Agent
from doublecross.training import ppo, schedule
from doublecross.training.config import StageConfig
from doublecross.training.extra_loss import ExtraLoss
from doublecross.training.horizons import within_horizon
from doublecross.training.method import Assignment, Context, Method, Scalars
from doublecross.training.opponents import draw_seating
from doublecross.training.rollout import Batch, Played, collect
from doublecross.training.run.state import ANCHOR
from doublecross.training.styles import Style
from doublecross.training.teachers import auxiliary
from doublecross.training.teachers.search import Advice, advise
from doublecross.training.teachers.solved import SolvedPositions
from doublecross.training.teachers.solver import begin_solving

_ON_OTHER_BOARDS: list[Agent] = [SCRIPTED["hard"], MIRROR]  # a user's own may know only one board
_MOST_ON_OTHER_BOARDS = 0.1  # of the games, since these two soon have little to teach


class Experience(NamedTuple):
    batch: Batch
    played: Played
    advice: Advice | None
    auxiliary: list[Term]


class SelfPlay(Method[Experience]):
    def __init__(
        self, context: Context, style: Style | None, extra_loss: ExtraLoss | None = None
    ) -> None:
        super().__init__(context)
        config, self._extra_loss = self.config, extra_loss
        self._style, self._playing, self._teaching = style, config.ppo, config.teacher
        if config.has_own_ways:  # its openings are those of the bot that it is to stay like
            self._playing = replace(config.ppo, varied_opening=0)
        if style:  # it may well prefer to leave a box, or to win by less
            self._playing = replace(self._playing, skip_forced=0)
            self._teaching = replace(config.teacher, exact_lines=0)
        self._reference = NeuralAgent(self.state.kept[ANCHOR]) if config.ppo.hold else None

    def act(self, assignment: Assignment, rng: np.random.Generator) -> Experience:
        config, context, counters = self.config, self.context, assignment.counters
        evaluate = self.evaluator(assignment.weights)
        board = schedule.board_of_update(config, counters)
        fixed, shares = context.fixed, config.opponents
        if board != self.board:
            share = min(shares.fixed_share, _MOST_ON_OTHER_BOARDS)
            fixed, shares = _ON_OTHER_BOARDS, replace(shares, fixed_share=share)
        seating = draw_seating(shares, assignment.games, fixed, assignment.pool, rng)
        rules = replace(self._playing, shortest_opening=schedule.shortest_opening(config, counters))
        playing = evaluate, board, seating, rules, rng, self.stopwatch, context.is_over.is_set
        batch, played = collect(*playing, self._reference or SCRIPTED["medium"], self._style)
        if isinstance(config, StageConfig):
            batch = within_horizon(batch, config.horizon)
        advice = None
        if schedule.search_due(config, counters):
            with self.stopwatch("search"):
                advice = advise(evaluate, batch, config.teacher.search_moves, rng)
        terms = self._auxiliary(played, len(batch.actions), rng)
        return Experience(batch, played, advice, [term for term in terms if len(term.positions)])

    def learn(self, experience: Experience, rng: np.random.Generator) -> Scalars:
        """Another board's figures have curves of their own."""
        scalars, board = self._learn(experience, rng), experience.played.board
        return scalars if board == self.board else {f"{k}/{board}": v for k, v in scalars.items()}

    def _learn(self, experience: Experience, rng: np.random.Generator) -> Scalars:
        config, state, (batch, played, advice, terms) = self.config, self.state, experience
        solving = begin_solving(played, self._teaching, rng) if config.teacher.enabled else None
        with self.stopwatch("learning"):
            scalars = ppo.update(self, batch, rng, advice, terms, self._extra_loss)
            state.move_mean(self.board, schedule.share_of_mean(config, state.counters))
        if not solving:
            return scalars
        with self.stopwatch("teacher"):
            solved = SolvedPositions.joined(solving.results())
            memory = schedule.scaled_for(played.board, config, config.teacher.memory)
            for each in self.hardware.group.share(solved):
                state.solved[played.board].extend(each, memory)
        if len(solved.lead):
            scalars["teacher/horizon"] = float((solved.lines == 0).sum(axis=1).max())
            scalars["teacher/lessons"] = len(solved.lead) / len(played.moves)
        return scalars

    def after_evaluation(self, scalars: Scalars) -> None:
        curve = self.config.score_curve
        if curve in scalars:  # only rank 0 has an exam
            self.state.offer_best(self.board, curve, scalars[curve])

    def _auxiliary(self, played: Played, moves: int, rng: np.random.Generator) -> list[Term]:
        """A bot with a KL penalty or a style has its own ways, so it is not taught the basics."""
        teacher, hold = self.config.teacher, self.config.ppo.hold
        if self._reference:
            return [auxiliary.hold(self._reference.evaluate, played, moves, hold, rng)]
        if teacher.enabled and teacher.basics and not self._style:
            return [auxiliary.basics(played, moves, teacher.basics, rng)]
        return []
