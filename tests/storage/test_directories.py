import errno
import json
import os
import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest

from doublecross.env import DoublecrossError
from doublecross.storage import DirectoryFormat

BOX = DirectoryFormat("box", "box.json", listing="items", version=1)
TREE = replace(BOX, nested=True)


def write(directory, *names, kind=BOX):
    kind.write(directory, {"items": [{"file": name} for name in names]}, dict.fromkeys(names, b"x"))


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def tree(directory):
    return {path.relative_to(directory).as_posix() for path in directory.rglob("*")}


def test_replacing_removes_only_what_the_old_manifest_listed(tmp_path):
    write(tmp_path, "old", "kept")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, "new", "kept")
    assert set(contents(tmp_path)) == {"box.json", "new", "kept", "notes"}


def test_a_directory_of_something_else_is_never_written_to(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(DoublecrossError, match="is not a box"):
        write(tmp_path, "new")
    assert contents(tmp_path) == {"notes": b"mine"}


def test_a_directory_with_only_hidden_files_is_empty(tmp_path):
    for name in ".gitkeep", ".DS_Store", "Thumbs.db":
        (tmp_path / name).touch()
    write(tmp_path, "new")
    assert set(contents(tmp_path)) == {".gitkeep", ".DS_Store", "Thumbs.db", "box.json", "new"}


@pytest.mark.parametrize("writes", range(4))
def test_a_first_write_that_is_cut_off_does_not_block_the_next(tmp_path, monkeypatch, writes):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", Mock(side_effect=[None] * writes + [KeyboardInterrupt]))
        write(tmp_path, "first", "second")
    write(tmp_path, "other")
    assert set(contents(tmp_path)) == {"box.json", "other"}


@pytest.mark.parametrize(
    "command",
    [
        "pipeline out=locked/out",
        "ladder run --out locked/out",
        "export shipped --out locked/out",
        "export juno nova --out locked/out",
        "site --out locked/out",
        "exam --generate locked/exam.jsonl",
    ],
)
def test_a_place_that_cannot_be_written_is_found_before_the_work(
    refused, make_run, monkeypatch, command
):
    make_run()
    forbidden = PermissionError(errno.EACCES, "Permission denied")  # which root never meets
    monkeypatch.setattr("doublecross.storage.files.TemporaryFile", Mock(side_effect=forbidden))
    assert "cannot write to locked" in refused(*command.split())


def test_a_full_disk_leaves_the_old_contents(tmp_path, monkeypatch):
    write(tmp_path, "old")
    before, room = contents(tmp_path), [True]

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        write(tmp_path, "new", "newer")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["../x", "/x", "..\\x", "..", "a/x"])
def test_a_file_name_may_not_leave_the_directory(tmp_path, name):
    (tmp_path / "box.json").write_text(json.dumps({"format": 1, "items": [{"file": name}]}))
    with pytest.raises(DoublecrossError, match="leaves the directory"):
        BOX.read(tmp_path)


@pytest.mark.parametrize("name", ["../x", "{}/x", "a/../../x", "a\\x", "c:/x", "a//x", "a/", "./x"])
def test_nor_may_a_nested_name(tmp_path, name):
    out, name = tmp_path / "out", name.format(tmp_path)
    with pytest.raises(DoublecrossError, match="leaves the directory"):
        write(out, name, kind=TREE)
    assert tree(tmp_path) == set()
    out.mkdir()
    for file, stored in [
        (".box.unfinished", [name]),
        ("box.json", {"format": 1, "items": [{"file": name}]}),
    ]:
        (out / file).write_text(json.dumps(stored))
        with pytest.raises(DoublecrossError, match="leaves the directory"):
            write(out, "new", kind=TREE)


def test_replacing_removes_only_the_folders_that_it_empties(tmp_path):
    write(tmp_path, "a/b/old", "c/old", "d/old", kind=TREE)
    (tmp_path / "c/notes").write_text("mine")
    (tmp_path / "empty").mkdir()
    write(tmp_path, "d/new", kind=TREE)
    assert tree(tmp_path) == {"box.json", "c", "c/notes", "d", "d/new", "empty"}


@pytest.mark.parametrize(("listed", "wanted"), [("a/b/x", "new"), ("old", "a/b/x")])
def test_nothing_is_written_or_removed_through_a_link(tmp_path, listed, wanted):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    write(out, listed, kind=TREE)
    shutil.rmtree(out / "a", ignore_errors=True)
    (elsewhere / "b").mkdir(parents=True)
    (elsewhere / "b/x").write_text("mine")
    (out / "a").symlink_to(elsewhere)
    with pytest.raises(DoublecrossError, match="is a link or a file"):
        write(out, wanted, kind=TREE)
    assert (elsewhere / "b/x").read_text() == "mine"


def test_a_file_in_the_place_of_a_folder_is_left_alone(tmp_path):
    write(tmp_path, "old", kind=TREE)
    (tmp_path / "a").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(DoublecrossError, match="is a link or a file"):
        write(tmp_path, "new", "a/x", kind=TREE)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("writes", range(4))
def test_folders_of_a_first_write_that_is_cut_off_go_too(tmp_path, monkeypatch, writes):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", Mock(side_effect=[None] * writes + [KeyboardInterrupt]))
        write(tmp_path, "a/b/first", "c/second", kind=TREE)
    write(tmp_path, "other", kind=TREE)
    assert tree(tmp_path) == {"box.json", "other"}


def test_a_full_disk_leaves_no_new_folder(tmp_path, monkeypatch):
    write(tmp_path, "old", kind=TREE)
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, OSError(errno.ENOSPC, "No space")]))
    with pytest.raises(OSError, match="No space"):
        write(tmp_path, "a/b/new", "c/newer", kind=TREE)
    assert tree(tmp_path) == {"box.json", "old"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_opens(tmp_path, encoding):
    (tmp_path / "box.json").write_text('{"format": 1,\r\n"items": []}\r\n', encoding=encoding)
    assert BOX.read(tmp_path) == {"format": 1, "items": []}


@pytest.mark.parametrize("text", ["", "[]", "{", '{"format": 1}', '{"format": "1", "items": []}'])
def test_a_damaged_manifest_is_named(tmp_path, text):
    (tmp_path / "box.json").write_text(text)
    with pytest.raises(DoublecrossError, match=r"box\.json is damaged"):
        BOX.read(tmp_path)
