"""Directories that are replaced in one step."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from doublecross.env.errors import DoublecrossError, quote
from doublecross.storage.documents import Document, json_text, read_document
from doublecross.storage.files import reading, write_atomically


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
        text = json_text({"format": self.version} | document)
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
