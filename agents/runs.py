"""Where a run keeps its checkpoints."""

import re
from pathlib import Path

from doublecross.env import DoublecrossError

_NAME = re.compile(r"step-([0-9]+)\.safetensors")


def checkpoint_path(run: Path, step: int) -> Path:
    return run / "checkpoints" / f"step-{step:012d}.safetensors"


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
