"""The one place where bytes become text: UTF-8, 16 or 32, with a BOM or without."""

import json
from io import BufferedReader, BytesIO, TextIOWrapper
from pathlib import Path

from doublecross.core.errors import DoublecrossError


def as_text(
    stream: BufferedReader, errors: str = "strict", encoding: str | None = None
) -> TextIOWrapper:
    return TextIOWrapper(stream, encoding or json.detect_encoding(stream.peek(4)), errors)


def decode(data: bytes, errors: str = "strict") -> str:
    return as_text(BufferedReader(BytesIO(data)), errors).read()


def read_text(path: Path, limit: int) -> str:
    """Read a file of at most `limit` bytes. Call in `reading`."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise DoublecrossError(f"it is larger than {limit >> 20} MB")
    return decode(data)
