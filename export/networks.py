"""Bundling any networks, as one call."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from doublecross.agents.players import Entrant, Entrants, list_entries
from doublecross.arena.ladder.config import MIN_GAMES, LadderConfig
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.lineup import load_lineup, rate_lineup
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.board import Board, as_board
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.export.bundle import BUNDLE, Exported, write_bundle
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, user_path


@refusing_system_errors()
def export_networks(
    players: Entrant | Entrants,
    out: AnyPath,
    *,
    board: Board | str | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Rate the players against the scripted bots and each other, and bundle them, weakest first."""
    directory, tell = user_path(out), progress or quietly
    count = LadderConfig.rating_games if games is None else games
    count = whole_number("games", count, MIN_GAMES, MAX_GAMES)
    seed, onto = whole_number("seed", seed, 0, MAX_SEED), None if board is None else as_board(board)
    BUNDLE.check_destination(directory)
    listed = (
        players if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    )
    bots, onto = load_lineup([entry for group in list_entries(listed) for entry in group], onto)
    with TemporaryDirectory() as scratch:
        with Workers(workers) as pool:
            context = Context(seed, pool, tell, most_games=MAX_GAMES if games is None else count)
            ladder, files = rate_lineup(context, bots, onto, Path(scratch), count)
        ladder.save(files)
        return write_bundle(ladder, directory, tell)
