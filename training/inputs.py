"""A run's inputs: the games and the bots that it names. It knows each by its contents."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os.path import lexists
from pathlib import Path

from doublecross.agents.outside.outsider import Outsider
from doublecross.agents.protocols import HasFingerprint
from doublecross.agents.specs import Player, resolve
from doublecross.core.errors import DoublecrossError
from doublecross.core.store_names import safe_name, scheme_of
from doublecross.env import Agent
from doublecross.storage import user_path
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.imitation.comparison import check_bundle
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.reading import (
    has_copy,
    load_copy,
    read_demonstrations,
    save_copy,
)
from doublecross.training.run import directory
from doublecross.training.run.start import open_run
from doublecross.training.run.state import Snapshot

_FINGERPRINTS = "fingerprints"  # in the stored settings

_log = logging.getLogger(__name__)


@contextmanager
def open_with_inputs(
    run: Path,
    config: TrainConfig,
    fixed: list[Player],
    source: Agent | None,
    games: Demonstrations | None,
    is_last_stage: bool,
) -> Iterator[tuple[Snapshot, Demonstrations | None]]:
    """As `open_run`, with the games to imitate. A new run copies those, and an old one compares."""
    opponents = zip(config.opponents.fixed, fixed, strict=True)
    agents = {f"opponents.fixed={spec}": player.agent for spec, player in opponents}
    if source:
        agents[f"imitate.agent={config.imitate.agent}"] = source
    hashes = {name: a.fingerprint for name, a in agents.items() if isinstance(a, HasFingerprint)}
    names, copy = None if games else config.imitate.games, None
    if names and not directory.has_state(run):
        check_bundle(config)
        games = read_demonstrations(config)

    def check(stored: Snapshot) -> None:
        nonlocal copy
        resumed = Resumed(run, is_last_stage and is_finished(config, stored))
        if config.init and (fingerprint := stored.config.get("init_fingerprint")):
            resumed.check_init(str(config.init), fingerprint)
        resumed.check_players(stored.config.get(_FINGERPRINTS, {}), hashes)
        if resumed.is_finished and (outside := _outside_programs(config, agents)):
            _log.warning(
                "%s is finished, and cannot tell whether %s has changed: if so, give another out",
                run,
                " or ".join(outside),
            )
        if names and (stored.counters.step or has_copy(run)):
            copy = own = load_copy(run, config.board)
            resumed.check_games(
                stored.config["imitate"]["games"],
                names,
                lambda: own.is_copy_of(read_demonstrations(config, warns=False)),
            )

    with open_run(run, config, check) as snapshot:
        if names and not copy:
            save_copy(run, games := games or read_demonstrations(config))
        yield replace(snapshot, config=snapshot.config | {_FINGERPRINTS: hashes}), copy or games


def _outside_programs(config: TrainConfig, agents: Mapping[str, Agent]) -> list[str]:
    """The inputs that are a user's own code, whose contents nothing here can know."""
    names = [name for name, agent in agents.items() if isinstance(agent, Outsider)]
    if (reward := config.style.reward) and reward.strip().lower().startswith("py:"):
        names.append(f"style.reward={reward}")
    if config.ppo.extra_loss:
        names.append(f"ppo.extra_loss={config.ppo.extra_loss}")
    return names


def is_finished(config: TrainConfig, stored: Snapshot) -> bool:
    """A run whose budget was cut has yet to write its last checkpoint."""
    counters = stored.counters
    settled = stored.notes.get("finished_at") if config.imitate.is_on else counters.checkpoint_step
    return schedule.finished(config, counters) and settled == counters.step


@dataclass(frozen=True)
class Resumed:
    """A command that finds its run begun. If it `is_finished`, it has nothing left to do."""

    run: Path
    is_finished: bool

    def changed(self, what: str, outcome: str) -> None:
        """Refuse to pass off the old result as a new one, or else say how the run goes on."""
        if self.is_finished:
            raise DoublecrossError(
                f"{self.run} is finished, and {what} has changed since it began: to train with "
                "that as it is now, give another out"
            )
        _log.warning("%s has changed since %s began; %s", what, self.run, outcome)

    def check_init(self, spec: str, fingerprint: str) -> None:
        """The run needs its `init` no more, so that may be gone."""
        try:
            player = resolve(spec)
        except DoublecrossError:
            return
        agents = player.agent, player.as_in_training().agent  # as runs of 0.2.0 took a checkpoint
        if not any(isinstance(a, HasFingerprint) and a.fingerprint == fingerprint for a in agents):
            self.changed(f"init={spec}", "it goes on from the weights that it began with")

    def check_games(
        self, before: Sequence[str], now: Sequence[str], are_same: Callable[[], bool]
    ) -> None:
        """`are_same` reads the games that are named `now`, and compares the run's copy."""
        before, outcome = [*map(safe_name, before)], "it goes on with the copy that it began with"
        try:
            if are_same():
                return
        except DoublecrossError as error:
            is_there = any(scheme_of(name) or lexists(user_path(name)) for name in now)
            if before != now or (self.is_finished and is_there):
                raise
            _log.warning("%s; %s has the copy that it began with", error, self.run)
            return
        if before != now:
            raise DoublecrossError(
                f"cannot resume {self.run}: its imitate.games is {before}, not {now}; give the "
                "same settings, or another out"
            )
        self.changed(f"imitate.games={','.join(now)}", outcome)

    def check_players(self, before: Mapping[str, str], now: Mapping[str, str]) -> None:
        """Each has a fingerprint for a key and its spec. The run keeps no copy of these bots."""
        for name in before.keys() & now.keys():
            if before[name] == now[name]:
                continue
            if name.startswith("imitate.") and not self.is_finished:
                raise DoublecrossError(
                    f"cannot resume {self.run}: {name} has changed since it began; give another out"
                )
            self.changed(name, "it goes on against the new bot")
