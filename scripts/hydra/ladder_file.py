"""The `ladder.*` config keys, from a YAML file."""

from pathlib import Path
from typing import cast

import yaml
from omegaconf import OmegaConf

from doublecross.arena.ladder.config import LadderConfig
from doublecross.env import DoublecrossError
from doublecross.scripts.hydra.config import one_line_errors
from doublecross.storage import read_text, reading

_MAX_BYTES = 1 << 20


def read_ladder_config(path: Path) -> LadderConfig:
    """The keys may stand alone, or under `ladder:` as in a pipeline's config."""
    with reading(path, "ladder config"), one_line_errors():
        try:
            # This loader leaves every value as text, so a level may be called No or 007.
            keys = yaml.load(read_text(path, _MAX_BYTES), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise DoublecrossError(" ".join(str(error).split())) from None
        keys = keys.get("ladder", keys) if isinstance(keys, dict) else keys
        if not isinstance(keys, dict):
            raise DoublecrossError("expected keys and values, as in 'preset: equal'")
        given = {key.lower(): value for key, value in keys.items() if value not in ("", "null")}
        for key in ("names", "targets"):
            if isinstance(given.get(key), str):
                given[key] = given[key].replace(",", " ").split()
        merged = OmegaConf.merge(OmegaConf.structured(LadderConfig), given)
        return cast(LadderConfig, OmegaConf.to_object(merged))
