"""The fixed opponents that stand in for people, and who plays whom in the published games."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS
from doublecross.agents.mirror import MIRROR
from doublecross.agents.perfect import PerfectAgent
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.arena.games.symmetry import standard_numbers
from doublecross.arena.ladder.config import Criteria, model_of, opponent_name
from doublecross.env import Agent, Positions

Pair = tuple[str, str]

PREDICTABLE = "Predictable"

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


def rated_pairs(targets: Mapping[str, str]) -> list[Pair]:
    """The round robin of the levels and the scripted bots."""
    scripted = [
        bot.name for key, bot in SCRIPTED.items() if key in (*YARDSTICKS, *targets.values())
    ]
    return list(combinations([*targets, *scripted], 2))


def panel_pairs(targets: Mapping[str, str], criteria: Criteria) -> list[Pair]:
    """The other games that a level is judged by, which do not count towards its rating."""
    models = [(name, model) for name, aim in targets.items() if (model := model_of(aim))]
    pairs = dict.fromkeys([*product(targets, [*panel(criteria), PREDICTABLE]), *models])
    rated = set(rated_pairs(targets))
    return [pair for pair in pairs if pair not in rated]


class Predictable:
    """Hard with its ties always broken the same way, like someone replaying a memorised win.

    It answers a mirror image of a position with the mirror image of its line.
    """

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        is_best = SCRIPTED["hard"].probabilities(positions) > 0
        lines: NDArray[np.int64] = np.where(is_best, standard_numbers(positions), -1).argmax(axis=1)
        return lines


OPPONENTS: dict[str, Agent] = {bot.name: bot for bot in SCRIPTED.values()}
"""Everyone that a level may meet besides the other levels, by name."""
OPPONENTS |= _PANEL | {PREDICTABLE: Predictable(), "mirror": MIRROR}
