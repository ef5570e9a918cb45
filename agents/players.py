"""The players that a caller lists, as specs, paths or agents, each with a name of its own."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from os import PathLike

from doublecross.agents.outside.outsider import MOVE_SECONDS
from doublecross.agents.policy import SHARP
from doublecross.agents.protocols import HasName
from doublecross.agents.specs import Player, expand, resolve, spec_of
from doublecross.env import Agent
from doublecross.env.errors import DoublecrossError, quote
from doublecross.storage import AnyPath

MAX_PLAYERS = 256

Entrant = AnyPath | Agent
Entrants = Iterable[Entrant] | Mapping[str, Entrant]
Entry = tuple[str, Entrant]
"""A name, and who plays under it."""

_log = logging.getLogger(__name__)


def list_entries(entrants: Entrants) -> list[list[Entry]]:
    """The entries that each entrant stands for: one, or for `RUN@all` one a checkpoint."""
    if isinstance(entrants, str) or not isinstance(entrants, Iterable):
        raise DoublecrossError(f"expected a list of players, got {quote(entrants)}")
    if isinstance(entrants, Mapping):
        return [_expanded(str(name), entrant) for name, entrant in entrants.items()]
    return [_expanded(name_of(entrant), entrant) for entrant in entrants]


def name_of(entrant: Entrant) -> str:
    if isinstance(entrant, str | PathLike):
        return str(entrant)
    return str(entrant.name) if isinstance(entrant, HasName) else type(entrant).__name__


def load_player(entrant: Entrant, move_seconds: float = MOVE_SECONDS) -> Player:
    if isinstance(entrant, str | PathLike):
        return resolve(spec_of(entrant), move_seconds)
    if isinstance(entrant, type) or not isinstance(entrant, Agent):
        raise DoublecrossError(
            f"a player is a spec, or an object with act(positions, rng), got {quote(entrant)}"
        )
    return Player(entrant, "the caller's own agent")


def load_players(entries: Sequence[Entry], move_seconds: float = MOVE_SECONDS) -> dict[str, Agent]:
    """Load them all, then log what each is. A repeated name is numbered: `hard #2`."""
    players: dict[str, Player] = {}
    for name, entrant in entries:
        numbered = (f"{name} #{number}" if number > 1 else name for number in count(1))
        players[next(n for n in numbered if n not in players)] = load_player(entrant, move_seconds)
    introduce(players)
    return {name: player.agent for name, player in players.items()}


def introduce(players: Mapping[str, Player]) -> None:
    """Log what each player is."""
    for name, player in players.items():
        _log.info("%s is %s", name, player)
    if untuned := [name for name, player in players.items() if player.untuned]:
        _log.info(
            "Note: %s plays at temperature 1, as a checkpoint does in training. A ladder's bot "
            "plays at about %g, which can be far stronger: add ,temperature=%g to the spec.",
            *(untuned[0], SHARP, SHARP),
        )


def check_count(entries: Sequence[Entry], least: int) -> None:
    if not least <= len(entries) <= MAX_PLAYERS:
        raise DoublecrossError(f"expected from {least} to {MAX_PLAYERS} agents, got {len(entries)}")


def _expanded(name: str, entrant: Entrant) -> list[Entry]:
    if isinstance(entrant, str) and (specs := expand(entrant)) != [entrant]:
        return [(spec, spec) for spec in specs]
    return [(name, entrant)]
