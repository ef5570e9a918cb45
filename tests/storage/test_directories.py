import errno
import json
import os
from unittest.mock import Mock

import pytest

from doublecross.env import DoublecrossError
from doublecross.storage import DirectoryFormat

BOX = DirectoryFormat("box", "box.json", listing="items", version=1)


def write(directory, *names):
    BOX.write(directory, {"items": [{"file": name} for name in names]}, dict.fromkeys(names, b"x"))


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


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


@pytest.mark.parametrize("name", ["../x", "/x", "..\\x", ".."])
def test_a_file_name_may_not_leave_the_directory(tmp_path, name):
    (tmp_path / "box.json").write_text(json.dumps({"format": 1, "items": [{"file": name}]}))
    with pytest.raises(DoublecrossError, match="leaves the directory"):
        BOX.read(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_opens(tmp_path, encoding):
    (tmp_path / "box.json").write_text('{"format": 1,\r\n"items": []}\r\n', encoding=encoding)
    assert BOX.read(tmp_path) == {"format": 1, "items": []}


@pytest.mark.parametrize("text", ["", "[]", "{", '{"format": 1}', '{"format": "1", "items": []}'])
def test_a_damaged_manifest_is_named(tmp_path, text):
    (tmp_path / "box.json").write_text(text)
    with pytest.raises(DoublecrossError, match=r"box\.json is damaged"):
        BOX.read(tmp_path)
