"""TensorBoard's event files.

Torch's writer works on a thread of its own, where a kill loses its queue and a full disk prints a
traceback. It also leaves the points that a killed run will write again in place, for each reader to
drop or not. So the events are written here, at once, and such points are cut off on resuming.
"""

import io
import re
import struct
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

_PREFIX = "events.out.tfevents."
_HEAD, _TAIL = struct.Struct("<Q4x"), 4  # around each event: its length and two checksums


class Curves:
    """Continues the curves in `folder` after `step`, in a file of its own."""

    def __init__(self, folder: Path, step: int) -> None:
        folder.mkdir(exist_ok=True)
        earlier = sorted(folder.glob(f"{_PREFIX}*"))
        for path in reversed(earlier):
            if _cut_after(path, step):
                break
        # Readers take the files in the order of their names, whatever a machine's clock says.
        numbers = [int(number) + 1 for p in earlier for number in re.findall("[0-9]+", p.name)[:1]]
        self._path = folder / f"{_PREFIX}{max([int(time.time()), *numbers]):010d}.doublecross"
        self._append(file_version="brain.Event:2")
        # For a TensorBoard that is open, and has read the points that were cut off.
        self._append(step=step + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._append(step=step, summary=Summary(value=values))

    def _append(self, **fields: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        with self._path.open("ab") as file:
            file.write(record.getvalue())


def _cut_after(path: Path, step: int) -> bool:
    """Cut a file after its last point up to `step`, or delete it. Return whether it is left."""
    size, kept = path.stat().st_size, 0
    with path.open("r+b") as file:
        while file.tell() + _HEAD.size <= size:
            (length,) = _HEAD.unpack(file.read(_HEAD.size))
            if file.tell() + length + _TAIL > size:
                break
            try:
                event = Event.FromString(file.read(length + _TAIL)[:length])
            except DecodeError:
                break
            if event.HasField("summary") and event.step <= step:
                kept = file.tell()
        file.truncate(kept)
    if not kept:
        path.unlink()
    return bool(kept)
