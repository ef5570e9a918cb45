"""Where training starts: from nothing, from another bot, or where the run left off."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.base import new_network
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.agents.runs import list_checkpoints
from doublecross.agents.specs import resolve
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.store_names import safe_name
from doublecross.storage import Document
from doublecross.training.config import TrainConfig, flatten
from doublecross.training.run import directory
from doublecross.training.run.state import ANCHOR, Snapshot

AT_TEMPERATURE_ONE = "checkpoints_at_temperature_1"
"""In the stored settings: the fixed opponents that, if they are bare checkpoints, play at 1."""

_CHAIN_INPUTS = "chain_in.weight"
_LEARNING_KEYS = ("ppo.", "teacher.", "opponents.", "style.", "other_boards")

_log = logging.getLogger(__name__)


@contextmanager
def open_run(
    run: Path, config: TrainConfig, check: Callable[[Snapshot], None] = lambda _: None
) -> Iterator[Snapshot]:
    """Hold the run's directory, and give the state to train from, with this config in it.

    If the run has begun, `check` gets its stored state first, and may refuse it.
    """
    first = None if directory.has_state(run) else _first(run, config)  # a refusal leaves no trace
    with directory.writing(run):
        run.mkdir(parents=True, exist_ok=True)
    with directory.locked(run):
        with directory.writing(run):
            if first and not directory.has_state(run):
                snapshot = first
                directory.save(run, snapshot, checkpoint=False)
            else:
                stored, damage = directory.load(run)
                snapshot = _resumed(run, config, stored, check)
                directory.repair(run, stored, damage)
        yield snapshot


def _first(run: Path, config: TrainConfig) -> Snapshot:
    if list_checkpoints(run):
        raise DoublecrossError(
            f"{run} has checkpoints but no {directory.STATE} to resume from: go on from its "
            f"weights, with init={run} and another out"
        )
    if config.init is None:
        if config.ppo.hold:
            raise DoublecrossError("ppo.hold holds a run near its init, so give init=SPEC")
        weights = Weights.of(
            new_network(config.network.over(Shape()), config.seed), config.board, 0
        )
        return Snapshot(_settings(config, weights), weights)
    try:
        player = resolve(str(config.init))
    except DoublecrossError as error:
        raise DoublecrossError(f"init: {error}") from None
    if not isinstance(player.agent, NeuralAgent):
        raise DoublecrossError(
            f"init needs a checkpoint, a ladder's bot or a shipped bot, and {quote(config.init)} "
            f"is {player.origin}"
        )
    weights = _grown(player.agent.weights, config)
    _log.info("init is %s", player)
    origin = {"init_fingerprint": player.agent.fingerprint}
    kept = {}
    if config.ppo.hold:
        weights = replace(weights, temperature=player.agent.temperature)
        kept[ANCHOR] = replace(player.agent.weights, temperature=weights.temperature)
    return Snapshot(_settings(config, weights) | origin, weights, kept=kept)


def _grown(old: Weights, config: TrainConfig) -> Weights:
    """`init`'s weights, in a network that may have more layers, and gains a win head.

    Extra features start with no weight, so that the network plays as it did.
    """
    base = old.shape
    if base.architecture == "joint-graph":
        base = replace(base, architecture="win-graph")
    new = Weights.of(new_network(config.network.over(base), config.seed), config.board, 0)
    tensors = dict(old.tensors)
    if _CHAIN_INPUTS in tensors.keys() & new.tensors.keys():
        more = new.tensors[_CHAIN_INPUTS].shape[1] - tensors[_CHAIN_INPUTS].shape[1]
        tensors[_CHAIN_INPUTS] = np.pad(tensors[_CHAIN_INPUTS], [(0, 0), (0, max(0, more))])
    if any(n not in new.tensors or new.tensors[n].shape != t.shape for n, t in tensors.items()):
        raise DoublecrossError(
            f"cannot start from {config.init}: {_difference(_shapes(old.shape, config))}; "
            "a network can only gain layers, so leave its other keys out"
        )
    return replace(new, tensors=new.tensors | tensors)


def _resumed(
    run: Path, config: TrainConfig, stored: Snapshot, check: Callable[[Snapshot], None]
) -> Snapshot:
    init = stored.config.get("init")
    kept = {
        "board": (stored.weights.board, config.board),
        **_shapes(stored.weights.shape, config),
        "seed": (stored.config.get("seed"), config.seed),
        "init": (init or "unset", config.init or init or "unset"),
    }
    before = flatten(stored.config)
    games = [safe_name(name) for name in before.get("imitate.games") or ()]
    if not (games and config.imitate.games):  # if both have games, those are compared as read
        kept["imitate.games"] = games or "unset", config.imitate.games or "unset"
    for key in "players", "agent":
        asked = getattr(config.imitate, key)
        kept[f"imitate.{key}"] = before.get(f"imitate.{key}") or "unset", asked or "unset"
    if ANCHOR not in stored.kept:
        kept["ppo.hold"] = 0, config.ppo.hold
    if difference := _difference(kept):
        raise DoublecrossError(
            f"cannot resume {run}: {difference}; give the same settings, or another out"
        )
    check(stored)
    origin = {key: value for key, value in stored.config.items() if key.startswith("init")}
    settings = _settings(config, stored.weights) | origin
    settings[AT_TEMPERATURE_ONE] = [
        spec for spec in _at_temperature_one(stored.config) if spec in config.opponents.fixed
    ]
    now = flatten(settings)
    changed = [
        f"{key}={now[key]} (it was {before[key]})"
        for key in now
        if key.startswith(_LEARNING_KEYS) and before.get(key, now[key]) != now[key]
    ]
    if changed:
        _log.warning("%s resumes with other settings: %s", run, ", ".join(changed))
    return replace(stored, config=settings)


def _settings(config: TrainConfig, weights: Weights) -> Document:
    settings = {key: value for key, value in asdict(config).items() if key != "out"}
    return settings | {"network": asdict(weights.shape), AT_TEMPERATURE_ONE: []}


def _at_temperature_one(settings: Document) -> list[str]:
    """In a run that was stored without the key, that goes for all of its opponents."""
    specs: list[str] = settings.get(
        AT_TEMPERATURE_ONE, flatten(settings).get("opponents.fixed", [])
    )
    return specs


def _shapes(stored: Shape, config: TrainConfig) -> dict[str, tuple[object, object]]:
    """Each key's stored value, and the one that is asked for."""
    asked = asdict(config.network.over(stored))
    return {f"network.{key}": (value, asked[key]) for key, value in asdict(stored).items()}


def _difference(pairs: dict[str, tuple[object, object]]) -> str:
    return ", and ".join(
        f"its {key} is {was}, not {now}" for key, (was, now) in pairs.items() if was != now
    )
