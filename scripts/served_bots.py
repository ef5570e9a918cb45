"""The scripted bots, as the server takes them. The light server does without."""

from functools import partial

import numpy as np

from doublecross.agents.policy import Chances
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.core.rules import Position
from doublecross.env import Positions


def _policy(name: str, rows: int, cols: int, position: Position) -> Chances:
    positions = Positions(rows, cols, position.lines[None], np.array([position.lead]))
    chances: Chances = SCRIPTED[name].probabilities(positions)[0]
    return chances


SERVED = {SCRIPTED[name].name: partial(_policy, name) for name in YARDSTICKS}
