"""Drills: further positions for the policy alone, which keep a bot's play believable.

Winning needs none of them. A box left lying in a game that is won anyway costs PPO next to nothing,
and most openings and forced captures are played without the network.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.careless import CARELESS
from doublecross.agents.network.agent import Evaluator
from doublecross.agents.network.base import MASKED
from doublecross.agents.scripted import LineKinds
from doublecross.arena.games.habits import EARLY
from doublecross.arena.games.replays import positions_before
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, Positions
from doublecross.env.features import GIVES, TAKES, describe_lines
from doublecross.env.forced import NONE, forced_lines
from doublecross.training.rollout import Played

_BASICS_PER_MOVE = 0.15  # drills, for each move that PPO learns from
_HELD_PER_MOVE = 1.0
_EARLY_HOLD, _LATE_HOLD = 12.0, 0.015  # what a position weighs, with a safe line and with none


@dataclass(frozen=True, eq=False)
class Drills:
    """
    Attributes:
        kind: `basics`, where `target` marks the sensible lines; or `hold`, where it is a policy.
        weight: Of their loss. `emphasis` is each one's own, beside that.
    """

    kind: str
    weight: float
    lines: NDArray[np.uint8]  # [M, L]
    lead: NDArray[np.int64]  # [M]
    target: NDArray[np.float32]  # [M, L]
    emphasis: NDArray[np.float32]  # [M]

    @classmethod
    def none(cls, board: Board) -> "Drills":
        rows, each = np.zeros((0, board.num_lines), np.float32), np.zeros(0, np.float32)
        return cls("none", 0, rows.astype(np.uint8), each.astype(np.int64), rows, each)

    def rows(self, which: slice) -> "Drills":
        lines, lead, target = self.lines[which], self.lead[which], self.target[which]
        return replace(self, lines=lines, lead=lead, target=target, emphasis=self.emphasis[which])

    def loss(self, log_policy: Tensor) -> Tensor:
        target, emphasis = map(log_policy.new_tensor, (self.target, self.emphasis))
        if self.kind == "basics":
            losses = -torch.where(target > 0, log_policy, MASKED).logsumexp(dim=1)
        else:  # KL in both directions: one keeps a rare lapse, and the other keeps it rare
            gap = torch.where(target > 0, target.log() - log_policy, 0)
            losses = ((target - log_policy.exp()) * gap).sum(dim=1)
        return (emphasis * losses).mean()


def basics(
    board: Board, played: Played, moves: int, weight: float, rng: np.random.Generator
) -> Drills:
    """Take a box that exact play always allows, and give no three early in the game.

    Half of the positions are from careless games, since people leave boxes that no bot would.
    """
    count = max(round(_BASICS_PER_MOVE * moves), 1)
    seed = int(rng.integers(2**63))
    careless = Match(CARELESS, CARELESS, len(played.moves), board, seed).play(0).moves
    seen = _sample(board, np.concatenate([played.moves, careless]), 3 * count, rng)
    planes, free = describe_lines(board, seen.lines)[0], seen.lines == 0
    takes, gives = planes[:, TAKES] > 0, planes[:, GIVES]
    is_early = (free & ~takes & (gives == 0)).sum(axis=1, keepdims=True) >= EARLY
    is_forced = (forced_lines(board, seen.lines) != NONE)[:, None]
    sensible = np.where(is_forced, takes, free & ~(is_early & (gives >= 3)))
    rows = np.flatnonzero((sensible != free).any(axis=1))[:count]
    target, emphasis = sensible[rows].astype(np.float32), np.ones(len(rows), np.float32)
    return Drills("basics", weight, seen.lines[rows], seen.lead[rows], target, emphasis)


def hold(
    anchor: Evaluator,
    board: Board,
    played: Played,
    moves: int,
    weight: float,
    rng: np.random.Generator,
) -> Drills:
    """Play as the anchor does: above all while safe lines remain, which is where habits show."""
    seen = _sample(board, played.moves, max(round(_HELD_PER_MOVE * moves), 1), rng)
    target = anchor(seen).logits.softmax(dim=1).numpy()
    emphasis = np.where(LineKinds.of(seen).safe.any(axis=1), _EARLY_HOLD, _LATE_HOLD)
    return Drills("hold", weight, seen.lines, seen.lead, target, emphasis.astype(np.float32))


def _sample(
    board: Board, games: NDArray[np.int64], count: int, rng: np.random.Generator
) -> Positions:
    which, numbers = rng.integers(len(games), size=count), rng.integers(board.num_lines, size=count)
    return positions_before(board, games[which], numbers)
