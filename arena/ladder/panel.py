"""The fixed opponents that stand in for people."""

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS
from doublecross.agents.mirror import MIRROR
from doublecross.agents.perfect import PerfectAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.ladder.config import Criteria, opponent_name
from doublecross.env import Agent, Positions

_PANEL: dict[str, Agent] = {
    "Careless": CARELESS,
    "Medium": SCRIPTED["medium"],
    "Hard": SCRIPTED["hard"],
    "perfect@24": PerfectAgent(24),
}


def panel(criteria: Criteria) -> list[str]:
    """Each must find every level at least as hard as the one below."""
    members = [*map(opponent_name, criteria.panel), *list(_PANEL)[1:]]
    return list(dict.fromkeys([*members, "mirror"] if criteria.mirror else members))


class Predictable:
    """Hard, with every tie going to the lowest line: like someone replaying a memorised win."""

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        lines: NDArray[np.int64] = SCRIPTED["hard"].probabilities(positions).argmax(axis=1)
        return lines


OPPONENTS: dict[str, Agent] = {bot.name: bot for bot in SCRIPTED.values()}
"""Everyone that a level may meet besides the other levels, by name."""
OPPONENTS |= _PANEL | {"Predictable": Predictable(), "mirror": MIRROR}
