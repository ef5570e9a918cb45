"""Auxiliary losses, on further positions, which keep a bot's play believable.

Winning needs neither of them. A box left lying in a game that is won anyway costs PPO next to
nothing, and most openings and forced captures are played without the network.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS
from doublecross.agents.network.forward import Evaluator, joined, select
from doublecross.agents.network.fused.passes import Term
from doublecross.agents.scripted import LineKinds
from doublecross.arena.games.habits import EARLY
from doublecross.arena.games.replays import games_before, positions_before
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, Positions
from doublecross.env.captures import NONE, forced_lines
from doublecross.env.features import GIVES, TAKES, describe_lines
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
    half, careless = max(round(_BASICS_PER_MOVE * moves / 2), 1), _careless(played.board)
    own = _rows(_sensible(_sample(played, 3 * half, rng)), slice(half))
    count = 2 * half - len(own[1]) if len(careless[1]) else 0
    both = _joined([own, _rows(careless, rng.integers(len(careless[1]) or 1, size=count))])
    positions, sensible = _rows(both, rng.permutation(len(both[1])))
    return Term(basics_loss, positions, {"sensible": sensible, "weight": weight})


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
    return _joined(
        [_sensible(games_before(board, moves, n).positions()) for n in range(board.num_lines)]
    )


def _joined(parts: list[_Marked]) -> _Marked:
    positions, sensible = zip(*parts, strict=True)
    return joined(positions), np.concatenate(sensible)


def _rows(marked: _Marked, which: slice | NDArray[Any]) -> _Marked:
    return select(marked[0], which), marked[1][which]


def _sensible(seen: Positions) -> _Marked:
    """The positions in which some line is not sensible, and `[M, L]` the lines that are."""
    planes, free = describe_lines(seen.board, seen.lines)[0], seen.lines == 0
    takes, gives = planes[:, TAKES] > 0, planes[:, GIVES]
    is_early = (free & ~takes & (gives == 0)).sum(axis=1, keepdims=True) >= EARLY
    is_forced = (forced_lines(seen.board, seen.lines) != NONE)[:, None]
    sensible = np.where(is_forced, takes, free & ~(is_early & (gives >= 3)))
    return _rows((seen, sensible), (sensible != free).any(axis=1))


def _sample(played: Played, count: int, rng: np.random.Generator) -> Positions:
    board, games = played.board, rng.integers(len(played.moves), size=count)
    return positions_before(board, played.moves[games], rng.integers(board.num_lines, size=count))
