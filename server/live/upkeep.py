"""What time does to the store: clocks run out, and what nobody wants is removed.

Every worker does this in turn, and leaves the time in the store as a heartbeat. A gap in the
heartbeat means that the database, or every server, was down.
"""

from dataclasses import replace
from time import monotonic

from .game import Game
from .lobby import endings, players
from .lobby.seeking import FORGOTTEN_SECONDS
from .presence import drop_dead_workers
from .store.transaction import Transaction

TICK_SECONDS = 0.5
_GAP_SECONDS = 1.5
_STEP_SECONDS = 2  # a smaller step of the system clock is let pass
_IDLE_HEARTBEAT_SECONDS = 60
_HOUR = 3600
_MOST_AT_ONCE = 500


def keep_up(store: Transaction, last_offset: float | None = None) -> float:
    """Returns the offset of the store's clock from this worker's monotonic one, for the next call.

    That offset changes only when the system clock is stepped. A heartbeat in the future shows a
    step back that no worker was there to see.
    """
    offset, gap = store.now - monotonic(), store.now - store.heartbeat()
    has_stepped = last_offset is not None and abs(offset - last_offset) > _STEP_SECONDS
    if has_stepped or gap < -_STEP_SECONDS:
        _restart_timers(store, store.games_with_short_timers())
        store.restart_other_timers()
        store.beat()
    elif not 0 <= gap < TICK_SECONDS / 2:  # else another worker has just been here
        _tick(store, gap)
    return offset


def _tick(store: Transaction, gap: float) -> None:
    """Do at most one job that locks games, since several would often deadlock with moves."""
    is_timing = store.has_running_clocks()
    stalled = store.running_games(store.now - _GAP_SECONDS) if gap > _GAP_SECONDS else []
    _restart_timers(store, stalled)
    if is_timing or gap > _IDLE_HEARTBEAT_SECONDS:
        store.beat()
    if not (stalled or drop_dead_workers(store) or _end_due_games(store)):
        players.go_on_forgetting(store)
    store.forget(seeks_before=store.now - FORGOTTEN_SECONDS, uses_before=store.now - _HOUR)


def _restart_timers(store: Transaction, games: list[Game]) -> None:
    """Give each mover the whole time for a move again, since they must also reconnect."""
    store.save(*(replace(game, untold=None).timed_from(store.now) for game in games))


def _end_due_games(store: Transaction) -> bool:
    """End the games whose deadlines have passed. Return whether any were still open."""
    due = store.due_games(_MOST_AT_ONCE)
    store.remove_games([game.id for game in due if game.over])
    return bool(endings.time_out(store, [game for game in due if not game.over]))
