"""Imitation of the moves in a set of games."""

from functools import cached_property

import numpy as np

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.forward import evaluator
from doublecross.agents.network.fused.passes import Term
from doublecross.storage import Document
from doublecross.training import schedule
from doublecross.training.imitation.comparison import compare_with_games
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.early_boxes import EarlyBoxes
from doublecross.training.imitation.examples import Examples
from doublecross.training.imitation.imitation import Imitation
from doublecross.training.imitation.temperature import fit_to_games
from doublecross.training.method import Assignment, Context, Scalars
from doublecross.training.run.state import BEST, MEAN

_CURVE = "loss/held_out"


class FromGames(Imitation[Term]):
    def __init__(self, context: Context, games: Demonstrations, early_boxes: EarlyBoxes) -> None:
        super().__init__(context, str(games))
        self._games, self._early_boxes = games, early_boxes

    def act(self, assignment: Assignment, rng: np.random.Generator) -> Term:
        (made_up, share), count = self._early_boxes, assignment.games * self.board.num_lines
        extra = rng.integers(len(made_up.lead) or 1, size=rng.binomial(count, share))
        drawn = Examples.joined([self._games.draw(count, rng), made_up.rows(extra)])
        shuffled = drawn.rows(rng.permutation(len(drawn.lead)))
        return shuffled.term(self.board, self.config.ppo.win_reward)

    def learn(self, experience: Term, rng: np.random.Generator) -> Scalars:
        scalars = self.study(experience)
        # The network's own rate of a rare lapse varies by a quarter from one update to the next.
        self.state.move_mean(self.board, schedule.share_of_mean(self.config, self.state.counters))
        return scalars

    def at_checkpoint(self) -> Scalars:
        state = self.state
        logits = evaluator(state.bot(self.board))(self._held_out.positions(self.board)).logits
        own = self._held_out.cross_entropy(logits)
        loss = self.hardware.group.gather(own)[0]  # all must keep the same weights
        state.offer_best(self.board, _CURVE, -loss)
        return {_CURVE: loss}

    def settle(self) -> Document:
        state, games = self.state, self._games
        state.network.load_state_dict(state.kept[BEST].network().state_dict())
        state.kept.pop(MEAN, None)
        fitted = fit_to_games(state.kept[BEST], games)
        state.temperature = self.hardware.group.gather(fitted)[0]
        found = {"games": games.summary.games, "loss": round(-state.notes["best_score"], 4)}
        return found | compare_with_games(
            self.config, NeuralAgent(state.weights(self.board)), games
        )

    @cached_property
    def _held_out(self) -> Examples:
        return self._games.held_out()
