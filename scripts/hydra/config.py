"""From overrides, by way of Hydra, to a checked `Config`, with one-line errors."""

import os
import re
import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import cast
from unittest.mock import patch

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from doublecross.configs.schema import Config
from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage import write_atomically

CONFIG_MODULE = "doublecross.configs"
_QUOTES = "'\""
_DESCRIBING = {"-h", "--help", "--hydra-help", "-c", "--cfg", "-i", "--info"}
_QUALIFYING = {"--resolve", "-p", "--package"}


@dataclass(frozen=True)
class Configs:
    """The command line's overrides, and the directory of the user's own configs."""

    overrides: list[str]
    config_dir: Path | None

    def compose(self, overrides: list[str], with_hydra: bool = False) -> DictConfig:
        with hydra.initialize_config_module(CONFIG_MODULE, version_base="1.3"):
            return hydra.compose("config", [*overrides, *self._search_path], with_hydra)

    def jobs(self) -> list[list[str]]:
        """The overrides of each job of a sweep, without any that a sweeper is to choose."""
        choices = [
            [f"{each.get_key_element()}={value}" for value in each.sweep_string_iterator()]
            if each.is_discrete_sweep()
            else [each.input_line or ""]
            for each in OverridesParser.create().parse_overrides(self.overrides)
            if not each.is_interval_sweep()
        ]
        return [list(job) for job in product(*choices)]

    def main(self, arguments: list[str], task: Callable[[DictConfig], object] = print) -> None:
        """Run Hydra's own command line, which sweeps and prints help. It reads only `sys.argv`."""
        with (
            patch.object(sys, "argv", [sys.argv[0], *self._search_path, *arguments]),
            patch.dict(os.environ, HYDRA_FULL_ERROR="1"),  # raise errors, and do not print them
            # One of Hydra 1.3's help texts is no string, which Python 3.14 would refuse.
            patch.object(ArgumentParser, "_check_help", create=True),
        ):
            hydra.main(f"pkg://{CONFIG_MODULE}", "config", "1.3")(lambda config: task(config))()

    @property
    def _search_path(self) -> list[str]:
        directory = self.config_dir
        return [f"hydra.searchpath=[{quoted(f'file://{directory}')}]"] if directory else []


def asks_for_description(command: str, words: list[str]) -> bool:
    """Whether a flag of Hydra's own asks for the help or the config, and not for a run."""
    flags = {word.partition("=")[0] for word in words if word.startswith("-")}
    if unknown := flags - _DESCRIBING - _QUALIFYING:
        raise DoublecrossError(
            f"unknown flag {quote(min(unknown))}: {command} takes KEY=VALUE, as in out=runs/a"
        )
    if flags and flags <= _QUALIFYING:
        raise DoublecrossError("--resolve and --package go with --cfg, as in --cfg job")
    return bool(flags)


def register_schema() -> None:
    schema = OmegaConf.structured(Config)
    # Frozen dataclasses make read-only nodes, which Hydra could not override.
    for node in (schema, *(child for _, child in schema.items_ex(resolve=False))):
        if OmegaConf.is_config(node):
            OmegaConf.set_readonly(node, False)
    OmegaConf.register_new_resolver("launch_time", _launch_time, replace=True, use_cache=True)
    ConfigStore.instance().store("schema", schema)


def _launch_time() -> str:
    """The name of a run that is given none. When torchrun restarts the run, it stays the same."""
    now = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    errors = Path(os.environ.get("TORCHELASTIC_ERROR_FILE", ""))
    if not errors.match("*/attempt_*/*/error.json"):  # in a directory that lasts for one launch
        return now
    note = errors.parents[2] / f"doublecross-out-{os.environ.get('LOCAL_RANK')}"
    if not note.exists():
        write_atomically(note, now.encode())
    return note.read_text("utf-8")


def quoted(text: str) -> str:
    """Commas, brackets, `=` and accents are text to Hydra's grammar only inside quotes."""
    return "'" + re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + (m[2] and "\\'"), text) + "'"


def to_config(composed: DictConfig) -> Config:
    """Build the dataclasses, whose own checks refuse impossible values."""
    return cast(Config, OmegaConf.to_object(composed))


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except OverrideParseException as error:
        key, equals, value = error.override.partition("=")
        spelling = shlex.quote(f"{key}={quoted(value.strip(_QUOTES))}")
        hint = f"; if the value is meant as text, write {spelling}" if equals and key else ""
        raise DoublecrossError(f"expected KEY=VALUE, got {quote(error.override)}{hint}") from None
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
        at, message = getattr(cause, "full_key", None), str(cause).splitlines()[0]
        if message.startswith("Ambiguous value"):
            message += "; add -m to sweep over a list"
        raise DoublecrossError(f"bad value for {at}: {message}" if at else message) from None
