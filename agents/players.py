"""The players that a caller lists, as specs, paths or agents, each with a name of its own."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from os import PathLike

from doublecross.agents.outside.outsider import MOVE_SECONDS, Outsider
from doublecross.agents.protocols import HasBoard, HasHome, HasName
from doublecross.agents.specs import Player, expand, resolve, spec_of
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Agent, Board
from doublecross.storage import AnyPath

MAX_PLAYERS = 256

Entrant = AnyPath | Agent
Entrants = Iterable[Entrant] | Mapping[str, Entrant]
Entry = tuple[str, Entrant]
"""A name, and who plays under it."""

CALLERS_OWN = "the caller's own agent"  # the origin of a player that has no spec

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
    return Player(entrant, CALLERS_OWN)


def load_players(entries: Sequence[Entry], move_seconds: float = MOVE_SECONDS) -> dict[str, Player]:
    """A repeated name is numbered: `hard #2`."""
    players: dict[str, Player] = {}
    for name, entrant in entries:
        numbered = (f"{name} #{number}" if number > 1 else name for number in count(1))
        players[next(n for n in numbered if n not in players)] = load_player(entrant, move_seconds)
    return players


def introduce(players: Mapping[str, Player]) -> dict[str, Agent]:
    """Log what each player is, and give its agent."""
    for name, player in players.items():
        _log.info("%s is %s", name, player)
    return {name: player.agent for name, player in players.items()}


def own_board(agents: Mapping[str, Agent]) -> Board:
    """Where the players meet when no board is given.

    That is the board that they were made for. Where they differ, it is the only one that a
    bundle's bot can play on, or else the standard board if that is one of theirs.
    """
    only = _boards({n: a.board for n, a in agents.items() if isinstance(a, HasBoard)})
    boards = only or _boards({n: a.home for n, a in agents.items() if isinstance(a, HasHome)})
    if len(boards) <= 1:
        return next(iter(boards), Board())
    if Board() in boards and not only:
        return Board()
    listed = ", ".join(f"{name} is for {board}" for board, name in boards.items())
    raise DoublecrossError(f"the players are for different boards, so choose one: {listed}")


def _boards(by_name: Mapping[str, object]) -> dict[Board, str]:
    """Read an attribute with care: a user's agent may keep anything under the same name."""
    return {board: name for name, board in by_name.items() if isinstance(board, Board)}


def try_out(name: str, agent: Agent, board: Board) -> None:
    """Refuse, before any work is spent, a player who could not move on this board."""
    if isinstance(agent, Outsider):
        agent.try_out(board)
    elif isinstance(agent, HasBoard) and agent.board != board:
        raise DoublecrossError(f"{name} was exported for the {agent.board} board, not for {board}")


def check_count(entries: Sequence[Entry], least: int) -> None:
    if not least <= len(entries) <= MAX_PLAYERS:
        raise DoublecrossError(f"expected from {least} to {MAX_PLAYERS} agents, got {len(entries)}")


def _expanded(name: str, entrant: Entrant) -> list[Entry]:
    if isinstance(entrant, str) and (specs := expand(entrant)) != [entrant]:
        return [(spec, spec) for spec in specs]
    return [(name, entrant)]
