"""From `key=value` arguments, as people type them, to what Hydra's grammar takes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, is_dataclass
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any, get_type_hints

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from doublecross.configs.schema import Config
from doublecross.core.checks import read_count
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.store_names import scheme_of
from doublecross.env import Board
from doublecross.scripts.hydra.config import CONFIG_MODULE, quoted
from doublecross.storage import user_path

_UNSET = ("", "null", "none")
_CONFIG_DIR = ("-cd", "--config-dir")
_SPECS = ("init", "imitate.agent", "style.reward", "ppo.extra_loss")
_PLAIN_CURVES = re.compile(r"[\w/,+-]*", re.A)  # left as typed, which names a sweep's directories
_FURTHER_PART = re.compile(r"[\w.]+\s*=")  # of a spec, or of the name of a sweep's directory


def _types(config: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, kind in get_type_hints(config).items():
        if kind is not KW_ONLY:
            yield prefix + name, kind
        if is_dataclass(kind):
            yield from _types(kind, f"{prefix}{name}.")


TYPES = dict(_types(Config))
"""Every key, with its type."""


def is_count(key: str) -> bool:
    return TYPES.get(key) in (int, int | None)


def split_config_dir(words: list[str]) -> tuple[list[str], Path | None]:
    """Take out `--config-dir DIR`, which may stand anywhere."""
    rest, directory, each = [], None, iter(words)
    for word in each:
        flag, _, given = word.partition("=")
        if flag not in _CONFIG_DIR:
            rest.append(word)
        elif not (given := given or next(each, "")) or not user_path(given).is_dir():
            raise DoublecrossError(f"{flag} needs a directory, got {quote(given, 200)}")
        else:
            directory = user_path(given).absolute()
    return rest, directory


def normalise(argument: str, sweep: bool, config_dir: Path | None = None) -> list[str]:
    key, equals, value = argument.partition("=")
    name = key.lstrip("+~").lower()
    if not equals or argument.startswith("-") or re.match(r"hydra[./]", name):
        return [argument]
    if name == "board":
        return _board(value, sweep)
    if name == "preset":
        value = _presets(value, config_dir)
    elif name not in TYPES:
        if config_dir and name and (config_dir / key.lstrip("+~")).is_dir():  # the user's own group
            return [argument]
        ending = [other for other in TYPES if other.endswith(f".{name}")]
        close = ending or get_close_matches(name, [*TYPES, "preset"], n=1)
        hint = f"did you mean {close[0]}?" if close else "--help lists the keys"
        raise DoublecrossError(f"unknown key {quote(key)}: {hint}")
    elif name == "imitate.games" and _is_one_source(value):
        value = f"[{quoted(value)}]"
    elif TYPES[name] in (list[str], list[str] | None):
        value = _lists(value, sweep)
    elif value.startswith(("'", '"')):
        pass
    elif is_count(name):
        value = _counts(name, value, sweep)
    elif name in ("out", "imitate.bundle"):
        value = quoted(os.path.expanduser(value))  # noqa: PTH111 (pathlib would change "")
    elif name in _SPECS or (name == "evaluation.score" and not _PLAIN_CURVES.fullmatch(value)):
        specs = _items(value) if sweep and value else [value]
        value = ",".join("null" if spec.lower() in _UNSET else quoted(spec) for spec in specs)
    return [f"{key.lower()}={value}"]


def _is_one_source(value: str) -> bool:
    is_url = scheme_of(value) is not None and "," not in value
    return is_url or (bool(value) and os.path.exists(user_path(value)))  # noqa: PTH110


def _board(value: str, sweep: bool) -> list[str]:
    if len(sizes := value.split(",")) > 1 and all(re.search(r"\d\D+\d", size) for size in sizes):
        if not sweep:
            raise DoublecrossError(f"board={value} lists several: add -m to sweep over them")
        boards = (f"{{rows:{board.rows},cols:{board.cols}}}" for board in map(Board.parse, sizes))
        return [f"board={','.join(boards)}"]
    board = Board.parse(value)
    return [f"board.rows={board.rows}", f"board.cols={board.cols}"]


def _presets(value: str, config_dir: Path | None) -> str:
    found = [*(files(CONFIG_MODULE) / "preset").iterdir()]
    found += config_dir.glob("preset/*") if config_dir else []
    names = {file.name[:-5].lower(): file.name[:-5] for file in found if file.name[-5:] == ".yaml"}
    asked = [name.strip().removesuffix(".yaml") for name in value.lower().split(",")]
    if not set(asked) <= names.keys():
        where = f"; your own go in {config_dir / 'preset'}" if config_dir else ""
        expected = ", ".join(sorted(names.values()))
        raise DoublecrossError(f"unknown preset {quote(value)}: expected {expected}{where}")
    return ",".join(names[name] for name in asked)


def _counts(key: str, value: str, sweep: bool) -> str:
    parts = value.split(",") if sweep else [value]
    if len(parts) > 1 and any(re.fullmatch(r"0[0-9]{2}", part.strip()) for part in parts):
        raise DoublecrossError(
            f"{key}={value} is ambiguous, since commas part a sweep's values: write 1000 or 1e3"
        )
    return ",".join(part if (n := read_count(part)) is None else str(n) for part in parts)


def _lists(value: str, sweep: bool) -> str:
    """One list, with its brackets or without. A sweep has several, or one for each bare item."""
    if value.lower() in _UNSET:
        return "null" if value else "[]"
    if _is_plain_list(value) or re.search(r"(^|[\[,])\s*['\"]|^\w+\(|\$\{", value):
        return value
    if value.startswith("[") and value.endswith("]"):
        lists = [_items(inside) for inside in re.split(r"\]\s*,\s*\[", value[1:-1])]
    else:
        lists = [[item] for item in _items(value)] if sweep else [_items(value)]
    return ",".join(f"[{','.join(map(quoted, items))}]" for items in lists)


def _is_plain_list(value: str) -> bool:
    """It is left as it was typed, because that text names a sweep's directories."""
    with suppress(HydraException):
        parsed = OverridesParser.create().parse_override(f"key={value}").value()
        return isinstance(parsed, list) and all(isinstance(item, str) for item in parsed)
    return False


def _items(text: str) -> list[str]:
    """Part at commas, but keep `juno,temperature=0.5` and `sweep/seed=1,minutes=2` whole."""
    items: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if items and _FURTHER_PART.match(part) and not os.path.exists(part):  # noqa: PTH110
            items[-1] += f",{part}"
        else:
            items.append(part)
    return items
