"""The `ladder.*` config keys, from a YAML file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import OmegaConf

from doublecross.arena.ladder.config import PRESETS, LadderConfig
from doublecross.core.board_folders import split_boards
from doublecross.core.checks import read_count
from doublecross.env import DoublecrossError
from doublecross.scripts.hydra.arguments import TYPES, is_count
from doublecross.scripts.hydra.config import one_line_errors
from doublecross.storage import read_text, reading

_MAX_BYTES = 1 << 20


def read_ladder_config(path: Path) -> LadderConfig:
    """The keys may stand alone, or under `ladder:` as in a pipeline's config."""
    with reading(path, "ladder config"), one_line_errors():
        try:
            # This loader leaves every value as text, so a level may be called No or 007.
            document = yaml.compose(read_text(path, _MAX_BYTES), yaml.BaseLoader)
            given = _ladder_keys(document)
        except yaml.YAMLError as error:
            raise DoublecrossError(" ".join(str(error).split())) from None
        merged = OmegaConf.merge(OmegaConf.structured(LadderConfig), given)
        return cast(LadderConfig, OmegaConf.to_object(merged))


def _ladder_keys(document: yaml.Node | None) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in _entries(document):
        if key in given:
            raise DoublecrossError(f"it gives {key} twice")
        given[key] = _typed(key, value)
    return {key: value for key, value in given.items() if value not in ("", "null")}


def _entries(node: yaml.Node | None) -> Iterator[tuple[str, Any]]:
    """Beside a `ladder:` block, the keys that belong to training are passed over."""
    if not isinstance(node, yaml.MappingNode):
        raise DoublecrossError("expected keys and values, as in 'preset: equal'")
    named = [(str(key.value).lower(), value) for key, value in node.value]
    of_pipeline = any(key.partition(".")[0] == "ladder" for key, _ in named)
    for key, inner in named:
        value = yaml.constructor.BaseConstructor().construct_object(inner, deep=True)
        for_training = key in (*TYPES, "defaults", "hydra") and not key.startswith("ladder")
        for_training |= key == "preset" and str(value).lower() not in PRESETS
        if key == "ladder":
            yield from _entries(inner)
        elif not (of_pipeline and for_training):
            yield key.removeprefix("ladder."), value


def _typed(key: str, value: Any) -> Any:
    if not isinstance(value, str) or value in ("", "null"):
        return value
    if key == "boards":
        return split_boards(value)
    if key in ("names", "targets", "panel"):
        parts = re.split("[,;]", value) if re.search("[,;]", value) else value.split()
        return [part.strip() for part in parts if part.strip()]
    count = read_count(value) if is_count(f"ladder.{key}") else None
    return value if count is None else count
