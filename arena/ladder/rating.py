"""Rating chosen bots on fresh games, with more games for each test that stays in doubt."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path

from doublecross.agents.network.bot_files import Bot, pack_bot
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.games.habits import BLUNDERS_THREE, HABIT_OPPONENTS
from doublecross.arena.ladder.choice.pool import Candidate
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import Ladder, Level
from doublecross.arena.ladder.games.panel import panel_pairs, rated_pairs
from doublecross.arena.ladder.games.references import copies, opponents
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.ladder.verdicts import judge, limits_of, sort_tests
from doublecross.arena.matches.standings import pairs_to_json
from doublecross.arena.stats.ratings import ANCHOR_ELO, Rating, Results, fit_ratings
from doublecross.arena.stats.results import MatchResult
from doublecross.env import Board
from doublecross.storage import hashed_name

ANCHOR = {"Hard": ANCHOR_ELO}

Draft = tuple[Ladder, dict[str, bytes]]
"""A rated ladder that is not yet written, and its weights files."""


def unrated(out: Path, board: Board, seed: int) -> Ladder:
    """A ladder with no levels and no games yet."""
    empty = {"seed": seed, "pairs": [], "ratings": [], "anchor": "Hard", "board": asdict(board)}
    return Ladder(out, board, [], empty, [], [])


def new_level(number: int, name: str, pick: Candidate) -> tuple[Level, bytes]:
    """A level that has no rating and no target yet, and its file."""
    file = hashed_name(name, data := pack_bot(pick.agent), ".safetensors")
    source = {"run": pick.run, "step": pick.step, "origin": pick.origin}
    bot = file, pick.temperature, pick.fingerprint, source
    return Level(number, name, *bot, 0, [0, 0], "", True, [], {}), data


def with_ratings(old: Ladder, levels: list[Level], results: Results) -> Ladder:
    """`levels`, rated by the round robin. Those that `old` has keep their ratings and games."""
    before = old.round_robin.get("fingerprints", {})
    changed = {level.name for level in levels if before.get(level.name) != level.fingerprint}
    fresh = dict(zip(results, pairs_to_json(results), strict=True))
    rated = rated_pairs({level.name: level.target for level in levels})
    pairs = {key: fresh.get(key) or old.pairs[key] for key in rated}
    ratings = {each["name"]: each for each in old.round_robin["ratings"]}
    if changed:
        fixed = {name: each["elo"] for name, each in ratings.items() if name not in changed}
        played = {key: results.get(key) or MatchResult.from_json(pairs[key]) for key in pairs}
        ratings |= {name: {"name": name} | r.to_json() for name, r in _fit(played, fixed).items()}
    round_robin = old.round_robin | {
        "fingerprints": {level.name: level.fingerprint for level in levels},
        "pairs": list(pairs.values()),
        "ratings": list(ratings.values()),
    }
    levels = [
        replace(level, elo=ratings[level.name]["elo"], interval=ratings[level.name]["interval"])
        for level in levels
    ]
    return replace(old, levels=levels, round_robin=round_robin)


def rate(
    context: Context, config: LadderConfig, old: Ladder, picks: Mapping[str, Candidate], remedy: str
) -> Draft:
    """A level whose bot `old` has keeps its file and its figures. The others get new ones."""
    targets, criteria, games = config.levels(), config.criteria, config.rating_games
    table = Table(context, old.board, "rating", {name: pick.agent for name, pick in picks.items()})
    levels, files, changed = _levels(table, old, picks, targets)
    (references, reference_files), top = copies(context.references), picks[config.names[-1]].agent
    others, names = panel_pairs(targets, criteria), [*targets, *opponents(targets, criteria)]
    new = [p for p in (*rated_pairs(targets), *others) if changed & {*p} or p not in old.pairs]
    wanted = dict.fromkeys([*new, *product(sorted(changed), HABIT_OPPONENTS)], games)
    table.play(wanted, "rating the levels")
    while True:
        results = {pair: table.results[pair] for pair in new}
        stored = old.pairs | dict(zip(results, pairs_to_json(results), strict=True))
        ladder = replace(
            with_ratings(old, levels, results),
            panel=[stored[pair] for pair in others],
            criteria=criteria,
            guests=references,
            most_games=context.most_games,
        )
        ladder = replace(
            ladder, levels=[_with_habits(ladder, lv, table, games, top) for lv in ladder.levels]
        )
        doubts = [(names[a], names[b]) for test in sort_tests(ladder)[1] for a, b in test.pairs]
        # A level's habits are all counted in as many games.
        doubts += [(a, each) for a, b in doubts if b in HABIT_OPPONENTS for each in HABIT_OPPONENTS]
        more = {pair: 2 * table.games(pair) for pair in doubts if pair in wanted}
        if not table.play(more, "playing more games for the doubtful tests"):
            break
    if old.levels and changed:
        revision = {"levels": sorted(changed), "seed": context.seed}
        ladder.round_robin["revisions"] = [*old.round_robin.get("revisions", []), revision]
    return judge(ladder, remedy), files | reference_files


def _levels(
    table: Table, old: Ladder, picks: Mapping[str, Candidate], targets: Mapping[str, str]
) -> tuple[list[Level], dict[str, bytes], set[str]]:
    """The levels with their skills, their files, and the names of those that `old` lacks."""
    same = {lv.name: lv for lv in old.levels if lv.fingerprint == picks[lv.name].fingerprint}
    test = SkillTest.standard(table.board)
    skills = table.context.workers.map(partial(test.measure, bot) for bot in table.bots.values())
    levels, files = [], {}
    for number, (name, measured) in enumerate(zip(picks, skills, strict=True), 1):
        if level := same.get(name):
            files[level.file] = (old.directory / level.file).read_bytes()
        else:
            level, data = new_level(number, name, picks[name])
            files[level.file] = data
        levels.append(replace(level, target=targets[name], skills=level.skills or measured))
    return levels, files, picks.keys() - same.keys()


def _with_habits(ladder: Ladder, level: Level, table: Table, games: int, top: Bot) -> Level:
    """A level keeps its figures, if it has one for each habit that it is judged by."""
    limits = limits_of(ladder, level)
    if level.habits and limits.keys() <= level.habits.keys():
        return level
    pairs = [(level.name, opponent) for opponent in HABIT_OPPONENTS]
    table.play(dict.fromkeys(pairs, games), "counting habits")
    if BLUNDERS_THREE in limits:
        table.judge_gifts([level.name], top)
    return replace(level, habits=table.habits(level.name) | {"games": min(map(table.games, pairs))})


def _fit(played: Results, fixed: Mapping[str, float]) -> dict[str, Rating]:
    """Rate all the levels but `fixed`.

    The intervals come from a fit of all, since no rating is exact.
    """
    joint, first_move = fit_ratings(played, ANCHOR)
    if not fixed:
        return joint
    fresh = {pair: result for pair, result in played.items() if not fixed.keys() >= {*pair}}
    # Keep the first-move advantage fixed. One strong bot's games would overstate it.
    held = fit_ratings(fresh, fixed, first_move.elo)[0]
    return {name: joint[name].moved_to(held[name].elo) for name in held if name not in fixed}
