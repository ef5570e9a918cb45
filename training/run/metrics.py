"""`metrics.jsonl`: the points of a run's curves, one JSON object to a line."""

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from doublecross.storage import Document

METRICS = "metrics.jsonl"


class Metrics:
    """Continues a run's file after `step`. Later rows, which a killed run leaves, are cut off."""

    def __init__(self, run: Path, step: int) -> None:
        self._path = run / METRICS
        kept = takewhile(lambda each: each[0]["step"] <= step, _rows(self._path))
        size = sum(length for _, length in kept)
        with self._path.open("ab") as file:
            file.truncate(size)

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        with self._path.open("ab") as file:
            file.write(json.dumps({"step": step, **scalars}).encode() + b"\n")


def read_metrics(run: Path) -> list[Document]:
    """Empty for a run from before version 0.4.0."""
    return [row for row, _ in _rows(run / METRICS)]


def _rows(path: Path) -> Iterator[tuple[Document, int]]:
    """Each row with its length in bytes, up to the first that is not whole."""
    for line in path.read_bytes().splitlines(keepends=True) if path.exists() else []:
        try:
            row = json.loads(line)
        except ValueError:
            return
        if not (line.endswith(b"\n") and isinstance(row, dict) and type(row.get("step")) is int):
            return
        yield row, len(line)
