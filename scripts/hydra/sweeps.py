"""What a Hydra sweep needs beyond a single run: checks, directories, and its jobs' results."""

import json
import re
import shutil
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from doublecross.env import DoublecrossError
from doublecross.scripts.hydra.config import CONFIG_MODULE, to_config
from doublecross.storage import Document, sha256, write_atomically

_NOT_IN_NAMES: tuple[str, ...] = ("minutes", "steps", "device", "threads", "save_seconds")
_NOT_IN_NAMES += ("evaluation.", "curriculum.", "ladder.")
_LONGEST_NAME = 200  # bytes


def check_sweep(overrides: list[str]) -> None:
    """Refuse a bad value in any job before the first job starts."""
    if any(word.startswith("hydra/launcher=submitit") for word in overrides):
        if not find_spec("submitit"):
            raise DoublecrossError("that launcher needs the slurm extra: pip install '.[slurm]'")
        if "hydra/launcher=submitit_slurm" in overrides and not shutil.which("srun"):
            raise DoublecrossError("submitit_slurm needs a Slurm cluster, and srun is not on PATH")
    choices = [
        [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
        if override.is_discrete_sweep()
        else [override.input_line or ""]
        for override in OverridesParser.create().parse_overrides(overrides)
        if not override.is_interval_sweep()
    ]
    with hydra.initialize_config_module(CONFIG_MODULE, version_base="1.3"):
        for job in product(*choices):
            to_config(hydra.compose("config", list(job)))


def naming_override(overrides: list[str]) -> str:
    """Keep a budget out of the jobs' names, unless it is swept: a larger one extends them."""
    parsed = OverridesParser.create().parse_overrides(overrides)
    fixed = {override.key_or_group for override in parsed if not override.is_sweep_override()}
    left_out = ["out", *(key for key in sorted(fixed) if key.startswith(_NOT_IN_NAMES))]
    return f"hydra.job.config.override_dirname.exclude_keys=[{','.join(left_out)}]"


def job_directory(overrides: str) -> str:
    """One safe file name for a job's overrides. Where that loses anything, a hash makes up."""
    name = re.sub(r"[^\w.,=@+-]+", "_", overrides.replace("'", ""))
    name = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
    if name != overrides.replace("'", ""):
        name += f"-{sha256(overrides.encode())[:8]}"
    return name or "default"


class Results(Callback):
    """Jobs may run on other machines, and Hydra passes on only a score. So each leaves a file."""

    sweep: ClassVar[Path | None] = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        Results.sweep = Path(config.hydra.sweep.dir)

    @staticmethod
    def leave(sweep: str, launch: str, job: int, result: Document) -> None:
        folder = Path(sweep) / f".results-{launch}"
        folder.mkdir(exist_ok=True)
        write_atomically(folder / f"{job:09d}.json", json.dumps(result).encode())

    @staticmethod
    def collect(launch: str) -> list[Document]:
        if Results.sweep is None:
            return []
        folder, Results.sweep = Results.sweep / f".results-{launch}", None
        results = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
        shutil.rmtree(folder, ignore_errors=True)
        return results
