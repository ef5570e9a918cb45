import json
import shutil
from dataclasses import replace

import pytest

from doublecross.core.errors import DoublecrossError
from doublecross.web.site import writer as site


@pytest.fixture
def small(fixtures):
    return fixtures / "bundle-v1"


@pytest.mark.parametrize("stored", ["site-v1", "site-v2"])
def test_a_stored_site_is_replaced_and_other_files_stay(
    cli, fixtures, small, tmp_path, monkeypatch, stored
):
    monkeypatch.setattr(site, "_PACKAGES", [])
    out = shutil.copytree(fixtures / stored, tmp_path / "site")
    status, printed, _ = cli("site", small, "--out", out, "--json")
    listed = {entry["file"] for entry in site.SITE.read(out)["files"]}
    assert status == 0
    files = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert files == listed | {"site.json", "CNAME"}
    assert all(any(path.iterdir()) for path in out.rglob("*") if path.is_dir())
    assert json.loads(cli("verify", out, "--json")[1])["id"] == json.loads(printed)["bundle"]


def test_a_release_that_knows_only_flat_sites_is_told_to_upgrade(cli, small, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "_PACKAGES", [])
    cli("site", small, "--out", "site")
    with pytest.raises(DoublecrossError, match=r"format 2.*upgrade"):
        replace(site.SITE, version=1, nested=False).read(tmp_path / "site")


def test_a_directory_that_is_not_a_site_is_left_alone(refused, small, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "is not a site" in refused("site", small, "--out", ".")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("fault", ["install Node.js", "wrong SHA-256"])
def test_nothing_is_written_without_the_right_packages(
    cli, small, tmp_path, monkeypatch, npm, fault
):
    monkeypatch.setattr(site, "_PACKAGES", [replace(site._PACKAGES[-1], sha256="0")])
    if "Node" in fault:
        monkeypatch.setenv("PATH", "")
    status, _, err = cli("site", small, "--out", "site")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert fault in err.splitlines()[-1]
