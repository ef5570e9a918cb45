"""What a Hydra sweep needs beyond a single run: checks, directories, and its jobs' results."""

import json
import re
import shutil
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import hydra
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from doublecross.env import DoublecrossError
from doublecross.scripts.hydra.config import CONFIG_MODULE, quoted, to_config
from doublecross.storage import Document, sha256, write_atomically

_NOT_IN_NAMES: tuple[str, ...] = ("minutes", "steps", "device", "threads", "save_seconds")
_NOT_IN_NAMES += ("evaluation.", "curriculum.", "ladder.")
_LONGEST_NAME = 200  # bytes
_SUBMITTED = ".submitit/[0-9]*"


def check_sweep(overrides: list[str], config_dir: Path | None) -> None:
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
    search_path = [f"hydra.searchpath=[{quoted(f'file://{config_dir}')}]"] if config_dir else []
    with hydra.initialize_config_module(CONFIG_MODULE, version_base="1.3"):
        for job in product(*choices):
            to_config(hydra.compose("config", [*job, *search_path]))


def naming_override(overrides: list[str]) -> str:
    """Keep a budget out of the jobs' names, unless it is swept: a larger one extends them."""
    parsed = OverridesParser.create().parse_overrides(overrides)
    fixed = {override.key_or_group for override in parsed if not override.is_sweep_override()}
    left_out = ["out", *(key for key in sorted(fixed) if key.startswith(_NOT_IN_NAMES))]
    return f"hydra.job.config.override_dirname.exclude_keys=[{','.join(left_out)}]"


def job_directory(overrides: str) -> str:
    """One safe file name for a job's overrides. Where that loses anything, a hash makes up."""
    overrides = re.sub(r"board=\{rows:([0-9]+),cols:([0-9]+)\}", r"board=\1x\2", overrides)
    name = re.sub(r"[^\w.,=@+-]+", "_", overrides.replace("'", ""))
    name = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
    if name != overrides.replace("'", ""):
        name += f"-{sha256(overrides.encode())[:8]}"
    return name or "default"


class Results(Callback):
    """Jobs may run on other machines, and Hydra passes on only a score. So each leaves a file."""

    sweep: ClassVar[Path | None] = None
    _earlier_jobs: ClassVar[set[Path] | None] = None  # unless the launcher is Slurm's
    _optimises: ClassVar[bool] = False

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        Results.sweep = Path(config.hydra.sweep.dir)
        on_slurm = "Slurm" in config.hydra.launcher._target_
        Results._earlier_jobs = set(Results.sweep.glob(_SUBMITTED)) if on_slurm else None
        Results._optimises = "optuna" in config.hydra.sweeper._target_

    @staticmethod
    def slurm_jobs() -> list[str]:
        """The ids of the jobs, or arrays of jobs, that this sweep has submitted."""
        if Results.sweep is None or Results._earlier_jobs is None:
            return []
        new = set(Results.sweep.glob(_SUBMITTED)) - Results._earlier_jobs
        return sorted({path.name.partition("_")[0] for path in new})

    @staticmethod
    def best() -> str | None:
        """Optuna's winner, which it gives only to Hydra's log and to a file."""
        if Results.sweep is None or not Results._optimises:
            return None
        found = yaml.safe_load((Results.sweep / "optimization_results.yaml").read_bytes())
        keys = " ".join(f"{key}={value}" for key, value in found["best_params"].items())
        return f"The best job scored {found['best_value']:g}, with {keys}"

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
