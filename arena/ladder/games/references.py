"""Reference opponents: the players that a user names as a ladder's targets, or on its panel.

A ladder keeps a copy of each that is a network. It never starts any other from its own file,
unless that is built in: a spec can run a program.
"""

import re
from collections.abc import Mapping

from doublecross.agents.specs import resolve
from doublecross.arena.ladder.config import Criteria, LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.games.panel import OPPONENTS, PREDICTABLE, panel
from doublecross.env import Agent, DoublecrossError
from doublecross.storage import Document, hashed_name

_BUILT_IN = re.compile(r"mirror|perfect@[0-9]+", re.I)


def opponents(targets: Mapping[str, str], criteria: Criteria) -> list[str]:
    """Everyone but the levels themselves whom a level may be tested against."""
    models = filter(None, map(model_of, targets.values()))
    return list(dict.fromkeys([*models, *panel(criteria), "Easy", "Careless", PREDICTABLE]))


def load_references(config: LadderConfig) -> dict[str, Agent]:
    references: dict[str, Agent] = {}
    for spec in opponents(config.levels(), config.criteria):
        if spec in config.names:
            raise DoublecrossError(f"{spec} is a level here: for another, write LADDER:{spec}")
        try:
            references |= {} if spec in OPPONENTS else {spec: resolve(spec).agent}
        except DoublecrossError as error:
            raise DoublecrossError(f"in ladder.targets or ladder.panel: {error}") from None
    return references


def stored_references(ladder: Ladder) -> tuple[dict[str, Agent], list[str]]:
    """The reference opponents that the ladder can load, and the specs of those that it cannot."""
    from doublecross.agents.network.bot_files import load_bot  # late, because it needs torch

    specs = [each for each in opponents(ladder.targets, ladder.criteria) if each not in OPPONENTS]
    references: dict[str, Agent] = {s: resolve(s).agent for s in specs if _BUILT_IN.fullmatch(s)}
    references |= {
        entry["name"]: load_bot(ladder.directory / entry["file"]) for entry in ladder.guests
    }
    return references, [spec for spec in specs if spec not in references]


def copies(references: Mapping[str, Agent]) -> tuple[list[Document], dict[str, bytes]]:
    """For the reference opponents that are networks: entries for `ladder.json`, and files."""
    from doublecross.agents.network.bot_files import as_bot, pack_bot

    packed = {spec: pack_bot(bot) for spec, agent in references.items() if (bot := as_bot(agent))}
    files = {spec: hashed_name("guest", data, ".safetensors") for spec, data in packed.items()}
    entries = [{"name": spec, "file": file} for spec, file in files.items()]
    return entries, {files[spec]: data for spec, data in packed.items()}
