"""Imitation of the moves in a set of games."""

from functools import cached_property

import numpy as np

from doublecross.agents.network.agent import NeuralAgent
from doublecross.storage import Document
from doublecross.training import schedule
from doublecross.training.imitation.comparison import compare_with_games
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.early_boxes import EarlyBoxes
from doublecross.training.imitation.examples import Examples, unseen_loss
from doublecross.training.imitation.imitation import Imitation
from doublecross.training.imitation.temperature import fit_to_games
from doublecross.training.method import Scalars, Workshop
from doublecross.training.run.state import BEST, MEAN

_CURVE = "loss/held_out"


class FromGames(Imitation):
    def __init__(self, shop: Workshop, games: Demonstrations) -> None:
        super().__init__(shop, str(games))
        self._games, self._early_boxes = games, EarlyBoxes.like(games, self.config.seed)

    def learn(self, games: int, rng: np.random.Generator) -> Scalars:
        made_up, share = self._early_boxes

        def draw(count: int) -> Examples:
            extra = rng.integers(len(made_up.lead) or 1, size=rng.binomial(count, share))
            return Examples.joined([self._games.draw(count, rng), made_up.rows(extra)])

        scalars = self.study(games * self.board.num_lines, draw)
        # The network's own rate of a rare lapse varies by a quarter from one update to the next.
        self.state.move_mean(self.board, schedule.share_of_mean(self.config, self.state.counters))
        return scalars

    def at_checkpoint(self) -> Scalars:
        state = self.state
        own = unseen_loss(state.bot(self.board).network(), self.board, self._held_out)
        loss = self.hardware.team.gather(own)[0]  # all must keep the same weights
        state.offer_best(self.board, _CURVE, -loss)
        return {_CURVE: loss}

    def settle(self) -> Document:
        state, games = self.state, self._games
        state.network.load_state_dict(state.kept[BEST].network().state_dict())
        state.kept.pop(MEAN, None)
        state.temperature = self.hardware.team.gather(fit_to_games(state.network, games))[0]
        found = {"games": games.summary.games, "loss": round(-state.notes["best_score"], 4)}
        return found | compare_with_games(
            self.config, NeuralAgent(state.weights(self.board)), games
        )

    @cached_property
    def _held_out(self) -> Examples:
        return self._games.held_out()
