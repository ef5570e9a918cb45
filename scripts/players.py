"""The agents that a command line names."""

from collections.abc import Sequence

from doublecross.agents.outside.outsider import MOVE_SECONDS
from doublecross.agents.specs import resolve
from doublecross.env import Agent
from doublecross.scripts.output.progress import say

MAX_PLAYERS = 256


def load_players(specs: Sequence[str], move_seconds: float = MOVE_SECONDS) -> dict[str, Agent]:
    """Resolve every spec, then say what each is. A repeated one is numbered: `hard #2`."""
    players: dict[str, Agent] = {}
    for index, player in enumerate([resolve(spec, move_seconds) for spec in specs]):
        spec = specs[index]
        name = f"{spec} #{specs[: index + 1].count(spec)}" if spec in players else spec
        say(f"{name} is {player}")
        players[name] = player.agent
    return players
