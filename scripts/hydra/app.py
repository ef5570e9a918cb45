"""Running a command as a Hydra app, once or as a sweep."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Protocol
from uuid import uuid4

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import list_checkpoints
from doublecross.configs.schema import Config
from doublecross.core.errors import DoublecrossError, quote
from doublecross.scripts import signals
from doublecross.scripts.hydra.arguments import normalise, split_config_dir
from doublecross.scripts.hydra.config import (
    CONFIG_MODULE,
    one_line_errors,
    register_schema,
    to_config,
)
from doublecross.scripts.hydra.sweeps import Results, check_sweep, job_directory, naming_override
from doublecross.scripts.output import tables
from doublecross.scripts.output.progress import say
from doublecross.scripts.process import set_up_process
from doublecross.storage import Document, user_path

_SWEEP_FLAGS = {"-m", "--multirun"}
_HYDRA_FLAGS = {"-h", "--help", "--hydra-help", "-c", "--cfg", "--resolve", "-p", "--package"}
_HYDRA_FLAGS |= {"-i", "--info", "-cn", "--config-name"}


class Result(Protocol):
    def to_json(self) -> Document:
        """It has a `score`."""


Job = Callable[[Config], Result | None]
"""It trains, and asks `signals.stop_requested` whether to stop."""


def launch(command: str, arguments: list[str], job: Job, show: Callable[[Document], None]) -> None:
    """Run `job` on each config that the arguments describe, and print the results."""
    as_json, sweep = "--json" in arguments, not _SWEEP_FLAGS.isdisjoint(arguments)
    words = [word for word in arguments if word not in {"--json", *_SWEEP_FLAGS}]
    words, config_dir = split_config_dir(words)
    arguments = [part for word in words for part in normalise(word, sweep, config_dir)]
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    if unknown := flags - _HYDRA_FLAGS:
        raise DoublecrossError(
            f"unknown flag {quote(min(unknown))}: {command} takes KEY=VALUE, as in out=runs/a"
        )
    results: list[Document] = []
    failures: list[Exception] = []
    launch_id, launcher = uuid4().hex, os.getpid()

    @hydra.main(version_base="1.3", config_path=f"pkg://{CONFIG_MODULE}", config_name="config")
    def app(composed: DictConfig) -> float | None:
        """Return the score, for a sweeper to optimise."""
        context = HydraConfig.get()
        in_sweep = context.mode == RunMode.MULTIRUN
        if os.getpid() != launcher:
            set_up_process()
            signals.listen_in_worker()
        try:
            config = to_config(composed)
            if in_sweep:
                config = replace(config, out=context.runtime.output_dir)
                config = _on_its_own_gpu(config, context.job.num)
            if config.init or list_checkpoints(user_path(config.out)):
                config = _without_presets_network(config, context.overrides.task)
            result = _run(job, config)
        except Exception as error:
            if in_sweep:
                raise
            failures.append(error)  # raised below: Hydra would add a line to say which job failed
            return None
        if result is None:
            return None
        if in_sweep:
            Results.leave(context.sweep.dir, launch_id, context.job.num, result)
        else:
            results.append(result)
        return float(result["score"])

    register_schema()
    OmegaConf.register_new_resolver("job_directory", job_directory, replace=True)
    try:
        with signals.listening(), one_line_errors():
            if sweep:
                if not flags:
                    check_sweep(arguments, config_dir)
                overrides = [word for word in arguments if "=" in word and word[0] != "-"]
                arguments = [naming_override(overrides), *arguments, "-m"]
            own_configs = [f"--config-dir={config_dir}"] if config_dir else []
            with _given_to_hydra([f"doublecross {command}", *arguments, *own_configs]):
                app()
            if failures:
                raise failures[0]
        best = Results.best()
    except signals.SignalError:
        if jobs := Results.slurm_jobs():
            advice = f"its Slurm jobs go on; to end them, run: scancel {' '.join(jobs)}"
            raise signals.stopped(advice) from None
        raise
    finally:
        results += Results.collect(launch_id)
        if not as_json:
            for result in results:
                show(result)
    if as_json and results:
        tables.print_json(results if sweep or len(results) > 1 else results[0])
    if best:
        say(best) if as_json else tables.show(best)


def _without_presets_network(config: Config, overrides: Sequence[str]) -> Config:
    """A run that has a network already keeps it, but for the keys on the command line."""
    typed = " ".join(word for word in overrides if word.lstrip("+").startswith("network"))
    keys = {k: v for k, v in asdict(config.network).items() if re.search(rf"\b{k}\b", typed)}
    return replace(config, network=NetworkShape(**keys))


def _on_its_own_gpu(config: Config, job: int) -> Config:
    if config.device.lower() not in ("auto", "cuda"):
        return config
    from doublecross.training.run.devices import share_out  # late, because it needs torch

    return replace(config, device=share_out(config.device, job))


def _run(job: Job, config: Config) -> Document | None:
    """The job's result. Under torchrun, only the leading process has one, or says why not."""
    with signals.patience(False):
        from doublecross.training.run.team import Team  # late, because they need torch
        from doublecross.training.trainer import StoppedError

    leads = Team.from_environment().leads
    try:
        with signals.patience(True):
            result = job(config)
    except StoppedError as error:
        if leads:
            raise signals.stopped(str(error)) from None
        return None
    return result.to_json() if result and leads else None


@contextmanager
def _given_to_hydra(argv: list[str]) -> Iterator[None]:
    """Hydra reads only `sys.argv`, and without this variable it prints its errors and exits."""
    usual_argv, usual_environment = sys.argv, dict(os.environ)
    sys.argv, os.environ["HYDRA_FULL_ERROR"] = argv, "1"
    try:
        yield
    finally:
        sys.argv = usual_argv
        for name in os.environ.keys() - usual_environment.keys():
            del os.environ[name]
        os.environ.update(usual_environment)
