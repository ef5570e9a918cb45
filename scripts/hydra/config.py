"""From `key=value` arguments to a checked `Config`, with one-line errors."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from difflib import get_close_matches
from importlib.resources import files
from typing import cast

from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from doublecross.configs.schema import Config
from doublecross.env import Board
from doublecross.env.errors import DoublecrossError, quote
from doublecross.training.config import flatten

CONFIG_MODULE = "doublecross.configs"
_UNSET = ("", "null", "none")


def register_schema() -> None:
    schema = OmegaConf.structured(Config)
    # Frozen dataclasses make read-only nodes, which Hydra could not override.
    for node in (schema, *(child for _, child in schema.items_ex(resolve=False))):
        if OmegaConf.is_config(node):
            OmegaConf.set_readonly(node, False)
    ConfigStore.instance().store("schema", schema)


def normalise(argument: str, sweep: bool) -> list[str]:
    """Turn one argument, as people type it, into what Hydra expects."""
    key, equals, value = argument.partition("=")
    name = key.lstrip("+~").lower()
    if not equals or argument.startswith("-") or re.match(r"hydra[./]", name):
        return [argument]
    if name == "board":
        board = Board.parse(value)
        return [f"board.rows={board.rows}", f"board.cols={board.cols}"]
    if name == "preset":
        value = value.lower()
        presets = sorted(
            p.name[:-5]
            for p in (files(CONFIG_MODULE) / "preset").iterdir()
            if p.name.endswith(".yaml")
        )
        if not set(value.split(",")) <= set(presets):
            raise DoublecrossError(f"unknown preset {quote(value)}: expected {', '.join(presets)}")
    elif name not in (known := [*asdict(Config()), *flatten(asdict(Config()))]):
        ending = [other for other in known if other.endswith(f".{name}")]
        close = ending or get_close_matches(name, [*known, "preset"], n=1)
        hint = f"did you mean {close[0]}?" if close else "--help lists the keys"
        raise DoublecrossError(f"unknown key {quote(key)}: {hint}")
    elif value.startswith(("'", '"')):
        pass
    elif name == "out":
        value = _quoted(os.path.expanduser(value))  # noqa: PTH111 (pathlib would change "")
    elif name == "init":
        specs = value.split(",") if sweep and "=" not in value else [value]
        value = ",".join("null" if s.lower() in _UNSET else _quoted(s) for s in specs)
    return [f"{key.lower()}={value}"]


def _quoted(path: str) -> str:
    """A path may hold commas, brackets and accents, none of which Hydra's grammar takes bare."""
    return "'" + re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + (m[2] and "\\'"), path) + "'"


def to_config(composed: DictConfig) -> Config:
    """Build the dataclasses, whose own checks refuse impossible values."""
    return cast(Config, OmegaConf.to_object(composed))


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except OverrideParseException as error:
        raise DoublecrossError(f"expected KEY=VALUE, got {quote(error.override)}") from None
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
        key, message = getattr(cause, "full_key", None), str(cause).splitlines()[0]
        if message.startswith("Ambiguous value"):
            message += "; add -m to sweep over a list"
        raise DoublecrossError(f"bad value for {key}: {message}" if key else message) from None
