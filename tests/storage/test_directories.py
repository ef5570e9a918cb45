import errno
import json
import os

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
