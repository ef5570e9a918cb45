"""Directories that are replaced in one step."""

import json
import re
import shutil
from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from doublecross.core.board_folders import BOARD_FOLDER, why_not
from doublecross.core.errors import DoublecrossError, quote
from doublecross.storage.documents import Document, json_text, read_document
from doublecross.storage.files import check_writable, reading, write_atomically
from doublecross.storage.schemas import validated

# Hidden files, what Windows leaves, and files named by `hashed_name`, which nothing can overwrite.
_HARMLESS = re.compile(r"\..*|thumbs\.db|desktop\.ini|.+-[0-9a-f]{8}\.(onnx|safetensors)", re.I)
_SEPARATOR = re.compile(r"[/\\:\0]")  # on any system


def is_vacant(directory: Path, ours: Container[str] = ()) -> bool:
    """Whether it is a directory that is as good as empty."""
    return directory.is_dir() and all(
        path.name in ours or _HARMLESS.fullmatch(path.name) for path in directory.iterdir()
    )


@dataclass(frozen=True)
class _Entry:
    file: str


@dataclass(frozen=True)
class DirectoryFormat:
    """A directory that is one JSON manifest and the files that it lists, such as a bundle.

    Attributes:
        listing: The manifest's key for a list of objects, each of which has a `file`.
        also: The key of a second such list, which a manifest may leave out.
        nested: Whether files may lie in folders, with names such as `web/page.js`.
    """

    kind: str
    manifest: str
    listing: str
    version: int
    nested: bool = False
    also: str | None = None

    def read(self, directory: Path) -> Document:
        path = directory / self.manifest
        if not path.is_file():
            raise DoublecrossError(
                f"{directory} is not a {self.kind}: {why_not(directory, self.manifest)}"
            )
        with reading(path, f"{self.kind} manifest"):
            document = read_document(path, self.version)
            self._check_names(self._files(document))
        return document

    def check_destination(self, directory: Path) -> set[str]:
        """Refuse a directory that holds something else. Return the files to be replaced."""
        if (directory / self.manifest).is_file():
            ours = self._files(self.read(directory))
        else:
            ours = self._begun(directory)
            if directory.exists() and not is_vacant(directory, ours | _folders(ours)):
                raise DoublecrossError(
                    f"{directory} exists and is not a {self.kind}: choose a new or empty directory"
                )
        _check_folders(directory, ours)
        check_writable(directory)
        return ours

    def check_parent(self, directory: Path, *others: str) -> None:
        """Refuse a directory that holds anything but board folders and `others`."""
        ours = {path.name for path in directory.glob("*/") if BOARD_FOLDER.fullmatch(path.name)}
        if directory.exists() and not is_vacant(directory, {*ours, *others}):
            raise DoublecrossError(
                f"{directory} is to hold a {self.kind} for each board, and holds something else: "
                "choose a new or empty directory"
            )

    def write(self, directory: Path, document: Document, files: Mapping[str, bytes]) -> None:
        """Create or replace the directory's contents in one step.

        Name the files with `hashed_name`, so that new ones never disturb old ones. Replacing the
        manifest then switches from one set to the other. Files that neither lists are left alone.
        """
        outdated = self.check_destination(directory) - files.keys()
        self._check_names(files)
        _check_folders(directory, files)
        created = not directory.exists()
        directory.mkdir(parents=True, exist_ok=True)
        added = [name for name in files if not (directory / name).exists()]
        text = json_text({"format": self.version} | document)
        plan = directory / self._plan
        try:
            if not (directory / self.manifest).exists():
                write_atomically(plan, json_text(sorted(outdated | files.keys())).encode())
            for name, data in files.items():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(directory / name, data)
            write_atomically(directory / self.manifest, text.encode())
        except OSError:
            _remove(directory, added)
            if not outdated:
                plan.unlink(missing_ok=True)
            if created:
                shutil.rmtree(directory, ignore_errors=True)
            raise
        _remove(directory, [*outdated, self._plan])

    @property
    def _plan(self) -> str:
        """The file that lists an unfinished write's files, so that a retry may replace them."""
        return f".{self.kind}.unfinished"

    def _begun(self, directory: Path) -> set[str]:
        if not (plan := directory / self._plan).is_file():
            return set()
        with reading(plan, "list of files"):
            planned = validated(set[str], json.loads(plan.read_bytes()))
            self._check_names(planned)
        present = {path.name for path in directory.iterdir()}
        return {name for name in planned if name.partition("/")[0] in present}

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            parts = name.split("/") if self.nested else [name]
            if any(part in ("", ".", "..") or _SEPARATOR.search(part) for part in parts):
                raise DoublecrossError(f"the file name {quote(name)} leaves the directory")

    def _files(self, document: Document) -> set[str]:
        entries = validated(list[_Entry], document.get(self.listing), self.listing)
        if self.also:
            entries += validated(list[_Entry], document.get(self.also, []), self.also)
        return {entry.file for entry in entries}


def _folders(names: Iterable[str]) -> set[str]:
    """Every folder that holds one of the files, at any depth."""
    return {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}


def _check_folders(directory: Path, names: Iterable[str]) -> None:
    """Refuse symbolic links, through which files outside the directory could be changed."""
    for folder in sorted(_folders(names)):
        path = directory / folder
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            raise DoublecrossError(f"{path} is a link or a file, where a folder is needed: move it")


def _remove(directory: Path, names: Collection[str]) -> None:
    """Delete the files, and any folders that this leaves empty."""
    for name in names:
        (directory / name).unlink(missing_ok=True)
    for folder in sorted(_folders(names), reverse=True):
        with suppress(OSError):  # it holds something else
            (directory / folder).rmdir()
