"""The page's modules: their own tests, and where their imports lead."""

import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest

from doublecross.server.page import page_files

ROOT = Path(__file__).parents[2]
RELATIVE = re.compile(r'\b(?:from |import |import\(|new URL\()"(\.[^"]*\.\w+)"')
COMMENT = re.compile(r"/\*.*?\*/", re.S)  # imports there are of types, which are not sent


def named_by(name, text):
    """The files that a page, a module or an app's manifest names, from the root."""
    if name.endswith(".html"):
        paths = re.findall(r'(?:src|href)="([^"]+)"', text)
    elif name.endswith(".webmanifest"):
        paths = [icon["src"] for icon in json.loads(text)["icons"]]
    else:
        paths = RELATIVE.findall(COMMENT.sub("", text))
    return {urljoin(f"/root/{name}", path).removeprefix("/root/") for path in paths}


def reached_from(*names, read):
    reached = list(names)
    for name in reached:
        data = read(name)
        if name.endswith((".html", ".js", ".webmanifest")):
            reached += named_by(name, data.decode()) - set(reached)
    return set(reached)


def test_the_pages_logic_passes_its_own_tests(npm):
    tests = sorted(ROOT.glob("web/tests/*.test.js"))
    command = ["node", "--test", "--test-reporter=tap", *tests]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stdout
    assert int(re.search(r"^# pass (\d+)", result.stdout, re.M)[1]) > len(tests) > 0


@pytest.mark.parametrize(("where", "bots"), [("served", "server"), ("static", "site")])
def test_every_import_resolves_both_where_it_is_sent_and_in_the_repository(request, where, bots):
    with httpx.Client(base_url=request.getfixturevalue(where), trust_env=False) as http:
        page = http.get("").raise_for_status().content
        folder = re.search(rb'src="(.*)web/', page)[1]

        def read(name):
            if name == "index.html":
                return page.replace(b'"' + folder + b"web/", b'"web/')
            data = http.get(folder.decode() + name).raise_for_status().content
            assert data == (ROOT / name).read_bytes(), name
            return data

        sent = page_files(bots).keys() - {"web/site/offline.js"}  # which a site has at its root
        reached = reached_from("index.html", read=read)
        assert {name for name in sent if name.startswith("web/")} <= reached <= sent
        assert reached_from(*sent, read=read) == sent


def test_every_sentence_is_in_the_file_of_words():
    """Those of `records/` name a fault in a pasted game, as the command line's do."""
    sentence = re.compile(r"""["`>]\s*([A-Z][a-z']* [^"`<>]* [^"`<>]*[.?!…])\s*["`<]""")
    files = page_files("server") | page_files("site")
    found = {
        name: sentence.findall(re.sub(r"//.*", "", COMMENT.sub("", data.decode())))
        for name, data in files.items()
        if re.fullmatch(r"index.html|web/(?!records/).*\.js", name)
    }
    assert len(found.pop("web/words.js")) > 100
    assert {name: some for name, some in found.items() if some} == {}


def test_a_checkout_with_crlf_line_ends_gives_the_same_page_and_policy(tmp_path, monkeypatch):
    files = page_files("server")
    for name, data in files.items():
        path = tmp_path / name.replace("index.html", "web/index.html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.replace(b"\n", b"\r\n"))
    monkeypatch.setattr("doublecross.server.page._ROOT", tmp_path)
    assert page_files("server") == files
