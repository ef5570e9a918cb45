import re
import shutil
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    if page.name != "library.md"  # the pipeline's tests run it, as a script
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
]


@pytest.fixture
def small_distribution(monkeypatch):
    """The runtime's folder, under the name that it has when it is installed alone."""
    spec = spec_from_file_location("doublecross_runtime", ROOT / "export/runtime/__init__.py")
    monkeypatch.setitem(sys.modules, spec.name, module_from_spec(spec))
    spec.loader.exec_module(sys.modules[spec.name])


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_examples_run(code, cli, request):
    if "doublecross_runtime" in code:
        request.getfixturevalue("small_distribution")
        shutil.copytree(request.getfixturevalue("exported"), "bundle")
    exec(code, {})
