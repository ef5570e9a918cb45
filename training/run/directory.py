"""A run's directory: who may write there, in what order, and what is done about damage."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from doublecross.agents.network.weights import Weights
from doublecross.agents.runs import best_path, checkpoint_path, list_checkpoints
from doublecross.env import DoublecrossError
from doublecross.storage import DamagedError, write_atomically
from doublecross.training.run.state import BEST, Snapshot

STATE, PREVIOUS_STATE = "state.safetensors", "state.previous.safetensors"
_ASIDE = "set-aside"

_log = logging.getLogger(__name__)


def has_state(run: Path) -> bool:
    return (run / STATE).exists() or (run / PREVIOUS_STATE).exists()


@contextmanager
def locked(run: Path) -> Iterator[None]:
    """The system lets go of the lock when its process ends, however that happens."""
    (run / "checkpoints").mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run / ".lock").acquire(blocking=False)
    except Timeout:
        raise DoublecrossError(
            f"another trainer is running in {run}: stop it, or choose another out"
        ) from None
    with lock:
        yield


def load(run: Path) -> tuple[Snapshot, DamagedError | None]:
    """The latest state that is whole, and what is wrong with a later one. Nothing is changed."""
    damage = None
    for path in (run / STATE, run / PREVIOUS_STATE):
        if path.exists():
            try:
                return Snapshot.load(path), damage
            except DamagedError as error:
                damage = damage or error
    raise DoublecrossError(
        f"{damage}. No earlier state is left: go on from its weights, with init={run} and "
        "another out"
    )


def repair(run: Path, snapshot: Snapshot, damage: DamagedError | None) -> None:
    """Make the directory agree with the state that the run resumes from."""
    step = snapshot.counters.step
    for folder in (run, run / "checkpoints"):
        for partial in folder.glob(".*.partial"):
            partial.unlink()
    if damage:
        _log.warning("%s; falling back to the state before it, at step %s", damage, f"{step:,}")
        set_aside(run, run / STATE)
    if not (run / STATE).exists():
        write_atomically(run / STATE, snapshot.to_bytes())
    for saved, path in list_checkpoints(run).items():
        if saved > step:  # or the run's name could come to mean weights that it has left behind
            set_aside(run, path)
    for weights in snapshot.pool:
        path = checkpoint_path(run, weights.step)
        try:
            if path.exists():
                Weights.load(path)
        except DamagedError as error:
            _log.warning("%s; writing it again from the run's state", error)
            set_aside(run, path)
            save_checkpoint(run, weights)
    if snapshot.pool and not checkpoint_path(run, snapshot.pool[-1].step).exists():
        save_checkpoint(run, snapshot.pool[-1])
    _save_best(run, snapshot)


def save(run: Path, snapshot: Snapshot, *, checkpoint: bool) -> None:
    """The state goes first: it holds the checkpoint too, so `repair` can finish the job."""
    write_atomically(run / STATE, snapshot.to_bytes(), run / PREVIOUS_STATE)
    if checkpoint:
        save_checkpoint(run, snapshot.bot)
    _save_best(run, snapshot)


def _save_best(run: Path, snapshot: Snapshot) -> None:
    if best := snapshot.kept.get(BEST):
        write_atomically(best_path(run), best.to_bytes())


def save_checkpoint(run: Path, weights: Weights) -> None:
    write_atomically(checkpoint_path(run, weights.step), weights.to_bytes())


def set_aside(run: Path, path: Path) -> None:
    (run / _ASIDE).mkdir(exist_ok=True)
    names = (run / _ASIDE / f"{number}-{path.name}" for number in count(1))
    path.rename(next(name for name in names if not name.exists()))


@contextmanager
def writing(run: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kept = (
            "; its last saved state is whole, and it resumes from there" if has_state(run) else ""
        )
        raise DoublecrossError(f"cannot write to {run}: {error.strerror or error}{kept}") from None
