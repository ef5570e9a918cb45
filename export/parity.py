"""Checking an exported model against the torch network that it came from."""

import numpy as np

from doublecross.agents.network.bot_files import Bot, networks_of
from doublecross.agents.network.forward import policy_and_chances
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.games.openings import play_openings
from doublecross.env import Board, DoublecrossError, Positions
from doublecross.export.runtime.model import Model

TOLERANCE = 1e-4


def varied_positions(board: Board, count: int) -> Positions:
    """One position from each of `count` scripted games, from the empty board to the last line."""
    length = np.linspace(0, board.num_lines - 1, count).round().astype(np.int64)
    bots = [SCRIPTED[name] for name in ("hard", "medium", "easy")]
    style = np.arange(count) % len(bots)
    seats = np.stack([style, style], axis=1)
    return play_openings(board, bots, seats, length, np.random.default_rng(0))


def check_parity(name: str, model: bytes, agent: Bot, positions: Positions) -> float:
    """Return the largest difference from torch, one position at a time and all at once."""
    opened, lines, lead = Model(model), positions.lines, positions.lead
    run, parts = opened.run, networks_of(agent)
    chances = sum(share * policy_and_chances(own.evaluate, positions)[1] for own, share in parts)
    wins = opened.judge(1, lines, lead)[1] - chances
    singly = np.concatenate([run(*one) for one in zip(lines[:, None], lead[:, None], strict=True)])
    probs = np.stack([singly, run(lines, lead)])
    difference = float(np.abs(np.append(probs - agent.probabilities(positions), wins)).max())
    if not difference <= TOLERANCE:
        raise DoublecrossError(
            f"{name}'s ONNX model differs from torch by {difference:.2g}, so nothing was written"
        )
    if (probs * positions.lines).any():
        raise DoublecrossError(f"{name}'s ONNX model can pick a drawn line, so nothing was written")
    return difference
