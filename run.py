#!/usr/bin/env python3
"""Set up a virtual environment if need be, then run a command in it.

  python3 run.py pipeline out=runs/first    any doublecross command
  python3 run.py test                       the quick tests; other arguments go to pytest
  python3 run.py test --slow                the rest of the tests
  python3 run.py setup                      only install, with the development tools

The environment is .venv beside this file, or $DOUBLECROSS_VENV.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("DOUBLECROSS_VENV", ROOT / ".venv")).resolve()
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
PIP = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
OLDEST_PYTHON = (3, 11)
TIERS = {(): "not slow", ("--slow",): "slow"}
CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
CUDA_TORCH_INDEX = "https://download.pytorch.org/whl/cu130"


def has_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    return tool is not None and b"GPU " in subprocess.run([tool, "-L"], capture_output=True).stdout


def pip(*arguments: str) -> bool:
    return subprocess.run([*PIP, *arguments], stdout=sys.stderr).returncode == 0


def install(extras: str) -> None:
    """Install the project, unless this pyproject.toml is installed from here already."""
    stamp = VENV / "doublecross-installed"
    project = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() in (project + extras, project + "[dev]"):
        return
    if not shutil.which("pip", path=PROGRAMS):
        if sys.version_info < OLDEST_PYTHON:
            sys.exit(f"doublecross needs Python 3.11 or later, not {sys.version.split()[0]}")
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing into {VENV}; this takes a minute or two, once.", file=sys.stderr)

    # On Linux, plain `torch` is a CUDA build of several gigabytes. Ask pip's own sources for the
    # CPU build first, so that a mirror or a folder of wheels is enough.
    has_torch = any(any(VENV.glob(f"{lib}/site-packages/torch")) for lib in ("lib/python*", "Lib"))
    if sys.platform == "linux" and not has_torch and not has_gpu():
        found = subprocess.run([*PIP, CPU_TORCH], capture_output=True).returncode == 0
        if not (found or pip(CPU_TORCH, "--index-url", CPU_TORCH_INDEX)):
            print("No CPU build of torch came; using the far larger CUDA one.", file=sys.stderr)
    # On Windows it is the other way round: plain `torch` cannot use a GPU.
    wants_cuda = sys.platform == "win32" and not has_torch and has_gpu()
    if wants_cuda and not pip("torch>=2.13", "--index-url", CUDA_TORCH_INDEX):
        print("There is a GPU, but no CUDA build of torch came; using the CPU's.", file=sys.stderr)
    if not pip("--editable", f"{ROOT}{extras}"):
        sys.exit("could not install doublecross; pip's messages are above")
    stamp.write_text(project + extras)


def link_folders() -> None:
    """Editors and type checkers cannot follow setup.py, so show them the package as links."""
    package = ROOT / "build/types/doublecross"
    with suppress(OSError):  # Windows may forbid links, and the checkout may be read-only
        package.mkdir(parents=True, exist_ok=True)
        for folder in (init.parent.name for init in ROOT.glob("*/__init__.py")):
            if not (package / folder).is_symlink():
                (package / folder).symlink_to(f"../../../{folder}", target_is_directory=True)


def main(command: str = "--help", *arguments: str) -> None:
    if command in ("-h", "--help"):
        print(__doc__)
        return
    install("[dev]" if command in ("test", "setup") else "")
    link_folders()
    if command == "setup":
        return
    program = [str(PROGRAMS / "doublecross"), command, *arguments]
    if command == "test":
        os.chdir(ROOT)
        program = [str(PROGRAMS / "pytest"), *arguments]
        if arguments in TIERS:  # one process a core, and one thread a process
            parallel = "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"
            program[1:] = "-m", TIERS[arguments], *parallel
            os.environ["OMP_NUM_THREADS"] = "1"
    if os.name == "nt":  # where exec would not wait
        sys.exit(wait_for(program))
    os.execv(program[0], program)


def wait_for(program: list[str]) -> int:
    """The console gives Ctrl-C to the program too, which must be left to save and end by itself."""
    signal.signal(signal.SIGINT, lambda *_: None)  # it would inherit SIG_IGN
    return subprocess.run(program).returncode


if __name__ == "__main__":
    main(*sys.argv[1:])
