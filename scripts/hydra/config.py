"""From overrides, by way of Hydra, to a checked `Config`, with one-line errors."""

import os
import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import cast
from unittest.mock import patch

from hydra import compose, version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from doublecross.configs.schema import Config
from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage import write_atomically

CONFIG_MODULE = "doublecross.configs"
_QUOTES = "'\""
_HYDRA_FLAGS = {"-h", "--help", "--hydra-help", "-c", "--cfg", "--resolve", "-p", "--package"}
_HYDRA_FLAGS |= {"-i", "--info", "-cn", "--config-name"}


@dataclass(frozen=True)
class Configs:
    """Hydra, with our configs and the user's on its path, and what the command line asks of it."""

    hydra: Hydra
    flags: Namespace

    @property
    def name(self) -> str:
        return self.flags.config_name or "config"

    @property
    def overrides(self) -> list[str]:
        return list(self.flags.overrides)

    def compose(self, overrides: list[str]) -> Config:
        return to_config(compose(self.name, overrides))

    def asks_for_sweep(self) -> bool:
        """As a preset may, with `hydra.mode`."""
        return bool(self.hydra.get_mode(self.name, self.overrides) == RunMode.MULTIRUN)

    def describe(self) -> bool:
        """If a flag of Hydra's own asks for it, print the help or the config."""
        flags = self.flags
        if flags.help:
            self.hydra.app_help(self.name, _parser(), flags)
        elif flags.hydra_help:
            self.hydra.hydra_help(self.name, _parser(), flags)
        elif flags.cfg:
            self.hydra.show_cfg(self.name, self.overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            self.hydra.show_info(flags.info, self.name, self.overrides)
        elif flags.resolve or flags.package:
            raise DoublecrossError("--resolve and --package go with --cfg, as in --cfg job")
        else:
            return False
        return True


@contextmanager
def open_configs(command: str, words: list[str], config_dir: Path | None) -> Iterator[Configs]:
    """As `hydra.main` would, but that reads only `sys.argv`, and prints its errors and exits."""
    flags = {word.partition("=")[0] for word in words if word.startswith("-")}
    if unknown := flags - _HYDRA_FLAGS:
        raise DoublecrossError(
            f"unknown flag {quote(min(unknown))}: {command} takes KEY=VALUE, as in out=runs/a"
        )
    _register_schema()
    version.setbase("1.3")
    path = create_config_search_path(f"pkg://{CONFIG_MODULE}")
    if config_dir:
        path.prepend("command-line", f"file://{config_dir}", SearchPathQuery(provider="schema"))
    parsed = _parser().parse_intermixed_args(words)
    try:
        with one_line_errors():
            yield Configs(Hydra.create_main_hydra2(command, path), parsed)
    finally:
        GlobalHydra.instance().clear()


def _parser() -> ArgumentParser:
    """One of Hydra 1.3's help texts is no string, which Python 3.14's argparse would refuse."""
    with patch.object(ArgumentParser, "_check_help", create=True):
        return get_args_parser()


def _register_schema() -> None:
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
