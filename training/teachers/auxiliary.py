"""Auxiliary losses, on further positions, which keep a bot's play believable.

Winning needs neither of them. A box left lying in a game that is won anyway costs PPO next to
nothing, and most openings and forced captures are played without the network.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS
from doublecross.agents.network.agent import Evaluator, select
from doublecross.agents.network.fused.passes import Term
from doublecross.agents.scripted import LineKinds
from doublecross.arena.games.habits import EARLY
from doublecross.arena.games.replays import positions_before
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, Positions
from doublecross.env.features import GIVES, TAKES, describe_lines
from doublecross.env.forced import NONE, forced_lines
from doublecross.training.losses import basics_loss, reference_loss
from doublecross.training.rollout import Played

_BASICS_PER_MOVE = 0.15  # positions, for each move that PPO learns from
_HELD_PER_MOVE = 1.0
_EARLY_HOLD, _LATE_HOLD = 12.0, 0.015  # what a position weighs, with a safe line and with none
_CARELESS_GAMES = 1024
_STREAM = 105

_Marked = tuple[Positions, NDArray[np.bool_]]


def basics(played: Played, moves: int, weight: float, rng: np.random.Generator) -> Term:
    """Take a box that exact play always allows, and give no three early in the game.

    Half of the positions are from careless games, since people leave boxes that no bot would.
    """
    board, half = played.board, max(round(_BASICS_PER_MOVE * moves / 2), 1)
    own, careless = _sensible(_sample(played, 3 * half, rng)), _careless(board)
    parts = [(own, np.arange(len(own[1]))[:half])]
    if len(careless[1]):
        parts.append((careless, rng.integers(len(careless[1]), size=2 * half - len(parts[0][1]))))
    lines, lead, sensible = (
        np.concatenate(column)
        for column in zip(*((p.lines[r], p.lead[r], s[r]) for (p, s), r in parts), strict=True)
    )
    order = rng.permutation(len(lead))
    positions = Positions(board.rows, board.cols, lines[order], lead[order])
    return Term(basics_loss, positions, {"sensible": sensible[order], "weight": weight})


def hold(
    reference: Evaluator, played: Played, moves: int, weight: float, rng: np.random.Generator
) -> Term:
    """Play as the reference does: above all while safe lines remain, which is where habits show."""
    seen = _sample(played, max(round(_HELD_PER_MOVE * moves), 1), rng)
    log_policy = reference(seen).logits.log_softmax(dim=1).numpy()
    emphasis = np.where(LineKinds.of(seen).safe.any(axis=1), _EARLY_HOLD, _LATE_HOLD)
    targets = {"reference": log_policy, "emphasis": emphasis, "weight": weight}
    return Term(reference_loss, seen, targets)


@cache
def _careless(board: Board) -> _Marked:
    moves = Match(CARELESS, CARELESS, _CARELESS_GAMES, board, _STREAM).play(0).moves
    games, numbers = np.indices(moves.shape).reshape(2, -1)
    return _sensible(positions_before(board, moves[games], numbers))


def _sensible(seen: Positions) -> _Marked:
    """The positions in which some line is not sensible, and `[M, L]` the lines that are."""
    planes, free = describe_lines(seen.board, seen.lines)[0], seen.lines == 0
    takes, gives = planes[:, TAKES] > 0, planes[:, GIVES]
    is_early = (free & ~takes & (gives == 0)).sum(axis=1, keepdims=True) >= EARLY
    is_forced = (forced_lines(seen.board, seen.lines) != NONE)[:, None]
    sensible = np.where(is_forced, takes, free & ~(is_early & (gives >= 3)))
    rows = (sensible != free).any(axis=1)
    return select(seen, rows), sensible[rows]


def _sample(played: Played, count: int, rng: np.random.Generator) -> Positions:
    board, games = played.board, rng.integers(len(played.moves), size=count)
    return positions_before(board, played.moves[games], rng.integers(board.num_lines, size=count))
