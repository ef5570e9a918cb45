"""The rules of Dots and Boxes, and the environments built on them.

Importing this package registers `doublecross/DotsAndBoxes-v0` with Gymnasium.
"""

import gymnasium

from doublecross.core.board import Board
from doublecross.core.errors import (
    BudgetError,
    DoublecrossError,
    FailedError,
    IllegalMoveError,
    NotationError,
)
from doublecross.core.notation import (
    format_move,
    format_position,
    parse_move,
    parse_moves,
    parse_position,
)
from doublecross.env.engine import Games
from doublecross.env.features import observe_features
from doublecross.env.positions import Agent, Positions
from doublecross.env.render import render_text
from doublecross.env.solver import Solver

__all__ = [
    "Agent",
    "Board",
    "BudgetError",
    "DoublecrossError",
    "FailedError",
    "Games",
    "IllegalMoveError",
    "NotationError",
    "Positions",
    "Solver",
    "format_move",
    "format_position",
    "observe_features",
    "parse_move",
    "parse_moves",
    "parse_position",
    "render_text",
]

gymnasium.register(
    "doublecross/DotsAndBoxes-v0",
    entry_point="doublecross.env.single:DotsAndBoxesEnv",
    vector_entry_point="doublecross.env.vector:DotsAndBoxesVectorEnv",
)
