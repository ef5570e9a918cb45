"""Writing files so that a crash loses nothing, and reading versioned ones."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from doublecross.env.errors import DoublecrossError, quote

Document = dict[str, Any]
Tensors = dict[str, NDArray[np.float32]]

# safetensors writes metadata keys in a random order, so one key holds it all.
_HEADER_KEY = "doublecross"
_MAX_DOCUMENT_BYTES = 16 << 20
_KINDS = {int: "a whole number", str: "a string", list: "a list", dict: "an object"}


class DamagedError(DoublecrossError):
    """A file that is not what it should be, as opposed to one that needs a later release."""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(document: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


def hashed_name(name: str, data: bytes, suffix: str) -> str:
    """A file name that changes with its contents, as `DirectoryFormat.write` needs."""
    return f"{name.lower()}-{sha256(data)[:8]}{suffix}"


def write_atomically(path: Path, data: bytes, previous: Path | None = None) -> None:
    """Afterwards `path` holds either all of `data` or whatever it held before.

    Given `previous`, the old contents move there once the new ones are on disk. A crash between
    the two renames leaves only `previous`.
    """
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if previous and path.exists():
            path.replace(previous)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a missing or damaged file raises into one line that names it."""
    try:
        yield
    except DoublecrossError as error:
        raise DoublecrossError(f"cannot use the {kind} {path}: {error}") from None
    except OSError as error:
        cause = error.strerror or "it is missing, or is not a file"
        raise DoublecrossError(f"cannot read the {kind} {path}: {cause}") from None
    except (
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        safetensors.SafetensorError,
    ) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise DamagedError(f"{path} is damaged or is not a {kind}: {cause}") from None


def read_text(path: Path, limit: int) -> str:
    """Read JSON text of at most `limit` bytes, however an editor saved it. Call in `reading`."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise DoublecrossError(f"it is larger than {limit >> 20} MB")
    return data.decode(json.detect_encoding(data))


def read_document(path: Path, newest_format: int) -> Document:
    """Read a versioned JSON file. Call in `reading`."""
    document: Document = json.loads(read_text(path, _MAX_DOCUMENT_BYTES))
    check_format(document, newest_format)
    return document


def parse_row(text: str, newest_format: int, required: Mapping[str, type]) -> Document:
    """Read one row of JSON Lines, which must have these keys, of these types."""
    try:
        row = json.loads(text.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}"), parse_float=_number)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise DoublecrossError(f"expected one JSON object, got {quote(text)}")
    check_format({"format": 1} | row, newest_format)
    for key, kind in required.items():
        if type(row.get(key)) is not kind:
            found = quote(row[key]) if key in row else "none"
            raise DoublecrossError(f"expected {_KINDS[kind]} for {key}, got {found}")
    return row


def _number(text: str) -> float:
    """Data frames write 5 as 5.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


def check_format(document: Document, newest: int) -> None:
    version = document["format"]
    if type(version) is not int or version < 1:
        raise ValueError(f"its format is {quote(version)}")
    if version > newest:
        raise DoublecrossError(
            f"it has format {version}, and this release reads up to {newest}; upgrade doublecross"
        )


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


@dataclass(frozen=True)
class DirectoryFormat:
    """A directory that is one JSON manifest and the files that it lists: a ladder or a bundle.

    Attributes:
        listing: The manifest's key for a list of objects, each of which has a `file`.
    """

    kind: str
    manifest: str
    listing: str
    version: int

    def read(self, directory: Path) -> Document:
        path = directory / self.manifest
        if not path.is_file():
            raise DoublecrossError(f"{directory} is not a {self.kind}: it has no {self.manifest}")
        with reading(path, f"{self.kind} manifest"):
            document = read_document(path, self.version)
            for name in self._files(document):
                if name in ("", ".", "..") or any(mark in name for mark in "/\\:\0"):
                    raise DoublecrossError(f"the file name {quote(name)} leaves the directory")
        return document

    def check_destination(self, directory: Path) -> set[str]:
        """Refuse a directory that holds something else. Return the files to be replaced."""
        if not directory.exists():
            ancestor = next(parent for parent in directory.absolute().parents if parent.exists())
            if not ancestor.is_dir():
                raise DoublecrossError(f"cannot create {directory}: {ancestor} is a file")
            return set()
        if directory.is_dir() and not any(directory.iterdir()):
            return set()
        if not (directory / self.manifest).is_file():
            raise DoublecrossError(
                f"{directory} exists and is not a {self.kind}: choose a new or empty directory"
            )
        return self._files(self.read(directory))

    def write(self, directory: Path, document: Document, files: Mapping[str, bytes]) -> None:
        """Create or replace the directory's contents in one step.

        Name the files with `hashed_name`, so that new ones never disturb old ones. Replacing the
        manifest then switches from one set to the other. Files that neither lists are left alone.
        """
        outdated = self.check_destination(directory) - files.keys()
        created = not directory.exists()
        directory.mkdir(parents=True, exist_ok=True)
        added = [directory / name for name in files if not (directory / name).exists()]
        text = json.dumps({"format": self.version} | document, indent=1) + "\n"
        try:
            for name, data in files.items():
                write_atomically(directory / name, data)
            write_atomically(directory / self.manifest, text.encode())
        except OSError:
            for path in added:
                path.unlink(missing_ok=True)
            if created:
                shutil.rmtree(directory, ignore_errors=True)
            raise
        for name in outdated:
            (directory / name).unlink(missing_ok=True)

    def _files(self, document: Document) -> set[str]:
        return {entry["file"] for entry in document[self.listing]}
