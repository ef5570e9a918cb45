"""A round robin, a gauntlet or a sequential test, as one call."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from doublecross.agents.outside.engine import OutsideEngine
from doublecross.agents.outside.outsider import (
    MAX_MOVE_SECONDS,
    MIN_MOVE_SECONDS,
    MOVE_SECONDS,
    START_SECONDS,
    Outsider,
)
from doublecross.agents.players import (
    Entrants,
    check_count,
    introduce,
    list_entries,
    load_players,
    own_board,
)
from doublecross.agents.protocols import HasFingerprint
from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.specs import Player
from doublecross.arena.games.openings import Book
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.matches.habits import HabitTally
from doublecross.arena.matches.saved import begun_with, open_tournament
from doublecross.arena.matches.schedule import pairings, play_matches, set_up
from doublecross.arena.matches.standings import Standings
from doublecross.arena.matches.tables import pairs_csv, ratings_csv
from doublecross.arena.stats.ratings import ANCHOR_ELO, fit_ratings
from doublecross.arena.stats.sprt import LARGEST_BLOCK, Sprt
from doublecross.core.board import as_board
from doublecross.core.checks import MAX_SEED, check_range, whole_number
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board
from doublecross.parallel.workers import Workers, can_send
from doublecross.storage import AnyPath, Document, json_text, user_path, write_atomically

GAMES, SPRT_GAMES = 1000, 20_000

_TABLES = {"results.json": json_text, "pairs.csv": pairs_csv, "ratings.csv": ratings_csv}

_log = logging.getLogger(__name__)


@refusing_system_errors()
def play_tournament(
    players: Entrants,
    *,
    games: int | None = None,
    board: Board | str | None = None,
    seed: int = 0,
    gauntlet: bool = False,
    openings: int = 0,
    sprt: Sprt | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    move_time: float = MOVE_SECONDS,
    start_time: float = START_SECONDS,
    habits: bool = False,
    progress: Progress | None = None,
) -> Standings:
    """Play every pairing, and rate the players. The arguments are `doublecross arena`'s flags.

    Args:
        players: Specs, paths or agents; or those by name.
        board: By default, that of the tournament in `out`, or else the players' own.
        out: Where to save the games and tables. The same call again resumes.
    """
    board = None if board is None else as_board(board)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    usual = SPRT_GAMES if sprt else GAMES
    games = whole_number("games", usual if games is None else games, 1, MAX_GAMES)
    check_range("move_time", move_time, MIN_MOVE_SECONDS, MAX_MOVE_SECONDS)
    check_range("start_time", start_time, 0, MAX_MOVE_SECONDS)
    if sprt is not None and not isinstance(sprt, Sprt):
        raise DoublecrossError(f"sprt must be a test such as Sprt(), got {quote(sprt)}")
    sprt = sprt and replace(sprt)  # the caller's own stays as it is, for another tournament
    directory, pool = None if out is None else user_path(out), Workers(workers)
    field, challengers = _field(players, gauntlet, sprt, move_time)
    saved_board, fingerprints = begun_with(directory)
    field = {name: _as_begun(player, fingerprints.get(name)) for name, player in field.items()}
    board = board or saved_board or own_board({name: each.agent for name, each in field.items()})
    field = {name: player.on(board) for name, player in field.items()}
    opening = f"the length of an opening on {board}"
    book = Book(whole_number(opening, openings, 0, board.num_lines // 2), seed)
    agents = introduce(field)
    _try_outsiders(agents, board, start_time)
    if pool.count > 1 and not can_send(agents):
        _log.info("a player cannot be copied to another process, so this one plays every game")
        pool = Workers(1)

    limit = {"largest_block": LARGEST_BLOCK} if sprt else {}
    pairs = pairings(list(agents), challengers)
    matches = set_up(agents, pairs, games, board, (seed,), book=book, **limit)
    settings = {
        "board": asdict(board),
        "seed": seed,
        "openings": book.length,
        "players": _identities(agents),
        "games": games,
        "gauntlet": challengers,
        "sprt": sprt and sprt.settings(),
    }
    tally = HabitTally() if habits else None
    with open_tournament(directory, settings) if directory else nullcontext() as saved, pool:
        results = play_matches(
            matches, pool, progress or quietly, saved, sprt, tally.add if tally else None
        )
    if saved and saved.restored:
        _log.info("Resumed: %s games were already in %s", f"{saved.restored:,}", directory)

    anchor = next((name for name, agent in agents.items() if agent is SCRIPTED["hard"]), None)
    fitted, first_move = fit_ratings(results, {} if anchor is None else {anchor: ANCHOR_ELO})
    ratings = {name: fitted[name] for name in agents}
    shown = tally.by_player() if tally else None
    standings = Standings(
        board, seed, book.length, results, ratings, first_move, anchor, sprt, shown
    )
    if directory:
        _write_tables(directory, standings.to_json())
    return standings


def _field(
    players: Entrants, gauntlet: bool, sprt: Sprt | None, move_time: float
) -> tuple[dict[str, Player], int]:
    """The players by name, and how many of the first of them run the gauntlet."""
    groups = list_entries(players)
    entries = [entry for group in groups for entry in group]
    check_count(entries, 2)
    if gauntlet and len(groups) < 2:
        raise DoublecrossError("a gauntlet needs an opponent after the first player")
    if sprt and len(entries) != 2:
        raise DoublecrossError(f"a sequential test compares two agents, got {len(entries)}")
    return load_players(entries, move_time), len(groups[0]) if gauntlet else 0


def _as_begun(player: Player, fingerprint: str | None) -> Player:
    earlier = player.as_in_training()
    return earlier if fingerprint and _fingerprint(earlier.agent) == fingerprint else player


def _fingerprint(agent: Agent) -> str | None:
    return agent.fingerprint if isinstance(agent, HasFingerprint) else None


def _try_outsiders(agents: Mapping[str, Agent], board: Board, start_time: float) -> None:
    for agent in agents.values():
        if isinstance(agent, OutsideEngine):
            agent.start_seconds = start_time
        if isinstance(agent, Outsider):
            agent.try_out(board)


def _identities(agents: Mapping[str, Agent]) -> list[Document]:
    return [{"name": name, "fingerprint": _fingerprint(agent)} for name, agent in agents.items()]


def _write_tables(directory: Path, result: Document) -> None:
    for name, write in _TABLES.items():
        write_atomically(directory / name, write(result).encode(errors="replace"))
