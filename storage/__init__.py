"""Atomic writes, manifests and reading text. Nothing here knows of the game."""

from doublecross.storage.directories import DirectoryFormat
from doublecross.storage.documents import Document, parse_row, read_document
from doublecross.storage.files import DamagedError, reading, write_atomically
from doublecross.storage.hashes import digest, hashed_name, sha256
from doublecross.storage.tensors import Tensors, pack_tensors, unpack_tensors
from doublecross.storage.text import as_text, decode, read_text

__all__ = [
    "DamagedError",
    "DirectoryFormat",
    "Document",
    "Tensors",
    "as_text",
    "decode",
    "digest",
    "hashed_name",
    "pack_tensors",
    "parse_row",
    "read_document",
    "read_text",
    "reading",
    "sha256",
    "unpack_tensors",
    "write_atomically",
]
