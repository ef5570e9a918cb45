"""Hashes of bytes and of JSON values."""

import hashlib
import json


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(document: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


def hashed_name(name: str, data: bytes, suffix: str) -> str:
    """A file name that changes with its contents, as `DirectoryFormat.write` needs."""
    return f"{name.lower()}-{sha256(data)[:8]}{suffix}"
