import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from doublecross.export import runtime
from doublecross.scripts.served_bots import SERVED
from doublecross.server.app import create_app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    if page.name not in ("library.md", "experiments.md")  # which have tests of their own
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_examples_run(code, cli, request, monkeypatch):
    if "doublecross_runtime" in code:
        monkeypatch.setitem(sys.modules, "doublecross_runtime", runtime)
        shutil.copytree(request.getfixturevalue("exported"), "bundle")
    exec(code, {})


def form(value):
    """Its keys and kinds of value, which outlast a retraining of the bots."""
    if isinstance(value, dict):
        return {key: form(each) for key, each in value.items()}
    return form(value[0]) if isinstance(value, list) and value else type(value)


def test_every_route_has_an_example_of_its_answer(exported):
    app = create_app([runtime.load_bundle(exported)], scripted=SERVED)
    manual = (ROOT / "docs/server.md").read_text(encoding="utf-8")
    examples = re.findall(r"```http\n(\w+) (\S+) ?(.*?)\n\n(.*?)```", manual, re.S)
    for method, route, body, answer in examples:
        given = TestClient(app).request(method, route, content=body).json()
        assert form(given) == form(json.loads(answer)), route
    assert {route for _, route, _, _ in examples} == app.openapi()["paths"].keys()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "checkpoints/README.md"], ids=lambda p: p.name
)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_double_deal_that_the_manual_draws_is_the_only_win(cli):
    [command] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/game.md").read_text("utf-8"), re.S)
    found = json.loads(cli(*command.split()[1:], "--json")[1])
    assert [line for line, value in found["moves"].items() if found["lead"] + value > 0] == ["16"]
