"""Putting imitations of a site's people in place of the levels that they are most like."""

import logging
from collections.abc import Sequence
from itertools import product

from scipy.special import logit

from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.pool import Candidate, Picks
from doublecross.arena.ladder.config import EVEN, LadderConfig

_ROOM = 1.5  # the smallest step allowed is multiplied by this, to leave room for noise

_log = logging.getLogger(__name__)


def place_people(
    evidence: Evidence, config: LadderConfig, picks: Picks, imitations: Sequence[Candidate]
) -> Picks:
    """The imitation for each level that gets one. The top level stays the strongest bot."""
    bots, targets = list(picks.values()), list(config.levels().values())
    evidence.play(product(imitations, bots), config.tuning_games, "placing the imitations", 0.9)
    figures, least = evidence.figures(), _ROOM * logit(config.min_step)

    def lead(bot: Candidate, other: Candidate) -> float:
        return float(logit(figures.against(figures.place[bot.fingerprint], other.fingerprint)[0]))

    fits = {
        one: min((abs(lead(one, b)), at) for at, b in enumerate(bots[:-1])) for one in imitations
    }
    placed: dict[int, Candidate] = {}
    for one, (_, level) in sorted(fits.items(), key=lambda fit: fit[1]):
        # The even levels are chosen again afterwards, so they need only room.
        fixed = {at: bot for at, bot in enumerate(bots) if targets[at] != EVEN} | placed
        below, above = (sorted(at for at in fixed if (at - level) * side > 0) for side in (-1, 1))
        steps = (lead(one, fixed[at]) / (level - at) for at in (*below[-1:], above[0]))
        if level in placed or min(steps) < least:
            _log.info("%s is too near another level in strength to be one itself", one.run)
        else:
            placed[level] = one
    return {config.names[level]: one for level, one in placed.items()}
