"""The players that a user names as a ladder's targets, or puts on its panel.

A ladder keeps a copy of each that is a network. It never starts any other from its own file,
unless that is built in: a spec can run a program.
"""

import re
from dataclasses import dataclass, field

from doublecross.agents.specs import resolve
from doublecross.arena.ladder.config import Criteria, LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.panel import OPPONENTS, panel
from doublecross.env import Agent, DoublecrossError
from doublecross.storage import Document, hashed_name

_BUILT_IN = re.compile(r"mirror|perfect@[0-9]+", re.I)


@dataclass(frozen=True)
class Guests:
    """By their specs. `absent` are those that a stored ladder names, and cannot bring back."""

    agents: dict[str, Agent] = field(default_factory=dict)
    absent: tuple[str, ...] = ()

    @classmethod
    def invite(cls, config: LadderConfig) -> "Guests":
        agents = {}
        for spec in _specs(config.levels(), config):
            if spec in config.names:
                raise DoublecrossError(f"{spec} is a level here: for another, write LADDER:{spec}")
            try:
                agents[spec] = resolve(spec).agent
            except DoublecrossError as error:
                raise DoublecrossError(f"in ladder.targets or ladder.panel: {error}") from None
        return cls(agents)

    @classmethod
    def of(cls, ladder: Ladder) -> "Guests":
        from doublecross.agents.network.bot_files import load_bot  # late, because it needs torch

        files = {guest["name"]: ladder.directory / guest["file"] for guest in ladder.guests}
        specs, agents = _specs(ladder.targets, ladder.criteria), dict[str, Agent]()
        for spec in specs:
            if spec in files:
                agents[spec] = load_bot(files[spec])
            elif _BUILT_IN.fullmatch(spec):
                agents[spec] = resolve(spec).agent
        return cls(agents, tuple(spec for spec in specs if spec not in agents))

    def copies(self) -> tuple[list[Document], dict[str, bytes]]:
        """What `ladder.json` says of those that are networks, and their files."""
        from doublecross.agents.network.bot_files import as_bot, pack_bot

        entries, files = [], {}
        for spec, agent in self.agents.items():
            if bot := as_bot(agent):
                data = pack_bot(bot)
                files[name := hashed_name("guest", data, ".safetensors")] = data
                entries.append({"name": spec, "file": name})
        return entries, files


def _specs(targets: dict[str, str], criteria: Criteria) -> list[str]:
    named = dict.fromkeys([*filter(None, map(model_of, targets.values())), *panel(criteria)])
    return [spec for spec in named if spec not in OPPONENTS]
