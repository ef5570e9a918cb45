"""Installing a commit beside today's code, to measure the last release as a peer."""

import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

RELEASE = "7818264"  # 0.3.0


@contextmanager
def installed(commit: str) -> Iterator[Path]:
    """Where it is installed. That needs a git checkout."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with TemporaryDirectory() as scratch, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(source := Path(scratch, "source"), filter="data")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", scratch]
        subprocess.run([*pip, source], check=True)
        yield Path(scratch)
