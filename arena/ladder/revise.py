"""Changing some of a ladder's levels and no others, as one call."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.players import Entrant, load_player, name_of
from doublecross.arena.ladder.build import publish
from doublecross.arena.ladder.calibration import Calibration
from doublecross.arena.ladder.config import MIN_GAMES, LadderConfig
from doublecross.arena.ladder.directory import MIN_TEMPERATURE, Ladder
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.specs import open_ladder
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.matches.workers import Workers
from doublecross.arena.progress import Progress, quietly
from doublecross.env.checks import MAX_SEED, whole_number
from doublecross.env.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.storage import AnyPath, Document, user_path, user_paths

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Revision:
    """`changes` calls each level, by its name, `identical` or `changed`."""

    ladder: Ladder
    changes: dict[str, str]

    def to_json(self) -> Document:
        return self.ladder.to_json() | {"changes": self.changes}


@refusing_system_errors()
def revise_ladder(
    ladder: Ladder | AnyPath,
    out: AnyPath,
    *,
    replace: Mapping[str, Entrant] | None = None,
    retune: str | Iterable[str] = (),
    runs: AnyPath | Iterable[AnyPath] = (),
    games: int | None = None,
    strict: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Revision:
    """Write `ladder` to `out`, which may be its own directory, with some levels changed.

    Args:
        replace: The new bot for each of these levels.
        retune: Levels to choose again, among the ladder's own networks and those of `runs`.
        games: For each new pair; by default, as many as the ladder was rated with.
    """
    old, seed = open_ladder(ladder), whole_number("seed", seed, 0, MAX_SEED)
    if not isinstance(given := replace or {}, Mapping):
        raise DoublecrossError(f"replace must give a bot for each name, got {quote(replace)}")
    retuned = [old.require(name).name for name in ([retune] if isinstance(retune, str) else retune)]
    named = [*retuned, *(old.require(name).name for name in given)]
    if len(set(named)) < len(named):
        raise DoublecrossError(f"{max(named, key=named.count)} is to be changed twice")
    if (paths := user_paths(runs)) and not retuned:
        raise DoublecrossError("runs are for retuning, and no level is to be retuned")
    config = _config(old, games, strict)
    replaced = {old.require(name).name: _candidate(bot) for name, bot in given.items()}

    with Workers(workers) as pool:
        calibration = Calibration(config, seed, pool, progress or quietly)
        draft = calibration.revise(old, user_path(out), replaced, retuned, paths)
    new = publish(draft, strict)
    changes = {
        level.name: "identical" if level.fingerprint == before.fingerprint else "changed"
        for before, level in zip(old.levels, new.levels, strict=True)
    }
    return Revision(new, changes)


def _config(old: Ladder, games: int | None, strict: bool) -> LadderConfig:
    """The settings that the ladder was made with, as far as it keeps them."""
    names, targets = [lv.name for lv in old.levels], [lv.target for lv in old.levels]
    config = LadderConfig(**asdict(old.criteria), names=names, targets=targets, strict=strict)
    if games is None:
        return config.scaled(min(pair["games"] for pair in old.pairs.values()))
    return config.scaled(whole_number("games", games, MIN_GAMES, MAX_GAMES))


def _candidate(bot: Entrant) -> Candidate:
    name, player = name_of(bot), load_player(bot)
    if not isinstance(player.agent, NeuralAgent) or player.agent.temperature < MIN_TEMPERATURE:
        raise DoublecrossError(
            f"a level is a checkpoint at a temperature of {MIN_TEMPERATURE} or more, "
            f"and {name} is {player}"
        )
    _log.info("%s is %s", name, player)
    return Candidate(player.agent, Path(name.partition(",temperature")[0]).name)
