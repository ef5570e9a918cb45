"""From candidates to a bot for each level, in three steps: measure, choose and tune."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby, pairwise, product

import numpy as np
from scipy.special import logit

from doublecross.agents.policy import SHARP
from doublecross.arena.exam.skills import SkillTest, free_box_misses
from doublecross.arena.games.habits import BLUNDERS_THREE, HABIT_OPPONENTS
from doublecross.arena.ladder.choice.choose import choose
from doublecross.arena.ladder.choice.estimate import estimate
from doublecross.arena.ladder.choice.pool import Candidate, at_temperatures
from doublecross.arena.ladder.config import EVEN, PEOPLE, STRONGEST, LadderConfig, model_of
from doublecross.arena.ladder.criteria import CLEAR, Figures, Tests
from doublecross.arena.ladder.games.guests import opponents
from doublecross.arena.ladder.games.panel import PREDICTABLE, Pair
from doublecross.arena.ladder.games.table import Table
from doublecross.storage import Document

Picks = dict[str, Candidate]

_YARDSTICKS = "Medium", "Hard"
_MOST_CHECKPOINTS = 20  # in the pool
_RIVALS = 2, 5  # how many places below it in the pool a candidate's first opponents are
_BEYOND_HARD = 0.6  # a score against Hard
_NEAREST = 8  # of the pool, which a level may still take while it is tuned
_WARMTHS = 0.8, 0.87, 0.94, 1.06, 1.14, 1.25, 1.5  # times a level's temperature
_SHARES = 0.05, 0.1, 0.16, 0.23, 0.31, 0.4, 0.5  # of a neighbour
_CLOSE_LOOK = 4  # times the games, for a test that is in doubt

# Handicaps, in the units of `choose`.
_HEAT = 0.15  # for each e-fold of temperature, either way from the usual
_MIXED = 0.1  # for taking two passes a move
_UNTRIED = 0.03
_CHANGED = 0.5  # for taking the place of a level's present bot

_log = logging.getLogger(__name__)


class Selection:
    """Holds the table, and the pool of candidates that has been played into it."""

    def __init__(self, table: Table, config: LadderConfig) -> None:
        self.table, self.config, self.pool = table, config, list[Candidate]()
        self._finalists: list[Candidate] = []
        self._opponents = opponents(config.levels(), config.criteria)
        self._gifts = SkillTest.practice(table.board, table.context.seed)
        self._entered: dict[str, Candidate] = {}

    def measure(self, candidates: Sequence[Candidate]) -> list[Document]:
        """Step 1. Return the learning curve of the checkpoints among them."""
        config, games = self.config, max(self.config.survey_games // 2, 2)
        series = [each for each in dict.fromkeys(candidates) if each.is_checkpoint]
        whole = [each for each in candidates if not each.is_checkpoint]
        others = list(dict.fromkeys([*whole, *at_temperatures(whole)]))
        self._play(product(self._enter([*series, *others]), _YARDSTICKS), games, "the survey", 0)

        # As far as Hard, bots that were made to be levels beat checkpoints that were passing by.
        lower = (bot for bot in others if self._result(bot, "Hard").score <= _BEYOND_HARD)
        reach = max(map(self._margin, lower), default=-np.inf)
        useful = [each for each in series if self._margin(each) > reach]
        spread = np.linspace(0, len(useful) - 1, min(len(useful), _MOST_CHECKPOINTS)).astype(int)
        ends = [[*run][-1] for _, run in groupby(series, lambda each: each.run)]
        best = sorted(series, key=self._margin)[-config.shortlist :]
        pool = dict.fromkeys([*others, *(useful[at] for at in spread), *best, *ends])
        while len(pool) < 2 * len(config.names):  # no two levels may be the same bot
            pool[(last := [*pool][-1]).at(last.temperature * 1.1 + 0.001)] = None
        self.pool = sorted(pool, key=lambda each: (self._margin(each), each.step))

        names = self._enter(self.pool)
        rivals = [pair for gap in _RIVALS for pair in zip(names, names[gap:], strict=False)]
        self._play([*rivals, *product(names, ("Easy", *HABIT_OPPONENTS))], games, "the pool", 0.2)
        figures = self._estimate([])
        own = [bot for bot in self.pool if not bot.is_borrowed and bot.temperature >= SHARP]
        ranked = sorted(own or self.pool, key=lambda bot: figures.elo[figures.place[bot.fingerprint]])
        self._finalists = list(dict.fromkeys([*ranked[-config.shortlist :], *ends[-1:]]))
        return [
            {"run": each.run, "step": each.step, "margin": round(self._margin(each), 2)}
            for each in series
        ]

    def pick(self, kept: Picks, present: Picks | None = None) -> Picks:
        """Steps 2 and 3. The `kept` levels are settled, and a `present` bot stays if it can."""
        config, targets = self.config, self.config.levels()
        free = [bot for bot in self.pool if bot not in kept.values()]
        finalists = [bot for bot in self._finalists if bot in free] or free[-1:]
        if config.names[-1] not in kept:
            pairs = combinations(self._enter(finalists), 2)
            self._play(pairs, max(config.tuning_games // 2, 2), "the strongest", 0.4)
        options = {
            name: [kept[name]] if name in kept else finalists if aim == STRONGEST else free
            for name, aim in targets.items()
        }
        picks = self._settle(options, present or {}, config.shortlist, is_final=False)

        figures = self._estimate([])
        for at, (name, bot) in enumerate(picks.items()):
            if name not in kept:
                elo = dict(zip(figures.names, figures.elo, strict=True))
                gaps = {c: abs(elo[c.fingerprint] - elo[bot.fingerprint]) for c in options[name]}
                near = [*picks.values()][max(at - 1, 0) : at + 2]
                variants = _variants(bot, [bot] if targets[name] == STRONGEST else near)
                options[name] = [bot, *sorted(gaps, key=gaps.__getitem__)[:_NEAREST], *variants]
        return self._settle(options, present or {}, config.refinements + 1, is_final=True)

    def place_people(self, picks: Picks, imitations: Sequence[Candidate]) -> Picks:
        """For each imitation, the level that it is most even with, if there is room for it."""
        config, names, targets = self.config, list(picks), list(self.config.levels().values())
        pairs = product(self._enter(imitations), [bot.fingerprint for bot in picks.values()])
        self._play(pairs, config.tuning_games, "the imitations", 0.9)
        figures, least = self._estimate([]), 1.5 * logit(config.min_step)

        def edge(bot: Candidate, other: Candidate) -> float:
            return float(logit(figures.score[*self._places(figures, [bot, other])]))

        fits = {(at, bot): abs(edge(bot, picks[names[at]])) for bot in imitations for at in range(len(names) - 1)}
        nearest = {bot: at for at, bot in sorted(fits, key=fits.__getitem__, reverse=True)}
        placed: dict[int, Candidate] = {}
        for bot, level in sorted(nearest.items(), key=lambda item: fits[item[1], item[0]]):
            # The even levels are chosen again afterwards, so they need only room.
            fixed = {at: picks[names[at]] for at, aim in enumerate(targets) if aim != EVEN} | placed
            below, above = [at for at in fixed if at < level], [at for at in fixed if at > level]
            ends = [*sorted(below)[-1:], min(above)]
            if level in placed or any(edge(bot, fixed[at]) / (level - at) < least for at in ends):
                _log.info("%s is too near another level in strength to be one itself", bot.run)
            else:
                placed[level] = bot
        people = {names[level]: bot for level, bot in placed.items()}
        self.config = config.retargeted(dict.fromkeys(people, PEOPLE))
        fixed_levels = {name: picks[name] for name, aim in config.levels().items() if aim != EVEN}
        return self.pick(fixed_levels | people) if people else picks

    def _settle(
        self, options: Mapping[str, list[Candidate]], present: Picks, tries: int, is_final: bool
    ) -> Picks:
        """Choose, play the games that the choice lacks, and so on until it lacks none.

        A level that has had `tries` different bots must take one of those.
        """
        tried: dict[str, list[Candidate]] = {name: [] for name in options}
        while True:
            allowed = {n: tried[n] if len(tried[n]) >= tries else options[n] for n in options}
            figures = self._estimate([bot for own in allowed.values() for bot in own])
            tests = Tests(self.config.criteria, self.config.levels(), figures)
            handicaps = [
                {figures.place[b.fingerprint]: self._handicap(b, present.get(name)) for b in own}
                for name, own in allowed.items()
            ]
            by_name = {bot.fingerprint: bot for own in allowed.values() for bot in own}
            chosen = choose(tests, handicaps)
            picks = {n: by_name[figures.names[at]] for n, at in zip(options, chosen, strict=True)}
            for name, bot in picks.items():
                tried[name] += [] if bot in tried[name] else [bot]
            if not self._look_closer(tests, picks, is_final):
                return picks

    def _look_closer(self, tests: Tests, picks: Picks, is_final: bool) -> bool:
        """Play the next games that the picks' tests need, if there are any."""
        games, names = self.config.tuning_games, self._enter(list(picks.values()))
        found = list(tests.of_ladder(self._places(tests.figures, list(picks.values()))))
        doing = ("tuning the levels", 0.8) if is_final else ("choosing the levels", 0.6)

        def pairs(*, order: bool, only_doubtful: bool = False) -> list[Pair]:
            return [
                (tests.figures.names[a], tests.figures.names[b])
                for test in found
                if (order or test.kind != "order") and (not only_doubtful or test.is_doubtful)
                for a, b in test.pairs
            ]

        played = self._play(pairs(order=False), games, *doing)
        if is_final and not played:
            played = self._play([*pairs(order=True), *product(names, [PREDICTABLE])], games, *doing)
        if is_final and not played:
            played = self._play(pairs(order=True, only_doubtful=True), _CLOSE_LOOK * games, *doing)
        strong = [tests.figures.names[t.bots[0]] for t in found if t.kind == BLUNDERS_THREE]
        is_unjudged = any(BLUNDERS_THREE not in self.table.habits(name) for name in strong)
        self.table.judge_gifts(strong, [*picks.values()][-1].agent)
        return played or is_unjudged

    def _handicap(self, bot: Candidate, present: Candidate | None) -> float:
        if bot == present:
            return 0
        heat = abs(float(np.log(bot.temperature / SHARP)))
        is_untried = bot.fingerprint not in self._entered
        cost = _HEAT * heat + _MIXED * bool(bot.mixed) + _UNTRIED * is_untried
        return cost + (_CHANGED if present else 0)

    def _estimate(self, bots: Sequence[Candidate]) -> Figures:
        return estimate(self.table, [*self._entered.values(), *bots], self._opponents)

    def _enter(self, bots: Sequence[Candidate]) -> list[str]:
        """Put them in the table, where their names are their fingerprints."""
        for bot in bots:
            if (name := bot.fingerprint) not in self._entered:
                self._entered[name], self.table.bots[name] = bot, bot.agent
                self.table.box_misses[name] = free_box_misses(self._gifts.measure(bot.agent))
        return [bot.fingerprint for bot in bots]

    def _play(self, pairs, games: int, doing: str, done: float) -> bool:
        return self.table.play(dict.fromkeys(pairs, games), doing, done)

    def _result(self, bot: Candidate, opponent: str):
        return self.table.results[bot.fingerprint, opponent]

    def _margin(self, bot: Candidate) -> float:
        """Against Medium and Hard. It spans the whole range, where a score saturates."""
        results = [self.table.results.get((bot.fingerprint, name)) for name in _YARDSTICKS]
        return float(np.mean([result.margin if result else 0 for result in results]))

    @staticmethod
    def _places(figures: Figures, bots: Sequence[Candidate]) -> list[int]:
        return [figures.place[bot.fingerprint] for bot in bots]


def _variants(bot: Candidate, near: Sequence[Candidate]) -> Iterator[Candidate]:
    """It at other temperatures, and the mixes of any two of the bots `near` it."""
    yield from (bot.at(bot.temperature * warmth) for warmth in _WARMTHS)
    for one, other in combinations(dict.fromkeys(each.main() for each in near), 2):
        ends = [(one, other), (other, one)]
        for first, second in [pair for pair in ends if pair[0] == bot.main()] or ends:
            yield from (first.mixed_with(second, share) for share in _SHARES)
