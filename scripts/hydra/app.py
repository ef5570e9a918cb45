"""Running a command on the config that Hydra composes, or on each config of a sweep."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import SWEEP_PAGE, list_checkpoints
from doublecross.configs.schema import Config
from doublecross.core.errors import DoublecrossError
from doublecross.scripts import signals
from doublecross.scripts.hydra.arguments import normalise, split_config_dir
from doublecross.scripts.hydra.config import (
    Configs,
    asks_for_description,
    one_line_errors,
    register_schema,
    to_config,
)
from doublecross.scripts.hydra.sweeps import Sweep, leave_result
from doublecross.scripts.output import tables
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.summaries import print_sweep
from doublecross.scripts.process import set_up_process
from doublecross.storage import Document, user_path

_SWEEP_FLAGS = {"-m", "--multirun"}


class Result(Protocol):
    def to_json(self) -> Document:
        """It has a `score`."""


Job = Callable[[Config], Result | None]
"""It trains, and asks `signals.stop_requested` whether to stop."""


def launch(command: str, arguments: list[str], job: Job, show: Callable[[Document], None]) -> None:
    """Run `job` on each config that the arguments describe, and print the results."""
    as_json, is_sweep = "--json" in arguments, not _SWEEP_FLAGS.isdisjoint(arguments)
    words = [word for word in arguments if word not in {"--json", *_SWEEP_FLAGS}]
    words, config_dir = split_config_dir(words)
    words = [part for word in words for part in normalise(word, is_sweep, config_dir)]
    configs = Configs(words, config_dir)
    register_schema()
    with one_line_errors():
        if asks_for_description(command, words):
            configs.main(words)
            return
        # A preset may ask for a sweep too.
        if is_sweep or configs.compose(configs.jobs()[0], True).hydra.mode == RunMode.MULTIRUN:
            _run_sweep(Sweep.prepare(configs), job, None if as_json else show)
            return
        with signals.listening():
            result = _run(job, to_config(configs.compose(words)), words)
    if result and as_json:
        tables.print_json(result)
    elif result:
        show(result)


def _run_sweep(sweep: Sweep, job: Job, show: Callable[[Document], None] | None) -> None:
    """Without `show`, print JSON. With it, the jobs that finished are shown whatever follows."""
    try:
        with signals.listening():
            sweep.run(partial(_run_in_sweep, job, sweep.results, os.getpid()))
    except signals.SignalError:
        if jobs := sweep.slurm_jobs():
            advice = f"its Slurm jobs go on; to end them, run: scancel {' '.join(jobs)}"
            raise signals.stopped(advice) from None
        raise
    finally:
        results = sweep.collect()
        if show:
            for result in results:
                show(result)
    if results and not show:
        tables.print_json(results)
    elif results:
        _summarize(sweep.directory)
    if best := sweep.best():
        (tables.show if show else say)(best)


def _summarize(sweep: Path) -> None:
    from doublecross.training.sweeps.summary import summarize_sweep  # late, because it needs torch

    try:
        with stage("summarize") as progress:
            summary = summarize_sweep(sweep, out=sweep / SWEEP_PAGE, progress=progress)
    except DoublecrossError as error:  # the training has succeeded all the same
        say(f"warning: the sweep has no summary: {error}")
        return
    print()
    print_sweep(summary, sweep / SWEEP_PAGE)


def _run_in_sweep(job: Job, results: Path, launcher: int, composed: DictConfig) -> float | None:
    """Return the score, for a sweeper to optimise."""
    if os.getpid() != launcher:
        set_up_process()
        signals.listen_in_worker()
    context = HydraConfig.get()
    config = replace(to_config(composed), out=context.runtime.output_dir)
    result = _run(job, _on_its_own_gpu(config, context.job.num), context.overrides.task)
    if result is None:
        return None
    leave_result(results, context.job.num, result)
    return float(result["score"])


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


def _run(job: Job, config: Config, overrides: Sequence[str]) -> Document | None:
    """The job's result. Under torchrun, only rank 0 returns one or reports an error."""
    if config.init or list_checkpoints(user_path(config.out)):
        config = _without_presets_network(config, overrides)
    with signals.patience(False):
        from doublecross.training.run.processes import ProcessGroup  # late, because they need torch
        from doublecross.training.trainer import StoppedError

    is_rank_zero = ProcessGroup.from_environment().is_rank_zero
    try:
        with signals.patience(True):
            result = job(config)
    except StoppedError as error:
        if is_rank_zero:
            raise signals.stopped(str(error)) from None
        return None
    return result.to_json() if result and is_rank_zero else None
