"""A sweep's finished runs, in groups that differ only by seed."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from doublecross.agents.runs import list_checkpoints
from doublecross.env import Board, DoublecrossError
from doublecross.storage import Document
from doublecross.training import schedule
from doublecross.training.config import TrainConfig, flatten
from doublecross.training.run import directory
from doublecross.training.run.start import AT_TEMPERATURE_ONE

# What a run stores beside the keys that it was given. Its `board` is put back as one key.
_NOT_KEYS = ("seed", "board.", "fingerprints", "init_fingerprint", AT_TEMPERATURE_ONE)
_BUDGET = "minutes", "steps", "default_minutes"
_NAMED = re.compile(r"(?:^|,)([\w.]+)=([^,]*)")  # a key and its value, in a job's directory


@dataclass(frozen=True)
class Run:
    path: Path
    seed: int
    board: Board
    settings: Document


@dataclass(frozen=True)
class Group:
    """`keys` has the values that set it apart from the other groups."""

    keys: Document
    runs: list[Run]

    @property
    def name(self) -> str:
        words = (f"{key}={_as_typed(value)}" for key, value in self.keys.items())
        return " ".join(words) or "all runs"


def read_groups(sweep: Path) -> tuple[list[Group], list[str]]:
    """The groups with the baseline first, and a warning for each run that is left out.

    The baseline is the group with the most keys at their defaults, or else the first by name.
    """
    if not sweep.is_dir() or directory.has_state(sweep):
        cause = "it is one run" if sweep.is_dir() else "there is no such directory"
        raise DoublecrossError(f"{sweep} is not a sweep: {cause}")
    runs, warnings = [], []
    for path in sorted(sweep.glob("[!.]*/")):
        try:
            runs.append(_read_run(path))
        except DoublecrossError as error:
            warnings.append(f"{path.name} is left out: {error}")
    if not runs:
        cause = f": {warnings[0]}" if warnings else ""
        raise DoublecrossError(f"{sweep} has no finished run{cause}")

    shared = [key for key in runs[0].settings if all(key in run.settings for run in runs)]
    differing = [key for key in shared if len(_grouped(runs, [key])) > 1]
    # A preset or an `init` brings other keys with it. Those that were typed are the ones to show.
    typed = {key for run in runs for key, _ in _NAMED.findall(run.path.name)}
    grouped, shown = _grouped(runs, differing), [key for key in differing if key in typed]
    if len(_grouped(runs, shown)) < len(grouped):
        shown = differing

    groups = []
    for members in grouped:
        first_of = {run.seed: run for run in reversed(members)}
        warnings += [
            f"{run.path.name} is left out: it has the keys and seed of {first.path.name}"
            for run in members
            if (first := first_of[run.seed]) is not run
        ]
        keys = {key: members[0].settings[key] for key in shown}
        groups.append(Group(keys, [first_of[seed] for seed in sorted(first_of)]))
    usual = _settings(asdict(TrainConfig("-")), Board()) | {"preset": "default"}
    baseline = max(groups, key=lambda g: sum(usual.get(k) == v for k, v in g.keys.items()))
    return sorted(groups, key=lambda group: group is not baseline), warnings


def _read_run(path: Path) -> Run:
    if not directory.has_state(path):
        raise DoublecrossError("it has no saved state, so it has failed or has not begun")
    stored = directory.load(path)[0]
    config, board = stored.config, stored.weights.board
    budget = TrainConfig("-", **{key: config[key] for key in _BUDGET if key in config})
    if (done := schedule.budget_spent(budget, stored.counters)) < 1 or not list_checkpoints(path):
        raise DoublecrossError(
            f"it is unfinished or has failed, at {min(done, 0.99):.0%} of its budget"
        )
    preset = dict(_NAMED.findall(path.name)).get("preset", "default")
    return Run(path, config.get("seed", 0), board, _settings(config, board) | {"preset": preset})


def _settings(config: Document, board: Board) -> Document:
    keys = {k: value for k, value in flatten(config).items() if not k.startswith(_NOT_KEYS)}
    device = str(keys.get("device")).partition(":")[0]  # a sweep's jobs take the GPUs in turn
    return keys | {"board": str(board), "device": device}


def _grouped(runs: list[Run], keys: list[str]) -> list[list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(json.dumps([run.settings[key] for key in keys]), []).append(run)
    return [*groups.values()]


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_typed, value))}]"
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
