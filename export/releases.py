"""Comparing two ladders or bundles, as one call."""

from doublecross.arena.ladder.config import MIN_GAMES
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.specs import is_ladder, open_ladder
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.releases import page
from doublecross.arena.releases.gate import MOST_GAMES, Bot, Comparison, Release, compare
from doublecross.core.board_folders import board_folders
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, refusing_system_errors
from doublecross.core.manifest import MANIFEST
from doublecross.core.progress import Progress, quietly
from doublecross.export.bundle_specs import BundleAgent, open_bundle
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, user_path


@refusing_system_errors()
def compare_releases(
    old: Ladder | AnyPath,
    new: Ladder | AnyPath,
    *,
    games: int = MOST_GAMES,
    seed: int = 0,
    out: AnyPath | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Say whether `new` may take the place of `old`. `out` gets a page with the two side by side.

    Args:
        games: The most that any pair plays. It stops sooner once its result is clear.
    """
    games = whole_number("games", games, MIN_GAMES, MAX_GAMES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    if path := None if out is None else user_path(out):
        page.check_destination(path)
    with Workers(workers) as processes:
        context = Context(seed, processes, progress or quietly, games)
        comparison = compare(context, _open(old), _open(new))
    if path:
        page.write_page(comparison, path)
    return comparison


def _open(place: Ladder | AnyPath) -> Release:
    """Every bot is loaded and checked, even one that will play no games."""
    path = place.directory if isinstance(place, Ladder) else user_path(place)
    text = place if isinstance(place, str) else str(path.absolute())  # ./shipped is a directory
    if is_ladder(text) or board_folders(path, LADDER.manifest):
        ladder = open_ladder(place)
        bots = {
            level.name: Bot(ladder.agent(level), level.fingerprint, level.elo, level.target)
            for level in ladder.levels
        }
        return Release(str(path), ladder.board, bots)
    if not ((path / MANIFEST).exists() or board_folders(path, MANIFEST)):
        raise DoublecrossError(
            f"{path} is not a ladder or a bundle: it has no {LADDER.manifest} or {MANIFEST}"
        )
    bundle, bots = open_bundle(text), {}
    for bot in bundle.bots:
        agent = BundleAgent(bot.name, bundle.board, bundle.model(bot.name), bot.fingerprint, "")
        bots[bot.name] = Bot(agent, bot.fingerprint, bot.elo, bot.target)
    return Release(str(path), bundle.board, bots)
