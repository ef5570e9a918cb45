"""Made-up examples of taking a box early in the game, for a log that has few real ones.

Careful opponents never leave a box while a safe line remains. Their games do not show what the
players do with one, and a network that learns from those games alone leaves such a box lying.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS
from doublecross.agents.policy import evenly
from doublecross.agents.scripted import SCRIPTED, LineKinds
from doublecross.arena.games.replays import positions_before
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, Positions
from doublecross.env.captures import NONE, forced_lines
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.examples import Examples

_STREAM = 104
_SAMPLED_ROWS = 2000
_GAMES = 500  # of each careless pairing
_MOST_SHARE = 0.1
_ENOUGH = 500  # real examples, at which the share of made-up ones is halved
_PRIOR_WEIGHT = 10  # how many real examples it takes to outweigh the late game's evidence


class EarlyBoxes(NamedTuple):
    """`share` is how many are added to a minibatch, for each real example."""

    examples: Examples
    share: float

    @classmethod
    def like(cls, games: Demonstrations, seed: int) -> "EarlyBoxes":
        """They overlook a box, and draw any line, as often as the players seem to.

        Where the games show too few early boxes, that rate is taken from the late ones.
        """
        first = games.summary.held_out
        rows, numbers = games.wanted(slice(first, first + _SAMPLED_ROWS)).nonzero()
        real = games.examples(first + rows, numbers)
        seen = real.positions(games.board)
        kinds = LineKinds.of(seen)
        early, sure = _has_early_box(kinds), _has_sure_box(seen)
        passed = (~kinds.captures & (real.policy > 0)).sum(axis=1)
        blind = (evenly(kinds.free) * ~kinds.captures).sum(axis=1)  # a random line's chance to pass
        prior = passed[sure].sum() / max(blind[sure].sum(), 1)
        rate = (passed[early].sum() + _PRIOR_WEIGHT * prior) / (blind[early].sum() + _PRIOR_WEIGHT)

        positions = _careless_positions(games.board, seed)
        kinds = LineKinds.of(positions)
        taking = evenly(kinds.captures)
        policy = taking + min(rate, 1) * (evenly(kinds.free) - taking)
        examples = Examples.of(positions, policy, np.full(len(positions), np.nan))
        share = _MOST_SHARE * _ENOUGH / (_ENOUGH + int(early.sum()))
        return cls(examples, share if len(positions) else 0)


def _has_early_box(kinds: LineKinds) -> NDArray[np.bool_]:
    return np.asarray(kinds.captures.any(axis=1) & kinds.safe.any(axis=1))


def _has_sure_box(positions: Positions) -> NDArray[np.bool_]:
    """One that exact play always takes, so that to leave it is no double-deal."""
    return np.asarray(forced_lines(positions.board, positions.lines) != NONE)


def _careless_positions(board: Board, seed: int) -> Positions:
    pairings = (SCRIPTED["medium"], SCRIPTED["easy"]), (CARELESS, CARELESS)
    matches = [Match(a, b, _GAMES, board, (seed, _STREAM)) for a, b in pairings]
    moves = np.concatenate([each.play(first).moves for each in matches for first in each.blocks()])
    games, numbers = np.indices(moves.shape).reshape(2, -1)
    wanted = _has_early_box(LineKinds.of(positions_before(board, moves[games], numbers)))
    return positions_before(board, moves[games[wanted]], numbers[wanted])
