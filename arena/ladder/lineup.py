"""Any networks as a ladder with no targets: named, rated against the scripted bots, and ordered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from doublecross.agents.network.bot_files import main_network
from doublecross.agents.players import Entry, introduce, load_player, name_of
from doublecross.agents.specs import Player
from doublecross.arena.ladder.config import MAX_LEVELS, MAX_NAME, check_name, is_taken
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.rating import ANCHOR, Draft, Rater, new_level, unrated
from doublecross.arena.ladder.selection.candidates import Candidate, as_candidate
from doublecross.arena.ladder.specs import LevelPlayer
from doublecross.arena.ladder.verification import play_pairings, rated_pairings
from doublecross.arena.matches.standings import pairs_to_json
from doublecross.arena.stats.ratings import fit_ratings
from doublecross.env import Board, DoublecrossError

NO_TARGET = ""


def load_lineup(
    entries: Sequence[Entry], board: Board | None
) -> tuple[dict[str, Candidate], Board]:
    """The bots, and `board` or else their own. One that goes by its spec is given a name."""
    if not 1 <= len(entries) <= MAX_LEVELS:
        raise DoublecrossError(f"a bundle holds from 1 to {MAX_LEVELS} bots, got {len(entries)}")
    given = [name for name, entrant in entries if name != name_of(entrant)]
    for index, name in enumerate(given):
        check_name(name)
        if is_taken(name, given[:index]):
            raise DoublecrossError(f"{name} already names another player")

    players: dict[str, Player] = {}
    bots: dict[str, Candidate] = {}
    for name, entrant in entries:
        spec, player = name_of(entrant), load_player(entrant)
        bot = as_candidate(spec, player)
        name = _new_name(player, bot, [*given, *bots]) if name == spec else name
        if twins := [other for other in bots if bots[other] == bot]:
            raise DoublecrossError(f"{twins[0]} and {name} would be the same bot")
        players[name], bots[name] = player, bot
    boards = {main_network(bot.agent).home: name for name, bot in bots.items()}
    if board is None and len(boards) > 1:
        listed = ", ".join(f"{name} is for {each}" for each, name in boards.items())
        raise DoublecrossError(f"a bundle is for one board, so choose it with --board: {listed}")
    introduce(players)
    return bots, board or next(iter(boards))


def rate_lineup(bots: Mapping[str, Candidate], board: Board, out: Path, rater: Rater) -> Draft:
    agents = {name: bot.agent for name, bot in bots.items()}
    pairings, games = rated_pairings(dict.fromkeys(bots, NO_TARGET)), rater.config.rating_games
    seed = rater.seed, rater.stream
    results = play_pairings(
        agents, dict.fromkeys(pairings, games), board, seed, rater.workers, rater.progress
    )
    ratings = {name: each.to_json() for name, each in fit_ratings(results, ANCHOR)[0].items()}
    names = sorted(bots, key=lambda name: ratings[name]["elo"])

    levels, files = [], {}
    for number, name in enumerate(names, start=1):
        level, data = new_level(number, name, bots[name], ratings[name], NO_TARGET)
        levels.append(replace(level, target_met=True))
        files[level.file] = data
    empty = unrated(out, board, rater.seed, [])
    round_robin = empty.round_robin | {
        "board": asdict(board),
        "fingerprints": {level.name: level.fingerprint for level in levels},
        "pairs": pairs_to_json(results),
        "ratings": [{"name": name} | rating for name, rating in ratings.items()],
    }
    ladder = Ladder(out, board, levels, round_robin, panel=[], survey=[])
    return rater.with_dial(Draft(ladder, files), bots, empty)


def _new_name(player: Player, bot: Candidate, taken: Iterable[str]) -> str:
    """A level's own, or the letters and digits of a run's, with a number if need be."""
    if isinstance(player, LevelPlayer):
        base = player.level.name
    else:
        letters = re.sub(r"\.safetensors$|[\W_]", "", bot.run)[: MAX_NAME - 5] or "bot"
        base = letters[0].upper() + letters[1:]
    if is_taken(base, []):
        base += "Bot"
    names = (base if number == 1 else f"{base[: MAX_NAME - 3]}v{number}" for number in count(1))
    return next(name for name in names if not is_taken(name, taken))
