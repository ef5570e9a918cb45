"""The manifest's `golden`: what torch gives in a few positions, for checking a runtime."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network import bot_files
from doublecross.core.dial import Dial, upper_weight
from doublecross.core.rules import Position
from doublecross.env import Board, format_position
from doublecross.export.parity import TOLERANCE, varied_positions
from doublecross.export.runtime.draw import draw, uniform
from doublecross.storage import Document

_POSITIONS = 8
_FRACTION = 0.3  # of each step of the dial; it lies between two stored weights
# A seeded draw must be this far from choosing another line, or rounding could change it.
_CLEARANCE = 1e-3


def golden(board: Board, bots: dict[str, bot_files.Bot], dial: Dial) -> Document:
    positions = varied_positions(board, _POSITIONS)
    probs = {name: bot.probabilities(positions).astype(float) for name, bot in bots.items()}
    levels, players = [*probs.values()], dict(probs)
    for level in range(1, len(levels)):
        upper = upper_weight(dial, setting := level + _FRACTION)
        players[f"level{setting}"] = (1 - upper) * levels[level - 1] + upper * levels[level]
    asked = [Position(*each) for each in zip(positions.lines, positions.lead.tolist(), strict=True)]
    return {
        "tolerance": TOLERANCE,
        "lines": [format_position(lines) for lines in positions.lines],
        "lead": positions.lead.tolist(),
        "probs": {name: each.round(7).tolist() for name, each in probs.items()},
        "moves": [
            {"bot": name, "position": n} | _seeded_move(each[n], position, _POSITIONS * number + n)
            for number, (name, each) in enumerate(players.items())
            for n, position in enumerate(asked)
        ],
    }


def _seeded_move(probs: NDArray[np.float64], position: Position, least: int) -> Document:
    edges = np.append(0, probs.cumsum())
    seed = next(s for s in count(least) if np.abs(edges - uniform(position, s)).min() > _CLEARANCE)
    return {"seed": seed, "line": draw(probs, position, seed)}
