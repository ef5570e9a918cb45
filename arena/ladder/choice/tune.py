"""Steps 2 and 3: choosing the levels from the pool, and then among variants of those chosen."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise, product

import numpy as np

from doublecross.agents.policy import SHARP
from doublecross.arena.games.habits import BLUNDERS_THREE
from doublecross.arena.ladder.choice.choose import choose
from doublecross.arena.ladder.choice.evidence import Evidence, Player
from doublecross.arena.ladder.choice.measure import finalists
from doublecross.arena.ladder.choice.pool import Candidate, Picks
from doublecross.arena.ladder.config import STRONGEST, LadderConfig, model_of
from doublecross.arena.ladder.criteria import CLEAR, Test, Tests
from doublecross.arena.ladder.games.panel import PREDICTABLE

Options = Mapping[str, list[Candidate]]

_WARMTHS = 0.8, 0.87, 0.94, 1.06, 1.14, 1.25, 1.5  # times a level's temperature
_SHARES = 0.1, 0.2, 0.35, 0.5  # of the lesser network in a mix
# Further shares, tried beside a step that is too steep.
_FINE_SHARES, _PROBED_SHARES = [n / 25 for n in range(1, 13)], (0.24, 0.48)
_NEAREST = 4  # how many neighbours in the pool, on each side, a level may still become
_PERSISTENCE = 3  # a level that looks like missing a test gets this many times the tries
_CLOSE_LOOKS = 3, 8  # a test that is in doubt gets this many times the games
_MIDDLING = 0.4  # scores within this of 50% are the noisiest
_ROUNDS = 2  # of tuning; the second is for a ladder that still looks like missing a test

# Extra costs, in the units of `choose`.
_HEAT = 0.15  # for each e-fold of temperature, either way from the usual
_MIXED = 0.2  # for taking two passes a move
_UNTRIED = 0.1  # for an untried bot, which would need more games
_CHANGED = 1.5  # for replacing a level's present bot, so that only a miss justifies it


def pick_levels(
    evidence: Evidence, config: LadderConfig, ranked: list[Candidate], kept: Picks, present: Picks
) -> Picks:
    """A bot for each level. The `kept` are settled, and one that is `present` stays if it can."""
    everyone, targets = dict.fromkeys([*ranked, *present.values()]), config.levels()
    pool = [bot for bot in everyone if bot not in kept.values()]
    options = {name: [kept[name]] if name in kept else pool for name in targets}
    if (top := config.names[-1]) not in kept and targets[top] == STRONGEST:
        options[top] = finalists(evidence, config, pool)
    tried: Options = {name: [] for name in targets}
    if staying := {name: [bot] for name, bot in present.items() if name not in kept}:
        _settle(evidence, config, options | staying, present, tried, is_tuning=True)
        options |= {name: [*bots, *options[name]] for name, bots in staying.items()}
    picks, _ = _settle(evidence, config, options, present, tried, is_tuning=False)
    for _ in range(_ROUNDS if config.refinements else 0):
        options |= _variants(evidence, config, options, pool, picks, tried, kept)
        picks, passes = _settle(evidence, config, options, present, tried, is_tuning=True)
        if passes:
            break
    return picks


def _variants(
    evidence: Evidence,
    config: LadderConfig,
    before: Options,
    pool: list[Candidate],
    picks: Picks,
    tried: Options,
    kept: Picks,
) -> Options:
    """What each level may become: a bot near it, another temperature, or a mix with a neighbour."""
    bots, probes, targets = list(picks.values()), list[tuple[Player, Player]](), config.levels()
    options = {}
    for at, (name, bot) in enumerate(picks.items()):
        if name in kept:
            continue
        warmed = [bot.at(bot.temperature * warmth) for warmth in _WARMTHS]
        if targets[name] == STRONGEST:
            options[name] = [*before[name], *(b for b in warmed if b.temperature >= SHARP)]
            continue
        place = pool.index(next(b for b in (bot, *reversed(tried[name])) if b in pool))
        near = bots[max(at - 1, 0) : at + 2]
        beside = pool[max(place - _NEAREST, 0) : place + _NEAREST + 1]
        is_steep = any(1 - evidence[step].score > config.max_step for step in pairwise(near))
        mixes = _mixes(near, _FINE_SHARES if is_steep else _SHARES)
        options[name] = [*tried[name], *beside, *warmed, *mixes]
        if is_steep:  # a mix often has gentler steps than its rating says, as only games can show
            rivals: list[Player] = [
                *(b for b in near if b != bot),
                *filter(None, [model_of(targets[name])]),
            ]
            probes += product(_mixes(near, _PROBED_SHARES), rivals)
    evidence.play(probes, max(config.survey_games // 2, 2), "trying mixes", 0.7)
    return options


def _mixes(near: Sequence[Candidate], shares: Sequence[float]) -> list[Candidate]:
    """Mixes of any two neighbours; and of the strongest with the weakest, made more random."""
    networks = [each.at(SHARP) if each.is_checkpoint else each.main() for each in near]
    warmer = networks[0].at(networks[0].temperature * _WARMTHS[-1])
    return [
        one.mixed_with(other, share)
        for one, other in (*combinations(networks, 2), (warmer, networks[-1]))
        for share in dict.fromkeys([*shares, *(round(1 - each, 2) for each in shares)])
        if one != other
    ]


def _settle(
    evidence: Evidence,
    config: LadderConfig,
    options: Options,
    present: Picks,
    tried: Options,
    is_tuning: bool,
) -> tuple[Picks, bool]:
    """Choose the levels, play the games that the choice needs, and repeat until it needs none.

    Each level's picks join `tried`. After so many new ones, it must take one of those.

    Returns:
        The picks, and whether they look like passing every test.
    """
    new = config.refinements if is_tuning else config.shortlist
    before, failing = {name: len(bots) for name, bots in tried.items()}, set[str]()
    while True:
        most = {n: before[n] + new * (_PERSISTENCE if n in failing else 1) for n in options}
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
        found, were_failing = list(tests.of_ladder(chosen)), set(failing)
        concerned = {bot for test in found if test.excess > test.allowance for bot in test.bots}
        failing |= {
            n for n, at in zip(options, chosen, strict=True) if is_tuning and at in concerned
        }
        is_new = _look_closer(evidence, config, tests, chosen, picks, is_tuning)
        if not is_new and failing == were_failing:
            return picks, not concerned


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
    """Play the next games that the chosen levels' tests need. Return whether there were any.

    The panel's are the most, so they wait until the rest look right.
    """
    found, games = list(tests.of_ladder(chosen)), config.tuning_games
    players = dict[int, Player](enumerate(tests.figures.names))
    players |= zip(chosen, picks.values(), strict=True)
    doing = ("tuning the levels", 0.8) if is_tuning else ("choosing the levels", 0.6)

    def play(some: list[Test], games: int) -> bool:
        return evidence.play(
            [(players[a], players[b]) for t in some for a, b in t.pairs], games, *doing
        )

    is_new = play([test for test in found if test.kind not in ("order", "variety")], games)
    strong = [tests.figures.names[test.bots[0]] for test in found if test.kind == BLUNDERS_THREE]
    is_new |= evidence.table.judge_gifts(strong, picks[config.names[-1]].agent)
    if is_new:
        return True
    is_new = evidence.play(product(picks.values(), [PREDICTABLE]), config.rating_games, *doing)
    is_new |= play(found, games)
    if is_new or not is_tuning:
        return is_new
    doubtful = [test for test in found if test.is_doubtful or _is_close_order(test)]
    return any(play(doubtful, times * games) for times in _CLOSE_LOOKS)


def _is_close_order(test: Test) -> bool:
    """Whether two levels look equal at a score near 50%, where noise could hide a swap."""
    return test.kind == "order" and test.excess > -CLEAR and abs(test.limit - 0.5) < _MIDDLING
