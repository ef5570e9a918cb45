"""Versioned JSON: whole files, and rows of JSON Lines."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from doublecross.core.checks import read_number
from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage.text import read_text

Document = dict[str, Any]

_MAX_DOCUMENT_BYTES = 16 << 20
_KINDS = {int: "a whole number", str: "a string", list: "a list", dict: "an object"}


def read_document(path: Path, newest_format: int) -> Document:
    """Read a versioned JSON file. Call in `reading`."""
    document: Document = json.loads(read_text(path, _MAX_DOCUMENT_BYTES))
    check_format(document, newest_format)
    return document


def parse_object(text: str) -> Document:
    try:
        row = json.loads(text.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}"), parse_float=read_number)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise DoublecrossError(f"expected one JSON object, got {quote(text)}")
    return row


def parse_row(text: str, newest_format: int, required: Mapping[str, type]) -> Document:
    """Read one row of JSON Lines, which must have these keys, of these types."""
    row = parse_object(text)
    check_format({"format": 1} | row, newest_format)
    for key, kind in required.items():
        if type(row.get(key)) is not kind:
            found = quote(row[key]) if key in row else "none"
            raise DoublecrossError(f"expected {_KINDS[kind]} for {key}, got {found}")
    return row


def check_format(document: object, newest: int) -> None:
    if not (isinstance(document, dict) and "format" in document):
        raise ValueError("it has no 'format'")
    version = document["format"]
    if type(version) is not int or version < 1:
        raise ValueError(f"its format is {quote(version)}")
    if version > newest:
        raise DoublecrossError(
            f"it has format {version}, and this release reads up to {newest}; upgrade doublecross"
        )


def json_text(document: object) -> str:
    return json.dumps(document, indent=1) + "\n"
