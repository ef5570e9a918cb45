"""Safetensors files with a versioned header and a checksum."""

import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from doublecross.storage.documents import Document, check_format
from doublecross.storage.hashes import sha256

Tensors = dict[str, NDArray[np.float32]]

# safetensors writes metadata keys in a random order, so one key holds it all.
_HEADER_KEY = "doublecross"


def pack_tensors(header: Document, tensors: Tensors) -> bytes:
    text = json.dumps(header | {"checksum": _checksum(tensors)}, sort_keys=True)
    return safetensors.numpy.save(tensors, {_HEADER_KEY: text})


def unpack_tensors(path: Path, newest_format: int) -> tuple[Document, Tensors]:
    """Read what `pack_tensors` wrote. Call this inside `reading`."""
    with safetensors.safe_open(path, framework="numpy") as file:
        metadata = file.metadata() or {}
        if _HEADER_KEY not in metadata:
            raise ValueError("doublecross did not write it")
        header: Document = json.loads(metadata[_HEADER_KEY])
        check_format(header, newest_format)
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if header.pop("checksum", None) not in (None, _checksum(tensors)):
        raise ValueError("its tensors do not match its checksum")
    return header, tensors


def _checksum(tensors: Tensors) -> str:
    return sha256(b"".join(tensors[name].tobytes() for name in sorted(tensors)))
