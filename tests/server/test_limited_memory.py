"""The solver behind the server, on machines that give it little memory."""

import json
import subprocess
import sys

import pytest
from lost_games import LOST
from starlette.testclient import TestClient

from doublecross.core.solver import engine
from doublecross.export.runtime import load_bundle
from doublecross.server.app import create_app

ASK = """
import json, resource, sys
if limit := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
from starlette.testclient import TestClient
from doublecross.export.runtime import load_bundle
from doublecross.server.app import create_app

http, moves = TestClient(create_app([load_bundle(sys.argv[2])])), json.loads(sys.argv[3])
search = {"bot": "orion", "moves": moves[:16], "search": 256, "seed": 1}
for route, body in ("evaluate", {"moves": moves[:34]}), ("move", search):
    print(http.post(f"/v1/{route}", json=body).raise_for_status().text)
bundle = load_bundle(sys.argv[2])
for evaluations in 8, 1100:
    print(bundle.move("orion", "10" * 20 + "0" * 20, 0, 1, search=evaluations))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_the_answers_are_the_same_under_a_limit_on_addresses(exported):
    """The last search needs a larger table, so the solver's memory grows and moves."""
    free, limited = (
        subprocess.check_output([sys.executable, "-c", ASK, limit, exported, json.dumps(LOST)])
        for limit in ("0", str(3_000_000 << 10))
    )
    assert free == limited


def test_a_solver_that_gets_no_memory_is_a_refusal(exported, monkeypatch):
    class Starved(engine.Engine):
        def forget(self, table_bytes=None):
            self._calls["forget"] = lambda _: 0
            super().forget(table_bytes)

    monkeypatch.setattr(engine, "Engine", Starved)
    http = TestClient(create_app([load_bundle(exported)]))
    answer = http.post("/v1/evaluate", json={"moves": LOST[:34]})
    assert (answer.status_code, "memory" in answer.json()["error"]) == (503, True)
