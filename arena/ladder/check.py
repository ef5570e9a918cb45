"""Whether a ladder is still what was rated, and still plays as its figures say."""

import logging
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise, product

from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE, HABIT_OPPONENTS
from doublecross.arena.ladder.config import EVEN, MIN_GAMES, LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder, Level
from doublecross.arena.ladder.games.panel import panel, panel_pairs, rated_pairs
from doublecross.arena.ladder.games.references import stored_references
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.arena.ladder.specs import open_ladder
from doublecross.arena.ladder.verdicts import has_old_miss, judge, limits_of
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.env import DoublecrossError
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, Document

_FALSE_ALARMS = 0.001  # for a whole check

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Check:
    """`faults` lists, for each level, how it differs from what was rated."""

    ladder: Ladder = field(repr=False)
    faults: dict[str, list[str]]
    pairs: list[Document] = field(repr=False)
    habits: list[Document] = field(repr=False)

    @property
    def passed(self) -> bool:
        return not any(self.faults.values())

    def to_json(self) -> Document:
        return {"passed": self.passed} | {
            key: getattr(self, key) for key in ("faults", "pairs", "habits")
        }


@refusing_system_errors()
def check_ladder(
    ladder: Ladder | AnyPath = SHIPPED,
    *,
    games: int = LadderConfig.rating_games,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Check:
    """Compare files and settings with the rated ones. If they match, play fresh games too."""
    games = whole_number("games", games, MIN_GAMES, MAX_GAMES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    with Workers(workers) as pool:
        return _check(Context(seed, pool, progress or quietly), open_ladder(ladder), games)


def _check(context: Context, ladder: Ladder, games: int) -> Check:
    faults = {level.name: _faults(ladder, level) for level in ladder.levels}
    if not any(faults.values()):
        for level, judged in zip(ladder.levels, judge(ladder).levels, strict=True):
            if level.target_met != judged.target_met and not has_old_miss(level):
                faults[level.name].append("its verdict does not follow from its games")
    if any(faults.values()):
        return Check(ladder, faults, [], [])

    bots = {level.name: ladder.agent(level) for level in ladder.levels}
    models = [(lv.name, model) for lv in ladder.levels if (model := model_of(lv.target))]
    wanted = dict.fromkeys([*pairwise(bots), *models, *product(bots, panel(ladder.criteria))])
    references, absent = stored_references(ladder)
    for spec in absent:
        _log.warning("the games against %s are not played: the ladder has no copy of it", spec)
    table = Table(replace(context, references=references), ladder.board, "check", bots)
    compared = [pair for pair in wanted if pair[1] not in absent]
    table.play(dict.fromkeys([*compared, *product(bots, HABIT_OPPONENTS)], games), "playing")
    strong = [level.name for level in ladder.levels if BLUNDERS_THREE in level.habits]
    table.judge_gifts(strong, bots[ladder.levels[-1].name])
    results = {pair: table.results[pair] for pair in compared}
    chance = _FALSE_ALARMS / (len(results) + len(bots) * len(ALL_HABITS))

    pairs = []
    for (a, b), result in results.items():
        published = ladder.score(a, b)
        if _p_value((published, ladder.pairs[a, b]["games"]), (result.score, games)) < chance:
            faults[a].append(f"it scores {result.score:.1%} against {b}, not {published:.1%}")
        pairs.append({"a": a, "b": b, "published": round(published, 6)} | result.to_json())
    habits = []
    for level in ladder.levels:
        for habit, share in table.habits(level.name).items():
            was = level.habits.get(habit)
            if was is not None and _p_value((was, level.habits["games"]), (share, games)) < chance:
                faults[level.name].append(
                    f"it {ALL_HABITS[habit].does} in {share:.1%} of games, not {was:.1%}"
                )
            limit = limits_of(ladder, level).get(habit) if level.habits else None
            figures = {"published": was, "share": share, "games": games, "limit": limit}
            habits.append({"name": level.name, "habit": habit} | figures)
    return Check(ladder, faults, pairs, habits)


def _p_value(*samples: tuple[float, float]) -> float:
    """The p-value for two shares, each of so many games, coming from the same play."""
    from scipy.stats import fisher_exact  # late, because it takes a second to import

    table = [[round(share * games), round((1 - share) * games)] for share, games in samples]
    return float(fisher_exact(table).pvalue)


def _faults(ladder: Ladder, level: Level) -> list[str]:
    try:
        ladder.agent(level)
    except DoublecrossError as error:
        return [str(error)]
    rated, board = ladder.round_robin, asdict(ladder.board)
    ratings = {each["name"]: (each["elo"], each["interval"]) for each in rated["ratings"]}
    bots = rated["fingerprints"]
    pairs = *rated_pairs(ladder.targets), *panel_pairs(ladder.targets, ladder.criteria)
    agrees = {
        "it is not the bot that played under this name": bots.get(level.name) == level.fingerprint,
        "its rating is not that of its games": ratings.get(level.name)
        == (level.elo, level.interval),
        "it was rated on another board": rated["board"] == board,
        "the levels are not those that were rated, in that order": (
            list(bots) == [each.name for each in ladder.levels]
            and ladder.levels.index(level) + 1 == level.level
        ),
        "some of its games are missing": all(p in ladder.pairs for p in pairs if level.name in p),
        "it is an even step, and lacks a level on one side": (
            level.target != EVEN or 1 < level.level < len(ladder.levels)
        ),
    }
    return [fault for fault, fine in agrees.items() if not fine]
