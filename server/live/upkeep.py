"""What time does to the store: clocks run out, and what nobody wants is removed.

Every worker does this in turn, and leaves the time in the store as a pulse. A gap in the pulse
means that the database, or every server, was down.
"""

from dataclasses import replace

from . import referee
from .seeking import FORGOTTEN_SECONDS
from .store.transaction import Transaction

TICK_SECONDS = 0.5
_GAP_SECONDS = 1.5
_HOUR = 3600
_MOST_AT_ONCE = 500


def keep_up(store: Transaction) -> None:
    gap = store.now - store.pulse()
    if 0 <= gap < TICK_SECONDS / 2:
        return  # another worker has just been here
    if store.has_running_clocks():
        if gap > _GAP_SECONDS:
            _start_clocks_again(store)
        store.beat()
    due = store.due_games(_MOST_AT_ONCE)
    store.save(*(referee.time_out(game, store.now) for game in due if not game.over))
    store.remove_games([game.id for game in due if game.over])
    store.forget(seeks_before=store.now - FORGOTTEN_SECONDS, uses_before=store.now - _HOUR)


def _start_clocks_again(store: Transaction) -> None:
    """Each mover gets the whole time for a move, since they must also find their way back."""
    stalled = store.running_games(since=store.now - _GAP_SECONDS)
    store.save(*(referee.clock_started(replace(each, untold=None), store.now) for each in stalled))
