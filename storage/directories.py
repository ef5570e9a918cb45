"""Directories that are replaced in one step."""

import json
import re
import shutil
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage.documents import Document, json_text, read_document
from doublecross.storage.files import check_writable, reading, write_atomically

# Hidden files, what Windows leaves, and files named by `hashed_name`, which nothing can overwrite.
_HARMLESS = re.compile(r"\..*|thumbs\.db|desktop\.ini|.+-[0-9a-f]{8}\.(onnx|safetensors)", re.I)


def is_vacant(directory: Path, ours: Container[str] = ()) -> bool:
    """Whether it is a directory that is as good as empty."""
    return directory.is_dir() and all(
        path.name in ours or _HARMLESS.fullmatch(path.name) for path in directory.iterdir()
    )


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
        if (directory / self.manifest).is_file():
            ours = self._files(self.read(directory))
        else:
            ours = self._begun(directory)
            if directory.exists() and not is_vacant(directory, ours):
                raise DoublecrossError(
                    f"{directory} exists and is not a {self.kind}: choose a new or empty directory"
                )
        check_writable(directory)
        return ours

    def write(self, directory: Path, document: Document, files: Mapping[str, bytes]) -> None:
        """Create or replace the directory's contents in one step.

        Name the files with `hashed_name`, so that new ones never disturb old ones. Replacing the
        manifest then switches from one set to the other. Files that neither lists are left alone.
        """
        outdated = self.check_destination(directory) - files.keys()
        created = not directory.exists()
        directory.mkdir(parents=True, exist_ok=True)
        added = [directory / name for name in files if not (directory / name).exists()]
        text = json_text({"format": self.version} | document)
        plan = directory / self._plan
        try:
            if not (directory / self.manifest).exists():
                write_atomically(plan, json_text(sorted(outdated | files.keys())).encode())
            for name, data in files.items():
                write_atomically(directory / name, data)
            write_atomically(directory / self.manifest, text.encode())
        except OSError:
            for path in added + [plan] * (not outdated):
                path.unlink(missing_ok=True)
            if created:
                shutil.rmtree(directory, ignore_errors=True)
            raise
        for name in (*outdated, self._plan):
            (directory / name).unlink(missing_ok=True)

    @property
    def _plan(self) -> str:
        """Until there is a manifest, this file tells a later try which files are its own."""
        return f".{self.kind}.unfinished"

    def _begun(self, directory: Path) -> set[str]:
        if not (plan := directory / self._plan).is_file():
            return set()
        with reading(plan, "list of files"):
            return set(json.loads(plan.read_bytes())) & {path.name for path in directory.iterdir()}

    def _files(self, document: Document) -> set[str]:
        return {entry["file"] for entry in document[self.listing]}
