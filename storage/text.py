"""Bytes as text."""

import json
from pathlib import Path

from doublecross.env.errors import DoublecrossError


def read_text(path: Path, limit: int) -> str:
    """Read JSON text of at most `limit` bytes, however an editor saved it. Call in `reading`."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise DoublecrossError(f"it is larger than {limit >> 20} MB")
    return data.decode(json.detect_encoding(data))
