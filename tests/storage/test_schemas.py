"""A damaged document is named in one line, and a bug is not taken for one."""

import json
import shutil
import subprocess
import sys
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
import safetensors.numpy

from doublecross.agents.network.weights import Weights
from doublecross.arena import Ladder
from doublecross.arena.matches.saved import begun_with
from doublecross.env import DoublecrossError
from doublecross.storage import reading
from doublecross.training.run.state import Snapshot

GONE = object()


def places(value, path=()):
    """The path of every part of a document; in a list, of its first item alone."""
    yield path
    keys = value if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        yield from places(value[key], (*path, key))


def damaged(document):
    for path in places(document):
        for junk in GONE, None, "x", [[]], {"x": 1}:
            holder = [deepcopy(document)]
            *parents, last = 0, *path
            if junk is GONE and path:
                del reduce(getitem, parents, holder)[last]
            else:
                reduce(getitem, parents, holder)[last] = 0 if junk is GONE else junk
            yield json.dumps(holder[0])


def count_refusals(document, write, read):
    """Any other error fails the test."""
    refusals = 0
    for text in damaged(document):
        write(text)
        try:
            read()
        except DoublecrossError as error:
            assert "\n" not in str(error)
            refusals += 1
    return refusals


@pytest.mark.parametrize(
    ("name", "file", "read"),
    [
        ("ladder-v1-dial", "ladder.json", Ladder.load),
        ("tournament-v1", "tournament.json", begun_with),
    ],
)
def test_a_damaged_manifest_is_refused(fixtures, tmp_path, name, file, read):
    path = shutil.copytree(fixtures / name, tmp_path / name) / file
    assert (
        count_refusals(json.loads(path.read_text()), path.write_text, lambda: read(path.parent))
        > 30
    )


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("checkpoint-v1-win-graph.safetensors", Weights.load),
        ("run-v1-taught/state.safetensors", Snapshot.load),
    ],
)
def test_a_damaged_header_is_refused(fixtures, tmp_path, name, read):
    tensors, path = safetensors.numpy.load_file(fixtures / name), tmp_path / "file"
    with safetensors.safe_open(fixtures / name, "numpy") as file:
        header = json.loads(file.metadata()["doublecross"])

    def write(text):
        safetensors.numpy.save_file(tensors, path, {"doublecross": text})

    assert count_refusals(header, write, lambda: read(path)) > 30


@pytest.mark.parametrize("bug", [AttributeError, KeyError, TypeError])
def test_a_bug_is_not_blamed_on_the_file(tmp_path, bug):
    with pytest.raises(bug), reading(tmp_path, "ladder"):
        raise bug


def test_storage_and_core_load_nothing_heavy():
    code = "import sys, doublecross.storage, doublecross.core.manifest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "doublecross.storage" in loaded
    assert {"gymnasium", "numba", "pydantic", "torch"}.isdisjoint(loaded)
