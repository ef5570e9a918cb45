"""Running a command as a Hydra app, once or as a sweep."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig

from doublecross.agents.storage import Document
from doublecross.configs.schema import Config
from doublecross.env.errors import DoublecrossError, quote
from doublecross.scripts.hydra_config import (
    CONFIG_MODULE,
    normalise,
    one_line_errors,
    register_schema,
    to_config,
)
from doublecross.scripts.tables import print_json

_SWEEP_FLAGS = {"-m", "--multirun"}
_HYDRA_FLAGS = {"-h", "--help", "--hydra-help", "-c", "--cfg", "--resolve", "-p", "--package"}
_HYDRA_FLAGS |= {"-i", "--info", "-cd", "--config-dir", "-cn", "--config-name"}


def launch(
    command: str,
    arguments: list[str],
    job: Callable[[Config], Document],
    show: Callable[[Document], None],
) -> None:
    """Run `job` on each config that the arguments describe, and print the results."""
    as_json = "--json" in arguments
    arguments = [part for word in arguments if word != "--json" for part in normalise(word)]
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    if unknown := flags - _SWEEP_FLAGS - _HYDRA_FLAGS:
        raise DoublecrossError(
            f"unknown flag {quote(min(unknown))}: {command} takes KEY=VALUE, as in out=runs/a"
        )
    sweep = bool(flags & _SWEEP_FLAGS)
    arguments = [word for word in arguments if word not in _SWEEP_FLAGS]
    results: list[Document] = []
    failures: list[Exception] = []

    @hydra.main(version_base="1.3", config_path=f"pkg://{CONFIG_MODULE}", config_name="config")
    def app(composed: DictConfig) -> None:
        context = HydraConfig.get()
        in_sweep = context.mode == RunMode.MULTIRUN
        try:
            config = to_config(composed)
            results.append(
                job(replace(config, out=context.runtime.output_dir) if in_sweep else config)
            )
            if not as_json:
                show(results[-1])
        except Exception as error:
            if in_sweep:
                raise
            failures.append(error)  # raised below: Hydra would add a line to say which job failed

    register_schema()
    argv = [f"doublecross {command}", *arguments, *(["-m"] if sweep else [])]
    # Hydra reads only sys.argv, and without the variable it prints its own errors and exits.
    with (
        one_line_errors(),
        patch.object(sys, "argv", argv),
        patch.dict(os.environ, HYDRA_FULL_ERROR="1"),
    ):
        if sweep and flags <= _SWEEP_FLAGS:
            _check_sweep(arguments)
        app()
        if failures:
            raise failures[0]
    if as_json and results:
        print_json(results if sweep else results[0])


def _check_sweep(overrides: list[str]) -> None:
    """Refuse a bad value in any job before the first job starts."""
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
