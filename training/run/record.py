"""`run.json`: what a run was trained with, for people to read. Resuming does not need it."""

import json
import logging
import platform
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path

import torch

from doublecross.storage import (
    DamagedError,
    Document,
    decode,
    json_text,
    read_document,
    reading,
    validated,
    write_atomically,
)
from doublecross.training.run.directory import set_aside
from doublecross.training.run.state import Snapshot

FORMAT = 1
RECORD = "run.json"
_PACKAGES = ("doublecross", "numpy", "numba")

_log = logging.getLogger(__name__)


def record_start(run: Path, snapshot: Snapshot, hardware: Document) -> None:
    """Add this start, unless it differs from the last only in when it was."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    versions["torch"] = str(torch.__version__)  # which names its build too
    start = {"config": snapshot.config, "hardware": hardware, "versions": versions}
    start |= _source()
    starts = read_starts(run)
    if starts and all(starts[-1].get(key) == value for key, value in start.items()):
        return
    when = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "step": snapshot.counters.step}
    text = json_text({"format": FORMAT, "starts": [*starts, when | start]})
    write_atomically(run / RECORD, text.encode())


def read_starts(run: Path) -> list[Document]:
    if not (run / RECORD).exists():
        return []
    try:
        with reading(run / RECORD, "run's record"):
            return validated(
                list[Document], read_document(run / RECORD, FORMAT).get("starts"), "starts"
            )
    except DamagedError as error:
        _log.warning("%s; starting a new one", error)
        set_aside(run, run / RECORD)
        return []


@cache
def _source() -> Document:
    """The commit that this code is from, if it runs from a checkout or pip took it from one."""
    here = Path(__file__).resolve()

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(here.parent), *arguments]
        return decode(subprocess.check_output(command, stderr=subprocess.DEVNULL, timeout=10))

    try:
        git("ls-files", "--error-unmatch", here.name)  # or it is installed inside another project
        edited = git("status", "--porcelain", "--untracked-files=no")
        return {"commit": git("rev-parse", "HEAD").strip(), "edited": bool(edited)}
    except (OSError, subprocess.SubprocessError):
        origin = json.loads(distribution("doublecross").read_text("direct_url.json") or "{}")
        return {"commit": origin.get("vcs_info", {}).get("commit_id"), "edited": None}
