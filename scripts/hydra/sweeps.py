"""What a Hydra sweep needs beyond a single run: checks, directories, and its jobs' results."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from joblib import register_parallel_backend
from joblib.parallel import LokyBackend
from omegaconf import DictConfig, OmegaConf

from doublecross.env import DoublecrossError
from doublecross.scripts import signals
from doublecross.scripts.hydra.config import Configs, quoted, to_config
from doublecross.storage import Document, sha256, write_atomically

_NOT_IN_NAMES: tuple[str, ...] = ("minutes", "steps", "device", "threads", "save_seconds")
_NOT_IN_NAMES += ("evaluation.", "curriculum.", "ladder.")
_LONGEST_NAME = 200  # bytes
_SUBMITTED = ".submitit/[0-9]*"


class _ListeningWorkers(LokyBackend):  # type: ignore[misc]
    """Joblib kills every job if a signal ends any worker, even one that was never given a job."""

    def configure(self, *arguments: Any, **options: Any) -> Any:
        return super().configure(*arguments, **options, initializer=signals.listen_in_worker)


@dataclass(frozen=True)
class Sweep:
    """Jobs may run on other machines, and Hydra passes on only a score. So each leaves a file."""

    configs: Configs
    directory: Path
    optimises: bool
    earlier_jobs: set[Path] | None  # unless the launcher is Slurm's
    id: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def prepare(cls, configs: Configs) -> "Sweep":
        OmegaConf.register_new_resolver("job_directory", job_directory, replace=True)
        _check_jobs(configs)
        own = configs.compose(configs.jobs()[0], with_hydra=True).hydra
        directory, on_slurm = Path(own.sweep.dir), "Slurm" in own.launcher._target_
        earlier = set(directory.glob(_SUBMITTED)) if on_slurm else None
        return cls(configs, directory, "optuna" in own.sweeper._target_, earlier)

    def run(self, task: Callable[[DictConfig], float | None]) -> None:
        given = self.configs.overrides
        # The directory is settled here, since the default one is named for the time.
        own = [f"hydra.sweep.dir={quoted(str(self.directory))}", "hydra.mode=MULTIRUN"]
        register_parallel_backend("loky", _ListeningWorkers)
        self.configs.main([_naming_override(given), *given, *own], task)

    def slurm_jobs(self) -> list[str]:
        """The ids of the jobs, or arrays of jobs, that this sweep has submitted."""
        if self.earlier_jobs is None:
            return []
        new = set(self.directory.glob(_SUBMITTED)) - self.earlier_jobs
        return sorted({path.name.partition("_")[0] for path in new})

    def best(self) -> str | None:
        """Optuna's winner, which it gives only to Hydra's log and to a file."""
        if not self.optimises:
            return None
        found = yaml.safe_load((self.directory / "optimization_results.yaml").read_bytes())
        keys = " ".join(f"{key}={value}" for key, value in found["best_params"].items())
        return f"The best job scored {found['best_value']:g}, with {keys}"

    @property
    def results(self) -> Path:
        return self.directory / f".results-{self.id}"

    def collect(self) -> list[Document]:
        found = [json.loads(path.read_bytes()) for path in sorted(self.results.glob("*.json"))]
        shutil.rmtree(self.results, ignore_errors=True)
        return found


def leave_result(results: Path, job: int, result: Document) -> None:
    results.mkdir(exist_ok=True)
    write_atomically(results / f"{job:09d}.json", json.dumps(result).encode())


def _check_jobs(configs: Configs) -> None:
    """Refuse a bad value in any job before the first job starts."""
    overrides = configs.overrides
    if any(word.startswith("hydra/launcher=submitit") for word in overrides):
        if not find_spec("submitit"):
            raise DoublecrossError("that launcher needs the slurm extra: pip install '.[slurm]'")
        if "hydra/launcher=submitit_slurm" in overrides and not shutil.which("srun"):
            raise DoublecrossError("submitit_slurm needs a Slurm cluster, and srun is not on PATH")
    for job in configs.jobs():
        to_config(configs.compose(job))


def _naming_override(overrides: list[str]) -> str:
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
