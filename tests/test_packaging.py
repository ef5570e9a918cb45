"""What `pyproject.toml` declares is what the source has and needs."""

import ast
import json
import re
import sys
import tomllib
from importlib.metadata import metadata, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SOURCES = [
    path
    for package in ROOT.glob("*/__init__.py")
    for path in package.parent.rglob("*.py")
    if {"build", "doublecross_runtime", "node_modules"}.isdisjoint(path.relative_to(ROOT).parts)
]


def imported():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_whatever_is_imported_is_declared():
    project = SETTINGS["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["sb3"]]
    declared = {Requirement(each).name for each in wanted}
    homes = packages_distributions()
    outside = set(imported()) - sys.stdlib_module_names - {"doublecross"}
    assert "torch" in outside
    assert {n for n in outside if declared.isdisjoint(map(canonicalize_name, homes[n]))} == set()


def test_every_folder_of_source_is_packaged():
    assert [path for path in SOURCES if not path.with_name("__init__.py").exists()] == []


def test_the_light_server_installs_on_every_python_that_the_runtime_allows():
    light = tomllib.loads((ROOT / "export/runtime/pyproject.toml").read_text("utf-8"))["project"]
    oldest = light["requires-python"].removeprefix(">=")
    for name in "fastapi", "starlette", "uvicorn":
        assert oldest in SpecifierSet(metadata(name)["Requires-Python"])


def test_the_three_packages_and_the_changelog_have_one_number():
    light = tomllib.loads((ROOT / "export/runtime/pyproject.toml").read_text("utf-8"))["project"]
    javascript = json.loads((ROOT / "export/javascript/package.json").read_bytes())
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
    assert SETTINGS["project"]["version"] == light["version"] == javascript["version"] == newest


def test_docker_is_sent_whatever_the_dockerfile_copies():
    copied = re.findall(r"^COPY (\S+)", (ROOT / "deploy/Dockerfile").read_text("utf-8"), re.M)
    sent = re.findall(r"^!(.+)", (ROOT / "deploy/Dockerfile.dockerignore").read_text("utf-8"), re.M)
    assert copied and [each for each in copied if not any(map(Path(each).match, sent))] == []
