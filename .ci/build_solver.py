"""Compile core/solver/ to WebAssembly, for Python and for JavaScript.

With --check it writes nothing, and fails if the committed files are not what the source gives.
The compiler is large, so it gets a virtual environment of its own in build/.
"""

import base64
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

COMPILER = "ziglang==0.17.1"
FLAGS = (
    "--target=wasm32-freestanding -std=c11 -O2 -s -mbulk-memory -msimd128 -ffp-contract=off "
    "-Wall -Wextra -Werror -rdynamic -Wl,--no-entry -Wl,-z,stack-size=262144"
)
ROOT = Path(__file__).resolve().parents[1]
IN_JAVASCRIPT = """\
// core/solver/solver.wasm, as text, so that it needs no file to be fetched or bundled.
// .ci/build_solver.py writes this file.

/** @type {{string}} */
export const SOLVER =
  "{}";
"""


def compile_module() -> bytes:
    python = ROOT / "build/compiler/bin/python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, COMPILER], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "solver.wasm")
        command = [python, "-m", "ziglang", "cc", *FLAGS.split(), "search.c", "-o", out]
        subprocess.run(command, cwd=ROOT / "core/solver", check=True)
        return out.read_bytes()


def main() -> None:
    module = compile_module()
    text = IN_JAVASCRIPT.format(base64.b64encode(module).decode())
    files = {"core/solver/solver.wasm": module, "export/javascript/solver-module.js": text.encode()}
    for name, data in files.items():
        if "--check" not in sys.argv:
            (ROOT / name).write_bytes(data)
        elif (ROOT / name).read_bytes() != data:
            sys.exit(f"{name} is not what its source gives: run python3 .ci/build_solver.py")


if __name__ == "__main__":
    main()
