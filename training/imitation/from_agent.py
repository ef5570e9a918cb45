"""Imitation of an agent, which labels the positions that the learner reaches.

That is DAgger (Ross and others, 2011). Learning only from the source's own games, the learner would
not know what to do after its first mistake.
"""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.players import try_out
from doublecross.agents.policy import policy_of, sample
from doublecross.agents.protocols import closing
from doublecross.agents.specs import load_agent
from doublecross.arena.matches.blocks import games_at_once
from doublecross.env import Agent, DoublecrossError, Games, Positions
from doublecross.storage import Document
from doublecross.training.config import TrainConfig
from doublecross.training.imitation.comparison import compare_with_agent, play
from doublecross.training.imitation.examples import Examples
from doublecross.training.imitation.imitation import Imitation
from doublecross.training.imitation.temperature import fit_to_opponent
from doublecross.training.method import Assignment, Context, Scalars
from doublecross.training.opponents import LEARNER, draw_seating
from doublecross.training.rollout import DivergedError

_MEMORY = 60_000  # positions
_MOST_GAMES = 64  # an update
_STUDIED = 2 * _MOST_GAMES  # games' worth, in a full update: a slow source's few go further
_SOURCE = -2  # in place of a player's number
_FIT_SEEDS = 10


@contextmanager
def source_agent(config: TrainConfig) -> Iterator[Agent | None]:
    """The one that `imitate.agent` names. An outside engine is stopped afterwards."""
    try:
        agent = None if config.imitate.agent is None else load_agent(config.imitate.agent)
        if agent:
            try_out(str(config.imitate.agent), agent, config.board)
    except DoublecrossError as error:
        raise DoublecrossError(f"imitate.agent: {error}") from None
    with closing([agent] if agent else []):
        yield agent


class FromAgent(Imitation[tuple[Examples, float]]):
    def __init__(self, context: Context, source: Agent) -> None:
        super().__init__(context, str(context.config.imitate.agent).partition(" ")[0])
        self._source = source
        games = min(self.batches.games, games_at_once(source), _MOST_GAMES)
        self.batches = self.batches._replace(games=games, doublings=0)

    def learn(self, experience: tuple[Examples, float], rng: np.random.Generator) -> Scalars:
        state, (fresh, unseen) = self.state, experience
        earlier = [Examples(**state.examples)] if state.examples else []  # type: ignore[arg-type]
        memory = Examples.joined(earlier + self.hardware.group.share(fresh)).rows(
            slice(-_MEMORY, None)
        )
        state.examples = memory._asdict()
        moves = _STUDIED * len(fresh.lead) // self.batches.games
        drawn = memory.rows(rng.integers(len(memory.lead), size=moves))
        scalars = self.study(drawn.term(self.board, self.config.ppo.win_reward))
        return scalars | {"loss/held_out": unseen}

    def settle(self) -> Document:
        config, state, source = self.config, self.state, self._source
        games = min(8 * games_at_once(source), 10 * config.evaluation.games)
        bot = NeuralAgent(state.weights(self.board))

        def score_at(temperature: float, seed: int) -> float:
            return play(config, bot.at(temperature), source, games, _FIT_SEEDS + seed).score

        state.temperature = self.hardware.group.gather(fit_to_opponent(score_at))[0]
        return compare_with_agent(config, bot.at(state.temperature), source, games)

    def act(self, assignment: Assignment, rng: np.random.Generator) -> tuple[Examples, float]:
        """Every position of some games, and the loss on them. The source has a seat in half."""
        count = assignment.games
        board, games, each = self.board, Games(self.board, count), np.arange(count)
        seating = draw_seating(self.config.opponents, count, self.context.fixed, [], rng)
        shared = each[(seating.seats == LEARNER).all(axis=1) & (rng.random(count) < 0.5)]
        seating.seats[shared, rng.integers(2, size=len(shared))] = _SOURCE
        turns, evaluate = [], self.evaluator(assignment.weights)
        for _ in range(board.num_lines):
            if self.context.is_over.is_set():
                raise CancelledError
            positions, player = games.positions(), seating.seats[each, games.mover]
            with self.stopwatch("opponents"):
                labels = self._label(positions, rng)
            lines = sample(labels, rng)
            if len(own := each[player == LEARNER]):
                with self.stopwatch("forward"):
                    logits = evaluate(games.positions(own)).logits
                if not logits.isfinite().all():
                    raise DivergedError("the policy is not finite")
                lines[own] = sample(logits.softmax(dim=1).numpy(), rng)
            for index, opponent in enumerate(seating.opponents):
                if len(theirs := each[player == index]):
                    lines[theirs] = opponent.act(games.positions(theirs), rng)
            turns.append((positions, labels, games.mover.copy()))
            games.play(lines)
        for_blue = games.score[:, 0] - games.score[:, 1]
        margins = np.stack([for_blue, -for_blue])
        fresh = Examples.joined(
            [Examples.of(p, labels, margins[m, each]) for p, labels, m in turns]
        )
        return fresh, fresh.cross_entropy(evaluate(fresh.positions(board)).logits)

    def _label(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.float32]:
        """`[N, L]`: the source's policy, or one move of its own."""
        labels = policy_of(self._source, positions, rng, samples=1).astype(np.float32)
        if (labels * positions.lines).any() or (labels < 0).any():
            raise DoublecrossError("imitate.agent gives a chance to a line that is already drawn")
        return labels
