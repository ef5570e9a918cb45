"""Any networks as a ladder with no targets: named, rated against the scripted bots, and ordered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from doublecross.agents.network.bot_files import main_network
from doublecross.agents.players import Entry, introduce, load_player, name_of
from doublecross.agents.specs import Player
from doublecross.arena.ladder.choice.pool import Candidate, as_candidate
from doublecross.arena.ladder.config import MAX_LEVELS, MAX_NAME, check_name, is_taken
from doublecross.arena.ladder.dial import with_dial
from doublecross.arena.ladder.games.panel import rated_pairs
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.ladder.rating import Draft, new_level, unrated, with_ratings
from doublecross.arena.ladder.specs import LevelPlayer
from doublecross.env import Board, DoublecrossError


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


def rate_lineup(
    context: Context, bots: Mapping[str, Candidate], board: Board, out: Path, games: int
) -> Draft:
    table = Table(context, board, "rating", {name: bot.agent for name, bot in bots.items()})
    table.play(dict.fromkeys(rated_pairs(dict.fromkeys(bots, "")), games), "rating the bots")
    made = [new_level(0, name, bot) for name, bot in bots.items()]
    empty = unrated(out, board, context.seed)
    ladder = with_ratings(empty, [level for level, _ in made], table.results)
    ranked = enumerate(sorted(ladder.levels, key=lambda level: level.elo), 1)
    ladder = replace(ladder, levels=[replace(level, level=number) for number, level in ranked])
    ladder = with_dial(context, ladder, [bots[name].agent for name in ladder.targets], games, empty)
    return ladder, {level.file: data for level, data in made}


def _new_name(player: Player, bot: Candidate, taken: Iterable[str]) -> str:
    """A bot's name: its level's, or the letters and digits of its run's, numbered if need be."""
    if isinstance(player, LevelPlayer):
        base = player.level.name
    else:
        letters = re.sub(r"\.safetensors$|[\W_]", "", bot.run)[: MAX_NAME - 5] or "bot"
        base = letters[0].upper() + letters[1:]
    if is_taken(base, []):
        base += "Bot"
    names = (base if number == 1 else f"{base[: MAX_NAME - 3]}v{number}" for number in count(1))
    return next(name for name in names if not is_taken(name, taken))
