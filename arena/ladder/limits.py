"""How often a level may show each bad habit."""

from collections.abc import Mapping

from doublecross.arena.ladder.config import USUAL, Criteria

COMPETENT = 0.35
"""A bot that scores this much against Medium is expected to take its boxes, and to keep them."""

_NOVICE = 0.12  # against Medium
_BEYOND_HARD = 0.6  # against Hard


def habit_limits(
    criteria: Criteria, targets: Mapping[str, str], name: str, medium: float, hard: float
) -> dict[str, float]:
    """The most games in which the level `name` may show each habit that is limited for it.

    In the usual ladder they go by its name. In any other they go by its scores against `medium`
    and `hard`: a beginner has every habit, and a player beyond Hard may sacrifice on purpose.
    """
    if targets == USUAL:
        novice, competent = name == "Nova", name in ("Zhao", "Juno")
    else:
        limited = hard <= _BEYOND_HARD and targets[name] not in ("random", "easy")
        novice, competent = limited and medium >= _NOVICE, limited and medium >= COMPETENT
    limits = {}
    if novice:
        limits["gives_three"] = criteria.novice_gives_three
        limits["passes_box"] = criteria.novice_passes_box
    if competent:
        limits["early_third_side"] = criteria.max_early_third_side
        limits["gives_three"] = criteria.max_gives_three
        limits["passes_box"] = criteria.max_passes_box
    return {habit: limit for habit, limit in limits.items() if limit < 1}
