"""How often a level may show each bad habit."""

from collections.abc import Mapping

from doublecross.arena.games.habits import BLUNDERS_THREE
from doublecross.arena.ladder.config import EVEN, GIVEN, STRONGEST, USUAL, Criteria

COMPETENT = 0.35
"""A bot that scores this much against Medium is expected to take its boxes, and to keep them."""

_NOVICE = 0.12  # against Medium
_BEYOND_HARD = 0.6  # against Hard


def habit_limits(
    criteria: Criteria, targets: Mapping[str, str], name: str, medium: float, hard: float
) -> dict[str, float]:
    """The most games in which the level `name` may show each habit that is limited for it.

    In the usual ladder they go by its name. In any other they go by its scores against `medium`
    and `hard`: a beginner has every habit. A player beyond Hard may sacrifice on purpose, so it is
    judged only by lapses that cannot be sacrifices. One that stands for people has their habits.
    """
    if targets == USUAL:
        novice, competent = name == "Nova", name in ("Zhao", "Juno")
        strong = name in ("Lyra", "Rigel", "Orion")
    else:
        judged = targets[name] in (EVEN, STRONGEST, GIVEN, "medium", "hard")
        limited, strong = judged and hard <= _BEYOND_HARD, judged and hard > _BEYOND_HARD
        novice, competent = limited and medium >= _NOVICE, limited and medium >= COMPETENT
    limits = {}
    if novice:
        limits["gives_three"] = criteria.novice_gives_three
        limits["passes_box"] = criteria.novice_passes_box
    if competent:
        limits["early_third_side"] = criteria.max_early_third_side
        limits["gives_three"] = criteria.max_gives_three
        limits["passes_box"] = criteria.max_passes_box
    if strong:
        limits["declines_capture"] = criteria.max_declines_capture
        limits[BLUNDERS_THREE] = criteria.max_blunders_three
    return {habit: limit for habit, limit in limits.items() if limit < 1}
