"""Putting imitations of a site's people in place of the levels that they are most like."""

import logging
from collections.abc import Mapping, Sequence
from itertools import product

from doublecross.arena.ladder.config import EVEN, LadderConfig
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import ROOM
from doublecross.arena.ladder.selection.survey import look_at, mean_margin
from doublecross.arena.ladder.selection.trials import Trials, log_odds

_COMPARED = 3  # levels, for each imitation

_log = logging.getLogger(__name__)


def place_imitations(
    trials: Trials,
    picks: Mapping[str, Candidate],
    imitations: Sequence[Candidate],
    config: LadderConfig,
) -> dict[str, Candidate]:
    """The imitation for each level that gets one. The top level stays the strongest bot."""
    bots, targets = list(picks.values()), list(config.levels().values())
    look_at(trials, [*bots, *imitations], config.survey_games)
    fits = [(*_nearest(trials, bots[:-1], each, config.tuning_games), each) for each in imitations]

    placed: dict[int, Candidate] = {}
    for _, level, imitation in sorted(fits, key=lambda fit: fit[0]):
        # The even levels are chosen again afterwards, so they need only room.
        fixed = {at: bot for at, bot in enumerate(bots) if targets[at] != EVEN} | placed
        if level not in placed and _has_room(trials, imitation, level, fixed, config):
            placed[level] = imitation
        else:
            _log.info("%s is too near another level in strength to be one itself", imitation.run)
    return {config.names[level]: imitation for level, imitation in placed.items()}


def _nearest(
    trials: Trials, bots: Sequence[Candidate], imitation: Candidate, games: int
) -> tuple[float, int]:
    """How far it is, in log odds, from the bot that it is most even with; and that bot's level."""
    own = mean_margin(trials, imitation)
    near = sorted(bots, key=lambda bot: abs(mean_margin(trials, bot) - own))[:_COMPARED]
    trials.play(product([imitation], near), games)
    return min((abs(trials[imitation, bot].edge), bots.index(bot)) for bot in near)


def _has_room(
    trials: Trials,
    imitation: Candidate,
    level: int,
    fixed: Mapping[int, Candidate],
    config: LadderConfig,
) -> bool:
    below = max((at for at in fixed if at < level), default=None)
    ends = [at for at in (below, min(at for at in fixed if at > level)) if at is not None]
    trials.play(product([imitation], [fixed[at] for at in ends]), config.tuning_games)
    least = ROOM * log_odds(config.min_step)
    return all(trials[imitation, fixed[at]].edge / (level - at) >= least for at in ends)
