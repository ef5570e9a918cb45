"""From what Hydra composes to a checked `Config`, with one-line errors."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from doublecross.configs.schema import Config
from doublecross.core.errors import DoublecrossError, quote

CONFIG_MODULE = "doublecross.configs"
_QUOTES = "'\""


def register_schema() -> None:
    schema = OmegaConf.structured(Config)
    # Frozen dataclasses make read-only nodes, which Hydra could not override.
    for node in (schema, *(child for _, child in schema.items_ex(resolve=False))):
        if OmegaConf.is_config(node):
            OmegaConf.set_readonly(node, False)
    ConfigStore.instance().store("schema", schema)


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
        hint = f"; if the value is meant as text, write {spelling}" * bool(equals and key)
        raise DoublecrossError(f"expected KEY=VALUE, got {quote(error.override)}{hint}") from None
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
        at, message = getattr(cause, "full_key", None), str(cause).splitlines()[0]
        if message.startswith("Ambiguous value"):
            message += "; add -m to sweep over a list"
        raise DoublecrossError(f"bad value for {at}: {message}" if at else message) from None
