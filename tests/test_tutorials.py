"""The tutorials' commands work as written, and print what the pages show."""

import io
import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

DOCS = Path(__file__).parents[1] / "docs"
SHORTER = {
    "minutes=1": "steps=20000",
    "minutes=3": "steps=40000",
    "400": "20",
    "out=runs/first": "out=runs/first preset=smoke minutes=0.1 curriculum.enabled=false "
    "ladder.names=Altair,Juno",
}


def shape(text):
    """Its words, less the figures, which differ from run to run."""
    return " ".join(re.findall(r"\b[A-Za-z]{2,}\b", text))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train", "compare", "ship"])
def test_a_tutorial_can_be_followed(name, cli, serving, npm, monkeypatch):
    page = (DOCS / f"tutorial-{name}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(sh|text)\n(.*?)```", page, re.S)
    assert {kind for kind, _ in blocks} == {"sh", "text"}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a1-b1\nhint\nquit\n")))
    printed = ""
    with ExitStack() as running:
        for kind, block in blocks:
            if kind == "text":
                assert shape(block.splitlines()[0]) in shape(printed)
                continue
            for line in block.splitlines():
                program, *words = shlex.split(" ".join(SHORTER.get(w, w) for w in line.split()))
                if words[0] == "serve":
                    server = running.enter_context(serving(*words[1:]))
                elif program == "curl":
                    url = server.url + words[0].partition("/")[2]
                    answer = httpx.post(url, content=words[2], trust_env=False)
                    printed = answer.raise_for_status().text
                else:
                    status, printed, err = cli(*words)
                    assert status == 0, err
