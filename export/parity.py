"""Checking an exported model against the torch network that it came from."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from doublecross.agents.neural import NeuralAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.openings import play_openings
from doublecross.env import Board, DoublecrossError, Positions

TOLERANCE = 1e-4


def varied_positions(board: Board, count: int) -> Positions:
    """One position from each of `count` scripted games, from the empty board to the last line."""
    length = np.linspace(0, board.num_lines - 1, count).round().astype(np.int64)
    bots = [SCRIPTED[name] for name in ("hard", "medium", "easy")]
    style = np.arange(count) % len(bots)
    seats = np.stack([style, style], axis=1)
    return play_openings(board, bots, seats, length, np.random.default_rng(0))


def run_model(model: bytes, positions: Positions, batch_size: int) -> NDArray[np.float32]:
    """`[N, L]`: the model's `probs`, computed `batch_size` positions at a time."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    lines, lead = positions.lines.astype(np.float32), positions.lead.astype(np.float32)
    batches = (slice(start, start + batch_size) for start in range(0, len(positions), batch_size))
    return np.concatenate(
        [session.run(["probs"], {"lines": lines[rows], "lead": lead[rows]})[0] for rows in batches]
    )


def check_parity(name: str, model: bytes, agent: NeuralAgent, positions: Positions) -> float:
    """Return the largest difference from torch, one position at a time and all at once."""
    probs = np.stack([run_model(model, positions, size) for size in (1, len(positions))])
    difference = float(np.abs(probs - agent.probabilities(positions)).max())
    if not difference <= TOLERANCE:
        raise DoublecrossError(
            f"{name}'s ONNX model differs from torch by {difference:.2g}, so nothing was written"
        )
    if (probs * positions.lines).any():
        raise DoublecrossError(f"{name}'s ONNX model can pick a drawn line, so nothing was written")
    return difference
