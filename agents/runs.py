"""Where a run keeps its checkpoints, and where a sweep keeps its runs."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from doublecross.env import DoublecrossError
from doublecross.storage import DamagedError

if TYPE_CHECKING:
    from doublecross.agents.network.weights import Weights

_log = logging.getLogger(__name__)
SWEEP_PAGE = "summary.html"
_SWEEP_FILES = "multirun.yaml", SWEEP_PAGE  # files that lie beside a sweep's runs, and are no runs
_CURRICULUM, _PEOPLE = "curriculum", "people"
WHOLE_GAME = "whole-game"
"""The curriculum's one stage that is an ordinary run. The others offer only their last bot."""
_NAME = re.compile(r"step-([0-9]+)\.safetensors")


def checkpoint_path(run: Path, step: int) -> Path:
    return run / "checkpoints" / f"step-{step:012d}.safetensors"


def best_path(run: Path) -> Path:
    return run / "best.safetensors"


def require_best(run: Path) -> Path:
    require_checkpoints(run)
    if not best_path(run).exists():
        raise DoublecrossError(
            f"{run} has not kept its best weights: compare its checkpoints with "
            f"doublecross arena {run}@all"
        )
    return best_path(run)


def group_path(run: Path, group: str) -> Path:
    """A pipeline's imitation of each group of people is a run of its own."""
    return run / _PEOPLE / group


def list_groups(run: Path) -> list[Path]:
    return [group for group in sorted((run / _PEOPLE).glob("*/")) if list_checkpoints(group)]


def stage_path(run: Path, stage: str) -> Path:
    """Each stage of a run's curriculum is a run of its own."""
    return run / _CURRICULUM / stage


def list_stages(run: Path) -> list[Path]:
    return [stage for stage in sorted((run / _CURRICULUM).glob("*/")) if list_checkpoints(stage)]


def list_checkpoints(run: Path) -> dict[int, Path]:
    """A run's checkpoints by step, earliest first. Empty if it has none."""
    paths = (run / "checkpoints").glob("step-*")
    found = {int(match[1]): path for path in paths if (match := _NAME.fullmatch(path.name))}
    return dict(sorted(found.items()))


def require_checkpoints(run: Path) -> dict[int, Path]:
    if checkpoints := list_checkpoints(run):
        return checkpoints
    cause = "it has no checkpoints" if run.is_dir() else "there is no such directory"
    raise DoublecrossError(f"{run} is not a training run: {cause}")


def whole_checkpoints(
    run: Path, remedy: str = "falling back to the checkpoint before it"
) -> Iterator[tuple[Path, "Weights"]]:
    """A run's checkpoints, latest first. Damaged ones get a warning, unless all of them are."""
    paths = require_checkpoints(run).values()

    from doublecross.agents.network.weights import Weights  # late, because it needs torch

    damage: list[DamagedError] = []
    whole = None
    for path in reversed(paths):
        try:
            weights = Weights.load(path)
        except DamagedError as error:
            damage.append(error)
            continue
        whole = path
        while damage:
            _log.warning("%s; %s", damage.pop(0), remedy)
        yield path, weights
    if whole is None:
        raise damage[0]
    for earliest in damage:
        _log.warning("%s; leaving it out", earliest)


def find_runs(paths: Sequence[Path]) -> list[Path]:
    """The runs that the paths name. A sweep's directory stands for all of its runs."""
    runs = []
    for path in paths:
        if path.name in _SWEEP_FILES:  # from `sweep/*`
            continue
        inside = [] if list_checkpoints(path) else sorted(path.glob("*/"))
        runs += [run for run in inside if list_checkpoints(run)] or [path]
    return runs or list(paths)
