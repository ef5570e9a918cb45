"""Making a player, restoring one from a recovery code, and forgetting one."""

import secrets
import unicodedata
from dataclasses import replace

from .. import referee
from ..game import Game, hashed
from ..refusals import LimitError
from ..schema import NewPlayer, RecoveryCode
from ..settings import Limits
from ..store.queries import PLAYER, RECOVERY
from ..store.transaction import Transaction
from . import endings

# Crockford's base 32, which leaves out the letters that look like digits. A code has 100 bits.
_ALPHABET, _LOOK_ALIKES = "0123456789ABCDEFGHJKMNPQRSTVWXYZ", str.maketrans("OIL", "011")
_GROUPS, _GROUP_LENGTH = 5, 4
GAMES_AT_ONCE = 500  # games that are unlinked from a deleted player in one transaction


def new_player(store: Transaction, limits: Limits, address: str) -> NewPlayer:
    if store.uses(address, PLAYER) >= limits.players:
        raise LimitError(f"an address may have {limits.players:,} new players in an hour")
    store.add_use(address, PLAYER)
    store.add_player(player := f"p{secrets.token_hex(8)}")
    return _new_token(store, player)


def new_code(store: Transaction, token: str) -> RecoveryCode:
    groups = (
        "".join(secrets.choice(_ALPHABET) for _ in range(_GROUP_LENGTH)) for _ in range(_GROUPS)
    )
    code = "-".join(groups)
    store.set_recovery(store.player(token), hashed_code(code))
    return RecoveryCode(code=code)


def hashed_code(typed: str) -> str:
    plain = unicodedata.normalize("NFKC", typed).upper().translate(_LOOK_ALIKES)
    return hashed("".join(filter(str.isalnum, plain)))


def recover(store: Transaction, limits: Limits, address: str, code: str) -> NewPlayer | None:
    """`code` is a hash. A wrong one gives None, since a refusal would undo the count of tries."""
    if store.uses(address, RECOVERY) >= limits.recoveries:
        raise LimitError(f"an address may try {limits.recoveries:,} recovery codes in an hour")
    store.add_use(address, RECOVERY)
    player = store.player_to_recover(code)
    return _new_token(store, player) if player else None


def delete_player(store: Transaction, token: str) -> str:
    """Delete a player.

    They resign their open games, and each game goes to a new anonymous player.
    """
    player = store.player(token)
    for game in store.games([game.id for game in store.open_games(player)]).values():
        endings.give_up(store, game, referee.own_seat(game, player))
    store.remove_player(player)
    _give_to_guests(store, player)
    return player


def go_on_forgetting(store: Transaction) -> None:
    """Finish deleting a player who had too many games for one request."""
    if player := store.next_to_forget():
        _give_to_guests(store, player)


def _give_to_guests(store: Transaction, player: str) -> None:
    ids = store.some_finished_games(player, GAMES_AT_ONCE)
    for game in store.games(ids).values():
        endings.give_up(store, game, referee.own_seat(game, player))
    store.save(*(_with_guest(game, player) for game in store.games(ids).values()))
    if len(ids) < GAMES_AT_ONCE:
        store.finish_forgetting(player)


def _with_guest(game: Game, player: str) -> Game:
    """Nothing may lead from the game to another of the same person's."""
    seat = referee.own_seat(game, player)
    game = referee.seated(game, seat, f"guest-{secrets.token_hex(8)}", game.levels[seat], None)
    present = [was and each != seat for each, was in enumerate(game.connected)]
    return replace(
        game, rematch=None, rematch_of=None, blue_present=present[0], red_present=present[1]
    )


def _new_token(store: Transaction, player: str) -> NewPlayer:
    made = NewPlayer(player=player, token=secrets.token_urlsafe(32))
    store.add_token(player, hashed(made.token))
    return made
