"""Step 1: a first look at every candidate, which gives the pool that the levels are chosen from."""

from collections.abc import Sequence
from itertools import count, groupby, islice, product

import numpy as np

from doublecross.agents.policy import SHARP
from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.pool import Candidate, at_temperatures
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.criteria import BEYOND_HARD
from doublecross.arena.ladder.games.panel import PREDICTABLE
from doublecross.storage import Document

_YARDSTICKS = "Medium", "Hard"
_MOST_CHECKPOINTS, _MOST_MADE = 20, 60  # in the pool; the choice costs the cube of its size
_RIVALS = 2, 5  # how many places above it in the pool a candidate's first opponents are
_BRIDGE = 0.15, 0.3, 0.5, 0.7  # in a mix of Medium's and Hard's copies, the shares of Hard's
_WARMER, _HOTTEST = 1.3, 1.5


def measure(
    evidence: Evidence, config: LadderConfig, candidates: Sequence[Candidate]
) -> tuple[list[Candidate], list[Document]]:
    """The pool, weakest first; and each checkpoint's margin, for the report's learning curve."""
    games = max(config.survey_games // 2, 2)
    series = [each for each in dict.fromkeys(candidates) if each.is_checkpoint]
    made = [each for each in candidates if not each.is_checkpoint]
    made = list(dict.fromkeys([*made, *at_temperatures(made)]))
    evidence.play(product([*series, *made], _YARDSTICKS), games, "surveying the candidates", 0)
    # A margin in boxes spans the whole range of strength, where a score saturates.
    margin = {b: np.mean([evidence[b, o].margin for o in _YARDSTICKS]) for b in (*series, *made)}

    # Up to Hard's strength, prefer the curriculum's bots to the main run's early checkpoints.
    lower = [margin[bot] for bot in made if evidence[bot, "Hard"].score <= BEYOND_HARD]
    useful = [each for each in series if margin[each] > max(lower, default=-np.inf)]
    ends = [[*run][-1] for _, run in groupby(series, lambda each: each.run)]
    ends = sorted(ends, key=margin.__getitem__)[-_MOST_CHECKPOINTS:]
    best = sorted(series, key=margin.__getitem__)[-config.shortlist :]
    made = _spread(sorted(made, key=margin.__getitem__), _MOST_MADE)
    chosen = dict.fromkeys([*made, *_spread(useful, _MOST_CHECKPOINTS), *best, *ends])
    pool = sorted(chosen, key=margin.__getitem__)
    spare = (pool[0].at(SHARP * 1.05**times) for times in count(1))
    lacking = 2 * len(config.names) - len(pool)  # no two levels may be the same bot
    pool[:0] = [*islice((bot for bot in spare if bot not in chosen), max(lacking, 0))][::-1]

    rivals = [pair for gap in _RIVALS for pair in zip(pool, pool[gap:], strict=False)]
    evidence.play([*rivals, *product(pool, ("Easy", "Careless"))], games, "playing the pool", 0.2)
    pool += _bridge(evidence, config, made, games)
    figures = evidence.figures()
    ranked = sorted(pool, key=lambda bot: figures.elo[figures.place[bot.fingerprint]])
    curve = [{"run": b.run, "step": b.step, "margin": round(float(margin[b]), 2)} for b in series]
    return ranked, curve


def _bridge(
    evidence: Evidence, config: LadderConfig, made: list[Candidate], games: int
) -> list[Candidate]:
    """On a large board Hard is more than a step above Medium, and only mixes lie between them."""
    if not (networks := [bot for bot in made if bot in bot.parts()]):
        return []
    low, high = (min(networks, key=lambda b: abs(evidence[b, o].margin)) for o in _YARDSTICKS)
    step = min(evidence[high, "Medium"].score, 1 - evidence[low, "Hard"].score)
    if low == high or step <= config.max_step:
        return []
    mixes = [low.mixed_with(high, share) for share in _BRIDGE]
    evidence.play(product(mixes, (low, high, *_YARDSTICKS)), games, "playing the pool", 0.25)
    return mixes


def _spread(bots: list[Candidate], most: int) -> list[Candidate]:
    return [bots[int(at)] for at in np.linspace(0, len(bots) - 1, min(len(bots), most))]


def finalists(evidence: Evidence, config: LadderConfig, ranked: list[Candidate]) -> list[Candidate]:
    """The candidates for the top level: the strongest few, and the latest checkpoint."""
    own = [bot for bot in ranked if not bot.is_borrowed and bot.temperature >= SHARP] or ranked
    best = [*dict.fromkeys([*own[-config.shortlist :], max(own, key=lambda bot: bot.step)])]

    def varied(bots: list[Candidate]) -> list[Candidate]:
        evidence.play(product(bots, [PREDICTABLE]), config.rating_games, "finding the top", 0.3)
        return [bot for bot in bots if evidence[bot, PREDICTABLE].distinct >= config.min_distinct]

    # On a small board a strong bot repeats its games, so offer higher temperatures too.
    found, warming = [*best], [*own[-1 : -4 * config.shortlist : -3], best[-1]]
    if not varied(best[-1:]):
        while warming := [bot for bot in warming if bot.temperature <= _HOTTEST]:
            found += (enough := varied(warming))
            warming = [bot.at(bot.temperature * _WARMER) for bot in warming if bot not in enough]
    found = list(dict.fromkeys(found))
    pairs = {frozenset(pair): pair for pair in product(found, best[-2:])}
    evidence.play(pairs.values(), config.tuning_games, "finding the top", 0.4)
    return found
