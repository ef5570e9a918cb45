"""Atomic writes, manifests and reading text. Nothing here knows of the game."""

from doublecross.storage.directories import DirectoryFormat, is_vacant
from doublecross.storage.documents import (
    Document,
    json_text,
    parse_object,
    parse_row,
    read_document,
)
from doublecross.storage.files import (
    DamagedError,
    check_writable,
    naming,
    reading,
    write_atomically,
)
from doublecross.storage.hashes import digest, hashed_name, sha256
from doublecross.storage.paths import AnyPath, user_path, user_paths
from doublecross.storage.schemas import (
    Count,
    Holding,
    Number,
    Range,
    Share,
    Whole,
    conform,
    validated,
)
from doublecross.storage.tensors import Tensors, pack_tensors, unpack_tensors
from doublecross.storage.text import as_text, decode, read_text

__all__ = [
    "AnyPath",
    "Count",
    "DamagedError",
    "DirectoryFormat",
    "Document",
    "Holding",
    "Number",
    "Range",
    "Share",
    "Tensors",
    "Whole",
    "as_text",
    "check_writable",
    "conform",
    "decode",
    "digest",
    "hashed_name",
    "is_vacant",
    "json_text",
    "naming",
    "pack_tensors",
    "parse_object",
    "parse_row",
    "read_document",
    "read_text",
    "reading",
    "sha256",
    "unpack_tensors",
    "user_path",
    "user_paths",
    "validated",
    "write_atomically",
]
