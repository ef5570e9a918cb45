"""Steps 2 and 3: choosing the levels from the pool, and then among variants of those chosen."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

import numpy as np

from doublecross.agents.policy import SHARP
from doublecross.arena.games.habits import BLUNDERS_THREE
from doublecross.arena.ladder.choice.choose import choose
from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.measure import finalists
from doublecross.arena.ladder.choice.pool import Candidate, Picks
from doublecross.arena.ladder.config import STRONGEST, LadderConfig
from doublecross.arena.ladder.criteria import Test, Tests
from doublecross.arena.ladder.games.panel import PREDICTABLE

Options = Mapping[str, list[Candidate]]

_WARMTHS = 0.8, 0.87, 0.94, 1.06, 1.14, 1.25, 1.5  # times a level's temperature
_SHARES = 0.05, 0.1, 0.16, 0.23, 0.31, 0.4, 0.5  # of a neighbour
_NEAREST = 4  # on each side of a level in the pool, which it may still take while it is tuned
_CLOSE_LOOK = 4  # times the games, for a test that is in doubt

# Handicaps, in the units of `choose`.
_HEAT = 0.15  # for each e-fold of temperature, either way from the usual
_MIXED = 0.2  # for taking two passes a move
_UNTRIED = 0.05  # for the games that it would take to be sure of it
_CHANGED = 0.5  # for taking the place of a level's present bot


def pick_levels(
    evidence: Evidence, config: LadderConfig, ranked: list[Candidate], kept: Picks, present: Picks
) -> Picks:
    """A bot for each level. The `kept` are settled, and one that is `present` stays if it can."""
    pool, targets = [bot for bot in ranked if bot not in kept.values()], config.levels()
    options = {name: [kept[name]] if name in kept else pool for name in targets}
    if (top := config.names[-1]) not in kept and targets[top] == STRONGEST:
        options[top] = finalists(evidence, config, pool)
    options |= {name: [bot, *options[name]] for name, bot in present.items() if name not in kept}
    tried: Options = {name: [] for name in targets}
    picks = _settle(evidence, config, options, present, tried, is_tuning=False)

    for at, (name, bot) in enumerate(picks.items()):
        if targets[name] == STRONGEST and name not in kept:
            options[name] = [*options[name], *_variants(bot, [])]
        elif name not in kept:
            place, near = pool.index(bot), [*picks.values()][max(at - 1, 0) : at + 2]
            beside = pool[max(place - _NEAREST, 0) : place + _NEAREST + 1]
            options[name] = [*tried[name], *beside, *_variants(bot, near)]
    return _settle(evidence, config, options, present, tried, is_tuning=True)


def _variants(bot: Candidate, near: Sequence[Candidate]) -> Iterator[Candidate]:
    """It at other temperatures, and the mixes of any two of the bots `near` it."""
    yield from (bot.at(bot.temperature * warmth) for warmth in _WARMTHS)
    networks = (each.at(SHARP) if each.is_checkpoint else each.main() for each in near)
    for one, other in combinations(dict.fromkeys(networks), 2):
        yield from (one.mixed_with(other, share) for share in _SHARES)
        yield from (other.mixed_with(one, share) for share in _SHARES[:-1])


def _settle(
    evidence: Evidence,
    config: LadderConfig,
    options: Options,
    present: Picks,
    tried: Options,
    is_tuning: bool,
) -> Picks:
    """Choose, play the games that the choice lacks, and so on until it lacks none.

    Each level's picks join `tried`. After so many new ones, it must take one of those.
    """
    new = config.refinements if is_tuning else config.shortlist
    most = {name: len(bots) + new for name, bots in tried.items()}
    while True:
        allowed = {n: tried[n] if len(tried[n]) >= most[n] else options[n] for n in options}
        figures = evidence.figures(bot for bots in allowed.values() for bot in bots)
        tests = Tests(config.criteria, config.levels(), figures)
        places = [
            {figures.place[bot.fingerprint]: bot for bot in bots} for bots in allowed.values()
        ]
        handicaps = [
            {at: _handicap(bot, present.get(name), tried[name]) for at, bot in bots.items()}
            for name, bots in zip(options, places, strict=True)
        ]
        chosen = choose(tests, handicaps)
        picks = {name: bots[at] for name, bots, at in zip(options, places, chosen, strict=True)}
        for name, bot in picks.items():
            tried[name].extend({bot} - {*tried[name]})
        if not _look_closer(evidence, config, tests, chosen, picks, is_tuning):
            return picks


def _handicap(bot: Candidate, present: Candidate | None, tried: list[Candidate]) -> float:
    if bot == present:
        return 0
    cost = _HEAT * abs(float(np.log(bot.temperature / SHARP))) + (_MIXED if bot.mixed else 0)
    return cost + (_CHANGED if present else 0) + (0 if bot in tried else _UNTRIED)


def _look_closer(
    evidence: Evidence,
    config: LadderConfig,
    tests: Tests,
    chosen: list[int],
    picks: Picks,
    is_tuning: bool,
) -> bool:
    """Play the next games that the picks' tests need. Return whether there were any.

    The panel's are the most, so they wait until the rest look right.
    """
    found, games = list(tests.of_ladder(chosen)), config.tuning_games
    players = dict[int, Candidate | str](enumerate(tests.figures.names))
    players |= zip(chosen, picks.values(), strict=True)
    doing = ("tuning the levels", 0.8) if is_tuning else ("choosing the levels", 0.6)

    def play(some: list[Test], games: int) -> bool:
        return evidence.play(
            [(players[a], players[b]) for t in some for a, b in t.pairs], games, *doing
        )

    is_new = play([test for test in found if test.kind not in ("order", "variety")], games)
    strong = [tests.figures.names[test.bots[0]] for test in found if test.kind == BLUNDERS_THREE]
    is_new |= evidence.table.judge_gifts(strong, picks[config.names[-1]].agent)
    if is_new or not is_tuning:
        return is_new
    is_new = evidence.play(product(picks.values(), [PREDICTABLE]), config.rating_games, *doing)
    is_new |= play(found, games)
    return is_new or play([test for test in found if test.is_doubtful], _CLOSE_LOOK * games)
